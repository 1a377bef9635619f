"""Matplotlib figures: the course style, shared panels and the lessons' still pictures."""

from gdlib.figures.stills import (
    convexity,
    curves,
    ellipse_axes,
    fifty_sales,
    first_look,
    four_step_sizes,
    residual_plots,
    sigmoid_curve,
    three_residuals,
)

__all__ = [
    "convexity",
    "curves",
    "ellipse_axes",
    "fifty_sales",
    "first_look",
    "four_step_sizes",
    "residual_plots",
    "sigmoid_curve",
    "three_residuals",
]
