"""Backgrounds and shapes that many figures share."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from gdlib.figures.style import BEST, BEST_LINE, CONTEXT, GREY
from gdlib.optimize import Array, Function, Quadratic

Span = tuple[float, float]
_TURN = np.linspace(0, 2 * np.pi, 73)
CIRCLE = np.array([np.cos(_TURN), np.sin(_TURN)])


def label(ax: Axes, x: str, xlim: Span, y: str, ylim: Span, *, log: str = "") -> None:
    """Name both axes and fix their limits. `log` is "x", "y" or "xy"."""
    ax.set(xscale="log" if "x" in log else "linear", yscale="log" if "y" in log else "linear")
    ax.set(xlabel=x, xlim=xlim, ylabel=y, ylim=ylim)
    for axis, (low, high) in ((ax.xaxis, xlim), (ax.yaxis, ylim)):
        axis.set_minor_locator(NullLocator())
        if axis.get_scale() == "linear":
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=high - low > 3))
        elif low >= 1e-4 and high <= 1e4:
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def plane(ax: Axes, x: str, xlim: Span, y: str, ylim: Span) -> None:
    """Axes with equal units, so that a right angle looks like one."""
    label(ax, x, xlim, y, ylim)
    ax.set_aspect("equal")


def joined(curves: Iterable[ArrayLike]) -> tuple[Array, Array]:
    """Several curves, each a row of x and a row of y, as one x and y with NaN between them."""
    gap = np.full((2, 1), np.nan)
    x, y = np.hstack([part for curve in curves for part in (np.asarray(curve), gap)])
    return x, y


def ring(bowl: Quadratic, excess: float) -> Array:
    """The contour where the bowl is `excess` above its least value: a row of x and a row of y."""
    curvatures, axes = np.linalg.eigh(bowl.H)
    return np.asarray(bowl.centre[:, None] + (axes * np.sqrt(2 * excess / curvatures)) @ CIRCLE)


def bowl_contours(ax: Axes, bowl: Quadratic, excesses: Iterable[float]) -> None:
    ax.plot(*joined(ring(bowl, excess) for excess in excesses), **CONTEXT)
    ax.plot(*bowl.centre, **BEST)


def grid(ax: Axes, points: int = 120) -> Array:
    """The axes' window as a stack of two grids, one for each coordinate."""
    across, up = np.linspace(*ax.get_xlim(), points), np.linspace(*ax.get_ylim(), points)
    return np.array(np.meshgrid(across, up))


def landscape_map(ax: Axes, f: Function, xlim: Span, ylim: Span, levels: ArrayLike) -> None:
    plane(ax, "$x_1$", xlim, "$x_2$", ylim)
    points = grid(ax)
    ax.contour(*points, f.f(points), levels=levels, colors=GREY, linewidths=1, linestyles="-")


def loss_axes(ax: Axes, steps: int, least: float, x: str = "step $t$") -> None:
    """Axes for a loss curve on the 50 sales, with the least possible loss marked."""
    label(ax, x, (-0.02 * steps, 1.03 * steps), "loss $J$ (log scale)", (1, 60), log="y")
    ax.set_yticks([1, 2, 5, 10, 20, 50])
    ax.axhline(least, **BEST_LINE)
