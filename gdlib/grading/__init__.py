"""Grading a class: finding submissions, running them confined, gradebooks and feedback.

`batch.grade_class` is the way in. This file imports nothing, because the sandbox is a
subpackage and must never load a question's answer.
"""
