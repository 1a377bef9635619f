"""`gdlib sample-class`"""

import argparse
import shlex
from pathlib import Path


def main(parser: argparse.ArgumentParser, words: list[str]) -> int:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where the class goes")
    parser.add_argument("--students", type=int, default=20, metavar="N", help="default: 20")
    parser.add_argument("--set", default="1", help="the exercise set, by name or number")
    options = parser.parse_args(words)
    if options.students < 1:
        parser.error("--students must be at least 1")

    from gdlib.checks import find_set
    from gdlib.grading.sample import write_sample_class

    write_sample_class(options.folder, find_set(options.set), options.students)
    work, gradebook, out = (
        shlex.quote((options.folder / name).as_posix())
        for name in ("submissions.zip", "gradebook.csv", "results")
    )
    print(f"Now run:\n  gdlib grade {work} --gradebook {gradebook} --out {out}")
    return 0
