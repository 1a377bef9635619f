"""`gdlib handout DIR`."""

import argparse
from pathlib import Path

from gdlib.publish import course


def main(parser: argparse.ArgumentParser, words: list[str]) -> int:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument(
        "--lessons",
        nargs="+",
        action="extend",
        default=[],
        metavar="LESSON",
        help="numbers, ranges or names, as in 0-4 7 momentum (default: all)",
    )
    parser.add_argument(
        "--add",
        nargs="+",
        action="extend",
        default=[],
        type=Path,
        metavar="FILE",
        help="files of your own to put beside the exercises; notebooks lose their solutions",
    )
    parser.add_argument("--course", type=Path, metavar="DIR", help="your edited copy of the course")
    options = parser.parse_args(words)

    from gdlib.publish.handout import write_handout

    root = options.course or course.nearby()
    chosen = [word for given in options.lessons for word in course.split_choice(given)]
    notebooks = write_handout(options.folder, root, chosen, options.add)
    print(f"Wrote {len(notebooks)} notebooks from {root} to {options.folder}, with no solutions.")
    print("Students run `python start.py` in that folder.")
    return 0
