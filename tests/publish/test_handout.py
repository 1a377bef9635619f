import re

import nbformat
import pytest

from gdlib.cli import main
from gdlib.publish import course

ROOT = course.source()
SET = "01_fitting_a_line.ipynb"


def links(folder):
    """Each relative link in a copy of the course, as the path that it leads to."""
    return [
        path.parent / target
        for name in course.FOLDERS
        for path in (folder / name).glob("*.ipynb")
        for cell in nbformat.read(path, as_version=4).cells
        if cell.cell_type == "markdown"
        for target in re.findall(r"\]\(([^):#]+\.\w+)[#)]", cell.source)
    ]


def test_links_work_in_the_checkout_and_in_a_copy_of_it(tmp_path):
    course.prepare(tmp_path)
    assert len(links(tmp_path)) == len(links(ROOT)) > 30
    assert [path for path in links(tmp_path) if not path.exists()] == []


@pytest.mark.parametrize(
    ("choice", "numbers"), [([], range(14)), (["--lessons", "1-2,5", "momentum"], [1, 2, 5, 12])]
)
def test_a_handout_has_the_chosen_lessons_no_solutions_and_no_dead_link(tmp_path, choice, numbers):
    assert main(["handout", str(tmp_path), *choice]) == 0
    for folder in ("notebooks", "exercises"):
        assert sorted(int(path.name[:2]) for path in (tmp_path / folder).iterdir()) == list(numbers)
    notebooks = list(tmp_path.rglob("*.ipynb"))
    assert len(notebooks) == 2 * len(numbers)
    assert not any(b"BEGIN SOLUTION" in path.read_bytes() for path in notebooks)
    assert len(links(tmp_path)) >= 2 * len(numbers)
    assert all(path.exists() for path in links(tmp_path))


def test_answers_typed_into_the_instructors_exercises_stay_out(tmp_path):
    mine, out = tmp_path / "mine", tmp_path / "out"
    course.prepare(mine)
    (mine / "exercises" / SET).write_bytes((mine / "solutions" / SET).read_bytes())
    assert main(["handout", str(out), "--course", str(mine), "--lessons", "1"]) == 0
    assert b"SOLUTION" not in (out / "exercises" / SET).read_bytes()


def test_an_added_set_loses_its_solutions_and_keeps_its_data(tmp_path):
    quiz, table, out = tmp_path / "quiz.ipynb", tmp_path / "rents.csv", tmp_path / "out"
    quiz.write_bytes((ROOT / "solutions" / SET).read_bytes())
    table.write_text("size,rent\n1,2\n")
    assert main(["handout", str(out), "--lessons", "1", "--add", str(quiz), str(table)]) == 0
    assert (out / "exercises/quiz.ipynb").read_bytes() == (out / "exercises" / SET).read_bytes()
    assert (out / "exercises/rents.csv").read_bytes() == table.read_bytes()


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["--lessons", "14"], "not a lesson"),
        (["--lessons", "5-2"], "not a lesson"),
        (["--add", "absent.ipynb"], "absent.ipynb"),
        (["--add", str(ROOT / "solutions" / SET)], "already has"),
        (["--course", "nowhere"], "no lessons"),
    ],
)
def test_a_refused_handout_says_why_and_writes_nothing(tmp_path, capsys, words, reason):
    assert main(["handout", str(tmp_path / "out"), *words]) == 2
    assert reason in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_folder_in_use_is_left_alone(tmp_path, capsys):
    (tmp_path / "README.md").write_text("mine")
    assert main(["handout", str(tmp_path)]) == 2
    assert "not empty" in capsys.readouterr().err
    assert (tmp_path / "README.md").read_text() == "mine"
