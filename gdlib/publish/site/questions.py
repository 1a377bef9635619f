"""Exercises on a page: choices that answer at once, and no marks meant for the grader."""

import re
from typing import Any

from gdlib.checks import Choice
from gdlib.publish.site.markup import inline_markdown, render

_OPTION = re.compile(r"^[-*] +\*\*([a-z])\.\*\* +(.+(?:\n +\S.*)*)\n?", re.M)
_HOW_TO_ANSWER = re.compile(r"Set `\w+` to (a|the|one) letter[^.\n]*\.")
_FOR_THE_GRADER = re.compile(
    r"^[ \t]*#+ *(BEGIN HIDDEN TESTS.*?END HIDDEN TESTS|(BEGIN|END) SOLUTION)[^\n]*\n?", re.M | re.S
)


def answered_in(cell: dict[str, Any]) -> str:
    """The name of the question whose answer goes in this cell, if there is one."""
    marks = cell["metadata"].get("nbgrader", {})
    return str(marks["grade_id"]) if marks.get("solution") else ""


def check_call(question: Choice) -> str:
    return f'gdlib.check("{question.name}", {question.name})'


def without_markers(source: str) -> str:
    return _FOR_THE_GRADER.sub("", source)


def without_options(prose: str) -> str:
    return _HOW_TO_ANSWER.sub("", _OPTION.sub("", prose))


def choice(question: Choice, prose: str) -> str:
    """Buttons in the wording of the notebook, whose options may hold maths."""
    worded = {letter: inline_markdown(text) for letter, text in _OPTION.findall(prose)}
    return render("choice.html", options=question.lettered, worded=worded)
