"""`gdlib check NOTEBOOK...`: a learner's progress, in the terminal."""

import argparse
import io
import sys
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gdlib.checks import Progress

# Not the seed of `gdlib grade`, whose inputs a learner should not get to practise on.
SEED = "check"


def _check(path: Path) -> list[tuple["Progress", list[str]]]:
    """Mark a notebook as the grader would, unconfined: each set's progress, and failed cells."""
    from gdlib.checks import Progress, all_sets
    from gdlib.grading.archives import File, UnreadableError
    from gdlib.grading.marking import Marker
    from gdlib.grading.notebooks import read_work, sets_answered
    from gdlib.grading.sandbox.launcher import open_sandbox

    if not path.is_file():
        raise FileNotFoundError("there is no notebook there")
    file = File(PurePosixPath(path.name), path.stat().st_size, lambda: path.open("rb"))
    results = []
    with open_sandbox([], trusted=True) as launch:
        for _, cells in read_work([file]):
            if isinstance(cells, UnreadableError):
                raise cells
            for question_set in sets_answered(cells, all_sets()):
                marks = Marker(launch, SEED).mark(cells, question_set)
                results.append((Progress(question_set.title, tuple(marks.verdicts)), marks.remarks))
    if not results:
        raise ValueError("it is not a notebook with the answers to any set of exercises")
    return results


def main(parser: argparse.ArgumentParser, words: list[str]) -> int:
    parser.add_argument("notebooks", nargs="+", type=Path, metavar="NOTEBOOK", help="or a folder")
    parser.add_argument("--questions", type=Path, metavar="PATH", help="an instructor's questions")
    parser.add_argument("--brief", action="store_true", help="leave out the explanations")
    parser.epilog = "It runs the notebooks' code with your own permissions, and changes no file."
    options = parser.parse_args(words)

    from gdlib.checks import load

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A pipe on Windows cannot hold θ.
    if options.questions:
        load(options.questions)
    status = 0
    for given in options.notebooks:
        for path in sorted(given.glob("*.ipynb")) or [given]:
            try:
                results = _check(path)
            except (OSError, ValueError) as error:
                print(f"gdlib check: {path}: {error}", file=sys.stderr)
                status = 2
                continue
            for progress, remarks in results:
                print(path, progress, *remarks, "", sep="\n")
                for verdict in () if options.brief else progress.verdicts:
                    if verdict.status == "not yet":
                        print(verdict, end="\n\n")
    return status
