"""`gdlib grade` beside `nbgrader autograde`, on a made-up class. --large adds one of 2,000."""

import argparse
import compileall
import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from nbgrader_peer import ROOT, Course

from gdlib.checks import find_set
from gdlib.grading.sample import submissions

SET = find_set(1)
# nbgrader gets a sample with no endless loops or damaged files, which can only flatter it.
SAMPLE = range(11, 21)


def make_class(folder: Path, students: int) -> Path:
    for number, notebook in enumerate(submissions(SET, students), 1):
        (folder / f"student-{number:03}").mkdir(parents=True)
        (folder / f"student-{number:03}" / "work.ipynb").write_bytes(notebook)
    return folder


def grade(folder: Path, out: Path, *options: str) -> tuple[float, float]:
    """Seconds for the whole command, and the peak memory of its largest process in MB."""
    command = [sys.executable, "-m", "gdlib", "grade", folder, "--out", out, *options]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def autograde(course: Course) -> float:
    start = time.perf_counter()
    course.run("autograde", SET.name)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    large = parser.parse_args().large
    compileall.compile_dir(ROOT / "gdlib", quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        folder = make_class(root / "class", 200)
        names = [f"student-{number:03}" for number in SAMPLE]
        notebooks = {name: (folder / name / "work.ipynb").read_bytes() for name in names}
        course = Course(root / "course", SET.name, notebooks)
        # The second run has nothing to do, so the difference leaves out nbgrader's start-up.
        theirs = autograde(course) - autograde(course)
        runs = [
            (f"gdlib grade, {os.cpu_count()} jobs", 200, *grade(folder, root / "out")),
            ("gdlib grade --jobs 1", 200, *grade(folder, root / "serial", "--jobs", "1")),
            ("gdlib grade, rerun with no change", 200, *grade(folder, root / "out")),
        ]
        if large:
            crowd = make_class(root / "crowd", 2000)
            runs.append((runs[0][0], 2000, *grade(crowd, root / "large")))
        with (root / "out" / "grades.csv").open(encoding="utf-8") as file:
            ours = {row["student"]: row["score"] for row in csv.DictReader(file)}
        agreed = sum(float(ours[name]) == score for name, score in course.scores().items())

    rate = len(names) / theirs
    print(f"Set {SET.name}. Our times include start-up, confinement, feedback and the report.\n")
    print("| Grader | Submissions | Seconds | A second | Against nbgrader | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|")
    print(f"| nbgrader autograde | {len(names)} | {theirs:.1f} | {rate:.2f} | 1× | |")
    for label, count, seconds, peak in runs:
        speed = f"{count / seconds:.1f} | {count / seconds / rate:.0f}×"
        print(f"| {label} | {count:,} | {seconds:.1f} | {speed} | {peak:.0f} |")
    print(f"\nThe two graders agree on {agreed} of {len(names)} scores.")


if __name__ == "__main__":
    main()
