"""Turning what a caller passes into float arrays, or saying what is wrong with it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def as_finite(values: ArrayLike, name: str) -> Array:
    """`values` as floats, none of them NaN or infinite."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold only numbers, in rows of one length: {error}") from None
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        raise ValueError(f"{name} has a missing (NaN) or infinite value at index {where}.")
    return array


def as_features(X: ArrayLike) -> Array:
    """A table with one row a sample. A 1-D array is a single feature."""
    table = as_finite(X, "X")
    if table.ndim not in (1, 2):
        raise ValueError(f"X must have one row a sample, but its shape is {table.shape}.")
    if len(table) == 0:
        raise ValueError("X has no rows.")
    return table.reshape(len(table), -1)


def as_samples(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Features of shape (m, n) and targets of shape (m,)."""
    table, target = as_features(X), as_finite(y, "y")
    if target.shape not in ((len(table),), (len(table), 1)):
        raise ValueError(
            f"X has {len(table)} rows, so y needs shape ({len(table)},), not {target.shape}."
        )
    return table, target.ravel()


def with_ones(X: ArrayLike) -> Array:
    """The features with the column x₀ = 1 in front."""
    table = as_features(X)
    return np.column_stack([np.ones(len(table)), table])


def require_positive(value: float, name: str) -> None:
    if not 0 < value < np.inf:
        raise ValueError(f"{name} must be a positive number, not {value}.")
