"""`python -m gdlib.publish.exercises SOLUTIONS EXERCISES` writes the sets without their answers."""

import argparse
import copy
import re
import sys
from pathlib import Path
from typing import Any

import nbformat

Notebook = dict[str, Any]

# Code cells with this tag show something that the question needs, so they keep their output.
GIVEN = "given"
_MARKER = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS)")
_SETS_A_NAME = re.compile(r"^(?=def |\w+ *=)(?:def )?(\w+)", re.M)


def _region(name: str) -> re.Pattern[str]:
    return re.compile(rf"^([ \t]*)#+ *BEGIN {name}.*?^[ \t]*#+ *END {name}[^\n]*", re.M | re.S)


def _question_in(cell: dict[str, Any]) -> str | None:
    """An answer cell's question: as marked for nbgrader, or else the last name that it sets."""
    if (marked := cell["metadata"].get("nbgrader", {})).get("solution"):
        return str(marked["grade_id"])
    if cell["cell_type"] == "code" and "BEGIN SOLUTION" in cell["source"]:
        return next(reversed(_SETS_A_NAME.findall(cell["source"])), None)
    return None


def _starter(cell: dict[str, Any], name: str, prose: str) -> str:
    """What the learner finds in an answer cell. Code to repair is copied from the question."""
    if broken := re.search(rf"```python\n(def {re.escape(name)}\(.*?)\n```", prose, re.S):
        return broken[1]

    def blank(region: re.Match[str]) -> str:
        if indent := region[1]:
            return f"{indent}raise NotImplementedError  # replace this line with your code"
        return f"{name} = ...  # replace the dots with your answer"

    source, regions = _region("SOLUTION").subn(blank, cell["source"])
    if not regions:
        raise ValueError(f"the answer to {name} is not between BEGIN SOLUTION and END SOLUTION")
    return source


def without_answers(solution: Notebook) -> Notebook:
    """The learner's copy: no solutions, no hidden tests, and no output that could show either."""
    exercise, prose = copy.deepcopy(solution), ""
    exercise["metadata"].pop("widgets", None)
    for number, cell in enumerate(exercise["cells"], 1):
        if name := _question_in(cell):
            cell["source"] = _starter(cell, name, prose)
        if cell["cell_type"] == "code":
            cell["source"] = _region("HIDDEN TESTS").sub("", cell["source"]).rstrip()
            if GIVEN not in cell["metadata"].get("tags", ()):
                cell.update(outputs=[], execution_count=None)
        else:
            prose = cell["source"]
        if marker := _MARKER.search(cell["source"]):
            raise ValueError(
                f"cell {number} has a {marker[0]} that is unmatched, or is not in a code cell "
                "that sets an answer"
            )
    return exercise


def exercise_text(solution: Path) -> str:
    """The contents of the exercise file that goes with a solution file."""
    read: Any = nbformat.read
    write: Any = nbformat.writes
    try:
        return str(write(without_answers(read(solution, as_version=4)))) + "\n"
    except ValueError as error:
        raise ValueError(f"{solution}: {error}") from None


def _has_been_worked_in(exercise: Path) -> bool:
    read: Any = nbformat.read
    return any(
        cell.get("execution_count") and GIVEN not in cell["metadata"].get("tags", ())
        for cell in read(exercise, as_version=4)["cells"]
    )


def generate(solutions: Path, exercises: Path) -> list[Path]:
    """Write the exercises for one solution file or a folder of them. Returns those that changed."""
    sources = sorted(solutions.glob("*.ipynb")) if solutions.is_dir() else [solutions]
    if not sources:
        raise ValueError(f"There are no notebooks in {solutions}.")
    if sources[0].resolve().parent == exercises.resolve():
        raise ValueError("The exercises need a folder of their own, apart from the solutions.")
    texts = {exercises / source.name: exercise_text(source) for source in sources}
    changed = [
        path for path, text in texts.items() if not path.exists() or path.read_text("utf-8") != text
    ]
    for path in changed:
        if path.exists() and _has_been_worked_in(path):
            raise ValueError(f"{path} has been run and may hold someone's work. Move it first.")
    exercises.mkdir(parents=True, exist_ok=True)
    for path in changed:
        path.write_text(texts[path], encoding="utf-8", newline="\n")
    return changed


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m gdlib.publish.exercises", description=__doc__)
    parser.add_argument("solutions", nargs="?", type=Path, default=Path("solutions"))
    parser.add_argument("exercises", nargs="?", type=Path, default=Path("exercises"))
    options = parser.parse_args()
    try:
        changed = generate(options.solutions, options.exercises)
    except (OSError, ValueError) as error:
        print(error, file=sys.stderr)
        return 1
    print("\n".join(f"wrote {path}" for path in changed) or "The exercises are up to date.")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
