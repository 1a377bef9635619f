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
# Three sorts of sign that a name is an answer. A bare assignment is the weakest.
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


def _candidates(file: File) -> list[File]:
    files = unpack(file) if is_zip(file) else [file]
    return [one for one in files if one.path.suffix.lower() == ".py" or _is_notebook(one)]


def read_work(files: Sequence[File]) -> Iterator[tuple[str, list[str] | UnreadableError]]:
    """Each notebook's name, with its code cells or the reason why it has none.

    Scripts count only where there is no notebook.
    """
    scripts, count = [], 0
    for file in files:
        try:
            for found in _candidates(file):
                if (count := count + 1) > limits.STUDENT_NOTEBOOKS:
                    raise UnreadableError(f"over the limit of {limits.STUDENT_NOTEBOOKS} notebooks")
                if found.path.suffix.lower() == ".py":
                    scripts.append(found)
                else:
                    yield _read(found)
        except UnreadableError as error:
            yield str(file.path), error
    if count == len(scripts):
        yield from map(_read, scripts)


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
    strong = {*DEFINED.findall(code), *CHECKED.findall(code)}
    unclaimed = strong | names_set_in(code)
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
