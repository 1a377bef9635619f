"""`gdlib gradescope`"""

import argparse
from pathlib import Path

from gdlib.cli.grade import add_marking_options


def main(parser: argparse.ArgumentParser, words: list[str]) -> int:
    parser.add_argument("set", metavar="SET", help="the exercise set, by name or number")
    parser.add_argument("--out", type=Path, default=Path("autograder.zip"), metavar="ZIP")
    add_marking_options(parser)
    options = parser.parse_args(words)

    from gdlib.grading.gradescope import build_autograder

    build_autograder(
        options.out,
        options.set,
        seed=options.seed,
        questions=options.questions,
        trusted=options.trusted,
    )
    print(f"Upload {options.out} as the assignment's autograder. It holds the answers.")
    return 0
