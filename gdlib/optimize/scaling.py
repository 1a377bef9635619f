"""Standardising features, and taking θ back to raw units."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gdlib.optimize.arrays import Array, as_features, as_new_rows


@dataclass(frozen=True)
class Scaler:
    """The training data's mean and deviation, kept so that new data is scaled in the same way."""

    mean: Array
    std: Array

    @classmethod
    def of(cls, X: ArrayLike) -> Self:
        """Measure each column. A constant column is only centred."""
        table = as_features(X)
        varies = np.ptp(table, axis=0) > 0
        return cls(table.mean(axis=0), np.where(varies, table.std(axis=0), 1.0))

    def scale(self, X: ArrayLike) -> Array:
        """z = (x − mean) / std."""
        return (as_new_rows(X, len(self.mean)) - self.mean) / self.std

    def raw_theta(self, theta: Array) -> Array:
        """The θ that predicts from raw features what `theta` predicts from scaled ones."""
        slopes = theta[1:] / self.std
        return np.concatenate([[theta[0] - slopes @ self.mean], slopes])


def standardize(X: ArrayLike) -> tuple[Array, Array, Array]:
    """(Z, mean, std) by column, with the population deviation."""
    scaler = Scaler.of(X)
    return scaler.scale(X), scaler.mean, scaler.std
