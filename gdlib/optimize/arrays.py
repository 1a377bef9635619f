"""Turning what a caller passes into float arrays, or saying what is wrong with it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Reader = Callable[[ArrayLike, str], Array]


def as_numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    """`values` as an array of real numbers, which is not copied if it already is one."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM" or np.ma.is_masked(values):
            raise TypeError("it has complex numbers, dates or masked entries")
        return array if np.can_cast(array.dtype, float) else array.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold only numbers, in rows of one length: {error}") from None


def as_finite(values: ArrayLike, name: str) -> Array:
    """`values` as floats, none of them NaN or infinite."""
    array = as_numbers(values, name).astype(float, copy=False)
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        raise ValueError(f"{name} has a missing (NaN) or infinite value at index {where}.")
    return array


def as_features(X: ArrayLike, read: Reader = as_finite) -> Array:
    """A table with one row a sample. A 1-D array is a single feature."""
    table = read(X, "X")
    if table.ndim not in (1, 2):
        raise ValueError(f"X must have one row a sample, but its shape is {table.shape}.")
    if len(table) == 0:
        raise ValueError("X has no rows.")
    return table.reshape(len(table), -1)


def as_new_rows(X: ArrayLike, n: int) -> Array:
    """New samples for something that was fitted to n features. A flat list of n is one sample."""
    table = as_features(X)
    if n > 1 and np.ndim(X) == 1:
        table = table.T
    if table.shape[1] != n:
        raise ValueError(f"X needs the {n} features that were fitted, but it has {table.shape[1]}.")
    return table


def as_start(start: ArrayLike, objective: object) -> Array:
    """A flat θ, with one entry for each column if the objective has an X."""
    theta = np.atleast_1d(as_finite(start, "The start"))
    size = objective.X.shape[1] if hasattr(objective, "X") else theta.size
    if theta.shape != (size,):
        raise ValueError(f"The start needs shape ({size},), not {theta.shape}.")
    return theta


def as_samples(X: ArrayLike, y: ArrayLike, read: Reader = as_finite) -> tuple[Array, Array]:
    """Features of shape (m, n) and targets of shape (m,)."""
    table, target = as_features(X, read), as_finite(y, "y")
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
