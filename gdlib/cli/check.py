"""`gdlib check NOTEBOOK...`: a learner's progress, in the terminal."""

import argparse
import io
import sys
from pathlib import Path


def main(parser: argparse.ArgumentParser, words: list[str]) -> int:
    parser.add_argument("notebooks", nargs="+", type=Path, metavar="NOTEBOOK", help="or a folder")
    parser.add_argument("--questions", type=Path, metavar="PATH", help="an instructor's questions")
    parser.add_argument("--brief", action="store_true", help="leave out the explanations")
    parser.epilog = "It runs the notebooks' code with your own permissions, and changes no file."
    options = parser.parse_args(words)

    from gdlib.checks import load
    from gdlib.grading.own_work import check_notebook

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A pipe on Windows cannot hold θ.
    if options.questions:
        load(options.questions)
    status = 0
    for given in options.notebooks:
        for path in sorted(given.glob("*.ipynb")) or [given]:
            try:
                results = check_notebook(path)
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
