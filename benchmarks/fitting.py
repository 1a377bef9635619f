"""`gdlib.fit` beside numpy and scikit-learn, with validation included. `--large` for 10× the rows.

Each time is the median of several calls. A ratio above 1 means that gdlib is faster.
"""

import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression, SGDRegressor

import gdlib
from gdlib.optimize import METHODS, Array, standardize, with_ones

ROWS = 10_000_000 if "--large" in sys.argv else 1_000_000
SHAPES = [(ROWS, 20), (50, 2), (21_613, 15), (10_000, 500)]
KINDS = ["clean", "correlated", "badly scaled"]
TEXTBOOK_STEPS = 1_000


def make_data(m: int, n: int, kind: str) -> tuple[Array, Array]:
    """Correlated features have correlation 0.99. Badly scaled ones span 10⁻⁴ to 10⁴, off centre."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(m, n))
    if kind == "correlated":
        X = 0.1 * X + np.sqrt(0.99) * rng.normal(size=(m, 1))
    y = 3 + X @ rng.normal(size=n) + rng.normal(size=m)
    if kind == "badly scaled":
        X = (X + rng.uniform(-20, 20, n)) * np.logspace(-4, 4, n)
    return X, y


def seconds(work: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times) < 0.3 or (len(times) < 3 and sum(times) < 2):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def textbook(X: Array, y: Array, steps: int) -> Array:
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        theta = theta - X.T @ (X @ theta - y) / (X.shape[1] * len(y))
    return theta


def extra_copies(work: Callable[[], object], X: Array) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / X.nbytes


def ms(time_taken: float) -> str:
    return f"{1000 * time_taken:,.0f}" if time_taken > 0.1 else f"{1000 * time_taken:.3g}"


def measure(X: Array, y: Array, full_loop: bool) -> dict[str, list[str]]:
    """One row for each table. The peers get their column of ones, and their scaling, for free."""
    calls = {method: partial(gdlib.fit, X, y, method) for method in METHODS}
    fits = {method: call() for method, call in calls.items()}
    ours = {method: seconds(call) for method, call in calls.items()}

    def above_least(loss: float) -> str:
        return f"{loss / fits['exact'].loss - 1:.4%}"

    A = with_ones(X)
    lstsq = seconds(lambda: np.linalg.lstsq(A, y))
    sklearn = seconds(lambda: LinearRegression().fit(X, y))
    Z = standardize(X)[0]
    A, steps = with_ones(Z), TEXTBOOK_STEPS if full_loop or X.size < 10**6 else 25
    loop = seconds(lambda: textbook(A, y, steps)) * TEXTBOOK_STEPS / steps
    sgd = SGDRegressor(random_state=0)
    sgd_time = seconds(lambda: sgd.fit(Z, y))
    return {
        "exact": [
            *map(ms, (ours["exact"], lstsq, sklearn)),
            f"{min(lstsq, sklearn) / ours['exact']:.2g}",
        ],
        "batch": [
            ms(ours["batch"]),
            str(fits["batch"].converged),
            ms(loop) + "†" * (steps < TEXTBOOK_STEPS),
            f"{loop / ours['batch']:.3g}",
        ],
        "noisy": [
            ms(ours["minibatch"]),
            above_least(fits["minibatch"].loss),
            ms(sgd_time),
            above_least(np.mean((sgd.predict(Z) - y) ** 2) / 2),
            f"{sgd_time / ours['minibatch']:.2g}",
            ms(ours["stochastic"]),
            above_least(fits["stochastic"].loss),
        ],
        "memory": [
            f"{extra_copies(calls[method], X):.2f}" for method in ("exact", "batch", "minibatch")
        ],
    }


TABLES = {
    "exact": ("The exact method", "gdlib ms | lstsq ms | LinearRegression ms | ratio"),
    "batch": (
        "Batch descent († 25 steps timed, times 40)",
        "gdlib ms | converged | 1,000 textbook steps ms | ratio",
    ),
    "noisy": (
        "The noisy methods, each with how far its loss ends above the least",
        "minibatch ms | above | SGDRegressor ms | above | ratio | stochastic ms | above",
    ),
    "memory": ("Peak extra memory, in copies of X", "exact | batch | minibatch"),
}


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    results = {
        f"{m:,} × {n}, {kind}": measure(*make_data(m, n, kind), (m, kind) == (10**6, "clean"))
        for m, n in SHAPES
        for kind in KINDS
    }
    for table, (title, header) in TABLES.items():
        print(f"\n### {title}\n\n| Data | {header} |\n|---|{'---|' * len(header.split('|'))}")
        for name, rows in results.items():
            print(f"| {name} | {' | '.join(rows[table])} |")


if __name__ == "__main__":
    main()
