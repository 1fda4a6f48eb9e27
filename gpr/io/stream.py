"""To and from an ObsPy `Stream`."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gpr.errors import InputError
from gpr.io.blocks import blocks, exact_float
from gpr.radargram import Header, Line, Radargram

if TYPE_CHECKING:
    from obspy import Stream


def to_stream(line: Line) -> "Stream":
    """A `Trace` for each trace, with `delta` in true seconds and, where it is known, `distance` in metres."""
    from obspy import Stream, Trace

    header, marks = line.header, set(line.header.marks)
    if header.dt_ns is None:
        raise InputError("a Stream needs a time axis, and this line has none; give dt_ns when you read it")
    traces = []
    for start, block in blocks(line):
        for index, data in enumerate(np.array(block.T, exact_float(block.dtype), order="C"), start):
            stats = {"delta": header.dt_ns * 1e-9, "mark": index in marks, "gpr": header}
            traces.append(Trace(data, stats | ({"distance": index * header.dx_m} if header.dx_m else {})))
    return Stream(traces)


def from_stream(stream: "Stream") -> Radargram:
    """The inverse of `to_stream`. The axes follow the traces, which may have been picked or resampled."""
    if len({(len(trace), trace.stats.delta) for trace in stream}) != 1:
        raise InputError(
            "the Stream's traces must share one length and one sample interval, and be at least one"
        )
    stats = [trace.stats for trace in stream]
    steps_m = np.abs(np.diff([s.get("distance", np.nan) for s in stats]))
    is_even = len(steps_m) and np.allclose(steps_m, steps_m.mean(), rtol=0.01, atol=0)
    header = replace(
        stats[0].get("gpr", Header()),
        dt_ns=float(f"{stats[0].delta * 1e9:.14g}"),
        dx_m=(float(f"{steps_m.mean():.12g}") or None) if is_even else None,
        marks=tuple(index for index, s in enumerate(stats) if s.get("mark")),
    )
    data = np.array([np.ma.filled(t.data.astype(exact_float(t.data.dtype)), np.nan) for t in stream])
    return Radargram.of(data.T, header)
