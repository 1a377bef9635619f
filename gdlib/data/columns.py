"""Deciding what a column holds: its decimal mark, its unit, and which cells do not fit."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gdlib.data.cells import CURRENCY, NAN, Number, is_gap, proven_marks, read_number
from gdlib.optimize import Array

Mask = NDArray[np.bool_]


class Column:
    """One column of a grid. Each different cell is read once, however often it occurs."""

    def __init__(self, name: str, cells: "pd.Series[Any]") -> None:
        self.name, self.cells, self.unit = name, cells.to_numpy(), ""
        self.marks: set[str] = set()
        self._words: dict[int, str] = {}
        self._codes = np.zeros(0, dtype=np.intp)
        if cells.dtype.kind in "iuf":
            self.with_point = self.with_comma = cells.to_numpy(dtype=float)
            self.filled: Mask = ~np.isnan(self.with_point)
        else:
            self._read_text()
        self.has_number: Mask = np.isfinite(self.with_point) | np.isfinite(self.with_comma)

    def _read_text(self) -> None:
        self._codes, different = pd.factorize(self.cells)
        numbers = [read_number(cell) for cell in different]
        counts = np.bincount(self._codes + 1, minlength=len(numbers) + 1)[1:].tolist()
        units: Counter[str] = Counter()
        for number, count in zip(numbers, counts, strict=True):
            if number:
                units[number.unit] += count
        # "$5" beside "5" is plain enough, but "5 kg" beside "500 g", or "5%" beside "0.05", is not.
        money = [unit for unit, _ in units.most_common() if re.fullmatch(CURRENCY, unit)]
        self.unit = max(units, key=units.__getitem__, default="") or "".join(money[:1])
        allowed = {self.unit, ""} if self.unit in money else {self.unit}
        numbers = [number if number and number.unit in allowed else None for number in numbers]
        self.marks = proven_marks([number for number in numbers if number])
        self._words = {
            code: str(different[code]).strip()
            for code, number in enumerate(numbers)
            if not number and not is_gap(different[code])
        }
        # An empty cell has the code −1, which picks the entry added at the end.
        known = [number or Number(NAN, NAN) for number in (*numbers, None)]
        self.with_point = np.array([number.with_point for number in known])[self._codes]
        self.with_comma = np.array([number.with_comma for number in known])[self._codes]
        filled = np.array([bool(number) for number in (*numbers, None)])
        filled[list(self._words)] = True
        self.filled = filled[self._codes]

    def is_numeric(self, rows: Mask) -> bool:
        """At least half numbers. The other cells are then faults, not a reason to drop it."""
        return bool(2 * (self.has_number & rows).sum() >= (self.filled & rows).sum() > 0)

    def says(self, pattern: re.Pattern[str]) -> Mask:
        """The rows whose cell is words that match."""
        codes = [code for code, word in self._words.items() if pattern.fullmatch(word)]
        return np.isin(self._codes, codes) if codes else np.zeros_like(self.filled)

    def read(self, given: str | None, in_file: set[str], assumed: str | None) -> tuple[Array, Mask]:
        """The values, and the cells such as 1.250 that nothing in the file settles.

        The decimal mark is the one given, or proven in this column, or in the file, or assumed.
        """
        marks = self.marks or in_file
        if given:
            marks = {given}
        elif len(self.marks) == 2:  # the commoner mark is the column's, and the others are faults
            points, commas = np.isfinite([self.with_point, self.with_comma]).sum(axis=1)
            marks = {"." if points >= commas else ","}
        elif not marks and assumed:
            marks = {assumed}
        values = self.with_comma if marks == {","} else self.with_point
        return values, self.has_number & (self.with_point != self.with_comma) & (len(marks) != 1)
