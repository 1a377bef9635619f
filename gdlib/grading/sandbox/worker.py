"""The process that runs one submission. It reads one job, and replies in lines of JSON.

Run as a module, it is the unconfined process of `--trusted`.
"""

import json
import os
import random
import sys
import threading
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import numpy as np
import numpy.random.bit_generator

from gdlib.checks.run import run
from gdlib.grading.sandbox import stand_ins
from gdlib.grading.sandbox.allowance import is_overspent
from gdlib.grading.sandbox.cells import Notebook
from gdlib.grading.sandbox.stand_ins import WithheldWhileGrading


def preload(modules: list[str]) -> None:
    for module in modules:
        with suppress(Exception):  # The notebook's own import will then say what is wrong.
            import_module(module)


def _fix_chance() -> None:
    """Make even an answer that draws unseeded random numbers repeat exactly."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits


def work() -> NoReturn:
    """Take the job from standard input and reply on standard output, which the code never sees."""
    with os.fdopen(os.dup(0), "rb") as jobs:
        job = json.loads(jobs.readline())
    replies, encode, leave = os.fdopen(os.dup(1), "wb"), json.JSONEncoder().encode, os._exit
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)

    scratch = Path.cwd()

    def reply(**message: object) -> None:
        if is_overspent(scratch, threading.active_count()):
            leave(1)
        replies.write(encode(message).encode() + b"\n")
        replies.flush()

    warnings.simplefilter("ignore")
    sys.setswitchinterval(1e-4)  # A thread left spinning must not hold up every numpy call.
    _fix_chance()
    try:
        reply(ready=True)
        skip = set(map(tuple, job["skip"]))
        notebook = Notebook(job["is_function"], skip, lambda place: reply(statement=place))
        notebook.run(job["cells"])
        places = {
            name: notebook.settle(name, function=is_function)
            for name, is_function in job["is_function"].items()
        }
        reply(errors=list(notebook.errors.items())[:100])
        for name, task in job["tasks"].items():
            reply(question=name)
            _fix_chance()
            answer, calls = notebook.names.get(name, ...), WithheldWhileGrading.solver_calls
            report = run(task, answer, seconds=None)
            borrowed = isinstance(answer, WithheldWhileGrading) or (
                WithheldWhileGrading.solver_calls > calls
            )
            reply(report=report, borrowed=borrowed, places=places[name][-100:])
    finally:
        leave(0)


if __name__ == "__main__":
    stand_ins.install()
    preload(sys.argv[1:])
    work()
