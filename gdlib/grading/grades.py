"""One row of the gradebook, and the rules that settle a student's rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gdlib.checks import QuestionSet
from gdlib.grading.marking import Marks
from gdlib.grading.sheets import number
from gdlib.grading.students import Student

HEADINGS = ("student", "assignment", "score", "max_score", "status")
NO_SUBMISSION = "no submission"


@dataclass(eq=False)
class Grade:
    """With a `problem` there is no score. `marks` is dropped once the feedback is written."""

    student: Student
    file: str = ""
    assignment: QuestionSet | None = None
    problem: str = ""
    notes: list[str] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    total: float | None = None
    marks: Marks | None = None
    code_digest: str = ""

    @property
    def score(self) -> float | None:
        if self.total is not None:
            return self.total
        return None if self.problem else sum(self.scores.values())

    @property
    def status(self) -> str:
        verdict = f"review: {self.problem}" if self.score is None else "graded"
        return "; ".join([NO_SUBMISSION if self.is_missing else verdict, *self.notes])

    @property
    def is_missing(self) -> bool:
        return self.problem == NO_SUBMISSION and self.total is None


def settle_duplicates(grades: list[Grade]) -> list[Grade]:
    """Copies of one notebook count once. Between different ones, only the instructor can choose."""
    by_set = defaultdict(list)
    for grade in grades:
        if grade.assignment:
            by_set[grade.assignment.name].append(grade)
    copies = []
    for rivals in by_set.values():
        if len(rivals) == 1:
            continue
        if len({grade.code_digest for grade in rivals}) == 1:
            rivals[0].notes.append(f"several files, all {len(rivals)} with the same code")
            copies += rivals[1:]
            continue
        for grade in rivals:
            outcome = grade.problem or f"would score {number(grade.score)}"
            grade.problem = f"several files for this set, and {grade.file} {outcome}"
    if any(grade.assignment is None for grade in grades):
        for grade in grades:
            if not grade.problem:
                grade.notes.append("several files, and another could not be graded")
    return [grade for grade in grades if grade not in copies]


def table(grades: Sequence[Grade], sets: Sequence[QuestionSet]) -> Iterator[list[str]]:
    """The rows of grades.csv."""
    questions = list(dict.fromkeys(q.name for one in sets for q in one.questions))
    yield [*HEADINGS, *questions]
    for grade in grades:
        scores = {} if grade.problem else grade.scores
        yield [
            grade.student.label,
            grade.assignment.name if grade.assignment else "",
            number(grade.score),
            number(grade.assignment.points if grade.assignment else None),
            grade.status,
            *(number(scores.get(name)) for name in questions),
        ]
