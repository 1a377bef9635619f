"""A figure in two layers: a still background, and marks that are drawn afresh for each frame."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from io import StringIO
from typing import Any, TypeVar, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from numpy.typing import ArrayLike

from gdlib.figures.style import FONT_SIZE, INK, Style, add_legend, new_figure

Mark = TypeVar("Mark", bound=Artist)
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_GROUP_ID = re.compile(r'<g id="[^"]*"')
_ID = re.compile(r'( id="|href="#|url\(#)([^")]+)')
_NOISE = re.compile(r"(?<=\.\d\d)\d+(?= )|\s+(?=[\s<])|<!--.*?-->")


class Stage:
    """Draw the background on the axes from `panels`. Draw what moves with the other methods."""

    def __init__(self) -> None:
        self.figure = new_figure("")
        self.marks: list[Artist] = []
        # Making an artist costs more than drawing it, so frames reuse them.
        self._pool: dict[Hashable, Artist] = {}
        self._in_use: Counter[Hashable] = Counter()

    def panels(self, title: str, *widths: float) -> list[Axes]:
        """Axes side by side with these relative widths, under a title that states the point."""
        self.figure.suptitle(title)
        ratios = widths or (1,)
        return list(self.figure.subplots(1, len(ratios), width_ratios=ratios, squeeze=False)[0])

    def legend(self, entries: dict[str, Style]) -> None:
        add_legend(self.figure, entries)

    def plot(self, ax: Axes, x: ArrayLike, y: ArrayLike, style: Style) -> None:
        """A line, markers or one point. A NaN lifts the pen."""
        line = self._mark(ax, ("line", repr(style)), lambda: Line2D([], [], **style))
        line.set_data(np.atleast_1d(x), np.atleast_1d(y))

    def trace(self, ax: Axes, points: ArrayLike, style: Style) -> None:
        """The same as `plot`, for a point or curve held as one array with x first and y second."""
        x, y = np.asarray(points)
        self.plot(ax, x, y, style)

    def fill(self, ax: Axes, polygons: Iterable[ArrayLike], color: str, alpha: float = 0.2) -> None:
        """Polygons, each an array of (x, y) corners, all with the same number of corners."""
        look = {"facecolor": (color, alpha), "edgecolor": (color, min(1, 3 * alpha)), "lw": 0.6}
        outline = Path.make_compound_path_from_polys(np.asarray(polygons, dtype=float))
        self._mark(ax, ("fill", color, alpha), lambda: PathPatch(outline, **look)).set_path(outline)

    def arrow(self, ax: Axes, tail: ArrayLike, vector: ArrayLike, style: Style) -> None:
        """An arrow from `tail` to `tail + vector`, with a head of a fixed size on the screen."""
        start, tip = ax.transData.transform(np.array([tail, np.add(tail, vector)]))
        length = float(np.hypot(*(tip - start)))
        if length > 0.5:
            back = (start - tip) / length * min(11, length / 2)
            side = 0.42 * np.array([-back[1], back[0]])
            corners = np.array([start, tip + back, tip + back + side, tip, tip + back - side])
            points = ax.transData.inverted().transform(corners)
            self.plot(ax, points[:2, 0], points[:2, 1], style)
            self.fill(ax, [points[2:]], style["color"], alpha=1)

    def text(self, ax: Axes, point: ArrayLike, words: str, color: str = INK) -> None:
        look: dict[str, Any] = {"ha": "center", "va": "center", "family": "DejaVu Sans"}
        text = self._mark(ax, ("text", color), lambda: Text(color=color, size=FONT_SIZE, **look))
        text.set_position(tuple(np.asarray(point)))
        text.set_text(words)

    def clear(self) -> None:
        self.marks.clear()
        self._in_use.clear()

    def svg(self, id_prefix: str) -> str:
        """The marks as an `<svg>` element that is safe to put in a page beside others."""
        width, height = self.figure.bbox.size
        output = StringIO()
        renderer = RendererSVG(width, height, output, metadata=_NO_METADATA)  # type: ignore[no-untyped-call]
        for mark in self.marks:
            mark.draw(renderer)
        renderer.finalize()  # type: ignore[no-untyped-call]
        # The writer opens with a `*{...}` style rule, which would restyle the whole page.
        body = _GROUP_ID.sub("<g", output.getvalue().split("</defs>", 1)[1])
        ids: dict[str, int] = {}
        body = _ID.sub(lambda m: f"{m[1]}{id_prefix}-{ids.setdefault(m[2], len(ids))}", body)
        return (
            f'<svg viewBox="0 0 {width:g} {height:g}" stroke-linejoin="round" aria-hidden="true" '
            f'style="display:block;width:100%">{_NOISE.sub("", body).strip()}'
        )

    def _mark(self, ax: Axes, kind: Hashable, make: Callable[[], Mark]) -> Mark:
        self._in_use[ax, kind] += 1
        key = (ax, kind, self._in_use[ax, kind])
        if key not in self._pool:
            mark = self._pool[key] = make()
            mark.set_figure(self.figure)
            mark.set_transform(ax.transData)
            mark.set_clip_box(ax.bbox)
        self.marks.append(self._pool[key])
        return cast(Mark, self._pool[key])
