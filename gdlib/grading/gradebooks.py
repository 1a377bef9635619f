"""Who is in the class, and filling in the gradebook that Canvas, Moodle or Blackboard exported."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from gdlib.grading.sheets import Row, Sheet, folded, number, read_number, read_sheet
from gdlib.grading.students import Student

ID_HEADINGS = ("id", "username", "identifier", "student", "student id", "login", "name")
OTHER_NAMES = (*ID_HEADINGS, "sis login id", "full name")
CANVAS_COLUMN = re.compile(r".* \(\d+\)")
BLACKBOARD_COLUMN = re.compile(r".*\[\D*(?P<points>[\d.,]+)?.*\] *\|\d+")
# Moodle translates every heading, and the word in "Participant 123".
PARTICIPANT = re.compile(r"\D+?(\d+)")


def _is_moodle(sheet: Sheet) -> bool:
    if sheet.column("identifier") is not None:
        return True
    translated = len(sheet.header.cells) >= 7 and sheet.column("username", "student") is None
    return translated and all(PARTICIPANT.fullmatch(row[0]) for row in sheet.rows)


def _is_points_row(row: Row) -> bool:
    return any(folded(cell) == "points possible" for cell in row.cells)


class Roster:
    """The rows of a class list, found by a platform's id or by a folder's name."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        moodle = _is_moodle(sheet)
        key = (sheet.column("identifier") if moodle else sheet.column(*ID_HEADINGS)) or 0
        others = [c for name in OTHER_NAMES if (c := sheet.column(name)) is not None]
        name = sheet.column("student", "full name", "name")
        self.students: dict[int, Student] = {}
        self._by_id: dict[str, list[int]] = defaultdict(list)
        self._by_name: dict[str, set[int]] = defaultdict(set)
        for row in sheet.rows:
            if not row[key] or _is_points_row(row) or row.cells == sheet.header.cells:
                continue
            numbered = PARTICIPANT.fullmatch(row[key]) if moodle else None
            # A spreadsheet may have saved the id 123 as 123.0.
            id_ = numbered[1] if numbered else re.sub(r"^(\d+)\.0+$", r"\1", row[key])
            named = name is not None and name != key and id_.isdigit()
            self.students[row.number] = Student(f"{row[name or 0]}_{id_}" if named else id_, id_)
            self._by_id[folded(id_)].append(row.number)
            for column in others:
                self._by_name[folded(row[column])].add(row.number)

    def rows_of(self, student: Student) -> list[int]:
        if found := self._by_id.get(folded(student.id)):
            return found
        namesakes = self._by_name.get(folded(student.label), set())
        return list(namesakes) if len(namesakes) == 1 else []

    def absent(self, present: Iterable[Student]) -> list[Student]:
        seen = {row for student in present for row in self.rows_of(student)}
        return [student for row, student in self.students.items() if row not in seen]


def _is_header(headings: list[str]) -> bool:
    # A worksheet in any language has seven columns or more, and no title has.
    return any(name in headings for name in ID_HEADINGS) or sum(map(bool, headings)) >= 7


def read_roster(path: Path) -> Roster:
    wanted = "a column called student, ID, Username or Identifier"
    sheet = read_sheet(path, _is_header, wanted)
    if sheet.column(*ID_HEADINGS) is None and not _is_moodle(sheet):
        raise ValueError(f"{path} has no header row with {wanted}.")
    roster = Roster(sheet)
    if not roster.students:
        raise ValueError(f"{path} lists no students.")
    return roster


@dataclass(frozen=True)
class Gradebook:
    roster: Roster
    column: int
    out_of: str

    def filled(
        self, scores: Mapping[Student, float | None], most: float
    ) -> tuple[bytes, list[str]]:
        """The export with the scores in its column and on its scale, and remarks on how it went."""
        sheet, scale = self.roster.sheet, read_number(self.out_of) or most
        point = "," if "," in self.out_of else "."
        claims = defaultdict(list)
        for student in scores:
            for row in self.roster.rows_of(student):
                claims[row].append(student)
        cells, remarks = {}, []
        for row, (student, *rivals) in claims.items():
            if rivals:
                labels = " and ".join(one.label for one in [student, *rivals])
                remarks.append(f"row {row} is left alone, as {labels} both match it.")
            elif (score := scores[student]) is not None:
                cells[row] = number(score * scale / most).replace(".", point)
        remarks += [
            f"{student.label} has no row, so the score is only in grades.csv."
            for student, score in scores.items()
            if score is not None and not self.roster.rows_of(student)
        ]
        scaled = f", scaled from {most:g} to {scale:g} points" if scale != most else ""
        summary = f"{len(cells)} scores are in the column {sheet.header[self.column]!r}{scaled}."
        return sheet.with_cells(self.column, cells), [summary, *remarks]


def _grade_column(sheet: Sheet, wanted: str | None) -> int:
    headings = dict(enumerate(sheet.header.cells))
    graded = {
        column: heading
        for column, heading in headings.items()
        if CANVAS_COLUMN.fullmatch(heading)
        or BLACKBOARD_COLUMN.fullmatch(heading)
        or (folded(heading) == "grade" and _is_moodle(sheet))
    }
    if wanted is None:
        found = list(graded)
    else:
        found = [c for c, heading in headings.items() if folded(heading) == folded(wanted)]
        found = found or [c for c, heading in graded.items() if folded(wanted) in folded(heading)]
    if len(found) != 1:
        choices = ", ".join(repr(heading) for heading in (graded or headings).values())
        raise ValueError(f"Say which column of {sheet.path} to fill with --column: {choices}")
    return found[0]


def _points_possible(roster: Roster, column: int) -> str:
    """What the column is out of, as the export spells it. Empty if the export does not say."""
    sheet = roster.sheet
    if match := BLACKBOARD_COLUMN.fullmatch(sheet.header[column]):
        stated = {match["points"] or ""}
    elif _is_moodle(sheet):
        maximum = sheet.column("maximum grade") or column + 1
        stated = {row[maximum] for row in sheet.rows if row.number in roster.students}
    else:
        stated = {row[column] for row in sheet.rows if _is_points_row(row)}
    stated.discard("")
    values = set(map(read_number, stated))
    if None in values or len(values) > 1:
        found = ", ".join(map(repr, sorted(stated)[:3]))
        raise ValueError(f"{sheet.path}: the column's points should be one number, not {found}.")
    return min(stated, default="")


def read_gradebook(path: Path, column: str | None) -> Gradebook:
    roster = read_roster(path)
    place = _grade_column(roster.sheet, column)
    return Gradebook(roster, place, _points_possible(roster, place))
