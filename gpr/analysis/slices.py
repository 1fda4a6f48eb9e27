"""Depth slices: from a survey's lines to a cube."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from gpr.analysis.cube import Cube, CubeLine
from gpr.analysis.gridding import Bins
from gpr.analysis.layout import Placed, by_positions, on_a_grid, run_of, usual_spacing_m
from gpr.analysis.naming import naming
from gpr.analysis.picks import read_traces
from gpr.analysis.point_table import with_points
from gpr.analysis.positions import has_positions
from gpr.errors import InputError, OptionError
from gpr.inputs import Input, expand
from gpr.options import ReadOptions
from gpr.physics import echo_depth_m, period_ns, wavelength_m
from gpr.processing import DEFAULT_CHAIN, check_steps, lazy, process
from gpr.processing.engine.blocks import TraceWise, is_live
from gpr.processing.engine.operators import envelope_of, in_cache, multiply, resample_matrix
from gpr.processing.engine.step import times_ns
from gpr.processing.engine.threads import in_parallel, serial_blas
from gpr.processing.steps.depth import permittivity_was_set, timed
from gpr.processing.steps.spectrum import with_antenna
from gpr.radargram import Applied, Header, Line

Paths = Iterable[str | os.PathLike[str]] | str | os.PathLike[str]

#: A gain of its own for each line would stripe the slices.
SLICE_CHAIN = tuple(applied for applied in DEFAULT_CHAIN if applied.step != "gain")
_ROWS_PER_PERIOD = 4
_CELLS_PER_SPACING = 4
#: A missing line leaves a blank strip, and so do lines too far apart to see what lies between them.
_REACH_SPACINGS, _MOST_REACH_WAVELENGTHS = 0.75, 4
_USUAL_VALUES, _MOST_VALUES = 50_000_000, 500_000_000


def make_cube(
    inputs: Paths,
    *,
    line_spacing_m: float | None = None,
    zigzag: bool | None = None,
    cross: Paths = (),
    positions: str | os.PathLike[str] | None = None,
    crs: str | None = None,
    steps: Iterable[str | Applied] | str | None = None,
    cell_m: float | None = None,
    reach_m: float | None = None,
    reading: ReadOptions | None = None,
    out: Path | None = None,
) -> Cube:
    """Grid the envelope of every line in these files and folders, with x along the lines.

    line_spacing_m: lay the files out side by side, with y rising in the order of their names. Without it,
        the lines lie where their fixes or points say; an array's channels, where their offsets do.
    zigzag: every second file runs back. Left at `None`, lines that look so stop the work.
    cross: further files that run along y, at the same spacing, with x rising in the order of their names.
    positions, crs: a table of points, or a folder of them, as for `with_points`.
    steps: by default, the default chain with no gain; and none for a line that is already processed.
    cell_m: by default, a quarter of the line spacing, or the trace spacing if that is more.
    reach_m: cells further than this from any trace stay NaN. By default, three quarters of the line
        spacing, up to four wavelengths.
    out: a folder that is not searched for lines.

    >>> make_cube("grid/", line_spacing_m=0.2).slice(7, 14)
    """
    chain = None if steps is None else check_steps(steps)
    if (zigzag is not None or cross) and not line_spacing_m:
        raise OptionError("--zigzag, --one-way and --cross go with --line-spacing-m")
    if (positions and line_spacing_m) or (crs and not positions):
        raise OptionError("--positions goes in place of --line-spacing-m, and --crs with --positions")
    for name, value in (("line_spacing_m", line_spacing_m), ("cell_m", cell_m), ("reach_m", reach_m)):
        if value is not None and not 1e-4 <= value <= 1e4:
            raise OptionError(f"{value:g} m is not from 0.0001 to 10,000", name)

    def steps_for(raw: Line) -> tuple[Applied, ...]:
        return (() if raw.header.is_processed else check_steps(SLICE_CHAIN)) if chain is None else chain

    def opened(item: Input) -> tuple[Input, Line]:
        with naming(item):
            raw = with_points(item.open(), positions, crs) if positions else item.open()
            _check_channel(item, raw.header, is_by_positions=not line_spacing_m)
            line = process(lazy(raw), steps_for(raw))
            line, _ = timed(with_antenna(lazy(line))[0])
            line.forget_samples()  # a few megabytes for each line would make memory grow with the survey
            return item, line

    crossing = _in_order(cross, reading, out)
    items = [
        i
        for i in _in_order(inputs, reading, out)
        if i.path.resolve() not in {c.path.resolve() for c in crossing}
    ]
    if not items:
        raise InputError("there is no line to grid")
    with serial_blas():
        along, across = list(map(opened, items)), list(map(opened, crossing))
        frame, runs = None, len({run_of(*one) for one in along + across})
        if line_spacing_m or (runs == 1 and len(items) > 1 and not has_positions(along[0][1].header)):
            placed = on_a_grid(along, across, line_spacing_m or 0, bool(zigzag))
        else:
            placed, frame = by_positions(along)
        bins, times, reach_m = _binned(
            placed,
            line_spacing_m if runs == len(placed) else None,
            cell_m,
            reach_m,
        )
    if line_spacing_m and zigzag is None and not across and _looks_zigzag(bins):
        raise OptionError(
            "every second line looks as if it ran back; give --zigzag, or --one-way if it did not"
        )
    header = placed[0].line.header
    values = {
        one.line.header.permittivity if permittivity_was_set(one.line.header) else None for one in placed
    }
    value = values.pop() if len(values) == 1 else None
    return Cube(
        bins.filled(reach_m).transpose(2, 0, 1),
        times,
        bins.corner.imag + bins.cell_m * np.arange(bins.counts.shape[0]),
        bins.corner.real + bins.cell_m * np.arange(bins.counts.shape[1]),
        depth_m=echo_depth_m(times, value, timed(lazy(placed[0].line))[1]) if value else None,
        period_ns=period_ns(header.antenna_mhz or 0),
        frame=frame,
        lines=tuple(
            CubeLine(one.item.path, one.item.channel, read_traces(one.line.header, one.traces), one.places)
            for one in placed
        ),
        steps=steps_for(placed[0].item.open()) or header.history,
    )


def _check_channel(item: Input, header: Header, is_by_positions: bool) -> None:
    """A second channel may be another antenna on the same track."""
    has_place = header.cross_offset_m is not None or (is_by_positions and has_positions(header))
    if (
        item.channel
        and item.reading.channel is None
        and not (has_place or item.path.suffix.lower() == ".gpz")
    ):
        raise InputError("its channels have no offsets across the line; choose one with --channel")


def _in_order(given: Paths, reading: ReadOptions | None, out: Path | None) -> list[Input]:
    """By name as people count, with line 2 before line 10."""

    def key(item: Input) -> tuple[list[int | str], int]:
        parts = re.split(r"([0-9]+)", item.path.absolute().as_posix().casefold())
        return [int(part) if index % 2 else part for index, part in enumerate(parts)], item.channel

    paths = [given] if isinstance(given, str | os.PathLike) else given
    return sorted(expand(map(Path, paths), reading, out), key=key)


def _binned(
    placed: Sequence[Placed], spacing_m: float | None, cell_m: float | None, reach_m: float | None
) -> tuple[Bins, np.ndarray, float]:
    """The lines' envelopes summed in cells, the times of the rows, and the reach."""
    frequencies = [one.line.header.antenna_mhz or 0 for one in placed]
    if max(frequencies) > 1.5 * min(frequencies):
        raise InputError(
            f"the lines are from antennas of {min(frequencies):g} to {max(frequencies):g} MHz; "
            "grid one antenna's at a time"
        )
    mhz, ends = float(np.median(frequencies)), np.array([times_ns(lazy(one.line))[[0, -1]] for one in placed])
    step_ns = max(period_ns(mhz) / _ROWS_PER_PERIOD, placed[0].line.header.dt_ns or 0)
    times = step_ns * np.arange(max(np.floor(ends[:, 0].max() / step_ns), 0), ends[:, 1].min() // step_ns + 1)
    if len(times) < 2:
        raise InputError("the lines have no range of times in common")

    most_reach_m = _MOST_REACH_WAVELENGTHS * wavelength_m(mhz)
    # Tracks that wander over one another would leave holes smaller than the antenna sees.
    least_reach_m = 0 if spacing_m else wavelength_m(mhz) / 2
    spacing_m = spacing_m or usual_spacing_m(placed, most_reach_m / _REACH_SPACINGS)
    pace_m = np.median([np.abs(np.diff(one.places)).sum() / max(np.ptp(one.traces), 1) for one in placed])
    low = complex(min(one.places.real.min() for one in placed), min(one.places.imag.min() for one in placed))
    size = (
        complex(max(one.places.real.max() for one in placed), max(one.places.imag.max() for one in placed))
        - low
    )
    if cell_m is None:
        least_m = max(pace_m, np.sqrt(size.real * size.imag * len(times) / _USUAL_VALUES))
        # A whole number of cells from line to line, so that each line keeps a row of its own.
        cell_m = spacing_m / np.clip(
            spacing_m // max(least_m, 1e-9),
            1,
            max(_CELLS_PER_SPACING, np.ceil(spacing_m / wavelength_m(mhz) * 4)),
        )
        if cell_m < least_m / 2:
            cell_m = float(least_m)
        if cell_m > 2 * most_reach_m + pace_m:
            raise InputError(
                f"the lines lie over {size.real:,.0f} by {size.imag:,.0f} m, too far apart for one cube"
            )
    reach_m = reach_m or max(
        min(_REACH_SPACINGS * spacing_m, most_reach_m), _REACH_SPACINGS * pace_m, least_reach_m
    )
    shape = int(size.imag / cell_m + 0.5001) + 1, int(size.real / cell_m + 0.5001) + 1, len(times)
    if np.prod(shape, dtype=float) > _MOST_VALUES:
        raise OptionError(
            f"{shape[1]:,} by {shape[0]:,} cells are too many; the limit is {_MOST_VALUES:,} values", "cell_m"
        )
    bins = Bins(float(cell_m), low, np.zeros(shape, np.float32), np.zeros(shape[:2], np.int64))
    for one in placed:
        with naming(one.item):
            _add(bins, one, times)
    if not bins.counts.any():
        raise InputError("every trace is dead")
    return bins, times, float(reach_m)


def _add(bins: Bins, placed: Placed, times: np.ndarray) -> None:
    line = lazy(placed.line)
    header, own = line.header, times_ns(line)
    if not any(applied.step == "envelope" for applied in header.history):
        # An envelope takes an FFT, which is quicker on no more samples than the pulse needs.
        fine = np.arange(own[0], own[-1], max((times[1] - times[0]) / 2, own[1] - own[0]))
        thinning = resample_matrix(len(own), own[1] - own[0], fine - own[0])
        line, own = (
            TraceWise(
                line, lambda block: in_cache(envelope_of, multiply(thinning, block)), samples=len(fine)
            ),
            fine,
        )
    rows = resample_matrix(len(own), own[1] - own[0], np.clip(times, own[0], own[-1]) - own[0])

    def strength(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        block = line.block(start, stop)
        alive = is_live(block)
        places = np.interp(np.arange(start, stop)[alive], placed.traces, placed.places)
        return places, np.maximum(block.T[alive] @ rows.T, 0)

    for places, traces in in_parallel(
        strength, line.spans(int(placed.traces[0]), int(placed.traces[-1]) + 1)
    ):
        bins.add(places, traces)


def _looks_zigzag(bins: Bins) -> bool:
    """Whether neighbouring lines are clearly more alike with one of them turned round."""
    rows = np.flatnonzero(bins.counts.any(axis=1))[:41]
    if len(rows) < 3:
        return False
    lines = bins.sums[rows] / np.maximum(bins.counts[rows], 1)[..., None]
    lines = lines[:, : int(np.median((bins.counts[rows] > 0).cumsum(axis=1).argmax(axis=1))) + 1]
    lines -= lines.mean(axis=1, keepdims=True)
    lines /= np.maximum(np.sqrt(lines.std(axis=(0, 1))), 1e-30)
    lines /= np.maximum(np.sqrt(np.square(lines).sum() / len(rows)), 1e-30)
    as_given, turned = (np.einsum("lxt,lxt->l", lines[:-1], lines[1:, ::way]).mean() for way in (1, -1))
    return bool(turned > max(1.5 * as_given, as_given + 0.05))
