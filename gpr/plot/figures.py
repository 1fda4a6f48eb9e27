"""Whole figures of a line, and bare images."""

import io
import os
import textwrap
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gpr.errors import InputError, InputWarning
from gpr.plot.bscan import draw_bscan, draw_curves, draw_hyperbolas
from gpr.plot.pixels import line_limits, line_pixels
from gpr.plot.style import colour_map, plain_text
from gpr.processing.chain import step_text
from gpr.processing.engine.blocks import LazyLine, lazy
from gpr.processing.steps.hyperbola import Hyperbola
from gpr.radargram import Applied, Line
from gpr_utils.atomic import atomic_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: Viewers and labelling tools refuse wider or larger images.
MOST_BARE_COLUMNS = 65_000
MOST_BARE_PIXELS = 80_000_000
_PANEL_TRACES = 3000
_MOST_PANELS = 12


def bscan_figure(
    line: Line,
    start: int = 0,
    stop: int | None = None,
    *,
    title: str | None = None,
    palette: str = "gray",
    contrast: float = 1.0,
    hyperbolas: Iterable[Hyperbola] = (),
    curves: Mapping[str, tuple[np.ndarray, np.ndarray]] | None = None,
) -> "Figure":
    """Traces `start` to `stop` as they are, cut into rows if they are many, over their file's name and steps.

    palette: the name of a Matplotlib colour map.
    contrast: at 1, about 1% of the samples saturate; 2 saturates at half that amplitude.
    hyperbolas: fitted curves to draw, from `fit_permittivity`.
    curves: named places and times to draw, from `Picks.curves`.

    >>> bscan_figure(process(line), title="Crown", palette="seismic").savefig("crown.pdf")
    """
    line, hyperbolas = lazy(line), tuple(hyperbolas)
    start, stop, _ = slice(start, stop).indices(line.shape[1])
    if stop <= start:
        raise InputError("there is no trace to draw")
    limits, panels = line_limits(line, contrast), min(-(-(stop - start) // _PANEL_TRACES), _MOST_PANELS)
    width = -(-(stop - start) // panels)
    # A record of many periods would blur to grey in a low figure.
    inches = float(np.clip(line.shape[0] / 120, 5.5, 12)) if panels == 1 else 3.2 * panels
    figure = captioned_figure((14, inches), title, line.header.file_name, line.header.history)
    for index, ax in enumerate(figure.subplots(panels, squeeze=False)[:, 0]):
        first = start + index * width
        draw_bscan(ax, line, first, min(first + width, stop), limits=limits, palette=palette)
        draw_hyperbolas(ax, hyperbolas)
        draw_curves(ax, curves or {})
    return figure


def captioned_figure(
    inches: tuple[float, float], title: str | None, source: str | None, history: Iterable[Applied]
) -> "Figure":
    from matplotlib.figure import Figure

    class Inline(Figure):
        def _repr_png_(self) -> bytes:
            """A notebook shows only pyplot's figures by itself."""
            self.savefig(buffer := io.BytesIO(), format="png", dpi=75)
            return buffer.getvalue()

    figure = Inline(figsize=inches, layout="constrained")
    if title:
        figure.suptitle(title, **plain_text())
    chain = "  >  ".join(step_text(applied, digits=3) for applied in history) or "unprocessed"
    caption = textwrap.fill(f"{source}:  {chain}" if source else chain, round(15 * inches[0]))
    figure.supxlabel(caption, x=0.005, ha="left", fontsize=7.5, color="0.35", **plain_text())
    return figure


def save_figure(figure: "Figure", path: str | os.PathLike[str]) -> None:
    """Write a PNG, whole or not at all."""
    with atomic_path(path) as partial:
        figure.savefig(partial, format="png", dpi=120, pil_kwargs={"compress_level": 1})


def write_png(
    line: Line,
    path: str | os.PathLike[str],
    axes: bool = False,
    *,
    title: str | None = None,
    palette: str = "gray",
    contrast: float = 1.0,
) -> None:
    """Write the line as it is: bare, one pixel to a sample, or with `axes` as `bscan_figure` draws it.

    >>> write_png(process(line), "line.png", axes=True, contrast=2)
    """
    if axes:
        save_figure(bscan_figure(line, title=title, palette=palette, contrast=contrast), path)
    elif title:
        raise InputError("a bare image has no room for a title")
    else:
        with atomic_path(path) as partial:
            _write_bare(lazy(line), partial, palette, contrast)


def _write_bare(line: LazyLine, path: Path, palette: str, contrast: float) -> None:
    from PIL import Image

    samples, count = line.shape
    group = -(-count // min(MOST_BARE_COLUMNS, MOST_BARE_PIXELS // samples))
    if group > 1:
        message = f"{count:,} traces are too many for one image; each column is the strongest of {group}"
        warnings.warn(message, InputWarning, stacklevel=3)
    image = Image.fromarray(line_pixels(line, 0, count, group, line_limits(line, contrast)))
    if palette != "gray":
        image.putpalette(colour_map(palette)(np.linspace(0, 1, 256), bytes=True)[:, :3].tobytes())
    image.save(path, "PNG", compress_level=1)  # noise hardly compresses further
