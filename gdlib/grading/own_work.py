"""Check a learner's own notebook as it would be graded, but with no confinement."""

from functools import partial
from pathlib import Path, PurePosixPath

from gdlib.checks import Progress, all_sets
from gdlib.grading.archives import File, UnreadableError
from gdlib.grading.marking import DEFAULT_SEED, Marker
from gdlib.grading.notebooks import read_work, sets_answered
from gdlib.grading.sandbox.launcher import open_sandbox

# Not the seed of `gdlib grade`, whose inputs a learner should not get to practise on.
SEED = f"{DEFAULT_SEED} check"


def check_notebook(path: Path) -> list[tuple[Progress, list[str]]]:
    """The progress in each set that the notebook answers, with remarks on cells that failed."""
    if not path.is_file():
        raise FileNotFoundError("there is no notebook there")
    file = File(PurePosixPath(path.name), path.stat().st_size, partial(path.open, "rb"))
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
