"""A B-scan on Matplotlib axes."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from gpr.physics import echo_depth_m, echo_time_ns
from gpr.plot.axes import ticks
from gpr.plot.pixels import Limits, line_limits, line_pixels
from gpr.plot.style import colour_map, plain_text
from gpr.processing.engine.blocks import lazy
from gpr.processing.steps.depth import permittivity_was_set, usable_permittivity
from gpr.processing.steps.hyperbola import Hyperbola
from gpr.processing.steps.time_zero import antenna_offset_m
from gpr.radargram import Header, Line

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PANEL_COLUMNS = 1600
#: Of layers, in turn.
COLOURS = ("#ffd400", "#00e0ff", "#ff5ad0", "#5dff6a", "#ff8a3d", "#b98cff")


def draw_bscan(
    ax: "Axes",
    line: Line,
    start: int = 0,
    stop: int | None = None,
    *,
    limits: Limits | None = None,
    palette: str = "gray",
) -> None:
    """Draw traces `start` to `stop`, with their marks.

    The data coordinates are metres from the line's first trace and nanoseconds (metres down after the step
    `depth`, and elevation after `topography`), or trace and sample numbers where those are unknown. A depth
    axis is added on the right only where time zero is set and the permittivity can be trusted.

    limits: the amplitudes at the palette's two ends.
    palette: the name of a Matplotlib colour map.

    >>> draw_bscan(matplotlib.pyplot.gca(), process(line), 0, 500)
    """
    line = lazy(line)
    header, (samples, count) = line.header, line.shape
    start, stop, _ = slice(start, stop).indices(count)
    group = -(-(stop - start) // _PANEL_COLUMNS)
    pixels = line_pixels(line, start, stop, group, limits or line_limits(line))
    across, down, top = header.dx_m or 1.0, header.dz_m or header.dt_ns or 1.0, header.start_ns or 0.0
    if header.datum_m is not None:
        top, down = header.datum_m, -down
    left, right = (start - 0.5) * across, (start + pixels.shape[1] * group - 0.5) * across
    extent = (left, right, top + (samples - 0.5) * down, top - 0.5 * down)
    ax.imshow(
        pixels,
        colour_map(palette),
        vmin=0,
        vmax=255,
        aspect="auto",
        extent=extent,
        interpolation_stage="data",
    )
    if marks := [mark * across for mark in header.marks if start <= mark < stop]:
        edge = ax.get_xaxis_transform()
        ax.plot(marks, [1] * len(marks), "v", color="tab:orange", ms=5, transform=edge, clip_on=False)
    ax.set(xlim=(left, (stop - 0.5) * across), ylim=extent[2:])
    ax.set_xlabel("Distance (m)" if header.dx_m else "Trace")
    if header.dz_m:
        ax.set_ylabel(_depth_label(header))
    elif header.dt_ns:
        ax.set_ylabel("Time (ns)" if header.start_ns is not None else "Time from the first sample (ns)")
        _add_depth_axis(ax, header, extent[3], extent[2])
    else:
        ax.set_ylabel("Sample")


def draw_hyperbolas(ax: "Axes", hyperbolas: Iterable[Hyperbola]) -> None:
    """Fitted curves, each with its permittivity, over a B-scan whose rows are times."""
    for fit in hyperbolas:
        ax.plot(*fit.curve, color="#ff3b30", lw=1.2, scalex=False, scaley=False)
        ax.annotate(
            f"{fit.permittivity:.1f}", (fit.at_m, fit.time_ns), (0, 6), textcoords="offset points",
            ha="center", fontsize=8, color="white", bbox={"fc": "#c4281c", "ec": "none", "pad": 1},
        )  # fmt: skip


def draw_curves(ax: "Axes", curves: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> None:
    """Named places and times, such as picked layers. NaN parts a curve, and a single point is a dot."""
    for index, (name, (places, times)) in enumerate(curves.items()):
        colour, marker = COLOURS[index % len(COLOURS)], "o" if len(places) == 1 else ""
        ax.plot(places, times, color=colour, lw=1.3, marker=marker, scalex=False, scaley=False)
        low, high = ax.get_xlim()
        if len(shown := np.flatnonzero(np.isfinite(times) & (places >= low) & (places <= high))):
            ax.annotate(
                name, (places[shown[0]], times[shown[0]]), (4, 6), textcoords="offset points", fontsize=8,
                bbox={"fc": colour, "ec": "none", "pad": 1}, **plain_text(),
            )  # fmt: skip


def _depth_label(header: Header) -> str:
    name = "Depth (m)" if header.datum_m is None else "Elevation (m)"
    if not header.permittivity:
        return name
    source = "" if permittivity_was_set(header) else ", uncalibrated"
    return f"{name}\npermittivity {header.permittivity:.3g}{source}"


def _add_depth_axis(ax: "Axes", header: Header, first_ns: float, last_ns: float) -> None:
    permittivity, offset_m = usable_permittivity(header), antenna_offset_m(header)
    if header.start_ns is None or permittivity is None or offset_m is None:
        return
    top_m, bottom_m = echo_depth_m([first_ns, last_ns], permittivity, offset_m)
    depths_m = ticks(top_m, bottom_m, 7)
    axis = ax.secondary_yaxis("right")
    axis.set_yticks(echo_time_ns(depths_m, permittivity, offset_m), [f"{value:g}" for value in depths_m])
    axis.set_ylabel(_depth_label(header))
