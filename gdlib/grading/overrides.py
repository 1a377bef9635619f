"""The instructor's own decisions, in a file that the grader reads and never rewrites."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gdlib.checks import QuestionSet, find_set
from gdlib.grading.grades import Grade
from gdlib.grading.sheets import csv_bytes, folded, read_number, read_sheet
from gdlib.grading.students import Student

HEADINGS = ("student", "question", "score", "note", "file")


@dataclass(frozen=True)
class Override:
    """A score for a question, or for a whole set, or else the choice of one `file` to count."""

    where: str
    question: str = ""
    whole_set: QuestionSet | None = None
    score: float = 0
    note: str = ""
    file: str = ""


def _override(where: str, cells: dict[str, str], known: Sequence[QuestionSet]) -> Override:
    name, score = folded(cells["question"]), read_number(cells["score"])
    if cells["file"] and not name and not cells["score"]:
        return Override(where, file=cells["file"])
    if cells["file"]:
        raise ValueError("choose the file in a row of its own, with no question or score")
    questions = {folded(q.name): q for one in known for q in one.questions}
    question = questions.get(name)
    try:
        whole_set = None if question else find_set(cells["question"])
    except ValueError:
        raise ValueError(f"{cells['question']!r} is neither a question nor a set") from None
    most = whole_set.points if whole_set else questions[name].points
    if score is None or score > most:
        raise ValueError(f"the score must be a number from 0 to {most:g}, not {cells['score']!r}")
    return Override(where, question.name if question else "", whole_set, score, cells["note"])


def read_overrides(
    path: Path, students: Iterable[Student], known: Sequence[QuestionSet]
) -> dict[Student, list[Override]]:
    """Each student's overrides. A missing file is created with just its headings."""
    if not path.exists():
        path.write_bytes(csv_bytes([HEADINGS]))
    sheet = read_sheet(path, set(HEADINGS[:3]).issubset, "the columns student, question and score")
    columns = {name: sheet.column(name) for name in HEADINGS}
    named = defaultdict(set)
    for student in students:
        for name in (student.label, folded(student.label), folded(student.id)):
            named[name].add(student)
    found: dict[Student, list[Override]] = defaultdict(list)
    for row in sheet.rows:
        where = f"{path}, row {row.number}"
        cells = {name: "" if column is None else row[column] for name, column in columns.items()}
        name = cells["student"] if cells["student"] in named else cells["student"].removeprefix("'")
        try:
            if any(row.cells[len(sheet.header.cells) :]):
                raise ValueError("it has more cells than the header, perhaps from a decimal comma")
            if cells["note"].isdigit():
                raise ValueError("its note is a number, perhaps from a decimal comma")
            matches = named.get(name) or named.get(folded(name), set())
            if len(matches) != 1:
                raise ValueError(f"{name!r} is not the name of one student in grades.csv")
            (student,) = matches
            new = _override(where, cells, known)
            for old in found[student]:
                if (old.question, old.whole_set) == (new.question, new.whole_set) and (
                    old.score != new.score
                ):
                    raise ValueError(f"it contradicts {old.where}")
        except ValueError as error:
            raise ValueError(f"{where}: {error}.") from None
        found[student].append(new)
    return dict(found)


def choose_files(grades: list[Grade], overrides: list[Override]) -> list[Grade]:
    """Drop the rivals of each file that the instructor chose."""
    for override in (one for one in overrides if one.file):
        chosen = [g for g in grades if override.file in (g.file, PurePosixPath(g.file).name)]
        if len({grade.file for grade in chosen}) != 1:
            grades[0].notes.append(f"{override.where} was not applied: it must name one file")
            continue
        rivals = [None, *(grade.assignment for grade in chosen)]
        grades = [grade for grade in grades if grade in chosen or grade.assignment not in rivals]
        for grade in chosen:
            grade.notes.append(f"{grade.file} chosen by the instructor")
    return grades


def override_scores(grades: list[Grade], overrides: list[Override]) -> list[Grade]:
    for override in overrides:
        if override.whole_set:
            # It settles the set's rows or, if there are none, the files that could not be read.
            settled = [grade for grade in grades if grade.assignment is override.whole_set]
            settled = settled or [grade for grade in grades if grade.assignment is None]
            grade = settled[0] if len(settled) == 1 else Grade(grades[0].student)
            grade.assignment, grade.total = override.whole_set, override.score
            grade.notes.append("total overridden")
            grades = [*(one for one in grades if one not in settled), grade]
        elif override.question:
            scored = [g for g in grades if override.question in g.scores and not g.problem]
            for grade in scored:
                grade.scores[override.question] = override.score
                grade.notes.append(f"{override.question} overridden")
            if not scored:
                grades[0].notes.append(f"{override.where} was not applied: nothing to change")
    return grades
