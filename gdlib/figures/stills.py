"""The lessons' pictures that do not move."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import ParamSpec

import numpy as np
from numpy.typing import ArrayLike

from gdlib.data import Sales
from gdlib.figures.panels import joined, label, loss_axes
from gdlib.figures.picture import Picture, to_png
from gdlib.figures.stage import Stage
from gdlib.figures.story import BOWL, PRICE, SIZE, START, house_axes, losses, parameter_map
from gdlib.figures.style import (
    BEST,
    BEST_LINE,
    CURVE,
    DATA,
    ERROR,
    LIMIT,
    MODEL,
    PATH,
    POINT,
    RED,
    RIVAL,
    SECOND_RIVAL,
    course_style,
)
from gdlib.optimize import Array, descend, sigmoid
from gdlib.optimize.landscapes import two_dips

Arguments = ParamSpec("Arguments")
_LINES = (MODEL, RIVAL, SECOND_RIVAL, BEST_LINE)
_DOTS = DATA | {"ms": 2.5, "alpha": 0.25}


def _still(draw: Callable[Arguments, tuple[Stage, str]]) -> Callable[Arguments, Picture]:
    """Turn a function that returns a drawn stage and its alternative text into a picture."""

    @wraps(draw)
    def picture(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Picture:
        with course_style():
            stage, alt = draw(*args, **kwargs)
        return Picture(to_png(stage.figure), alt)

    return picture


@_still
def fifty_sales() -> tuple[Stage, str]:
    stage = Stage()
    (ax,) = stage.panels("Bigger houses cost more, but size is not the whole story")
    house_axes(ax)
    ax.plot(SIZE, PRICE, **DATA | {"ms": 7})
    return stage, "Price against size for 50 sales: a rising cloud of points."


@_still
def three_residuals(size: Array, price: Array, predicted: Array) -> tuple[Stage, str]:
    stage = Stage()
    (ax,) = stage.panels("A residual is the prediction minus the price")
    label(ax, "size (1,000 sq ft)", (0.5, 3.5), r"price (\$100,000)", (0, 7.5))
    ax.set_xticks(size)
    ax.axline((size[0], predicted[0]), (size[-1], predicted[-1]), **MODEL)
    ax.plot(*joined(np.array([[size, size], [price, predicted]]).transpose(2, 0, 1)), **ERROR)
    sale = DATA | {"ms": 9, "alpha": 1}
    ax.plot(size, price, **sale)
    for x, y, guess in zip(size, price, predicted, strict=True):
        away = 0.6 if y >= guess else -0.6  # on the side of the sale that the line is not
        ax.text(x, y + away, f"$r = {guess - y:g}$", ha="center", va="center", color=RED, size=14)
    stage.legend({"sale": sale, "prediction": MODEL, "residual": ERROR})
    return stage, "Three sales, each joined to a line by a vertical residual."


@_still
def convexity() -> tuple[Stage, str]:
    stage = Stage()
    axes = stage.panels("On a convex function, no chord passes under the curve", 1, 1, 1)
    shapes: dict[str, Callable[[Array], ArrayLike]] = {
        "convex: one minimum": lambda x: x**2,
        "convex: many minima": lambda x: 2.5 * np.maximum(np.abs(x) - 1, 0) ** 2,
        "not convex": lambda x: two_dips.f(x[None]),
    }
    xs, ends = np.linspace(-2.3, 2.3, 100), np.array([-1.6, 1.5])
    chord = RIVAL | {"marker": "s"}
    for ax, (name, f) in zip(axes, shapes.items(), strict=True):
        label(ax, "$x$", (-2.3, 2.3), "$f(x)$", (-0.3, 4.5))
        ax.set_title(name)
        ax.plot(xs, f(xs), **CURVE)
        ax.plot(ends, f(ends), **chord)
    stage.legend({"$f$": CURVE, "a chord": chord})
    return stage, "A parabola and a flat-bottomed bowl lie under their chords. Two dips do not."


@_still
def four_step_sizes() -> tuple[Stage, str]:
    stage = Stage()
    stage.figure.set_figheight(4.8)
    stage.figure.suptitle("Four step sizes, 30 steps each")
    kinds = {"too small": 0.005, "about right": 0.17, "oscillating": 0.34, "diverging": 0.37}
    columns = stage.figure.subplots(2, 4, sharey="row").T
    for (top, bottom), (kind, alpha) in zip(columns, kinds.items(), strict=True):
        path = descend(BOWL, START, alpha, 30).path
        parameter_map(top)
        top.set(title=f"α = {alpha}: {kind}", xlabel=r"$\theta_0$", ylabel=r"$\theta_1$")
        top.plot(*path.T, **PATH | {"lw": 1, "ms": 2.5})
        loss_axes(bottom, 30, BOWL.least)
        bottom.plot(losses(path), **MODEL)
        if top is not columns[0, 0]:
            top.set_ylabel("")
            bottom.set_ylabel("")
    return stage, "Paths and loss curves that crawl, settle, zigzag inwards and zigzag outwards."


@_still
def ellipse_axes() -> tuple[Stage, str]:
    stage = Stage()
    (ax,) = stage.panels("The bowl has a shallow axis and a steep one")
    parameter_map(ax)
    curvatures, directions = np.linalg.eigh(BOWL.H)
    for direction, style in zip(directions.T, (RIVAL, SECOND_RIVAL), strict=True):
        ax.axline(tuple(BOWL.centre), tuple(BOWL.centre + direction), **style)
    ax.plot(*BOWL.centre, **BEST)
    shallow, steep = (f"λ = {curvature:.3f}" for curvature in curvatures)
    stage.legend({f"shallow: {shallow}": RIVAL, f"steep: {steep}": SECOND_RIVAL, "minimum": BEST})
    return stage, "Elliptical contours with their long and short axes drawn through the minimum."


@_still
def curves(
    title: str,
    x: str,
    y: str,
    lines: Mapping[str, ArrayLike],
    at: ArrayLike | None = None,
    log: bool = False,
) -> tuple[Stage, str]:
    """Up to four named curves, against `at` or else against 0, 1, 2, ..."""
    if len(lines) > len(_LINES):
        raise ValueError(f"At most {len(_LINES)} curves can be told apart, not {len(lines)}.")
    stage = Stage()
    (ax,) = stage.panels(title)
    ax.set(xlabel=x, ylabel=y, yscale="log" if log else "linear")
    styles = dict(zip(lines, _LINES, strict=False))
    for name, values in lines.items():
        heights = np.asarray(values)
        ax.plot(np.arange(len(heights)) if at is None else at, heights, **styles[name])
    stage.legend(styles)
    return stage, f"{title}. A plot of {y} against {x} for {', '.join(lines)}."


@_still
def first_look(sales: Sales) -> tuple[Stage, str]:
    stage = Stage()
    left, right = stage.panels("One look finds a long tail of prices, and one odd house", 1, 1)
    price, odd = sales.price / 1e6, np.argmax(sales.bedrooms)
    label(left, "size (sq ft)", (0, 14_000), r"price (\$ million)", (0, 8))
    label(right, "size (sq ft)", (0, 14_000), "bedrooms", (-1, 36))
    left.plot(sales.sqft_living, price, **_DOTS)
    right.plot(sales.sqft_living, sales.bedrooms, **_DOTS)
    place = (sales.sqft_living[odd], sales.bedrooms[odd])
    right.plot(*place, **POINT | {"color": RED})
    words = f"{place[1]:.0f} bedrooms in {place[0]:,.0f} sq ft"
    right.annotate(words, place, (12, 0), textcoords="offset points", va="center")
    return stage, f"Price and bedrooms against size. One house claims {words}."


@_still
def residual_plots(title: str, fits: Mapping[str, tuple[Array, Array]]) -> tuple[Stage, str]:
    """A panel for each named pair of (predictions, targets), with the trend of its residuals."""
    stage = Stage()
    axes = stage.panels(title, *[1] * len(fits))
    for ax, (name, (predicted, target)) in zip(axes, fits.items(), strict=True):
        residual = predicted - target
        ax.set(title=name, xlabel="prediction", ylabel="residual")
        ax.plot(predicted, residual, **_DOTS if len(target) > 2000 else DATA)
        ax.axhline(0, **LIMIT)
        groups = np.array_split(np.argsort(predicted), min(30, 1 + len(target) // 20))
        ax.plot(*np.array([(predicted[g].mean(), residual[g].mean()) for g in groups]).T, **ERROR)
    stage.legend({"one sample": DATA, "local mean": ERROR, "zero": LIMIT})
    return stage, f"{title}. Residuals against predictions for {' and '.join(fits)}."


@_still
def sigmoid_curve() -> tuple[Stage, str]:
    stage = Stage()
    (ax,) = stage.panels("The sigmoid turns any score into a probability")
    label(ax, "score $z$", (-6, 6), r"$\sigma(z)$", (-0.05, 1.05))
    scores = np.linspace(-6, 6, 100)
    ax.plot(scores, sigmoid(scores), **CURVE)
    ax.axhline(0.5, **LIMIT)
    ax.axvline(0, **LIMIT)
    return stage, "An S-shaped curve rising from 0 to 1, through one half at a score of zero."
