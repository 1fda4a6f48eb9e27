"""B-scan figures and images. In grey, white is positive and black negative."""

from gpr.plot.bscan import draw_bscan, draw_hyperbolas
from gpr.plot.figures import bscan_figure, save_figure, write_png
from gpr.plot.pixels import bscan_pixels, grey_limits, strongest

__all__ = [
    "bscan_figure",
    "bscan_pixels",
    "draw_bscan",
    "draw_hyperbolas",
    "grey_limits",
    "save_figure",
    "strongest",
    "write_png",
]
