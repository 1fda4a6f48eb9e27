"""B-scan pictures. White is positive, black negative."""

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gpr.errors import InputWarning
from gpr.physics import echo_depth_m, echo_time_ns
from gpr.plot.axes import ticks
from gpr.processing.engine.blocks import LazyLine, lazy
from gpr.processing.engine.threads import in_parallel
from gpr.processing.steps.depth import permittivity_was_set, usable_permittivity
from gpr.processing.steps.time_zero import antenna_offset_m
from gpr.radargram import Header, Line
from gpr_utils.atomic import atomic_path

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The amplitudes drawn as black and as white.
Limits = tuple[float, float]

#: Viewers and labelling tools refuse wider or larger pictures.
MOST_BARE_COLUMNS = 65_000
MOST_BARE_PIXELS = 80_000_000
_PANEL_COLUMNS = 1600
_PANEL_TRACES = 3000
_MOST_PANELS = 12
_UNSATURATED = 0.99


def grey_limits(data: np.ndarray) -> Limits:
    """Limits that saturate a hundredth of the samples. Signed data keep their rest level mid-grey."""
    values = np.asarray(data[:, :: max(data.shape[1] // 256, 1)], np.float32)
    values = values[np.isfinite(values)]
    if not values.size or np.ptp(values) == 0:
        return -1.0, 1.0
    if values.min() >= 0:
        return float(values.min()), float(np.quantile(values, _UNSATURATED) or values.max())
    centre = float(np.median(values))
    swing = np.abs(values - centre)
    # In a clean record with one small target, the quantile alone would be rounding error.
    reach = max(float(np.quantile(swing, _UNSATURATED)), float(swing.max()) / 100)
    return centre - reach, centre + reach


def bscan_pixels(data: np.ndarray, limits: Limits | None = None) -> np.ndarray:
    """Samples x traces as grey uint8. Give the same `limits` to pieces of one line."""
    black, white = limits or grey_limits(data)
    grey = (np.asarray(data, np.float32) - black) * np.float32(255 / ((white - black) or 1)) + 0.5
    return np.clip(np.nan_to_num(grey, copy=False, nan=128), 0, 255).astype(np.uint8)


def _line_limits(line: LazyLine) -> Limits:
    is_as_saved = line.header.is_image and not line.header.is_processed
    return (-128.0, 127.0) if is_as_saved else grey_limits(line.sample)


def strongest(traces: np.ndarray, group: int) -> np.ndarray:
    """One column for each `group` traces: the strongest of them, where a mean would cancel small targets."""
    if group == 1:
        return traces
    count = traces.shape[1]
    energy = np.pad(traces.var(axis=0, dtype=np.float32), (0, -count % group), constant_values=-1)
    return traces[:, energy.reshape(-1, group).argmax(axis=1) + np.arange(0, count, group)]


def _pixels(line: LazyLine, start: int, stop: int, group: int, limits: Limits) -> np.ndarray:
    def columns(low: int, high: int) -> np.ndarray:
        return bscan_pixels(strongest(line.block(low, high), group), limits)

    width = max(line.block_traces // group, 1) * group
    spans = [(low, min(low + width, stop)) for low in range(start, stop, width)]
    return np.concatenate(list(in_parallel(columns, spans)), axis=1)


def draw_bscan(
    ax: "Axes", line: Line, start: int = 0, stop: int | None = None, *, limits: Limits | None = None
) -> None:
    """Draw traces `start` to `stop`, with their marks.

    The data coordinates are metres from the line's first trace and nanoseconds (metres down, after the step
    `depth`), or trace and sample numbers where those are unknown. A depth axis is added on the right only
    where time zero is set and the permittivity can be trusted.
    """
    line = lazy(line)
    header, (samples, count) = line.header, line.shape
    start, stop, _ = slice(start, stop).indices(count)
    group = -(-(stop - start) // _PANEL_COLUMNS)
    pixels = _pixels(line, start, stop, group, limits or _line_limits(line))
    across, down, top = header.dx_m or 1.0, header.dz_m or header.dt_ns or 1.0, header.start_ns or 0.0
    left, right = (start - 0.5) * across, (start + pixels.shape[1] * group - 0.5) * across
    extent = (left, right, top + (samples - 0.5) * down, top - 0.5 * down)
    ax.imshow(pixels, cmap="gray", vmin=0, vmax=255, aspect="auto", extent=extent, interpolation_stage="data")
    if marks := [mark * across for mark in header.marks if start <= mark < stop]:
        edge = ax.get_xaxis_transform()
        ax.plot(marks, [1] * len(marks), "v", color="tab:orange", ms=5, transform=edge, clip_on=False)
    ax.set_xlim(left, (stop - 0.5) * across)
    ax.set_xlabel("Distance (m)" if header.dx_m else "Trace")
    if header.dz_m:
        ax.set_ylabel(_depth_label(header))
    elif header.dt_ns:
        ax.set_ylabel("Time (ns)" if header.start_ns is not None else "Time from the first sample (ns)")
        _add_depth_axis(ax, header, extent[3], extent[2])
    else:
        ax.set_ylabel("Sample")


def _depth_label(header: Header) -> str:
    if not header.permittivity:
        return "Depth (m)"
    source = "" if permittivity_was_set(header) else ", uncalibrated"
    return f"Depth (m)\npermittivity {header.permittivity:.3g}{source}"


def _add_depth_axis(ax: "Axes", header: Header, first_ns: float, last_ns: float) -> None:
    permittivity, offset_m = usable_permittivity(header), antenna_offset_m(header)
    if header.start_ns is None or permittivity is None or offset_m is None:
        return
    top_m, bottom_m = echo_depth_m([first_ns, last_ns], permittivity, offset_m)
    depths_m = ticks(top_m, bottom_m, 7)
    axis = ax.secondary_yaxis("right")
    axis.set_yticks(echo_time_ns(depths_m, permittivity, offset_m), [f"{value:g}" for value in depths_m])
    axis.set_ylabel(_depth_label(header))


def write_png(line: Line, path: str | os.PathLike[str], axes: bool = False) -> None:
    """Write the line as it is: bare, one pixel to a sample, or with axes and cut into rows if it is long."""
    with atomic_path(Path(path)) as partial:
        (_write_figure if axes else _write_bare)(lazy(line), partial)


def _write_bare(line: LazyLine, path: Path) -> None:
    from PIL import Image

    samples, count = line.shape
    group = -(-count // min(MOST_BARE_COLUMNS, MOST_BARE_PIXELS // samples))
    if group > 1:
        message = f"{count:,} traces are too many for one picture; each column is the strongest of {group}"
        warnings.warn(message, InputWarning, stacklevel=3)
    pixels = _pixels(line, 0, count, group, _line_limits(line))
    Image.fromarray(pixels).save(path, "PNG", compress_level=1)  # noise hardly compresses further


def _write_figure(line: LazyLine, path: Path) -> None:
    from matplotlib.figure import Figure

    count, limits = line.shape[1], _line_limits(line)
    panels = min(-(-count // _PANEL_TRACES), _MOST_PANELS)
    width = -(-count // panels)
    # A record of many periods would blur to grey in a low picture.
    inches = float(np.clip(line.shape[0] / 120, 5.5, 12)) if panels == 1 else 3.2 * panels
    figure = Figure(figsize=(14, inches), layout="constrained")
    for index, ax in enumerate(figure.subplots(panels, squeeze=False)[:, 0]):
        draw_bscan(ax, line, index * width, (index + 1) * width, limits=limits)
    figure.savefig(path, format="png", dpi=120, pil_kwargs={"compress_level": 1})
