"""The course's look. One colour means one thing, and each also has its own line or marker."""

from contextlib import AbstractContextManager
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D


class Style(dict[str, Any]):
    """Keywords for a matplotlib line. `DATA | {"ms": 7}` is a variant."""

    def __or__(self, changes: Any) -> "Style":  # type: ignore[override]
        return Style({**self, **changes})


INK = "#222222"  # data, and the true function
GREY = "#a3a9b0"  # contours and context
BLUE = "#0072b2"  # the current θ: its line, its path, its loss curve
RED = "#d55e00"  # residuals and errors
PURPLE = "#a23b9b"  # gradients and tangents
GREEN = "#00875f"  # the best there is
AMBER = "#d99400"  # the rival in a comparison
BROWN = "#6b4423"  # a second rival

DATA = Style(color=INK, marker="o", ms=4, mew=0, ls="", alpha=0.75)
CURVE = Style(color=INK, lw=2)
CONTEXT = Style(color=GREY, lw=1)
LIMIT = Style(color=INK, lw=1.2, ls="--")
MODEL = Style(color=BLUE, lw=2.5)
PATH = Style(color=BLUE, lw=1.4, marker="o", ms=3.5, mew=0)
POINT = Style(color=BLUE, marker="o", ms=10, mec="white", ls="")
ERROR = Style(color=RED, lw=2)
TANGENT = Style(color=PURPLE, lw=2, ls="-.")
GRADIENT = Style(color=PURPLE, lw=2.5)
BEST = Style(color=GREEN, marker="*", ms=15, mec="white", mew=0.6, ls="")
BEST_LINE = Style(color=GREEN, lw=2, ls=":")
RIVAL = Style(color=AMBER, lw=2, ls="--")
RIVAL_POINT = Style(color=AMBER, marker="s", ms=9, mec="white", ls="")
SECOND_RIVAL = Style(color=BROWN, lw=2, ls=(0, (4, 1, 1, 1, 1, 1)))
SECOND_RIVAL_POINT = Style(color=BROWN, marker="^", ms=10, mec="white", ls="")

FONT_SIZE = 12
_SETTINGS: dict[Any, Any] = {
    "font.size": FONT_SIZE,
    "axes.titlesize": FONT_SIZE,
    "figure.titlesize": FONT_SIZE + 2,
    "figure.titleweight": "bold",
    "xtick.labelsize": FONT_SIZE - 1,
    "ytick.labelsize": FONT_SIZE - 1,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.columnspacing": 1.3,
    "legend.handletextpad": 0.5,
    "legend.borderpad": 0.1,
}


def course_style() -> AbstractContextManager[None]:
    """Build and draw figures inside this, so that the reader's own settings play no part."""
    return matplotlib.style.context(["default", _SETTINGS])


def new_figure(title: str, height: float = 4.0) -> Figure:
    """A figure on opaque white, so that it reads in a dark theme. The title states its point."""
    # At 72 dots an inch a pixel is a point, which is the SVG renderer's unit.
    figure = Figure(figsize=(10, height), dpi=72, facecolor="white")
    figure.set_layout_engine("constrained", wspace=0.05, w_pad=0.08, h_pad=0.05)
    FigureCanvasAgg(figure)
    figure.suptitle(title)
    return figure


def add_legend(figure: Figure, entries: dict[str, Style]) -> None:
    """One row under the panels, where nothing can run over it."""
    handles = [Line2D([], [], **style) for style in entries.values()]
    figure.legend(handles, list(entries), loc="outside lower center", ncols=len(entries))
