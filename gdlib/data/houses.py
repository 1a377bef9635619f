"""The King County house sales of 2014–15. `CREDITS.md` beside this file gives the source."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from gdlib.optimize import Array

SALES_FILE = Path(__file__).with_name("king_county.csv")
# Every 432nd sale: a fixed sample of 50 that no random generator can change.
SAMPLE_ROWS = slice(117, 21_600, 432)


@dataclass(frozen=True)
class Sales:
    """One array a column and one entry a sale, in dollars and square feet."""

    price: Array
    sqft_living: Array
    bedrooms: Array
    bathrooms: Array
    sqft_above: Array
    sqft_basement: Array
    grade: Array
    yr_built: Array

    def __len__(self) -> int:
        return len(self.price)


@cache
def _table() -> Array:
    return np.loadtxt(SALES_FILE, delimiter=",", skiprows=1)


def all_sales() -> Sales:
    """All 21,613 sales."""
    return Sales(*_table().T.copy())


def sample_sales() -> Sales:
    """The 50 sales in the early pictures."""
    return Sales(*_table()[SAMPLE_ROWS].T.copy())


def size_and_price() -> tuple[Array, Array]:
    """The 50 sales in handy units: size in 1,000 sq ft and price in $100,000."""
    sales = sample_sales()
    return sales.sqft_living / 1_000, sales.price / 100_000
