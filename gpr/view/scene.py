"""A processed line as the page draws it: axes, tiles, a trace and its spectrum."""

from typing import Any

import numpy as np

from gpr.analysis.conversion import fits_of
from gpr.errors import InputError
from gpr.phrases import Translator
from gpr.physics import speed_m_per_ns
from gpr.plot import strongest
from gpr.processing import antenna_offset_m, usable_permittivity
from gpr.processing.chain import step_text
from gpr.processing.engine.blocks import LazyLine
from gpr.processing.steps.depth import permittivity_was_set
from gpr.radargram import Applied
from gpr.view.workbench import Stage

Json = dict[str, Any]

TILE_COLUMNS = 512
_MOST_ROWS = 1024
_USUAL_VIEW_TRACES, _CLOSEST_TRACES = 1200, 20
#: A view of more traces than this is an overview, which reads one trace for each column.
_MOST_EXACT_STRIDE, _MOST_EXACT_TRACES = 4, 10_000
#: These say where samples lie. The raw data go through them too, to lie beside the result.
_GEOMETRY = (
    "antenna",
    "time_zero",
    "crop",
    "reverse",
    "stack",
    "resample",
    "distance",
    "depth",
    "topography",
)


def row_axis(line: LazyLine) -> tuple[float, float]:
    """Of the first row, and from row to row: ns, metres under the surface or the datum, or samples."""
    return line.header.start_ns or 0.0, line.header.dz_m or line.header.dt_ns or 1.0


def exact_stride(line: LazyLine) -> int:
    return _MOST_EXACT_STRIDE if line.shape[1] > _MOST_EXACT_TRACES else line.shape[1]


def scene_of(stage: Stage, name: str, words: Translator) -> Json:
    line, header, (samples, count) = stage.line, stage.line.header, stage.line.shape
    across, (top, down) = header.dx_m or 1.0, row_axis(line)
    extent = [-0.5 * across, (count - 0.5) * across]
    value, offset_m = usable_permittivity(header), antenna_offset_m(header)
    depth = None
    if header.start_ns is not None and value and offset_m is not None:
        depth = {
            "speed": speed_m_per_ns(value),
            "offset": offset_m,
            "isCalibrated": permittivity_was_set(header),
        }
    if header.datum_m is not None:
        vertical = words("view_under_datum", datum=f"{header.datum_m:.2f}")
    elif header.dz_m:
        vertical = words("axis_depth" if permittivity_was_set(header) else "axis_uncalibrated")
    else:
        vertical = words(
            "view_samples"
            if not header.dt_ns
            else "axis_time"
            if header.start_ns is not None
            else "view_untimed"
        )
    run = {
        "index": 0,
        "file": name,
        "count": count,
        "exactStride": exact_stride(line),
        "traces": [-0.5, count - 0.5],
        "places": extent,
        "spans": [extent],
        "times": [top - down / 2, top + (samples - 0.5) * down],
        "depth": depth,
        "marks": [mark * across for mark in header.marks],
    }
    return {
        "name": f"{name} {across} {count}",
        "axis": words("view_distance" if header.dx_m else "view_traces"),
        "verticalAxis": vertical,
        "verticalUnit": "m" if header.dz_m else "ns" if header.dt_ns else "",
        "extent": extent,
        "view": across * (count if count < 2 * _USUAL_VIEW_TRACES else _USUAL_VIEW_TRACES),
        "closest": across * min(count, _CLOSEST_TRACES),
        "runs": [run],
    }


def fit_of(stage: Stage, words: Translator) -> Json | None:
    """The fitted permittivity in words, with its curves while they still lie on their echoes."""
    if not (fit := next(fits_of(stage.line), None)):
        return None
    spread = "-" if fit.spread is None else f"{fit.spread:.2f}"
    return {
        "text": words("view_fit", value=f"{fit.value:.2f}", spread=spread, count=len(fit.hyperbolas)),
        "curves": [[one.permittivity, *one.curve] for one in (fit.hyperbolas if stage.line.fit else ())],
    }


def raw_steps(stage: Stage) -> list[str]:
    """The chain without the steps that change amplitudes, and with all that the others measured."""
    steps = []
    for applied in stage.applied:
        if applied.step in _GEOMETRY:
            steps.append(applied)
        elif value := applied.arguments.get("permittivity" if applied.step == "migrate" else "value"):
            steps.append(Applied("permittivity", {"value": value}))
    return [step_text(applied) for applied in steps]


def tile(line: LazyLine, stride: int, index: int) -> np.ndarray:
    """`TILE_COLUMNS` columns, or fewer at the end, each of `stride` traces."""
    start = index * stride * TILE_COLUMNS
    stop = min(start + stride * TILE_COLUMNS, line.shape[1])
    if stride < 1 or start >= stop:
        raise InputError("there is no such tile")
    if stride <= exact_stride(line):
        block = strongest(line.traces(start, stop), stride)
    else:
        block = line.thinned(np.minimum(np.arange(start, stop, stride) + stride // 2, stop - 1))
    if len(block) <= _MOST_ROWS:
        return block
    edges = np.linspace(0, len(block), _MOST_ROWS + 1).astype(int)
    return np.add.reduceat(block, edges[:-1]) / np.diff(edges).astype(np.float32)[:, None]


def trace_of(stage: Stage, trace: int) -> Json:
    """One trace, on a scale where 1 is white, and its spectrum in dB under its peak."""
    line, (black, white) = stage.line, stage.limits
    trace = min(max(trace, 0), line.shape[1] - 1)
    values = line.traces(trace, trace + 1)[:, 0].astype(float)
    shown = {"values": ((values - (black + white) / 2) * 2 / ((white - black) or 1)).round(4).tolist()}
    if not line.header.dt_ns:
        return shown
    size = 4 * len(values)
    mhz, power = (
        np.fft.rfftfreq(size, line.header.dt_ns / 1000),
        np.abs(np.fft.rfft(values - values.mean(), size)),
    )
    kept = mhz <= 4 * (line.header.antenna_mhz or np.inf)
    decibels = 20 * np.log10(np.maximum(power[kept] / (power.max() or 1), 1e-3))
    return shown | {"decibels": decibels.round(1).tolist(), "mostMhz": float(mhz[kept][-1])}
