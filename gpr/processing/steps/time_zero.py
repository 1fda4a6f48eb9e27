"""Time zero."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gpr.errors import InputError
from gpr.physics import LIGHT_M_PER_NS, period_ns, usual_offset_m
from gpr.processing.engine.blocks import LazyLine, TraceWise
from gpr.processing.engine.fusion import linear, relabelled
from gpr.processing.engine.operators import Banded, resample_taps, sinc_taps
from gpr.processing.engine.step import Number, Step, interval_ns
from gpr.processing.estimators.curves import median_trace
from gpr.processing.estimators.direct_wave import find_direct_wave, vertex
from gpr.processing.steps.spectrum import with_antenna
from gpr.radargram import Header


def antenna_offset_m(header: Header) -> float | None:
    """The offset that the file or the user gives, or else the usual one for the frequency."""
    if header.antenna_offset_m is not None:
        return header.antenna_offset_m
    return usual_offset_m(header.antenna_mhz) if header.antenna_mhz else None


def starting_later(header: Header, cut_ns: float, start_ns: float | None) -> Header:
    """The header once `cut_ns` are cut from the top of the record."""
    origin = header.origin._replace(first_ns=header.origin.first_ns + cut_ns)
    return replace(header, start_ns=start_ns, origin=origin)


@Step
def time_zero(
    line: LazyLine, *, at_ns: Number | None = None, per_trace: bool = False, trim: bool = True
) -> LazyLine:
    """Count time from the pulse leaving: the direct wave's main peak, less the antenna offset over c.

    `at_ns` gives that moment instead, from the first sample. `per_trace` first aligns the traces on their
    direct waves. Without `trim`, earlier samples stay, at negative times.
    """
    dt_ns, samples = interval_ns(line), line.shape[0]
    if at_ns is None or per_trace:
        line, mhz = with_antenna(line)
        if per_trace:
            peak_ns = find_direct_wave(line.sample, dt_ns, mhz).time_ns
            line = _aligned(line, peak_ns / dt_ns, period_ns(mhz) / dt_ns)
        if at_ns is None:
            peak_ns = find_direct_wave(line.sample, dt_ns, mhz).time_ns
            at_ns = peak_ns - (antenna_offset_m(line.header) or 0) / LIGHT_M_PER_NS
    remaining = int(samples - at_ns / dt_ns + 1e-6)
    if remaining < 2:
        raise InputError(f"time zero at {at_ns:g} ns leaves nothing of a record of {samples * dt_ns:g} ns")
    if trim and at_ns > 0:
        shift = Banded(*resample_taps(samples, dt_ns, at_ns + dt_ns * np.arange(remaining)))
        return linear(line, shift, starting_later(line.header, at_ns, 0.0)).choosing(at_ns=at_ns)
    return relabelled(line, replace(line.header, start_ns=0.0 - at_ns)).choosing(at_ns=at_ns)


def _aligned(line: LazyLine, peak: float, period: float) -> LazyLine:
    """Each trace moved, by up to a period, to where its direct wave best matches the line's."""
    samples, reach = line.shape[0], min(int(period) + 1, line.shape[0])
    rows = np.arange(max(int(peak) - reach, 0), min(int(peak) + reach + 1, samples))
    # Tapered, so that echoes from just under the surface count for little.
    taper = np.cos((rows - peak) / (reach + 1) * np.pi / 2) ** 2
    pulse = median_trace(line.sample)[rows]
    pulse = (pulse - np.average(pulse, weights=taper)) * taper
    lags = np.arange(-reach, reach + 1)
    correlate = Banded(np.clip(rows + lags[:, None], 0, samples - 1), np.tile(pulse, (len(lags), 1)))

    def lag_of(traces: np.ndarray) -> np.ndarray:
        match = correlate(traces)
        best = match.argmax(axis=0)
        return lags[best] + vertex(match, best)

    usual_lag = np.median(lag_of(line.sample))

    def align(traces: np.ndarray) -> np.ndarray:
        margin = 2 * reach + 8
        indices, weights = sinc_taps(2 * margin, lag_of(traces) - usual_lag + margin)
        padded = np.pad(traces.T, ((0, 0), (margin, margin)), mode="edge")
        # The whole samples of each shift first, so that the taps then lie alike on every trace.
        spans = sliding_window_view(padded, samples + weights.shape[1] - 1, axis=1)
        moved = spans[np.arange(len(padded)), indices[:, 0]]
        return np.einsum("tk,tks->ts", weights, sliding_window_view(moved, samples, axis=1)).T

    return TraceWise(line, align)
