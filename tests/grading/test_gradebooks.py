"""A gradebook comes back byte for byte, but for the scores."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gdlib.grading.gradebooks import read_gradebook, read_roster
from gdlib.grading.sheets import _rows
from gdlib.grading.students import Student

STAMP = "attempt_2026-03-01-10-00-00"
# The export, with {} where the scores go; its encoding; the two files; the column; the scores.
EXPORTS = {
    "canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Set 1 (8),Current Score\r\n"
        ",,,,,Manual Posting,,\r\n"
        "    Points Possible,,,,,5.00,16.00,(read only)\r\n"
        '"一, 学生",11,012,s1,A,4.00,{},80\r\n"Two, Étudiant",12,11,s2,A,,{},\r\n'
        '"Three, Student",13,,s3,A,EX,7,\r\n',
        "utf-8-sig",
        ["学生_11_5_a.ipynb", "twoetudiant_LATE_12_6_a.ipynb"],
        "set 1",
        ["16", "15"],
    ),
    "moodle": (
        'Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)",Feedback\n'
        '"Participant 21","Student One",Submitted,{},100.00,-,"two\nlines, ""quoted"""\n'
        '"Participant 22","Student Two",Submitted,{},100.00,-,\n'
        '"Participant 23","Student Three",None,,100.00,-,',
        "utf-8",
        ["Student One_21_assignsubmission_file/a.ipynb", "Two_22_assignsubmission_file_a.ipynb"],
        None,
        ["100", "93.75"],
    ),
    "moodle-german": (
        "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Änderbar;Zuletzt geändert\r\n"
        "Teilnehmer/in21;Ä;Abgegeben;{};8,00;Ja;-\r\nTeilnehmer/in22;Ö;Abgegeben;{};8,00;Ja;-\r\n"
        "Teilnehmer/in23;Ü;Offen;;8,00;Ja;-\r\n",
        "cp1252",
        ["Ä_21_assignsubmission_file/a.ipynb", "Ö_22_assignsubmission_file/a.ipynb"],
        "Bewertung",
        ["8", "7,5"],
    ),
    "blackboard": (
        '"Last Name"\t"Username"\t"Student ID"\t"Set 1 [Total Pts: 16 Score] |664617"\n'
        '"Один"\t"s1"\t"007"\t"{}"\n"Two"\t"S2"\t""\t"{}"\n"Three"\t"s3"\t""\t""\n',
        "utf-16",
        [f"Set 1_s1_{STAMP}_a.ipynb", f"Set 1_s2_{STAMP}_a.ipynb"],
        None,
        ["16", "15"],
    ),
}


@pytest.mark.parametrize("platform", EXPORTS)
def test_an_export_is_filled_and_otherwise_unchanged(desk, work, platform):
    text, encoding, (first, second), column, scores = EXPORTS[platform]
    export = desk.root / "export.csv"
    export.write_bytes(text.format("", "").encode(encoding))
    worse = work().answer("predicted_price", "predicted_price = 0")
    rows = desk.grade(desk.zip({first: work(), second: worse}), gradebook=export, column=column)
    assert (desk.out / "upload.csv").read_bytes() == text.format(*scores).encode(encoding)
    assert [row["status"] for row in rows] == ["graded", "graded", "no submission"]


def test_an_unclear_column_is_not_guessed(tmp_path):
    (tmp_path / "a.csv").write_text(EXPORTS["canvas"][0], encoding="utf-8")
    with pytest.raises(ValueError, match=r"--column: 'Quiz \(7\)', 'Set 1 \(8\)'"):
        read_gradebook(tmp_path / "a.csv", None)


def test_an_unreadable_scale_is_not_guessed(tmp_path):
    (tmp_path / "a.csv").write_text(EXPORTS["moodle"][0].replace("100.00", "Pass", 1))
    with pytest.raises(ValueError, match="should be one number"):
        read_gradebook(tmp_path / "a.csv", None)


def test_short_rows_blank_scores_and_double_matches(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"Student,ID,x,Set (1)\na,1\nb,2,,9\nc,3,,\n")
    scores = {Student(n, n): score for n, score in {"a": 4, "b": None, "c": 1, "3": 2}.items()}
    data, remarks = read_gradebook(tmp_path / "a.csv", None).filled(scores, 16)
    assert data == b"Student,ID,x,Set (1)\na,1,,4\nb,2,,9\nc,3,,\n"
    assert "c and 3 both match" in remarks[1]


def test_roster_differences_are_reported(desk, work):
    (desk.root / "r.csv").write_text("Class list\n\nName;USERNAME\n;\nA; Ada \nB;bo\n")
    rows = desk.hand_in({"ada/a.ipynb": work(), "cy/a.ipynb": work()}).grade(
        roster=desk.root / "r.csv"
    )
    assert [(row["student"], row["score"], row["status"]) for row in rows] == [
        ("ada", "16", "graded"),
        ("cy", "16", "graded; not on the roster"),
        ("bo", "", "no submission"),
    ]


@pytest.mark.parametrize(("data", "words"), [(b"a,b\n", "no header"), (b"PK\3\4", "as CSV")])
def test_an_unusable_roster_is_named(tmp_path, data, words):
    (tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(ValueError, match=words):
        read_roster(tmp_path / "a.csv")


@given(st.lists(st.lists(st.text('a,;"\r\n é'), min_size=1, max_size=4), max_size=4))
def test_cells_are_read_as_the_csv_module_wrote_them(table):
    text = io.StringIO()
    csv.writer(text).writerows(table)
    stripped = [[cell.strip() for cell in row] for row in table]
    assert [row.cells for row in _rows(text.getvalue(), ",")] == list(filter(any, stripped))
