"""The real nbgrader, with solutions/ as its source, gives the same scores."""

import runpy
from pathlib import Path

from gdlib import checks
from gdlib.grading.sample import submissions

ROOT = Path(__file__).parents[2]
Course = runpy.run_path(str(ROOT / "benchmarks" / "nbgrader_peer.py"))["Course"]


def test_same_scores_as_nbgrader(desk):
    question_set = checks.find_set(1)
    made = list(submissions(question_set, 4))
    notebooks = {"weak": made[0], "strong": made[1], "middling": made[3]}
    course = Course(desk.root / "course", question_set.name, notebooks)
    course.run("autograde", question_set.name)
    ours = desk.scores(course.folder / "submitted")
    assert {student: float(score) for student, score in ours.items()} == course.scores()
    assert len(set(ours.values())) == 3
