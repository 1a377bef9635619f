"""What a reader can change. Each control is a short list of values, so any frame can be listed."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np


class Control:
    def __init__(
        self, label: str, values: Iterable[Any], start: Any, text: Callable[[Any], str]
    ) -> None:
        self.label, self.values, self.start, self.text = label, tuple(values), start, text
        if len({text(value) for value in self.values}) < max(2, len(self.values)):
            raise ValueError(f"{label!r} needs two or more values that all read differently.")
        if start not in self.values:
            raise ValueError(f"{label!r} starts at {start!r}, which is not one of its values.")


class Slider(Control):
    """A slider over the given numbers. `form` is a format such as ".2f", or a function."""

    def __init__(
        self,
        label: str,
        values: Iterable[float],
        start: float,
        form: str | Callable[[Any], str] = "g",
    ) -> None:
        text = form if callable(form) else lambda value: format(value, form).replace("-", "−")
        super().__init__(label, values, start, text)


class Steps(Slider):
    """A slider with play and step buttons, for a process."""

    def __init__(
        self,
        values: Iterable[int],
        start: int,
        label: str = "Step t",
        form: str | Callable[[Any], str] = ",",
    ) -> None:
        super().__init__(label, values, start, form)


class Choice(Control):
    """A few named options, starting at the first."""

    def __init__(self, label: str, *options: str) -> None:
        super().__init__(label, options, options[0], str)


def evenly(first: float, last: float, step: float) -> list[float]:
    """From `first` to `last` inclusive, free of rounding dust: 0.3 is 0.3."""
    count = round((last - first) / step) + 1
    return [round(float(value), 10) + 0.0 for value in np.linspace(first, last, count)]


def ladder(first: float, last: float, rungs: Iterable[float] = (1, 2, 5)) -> list[float]:
    """Round numbers evenly spread on a log scale: 0.1, 0.2, 0.5, 1, 2, 5, ..."""
    values = [float(f"{rung}e{power}") for power in range(-20, 20) for rung in rungs]
    return [value for value in values if first <= value <= last]
