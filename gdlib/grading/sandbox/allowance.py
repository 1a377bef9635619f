"""The limits that Linux has no rlimit for."""

import os
from contextlib import suppress
from pathlib import Path

from gdlib.grading import limits


def is_overspent(scratch: Path, threads: int) -> bool:
    """The worker asks after each step, so the right one is blamed. The judge asks to enforce it."""
    sizes = []
    with os.scandir(scratch) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                sizes.append(entry.stat().st_size)
    return (
        threads > limits.THREADS
        or len(sizes) > limits.SCRATCH_FILES
        or sum(sizes) >= limits.SCRATCH_BYTES
    )
