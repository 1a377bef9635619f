"""A finished figure as a small PNG with alternative text."""

from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from typing import Any, cast

from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from gdlib.figures.style import course_style

DISPLAY_WIDTH = 900
_DPI = 144  # twice the figure's own, so that it stays sharp on a projector


def to_png(figure: Figure, on_top: Iterable[Artist] = ()) -> bytes:
    """Draw the figure and then `on_top`, in 256 colours to keep saved notebooks small."""
    canvas, dpi = cast(FigureCanvasAgg, figure.canvas), figure.dpi
    with course_style():
        figure.set_dpi(_DPI)
        canvas.draw()  # type: ignore[no-untyped-call]
        for artist in on_top:
            figure.draw_artist(artist)
        pixels = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())  # type: ignore[no-untyped-call]
        figure.set_dpi(dpi)
    image = pixels.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    # Quantising averages the paper with its neighbours, which would leave it faintly grey.
    palette = [255 if level >= 252 else level for level in image.getpalette() or []]
    image.putpalette(palette)
    png = BytesIO()
    image.save(png, "PNG")
    return png.getvalue()


@dataclass(frozen=True, repr=False)
class Picture:
    """Shows itself in a notebook."""

    png: bytes
    alt: str

    def __repr__(self) -> str:
        return self.alt

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        data = {"image/png": self.png, "text/plain": self.alt}
        return data, {"image/png": {"alt": self.alt, "width": DISPLAY_WIDTH}}
