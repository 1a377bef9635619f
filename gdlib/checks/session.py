"""What a learner calls in a notebook: `gdlib.check`, `gdlib.hint` and `gdlib.progress`."""

import sys
from collections import Counter
from collections.abc import Mapping
from typing import Any

from gdlib.checks.registry import all_sets, find_question, find_set
from gdlib.checks.verdict import Hint, Progress, Verdict

_hints_given: Counter[str] = Counter()


def check(name: str, answer: Any, *, show: bool = True) -> Verdict:
    """Judge an answer, and show the verdict if this is a notebook. A wrong answer never raises.

    >>> check("cost", lambda X, y, theta: ((X @ theta - y) ** 2).mean()).mistake
    'no-half'
    """
    if not isinstance(name, str):
        raise TypeError('The name of the question comes first, in quotes: check("cost", cost).')
    verdict = find_question(name).check(answer)
    if show:
        verdict.show()
    return verdict


def hint(name: str) -> Hint:
    """The next hint for a question. After the last one, they start again."""
    question = find_question(name)
    hints = list(question.hints)
    if question.section:
        hints.append(f"Read the lesson's section “{question.section}” again.")
    hints = hints or ["This question has no hints."]
    position = _hints_given[name] % len(hints)
    _hints_given[name] += 1
    given = Hint(f"{name}: hint {position + 1} of {len(hints)}", hints[position])
    given.show()
    return given


def progress(name: str | int | None = None, answers: Mapping[str, Any] | None = None) -> Progress:
    """Check every answer of a set afresh, finding each by name among the caller's variables.

    With no name, it is the set that has most of its answers there.
    """
    found = sys._getframe(1).f_globals if answers is None else answers
    if name is None:
        chosen = max(all_sets(), key=lambda one: sum(q.name in found for q in one.questions))
    else:
        chosen = find_set(name)
    verdicts = (question.check(found.get(question.name, ...)) for question in chosen.questions)
    summary = Progress(chosen.title, tuple(verdicts))
    summary.show()
    return summary
