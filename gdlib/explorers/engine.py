"""An explorer is controls plus a function from their values to a frame. No widgets are here."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import signature
from typing import TYPE_CHECKING, Any

import numpy as np

from gdlib.explorers.controls import Control
from gdlib.figures.picture import Picture, to_png
from gdlib.figures.stage import Stage
from gdlib.figures.style import course_style

if TYPE_CHECKING:
    from gdlib.explorers.view import View

# What a frame says in words, and whether the reader has reached the aim.
Readout = tuple[str, bool | np.bool_]
Draw = Callable[..., Readout]
_HYPHEN_AS_MINUS = re.compile(r"(?<![^\s(\[])-(?=\d)")
_MINUS_ZERO = re.compile(r"−(?=0(\.0+)?(?![.\d]*\d))")


@dataclass(frozen=True)
class Frame:
    """`overlay` is an `<svg>` element to lay over the `background` PNG, at the same width."""

    background: bytes
    overlay: str
    readout: str
    reached: bool


@dataclass(frozen=True, repr=False)
class Explorer:
    """Call it in a notebook to show it. Keywords go to `build`."""

    name: str
    build: Callable[..., Draw]
    aim: str
    alt: str
    controls: Mapping[str, Control]

    @property
    def start(self) -> dict[str, Any]:
        return {name: control.start for name, control in self.controls.items()}

    def __repr__(self) -> str:
        return f"<explorer: add brackets to show it, as in {self.name}()>"

    def __call__(self, **options: Any) -> "View":
        from gdlib.explorers.view import View

        accepted = list(signature(self.build).parameters)[1:]
        if unknown := set(options) - set(accepted):
            raise TypeError(f"{self.name} has no option {min(unknown)!r}. Its options: {accepted}.")
        return View(self, options)


def explorer(
    *, aim: str, alt: str, **controls: Control
) -> Callable[[Callable[..., Draw]], Explorer]:
    """Turn `build(stage)`, which draws the background and returns `draw(**values)`, into one."""
    return lambda build: Explorer(build.__name__, build, aim, alt, controls)


class Scene:
    """One explorer's own figure. Controls that are not given take their starting values."""

    def __init__(self, explorer: Explorer, id_prefix: str = "", **options: Any) -> None:
        self.explorer, self._id_prefix = explorer, id_prefix or explorer.name
        with course_style():
            self.stage = Stage()
            self._draw = explorer.build(self.stage, **options)
            self.stage.figure.draw_without_rendering()
        self.stage.figure.set_layout_engine("none")  # both layers need the axes to stay put
        self._background: tuple[object, bytes] = (None, b"")

    def draw(self, **values: Any) -> tuple[str, bool]:
        """Put this frame's marks on the stage, and return its readout."""
        self.stage.clear()
        with np.errstate(all="ignore"):
            text, reached = self._draw(**self.explorer.start | values)
        return _MINUS_ZERO.sub("", _HYPHEN_AS_MINUS.sub("−", text)), bool(reached)

    def background(self) -> bytes:
        """Drawn once, and again only if a frame has moved the limits of some axes."""
        limits = [ax.viewLim.bounds for ax in self.stage.figure.axes]
        if limits != self._background[0]:
            self._background = (limits, to_png(self.stage.figure))
        return self._background[1]

    def frame(self, **values: Any) -> Frame:
        readout, reached = self.draw(**values)
        return Frame(self.background(), self.stage.svg(self._id_prefix), readout, reached)

    def still(self, **values: Any) -> Picture:
        readout, _ = self.draw(**values)
        png = to_png(self.stage.figure, self.stage.marks)
        return Picture(png, f"{self.explorer.alt} {readout}")
