"""Find the code among a student's files, and tell from it which exercise set it answers."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from gdlib.checks import QuestionSet
from gdlib.grading import limits
from gdlib.grading.archives import File, UnreadableError, is_zip, unpack

NOTEBOOK_START = re.compile(rb'\W*\{.*"(cells|nbformat|kernelspec)"', re.S)
# What Jupyter, VS Code and jupytext put between cells when they export a script.
CELL_BREAK = re.compile(r"^# ?(?:%%|In\[).*$", re.M)
DEFINED = re.compile(r"^[ \t]*def +(\w+)", re.M)
CHECKED = re.compile(r"""\bcheck\(\s*["'](\w+)""")
ASSIGNED = re.compile(r"^(\w+) *[=:]", re.M)


def _is_notebook(file: File) -> bool:
    if file.path.suffix.lower() == ".ipynb":
        return True
    try:
        return bool(NOTEBOOK_START.match(file.read(2000)))
    except UnreadableError:
        return True  # It may be the work, so it is listed for review with the reason.


def _unpacked(files: Sequence[File]) -> Iterator[File | tuple[str, UnreadableError]]:
    for file in files:
        try:
            yield from unpack(file) if is_zip(file) else [file]
        except UnreadableError as error:
            yield str(file.path), error


def read_work(files: Sequence[File]) -> Iterator[tuple[str, list[str] | UnreadableError]]:
    """Each notebook's name, with its code cells or the reason why it has none.

    Scripts count only where there is no notebook.
    """
    notebooks, scripts = [], []
    for file in _unpacked(files):
        if not isinstance(file, File):
            yield file
        elif file.path.suffix.lower() == ".py":
            scripts.append(file)
        elif _is_notebook(file):
            notebooks.append(file)
    work = notebooks or scripts
    if len(work) > limits.STUDENT_NOTEBOOKS:
        too_many = f"one of {len(work)} files, over the limit of {limits.STUDENT_NOTEBOOKS}"
        yield str(work[0].path), UnreadableError(too_many)
    else:
        yield from map(_read, work)


def _read(file: File) -> tuple[str, list[str] | UnreadableError]:
    try:
        cells = _code_cells(file)
        if sum(map(len, cells)) > limits.CODE_BYTES:
            raise UnreadableError(f"over the limit of {limits.CODE_BYTES // limits.MB} MB of code")
    except UnreadableError as error:
        return str(file.path), error
    return str(file.path), cells


def _code_cells(file: File) -> list[str]:
    data = file.read()
    if file.path.suffix.lower() == ".py":
        return CELL_BREAK.split(data.decode("utf-8-sig", "replace"))
    # Plain JSON, as nbformat refuses the duplicated ids and missing metadata that do no harm here.
    with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
        cells: list[Any] = json.loads(data)["cells"]
        return ["".join(cell.get("source", "")) for cell in cells if cell["cell_type"] == "code"]
    raise UnreadableError("not a whole notebook: it is cut short, damaged or of another kind")


def names_set_in(code: str) -> set[str]:
    return {*DEFINED.findall(code), *ASSIGNED.findall(code)}


def sets_answered(cells: Sequence[str], known: Sequence[QuestionSet]) -> list[QuestionSet]:
    """The set with most of its names in the code, then any other with over half of its own."""
    code = "\n".join(cells)
    checked, present = set(CHECKED.findall(code)), names_set_in(code)
    # One name is enough only if it is checked or is nearly all there is. A lesson may use one too.
    strong = checked | (present if len(present) <= 3 else set())
    unclaimed = checked | present
    found: list[QuestionSet] = []

    def named(one: QuestionSet) -> set[str]:
        return unclaimed.intersection(question.name for question in one.questions)

    def fit(one: QuestionSet) -> tuple[int, float]:
        return len(named(one)), len(named(one)) / len(one.questions)

    while True:
        best = max(known, key=fit)
        count, share = fit(best)
        if not (share > 0.5 or (not found and (count > 1 or named(best) & strong))):
            return found
        if rivals := [o.name for o in known if fit(o) == fit(best) and named(o) & named(best)][1:]:
            raise UnreadableError(f"it could answer {best.name} or {rivals[0]}; use --set")
        found.append(best)
        unclaimed -= named(best)
