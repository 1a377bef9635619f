"""Matplotlib figures: the course style, shared panels and the lessons' still pictures."""
