"""Calling the learner's own function from a frame, and putting what it does into words."""

from collections.abc import Callable
from contextlib import redirect_stdout
from copy import deepcopy
from io import StringIO
from typing import Any

import numpy as np

from gdlib.optimize import Array

Theirs = Callable[..., Any] | None


def call(function: Callable[..., Any], shape: tuple[int, ...], *arguments: Any) -> Array:
    return as_shape(call_quietly(function, *arguments), shape)


def call_quietly(function: Callable[..., Any], *arguments: Any) -> Any:
    """Pass copies, since a function that changes its arguments would spoil every later frame."""
    with redirect_stdout(StringIO()):
        result = function(*deepcopy(arguments))
    if result is None:
        raise ValueError("your function returned nothing.")
    return result


def as_shape(result: Any, shape: tuple[int, ...]) -> Array:
    array = np.array(result, dtype=float)
    if array.shape != shape:
        raise ValueError(f"your function returned shape {array.shape}, and {shape} is needed.")
    return array
