"""What every question declares, whatever its kind."""

import keyword
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from gdlib.checks.report import Report
from gdlib.checks.run import run
from gdlib.checks.run.plain import Data
from gdlib.checks.verdict import Status, Verdict

SELF_CHECK_SEED = 0


class Mistake:
    """A recognisable way to be wrong, described by what it does.

    `gives` is the wrong value, the wrong function, or the wrong line of a derivation. For a
    function, `parts` may instead replace keyword arguments of the reference. Mistakes that
    replace different parts are then also recognised together. Declare the commonest first.
    """

    def __init__(self, name: str, message: str, gives: Any = None, /, **parts: Any) -> None:
        self.name, self.message, self.gives, self.parts = name, message, gives, parts

    def __repr__(self) -> str:
        return f"Mistake({self.name!r})"


NEVER_ENDS = Mistake(
    "never-ends",
    "Your code was still running long after it should have finished, so it was stopped. Look at "
    "each loop: what has to change for it to end, and does that change on every pass?",
)


@dataclass(eq=False)
class Question(ABC):
    """`name` is also the name of the answer. `section` is the lesson heading to go back to."""

    name: str
    _: KW_ONLY
    section: str = ""
    points: float = 1
    hints: Sequence[str] = ()
    set: str = field(default="", init=False)

    def __post_init__(self) -> None:
        if not self.name.isidentifier() or keyword.iskeyword(self.name):
            raise ValueError(f"A question's name must be a Python name, not {self.name!r}.")
        if not 0 < self.points < np.inf:
            raise ValueError(f"{self.name} must be worth more than 0 points, not {self.points}.")
        if isinstance(self.hints, str):
            self.hints = [self.hints]

    @property
    def kind(self) -> str:
        """One of function, repair, value, choice, diagnose and derivation."""
        return type(self).__name__.lower()

    def task(self, seed: int = SELF_CHECK_SEED) -> Data:
        """Step (a): the trial inputs for this seed, as JSON data that holds no answer."""
        return {}

    def judge(self, report: Data, seed: int = SELF_CHECK_SEED) -> Verdict:
        """Step (c): the verdict on the report of `run(self.task(seed), answer)`.

        It runs none of the learner's code, and does not trust the report to be well formed.
        """
        try:
            read = Report.read(report)
        except (AttributeError, ArithmeticError, KeyError, RecursionError, TypeError, ValueError):
            return self._garbled()
        return self._assess(read, seed)

    def check(self, answer: Any, seed: int = SELF_CHECK_SEED) -> Verdict:
        """All three steps, in this process."""
        return self.judge(run(self.task(seed), answer), seed)

    def _assess(self, report: Report, seed: int) -> Verdict:
        if report.timed_out:
            return self._wrong([NEVER_ENDS])
        blank = report.answer is ... or report.answer is None
        if blank or (isinstance(report.answer, list | str) and not report.answer):
            return self._verdict("not attempted")
        return self._judge(report, seed)

    @abstractmethod
    def _judge(self, report: Report, seed: int) -> Verdict: ...

    def _generator(self, seed: int) -> "np.random.Generator":
        return np.random.default_rng([abs(seed), zlib.crc32(self.name.encode())])

    def _verdict(self, status: Status, explanation: str = "") -> Verdict:
        return Verdict(self.name, status, self.points, explanation)

    def _wrong(
        self,
        mistakes: Sequence[Mistake],
        evidence: Iterable[tuple[str, str]] = (),
        *,
        lead: str = "",
    ) -> Verdict:
        paragraphs = [mistake.message for mistake in mistakes]
        if len(mistakes) > 1:
            paragraphs.insert(0, "More than one thing is going wrong.")
        explanation = "\n\n".join(filter(None, [lead, *paragraphs]))
        names = tuple(mistake.name for mistake in mistakes)
        return Verdict(self.name, "not yet", self.points, explanation, names, tuple(evidence))

    def _unrecognised(self, seen: str, evidence: Iterable[tuple[str, str]] = ()) -> Verdict:
        help_ = f' For a hint, run `gdlib.hint("{self.name}")`.' if self.hints else ""
        return self._wrong([], evidence, lead=seen + help_)

    def _garbled(self) -> Verdict:
        return self._wrong([], lead="Running this answer gave results that could not be read.")


@dataclass(frozen=True)
class QuestionSet:
    """The questions of one notebook, in order. `name` is its file name without `.ipynb`."""

    name: str
    title: str
    questions: Sequence[Question]

    def __post_init__(self) -> None:
        if not self.questions:
            raise ValueError(f"The set {self.name} has no questions.")
        for question in self.questions:
            question.set = question.set or self.name

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions)
