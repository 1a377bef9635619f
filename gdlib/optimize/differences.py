"""Checking a gradient against finite differences."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from gdlib.optimize.arrays import Array, as_finite, require_positive
from gdlib.optimize.objectives import Objective


def numerical_gradient(f: Callable[[Array], float], x: ArrayLike, h: float = 1e-5) -> Array:
    """Central differences: (f(x + h·eⱼ) − f(x − h·eⱼ)) / 2h for each coordinate j."""
    require_positive(h, "h")
    point = as_finite(x, "x")
    nudges = h * np.eye(point.size).reshape(point.size, *point.shape)
    slopes = [(f(point + nudge) - f(point - nudge)) / (2 * h) for nudge in nudges]
    return np.reshape(slopes, point.shape)


def check_gradient(objective: Objective, theta: ArrayLike, tolerance: float = 1e-5) -> None:
    """Raise an error that shows both gradients unless they agree at θ."""
    point = as_finite(theta, "theta")
    formula, measured = objective.gradient(point), numerical_gradient(objective.value, point)
    # The second term allows for rounding in the differences, which grows with the value.
    allowed = tolerance * np.abs(measured).max() + 1e-9 * (1 + abs(objective.value(point)))
    if formula.shape != measured.shape or not np.abs(formula - measured).max() <= allowed:
        raise ValueError(
            f"The gradient is wrong at {point}: the formula gives {formula}, "
            f"but finite differences give {measured}."
        )
