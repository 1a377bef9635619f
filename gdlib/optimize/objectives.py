"""Things to minimise. Each knows its value and its derivatives at a point θ."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gdlib.optimize.arrays import Array, as_samples


class Objective(Protocol):
    """All that gradient descent needs to know about a problem."""

    def value(self, theta: Array) -> float: ...

    def gradient(self, theta: Array) -> Array: ...


def hessian_of(objective: Objective, theta: Array) -> Array:
    """The matrix of second derivatives, which only some objectives know."""
    if not hasattr(objective, "hessian"):
        raise ValueError(f"A {type(objective).__name__} has no hessian(theta) method.")
    return np.asarray(objective.hessian(theta))


@dataclass(frozen=True)
class Function:
    """An objective made of two plain functions.

    >>> bowl = Function(lambda x: x @ x, lambda x: 2 * x)
    >>> bowl.gradient(np.array([1.0, 2.0]))
    array([2., 4.])
    """

    f: Callable[[Array], float]
    derivative: Callable[[Array], ArrayLike]

    def value(self, theta: Array) -> float:
        return float(np.asarray(self.f(theta)).item())

    def gradient(self, theta: Array) -> Array:
        return np.array(self.derivative(theta), dtype=float, ndmin=1)


@dataclass(frozen=True)
class Negated:
    """−f. Descending it climbs f."""

    original: Objective

    def value(self, theta: Array) -> float:
        return -self.original.value(theta)

    def gradient(self, theta: Array) -> Array:
        return -self.original.gradient(theta)

    def hessian(self, theta: Array) -> Array:
        return -hessian_of(self.original, theta)


@dataclass(frozen=True)
class Quadratic:
    """The bowl `least + ½ (θ − centre)ᵀ H (θ − centre)`, for a symmetric H."""

    H: Array
    centre: Array
    least: float = 0.0

    def value(self, theta: Array) -> float:
        return self.least + float((theta - self.centre) @ self.gradient(theta)) / 2

    def gradient(self, theta: Array) -> Array:
        return self.H @ (theta - self.centre)

    def hessian(self, theta: Array | None = None) -> Array:
        return self.H


class SampleMean:
    """An objective that averages over the rows of X, which includes its column of ones."""

    def __init__(self, X: ArrayLike, y: ArrayLike) -> None:
        self.X, self.y = as_samples(X, y)

    def __len__(self) -> int:
        return len(self.y)

    def batch(self, rows: slice | NDArray[np.intp]) -> Self:
        """The same objective on some of the rows, which need no second validation."""
        part = object.__new__(type(self))
        vars(part).update(vars(self), X=self.X[rows], y=self.y[rows])
        return part


class LeastSquares(SampleMean):
    """J(θ) = (1/2m) Σ (h(x) − y)², with ∇J = Xᵀ(Xθ − y)/m."""

    def value(self, theta: Array) -> float:
        residual = self.X @ theta - self.y
        return float(residual @ residual) / (2 * len(self))

    def gradient(self, theta: Array) -> Array:
        return self.X.T @ (self.X @ theta - self.y) / len(self)

    def hessian(self, theta: Array | None = None) -> Array:
        return self.X.T @ self.X / len(self)


class Ridge(LeastSquares):
    """J(θ) + (penalty/2) Σ θⱼ² over j ≥ 1: the intercept θ₀ goes free."""

    def __init__(self, X: ArrayLike, y: ArrayLike, penalty: float) -> None:
        super().__init__(X, y)
        if not 0 <= penalty < np.inf:
            raise ValueError(f"The penalty must be zero or a positive number, not {penalty}.")
        self.penalties = np.full(self.X.shape[1], float(penalty))
        self.penalties[0] = 0

    def value(self, theta: Array) -> float:
        return super().value(theta) + float(self.penalties @ theta**2) / 2

    def gradient(self, theta: Array) -> Array:
        return np.asarray(super().gradient(theta) + self.penalties * theta)

    def hessian(self, theta: Array | None = None) -> Array:
        return super().hessian() + np.diag(self.penalties)


def sigmoid(z: ArrayLike) -> Array:
    """1 / (1 + e⁻ᶻ), written so that no z overflows."""
    return np.asarray(np.exp(-np.logaddexp(0, np.negative(z))))


class LogisticLikelihood(SampleMean):
    """The mean log-likelihood ℓ(θ) of labels 0 and 1, with ∇ℓ = Xᵀ(y − σ(Xθ))/m. Ascend it."""

    def __init__(self, X: ArrayLike, y: ArrayLike) -> None:
        super().__init__(X, y)
        if not np.isin(self.y, (0, 1)).all():
            raise ValueError("Every label in y must be 0 or 1.")

    def value(self, theta: Array) -> float:
        score = self.X @ theta
        return float(np.mean(self.y * score - np.logaddexp(0, score)))

    def gradient(self, theta: Array) -> Array:
        return self.X.T @ (self.y - sigmoid(self.X @ theta)) / len(self)

    def hessian(self, theta: Array) -> Array:
        p = sigmoid(self.X @ theta)
        return -(self.X.T * (p * (1 - p))) @ self.X / len(self)
