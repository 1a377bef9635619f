"""Choosing the step size and the start."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gdlib.optimize.arrays import Array
from gdlib.optimize.descent import Run, descend
from gdlib.optimize.objectives import Objective


@dataclass(frozen=True)
class Curvature:
    """The least and greatest eigenvalues of a bowl's Hessian, and what follows from them."""

    least: float
    greatest: float

    @classmethod
    def of(cls, hessian: Array) -> Self:
        eigenvalues = np.linalg.eigvalsh(hessian)
        return cls(float(eigenvalues[0]), float(eigenvalues[-1]))

    @property
    def stable_limit(self) -> float:
        """Descent converges from every start exactly when 0 < α < 2/λmax."""
        return 2 / self.greatest

    @property
    def best_alpha(self) -> float:
        return 2 / (self.greatest + self.least)

    @property
    def condition_number(self) -> float:
        return self.greatest / self.least if self.least > 0 else np.inf


def sweep(
    objective: Objective, start: ArrayLike, alphas: Iterable[float], steps: int = 100
) -> dict[float, Run]:
    """One run for each step size, all from the same start."""
    return {alpha: descend(objective, start, alpha, steps) for alpha in alphas}


def restarts(
    objective: Objective, starts: Iterable[ArrayLike], alpha: float, steps: int = 100
) -> list[Run]:
    """One run from each start, sorted so that the lowest finish comes first."""
    runs = [descend(objective, start, alpha, steps) for start in starts]
    return sorted(runs, key=lambda run: (run.diverged, objective.value(run.theta)))
