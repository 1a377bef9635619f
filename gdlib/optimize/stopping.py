"""The three stopping rules. Each is tested before the update, and none proves convergence."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from gdlib.optimize.arrays import Array, require_positive
from gdlib.optimize.objectives import Objective


class StoppingRule(Protocol):
    @property
    def reason(self) -> str: ...

    def is_met(self, objective: Objective, theta: Array, gradient: Array, step: Array) -> bool: ...


@dataclass(frozen=True)
class _Tolerance:
    epsilon: float

    def __post_init__(self) -> None:
        require_positive(self.epsilon, "epsilon")


class SmallStep(_Tolerance):
    """Every component of the step is smaller than ε in size."""

    reason: ClassVar[str] = "the step was small"

    def is_met(self, objective: Objective, theta: Array, gradient: Array, step: Array) -> bool:
        return bool(np.abs(step).max() < self.epsilon)


class SmallChange(_Tolerance):
    """The step would change the loss by less than ε."""

    reason: ClassVar[str] = "the loss barely changed"

    def is_met(self, objective: Objective, theta: Array, gradient: Array, step: Array) -> bool:
        return abs(objective.value(theta + step) - objective.value(theta)) < self.epsilon


class SmallGradient(_Tolerance):
    """The gradient is shorter than ε."""

    reason: ClassVar[str] = "the gradient was small"

    def is_met(self, objective: Objective, theta: Array, gradient: Array, step: Array) -> bool:
        return bool(gradient @ gradient < self.epsilon**2)
