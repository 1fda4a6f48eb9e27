"""Measures of the raw record that tell where the radar was blind, and whether it has a time zero."""

from dataclasses import dataclass

import numpy as np

from gpr.lining.timing import Timing
from gpr.physics import LIGHT_M_PER_NS, period_ns
from gpr.processing.engine.blocks import LazyLine, is_live
from gpr.processing.estimators.curves import median_trace

#: Parts of a trace, in periods after the direct wave's main peak. No echo is as early as the front.
_ONSET, _FRONT, _PULSE = (-1.4, 0.6), (-0.9, 0.25), (-0.6, 0.4)
_SHALLOW, _ECHOES = (0.6, 2.5), (1.0, 7.0)
#: So that one or two dropped traces never make a group's median.
_LEAST_GROUP = 5
#: The direct wave's edge holds this part of the onset's energy. Not even shallow steel reaches it.
_EDGE_SHARE = 0.15
#: In the air, the direct wave is no longer drawn into the concrete. Its edge is so much stronger between
#: these quantiles of a line, and it comes so much earlier, in a shape that differs by this much.
_WEAK_AND_STRONG, _EDGE_RATIO, _EARLIER_PERIODS, _OTHER_SHAPE = (0.05, 0.75), 2.0, 0.08, 0.1
_MOST_LAG = 0.4
#: A direct wave that is early by both of these is not from the trigger's drift, and would spoil a depth.
_EARLY_PERIODS, _EARLY_NS = 0.16, 0.4
#: Traces are off the face where the front is outside this range of its usual strength, or this unlike it.
DIRECT_RANGE, UNLIKE = (0.35, 1.75), 0.6
#: Traces share at least this much of the energy round the direct wave's peak, unless it was subtracted.
_LEAST_SHARED, _NONE_SHARED = 0.33, 0.02
#: A record that is cut has its peak within so many periods of its start, or this much of its swing there,
#: or this much of it before the front.
_LEAST_LEAD_PERIODS, _MOST_SWING, _MOST_SWING_BEFORE = 0.42, 0.5, 0.4


@dataclass(frozen=True)
class Quality:
    """Medians over groups of traces about half a wavelength long."""

    #: Each group's first trace.
    starts: np.ndarray
    #: 1 where the traces hold no signal, otherwise 0.
    dead: np.ndarray
    #: The share of the echoes' samples that lie at the trace's highest or lowest value.
    clipped: np.ndarray
    #: The strength of the direct wave's front, over that of the antenna in contact.
    direct: np.ndarray
    #: How unlike that front its shape is, from 0 to 1.
    unlike: np.ndarray
    #: The strength of the shallowest echoes, over that front's.
    shallow: np.ndarray
    #: By how many periods the front comes before the usual one. Format version 1 has none.
    early: np.ndarray | None = None


def peak_ns(timing: Timing) -> float:
    """When the direct wave peaks, after the first sample."""
    return timing.zero_ns + timing.antenna_offset_m / LIGHT_M_PER_NS


def early_periods(timing: Timing) -> float:
    """A direct wave that comes this much before the usual one is that of an antenna off the face."""
    return max(_EARLY_PERIODS, _EARLY_NS / period_ns(timing.antenna_mhz))


def _samples(timing: Timing, periods: tuple[float, float], n_samples: int) -> slice:
    start, stop = (peak_ns(timing) + np.multiply(periods, period_ns(timing.antenna_mhz))) / timing.dt_ns
    first = min(max(int(start), 0), n_samples - 3)
    return slice(first, max(int(stop) + 1, first + 3))


def _centred(traces: np.ndarray, rows: slice) -> np.ndarray:
    part = traces[rows].astype(float)
    return part - part.mean(axis=0)


def _advanced(trace: np.ndarray, rows: slice, timing: Timing) -> tuple[np.ndarray, np.ndarray]:
    """Some lags in periods, and for each, these rows of the trace if it came that much earlier."""
    lags, at = np.linspace(-_MOST_LAG, _MOST_LAG, 41), np.arange(len(trace))
    moved = np.interp(at[rows, None] + lags * period_ns(timing.antenna_mhz) / timing.dt_ns, at, trace)
    return lags, _centred(moved, slice(None))


def _is_lifted(trace: np.ndarray, touching: np.ndarray, timing: Timing) -> bool:
    """Whether a trace's direct wave is that of the same antenna as in `touching`, but in the air."""
    lag, unlike, strength = compare_pulses(trace, touching, timing)
    is_stronger = lag >= _EARLIER_PERIODS / 2 and strength > DIRECT_RANGE[1]
    return is_stronger or lag >= early_periods(timing) or (lag >= _EARLIER_PERIODS and unlike >= _OTHER_SHAPE)


def compare_pulses(first: np.ndarray, second: np.ndarray, timing: Timing) -> tuple[float, float, float]:
    """How many periods earlier the first trace's direct wave is, how unlike, and how much stronger."""
    rows = _samples(timing, _PULSE, len(first))
    pulse, (lags, moved) = _centred(first, rows), _advanced(second, rows, timing)
    size, sizes = np.linalg.norm(pulse) + 1e-150, np.linalg.norm(moved, axis=0) + 1e-150
    best = (alike := pulse @ moved / (size * sizes)).argmax()
    return float(lags[best]), float(np.sqrt(1 - np.clip(alike[best], 0, 1) ** 2)), float(size / sizes[best])


def in_contact(traces: np.ndarray, timing: Timing) -> np.ndarray:
    """Of traces spread along a line, those that stand for the antenna on the face: as a rule, all.

    Where much of the line was run in the air, they are those whose direct wave is weaker and later.
    """
    # By the onset, since two kinds of trace together may have no clear main peak.
    onsets = _centred(traces, slice(None))[_samples(timing, _ONSET, len(traces))]
    onsets -= onsets[:2].mean(axis=0)
    energy = np.square(onsets).sum(axis=1).cumsum()
    edges = np.linalg.norm(onsets[: energy.searchsorted(_EDGE_SHARE * energy[-1]) + 1], axis=0)
    # A mesh under the antenna makes the whole pulse stronger, so the edge is also taken as a share of that.
    for edge in (edges, edges / np.maximum(np.linalg.norm(onsets, axis=0), 1e-300)):
        weak, strong = np.quantile(edge, _WEAK_AND_STRONG)
        is_weak = edge <= np.sqrt(weak * strong)
        # Jitter makes single traces late, and a lift-off many in a row.
        is_stretch = 2 * np.count_nonzero(is_weak[1:] & is_weak[:-1]) > np.count_nonzero(is_weak)
        if strong > _EDGE_RATIO * weak and is_stretch:
            touching, lifted = median_trace(traces[:, is_weak]), median_trace(traces[:, ~is_weak])
            if _is_lifted(lifted, touching, timing):
                return traces[:, is_weak]
    return traces


def has_direct_wave(traces: np.ndarray, every: np.ndarray, timing: Timing) -> bool:
    """Whether what `timing` takes for the direct wave of these traces is one, and is not cut off.

    `every` are traces from the whole line, in contact or not.
    """
    rows, period = _samples(timing, _PULSE, len(traces)), period_ns(timing.antenna_mhz)
    usual, lead = median_trace(traces), peak_ns(timing) / period
    for periods, most in ((0.3, _MOST_SWING), (lead + _FRONT[0], _MOST_SWING_BEFORE)):
        swing = np.ptp(usual[: max(round(periods * period / timing.dt_ns), 2)])
        if lead < _LEAST_LEAD_PERIODS or swing > most * np.ptp(usual[rows]) > 0:
            return False
    pulses, every = _centred(traces, rows), _centred(every, rows)
    shapes = pulses / np.maximum(np.linalg.norm(pulses, axis=0), 1e-300)
    # Once a background is subtracted, pours with a mesh may share its echo, but the whole line shares none.
    is_gone = min(_share(every.mean(axis=1), every), _share(median_trace(every), every)) < _NONE_SHARED
    return not is_gone and _share(shapes.mean(axis=1), shapes) >= _LEAST_SHARED


def _share(common: np.ndarray, pulses: np.ndarray) -> float:
    """The energy of one pulse, over the mean of theirs."""
    return float(np.square(common).sum() / max(np.square(pulses).sum(axis=0).mean(), 1e-300))


class Gauge:
    """Measures any stretch of a raw line against the `usual` traces of the antenna in contact."""

    def __init__(
        self, line: LazyLine, usual: np.ndarray, timing: Timing, traces_per_wavelength: float
    ) -> None:
        self._line, self._group = line, max(round(traces_per_wavelength / 2), _LEAST_GROUP)
        self._front, self._shallow, self._echoes = (
            _samples(timing, periods, len(usual)) for periods in (_FRONT, _SHALLOW, _ECHOES)
        )
        self._usual = median_trace(_centred(usual, self._front))
        # With the slope as a second pattern, the trigger's jitter does not count as a change of shape.
        self._patterns = np.linalg.qr(np.column_stack([self._usual, np.gradient(self._usual)]))[0]
        self._lags, moved = _advanced(median_trace(usual), self._front, timing)
        self._advanced = moved / np.maximum(np.linalg.norm(moved, axis=0), 1e-300)

    def measure(self, start: int, stop: int) -> Quality:
        each = np.concatenate([self._each(self._line.block(*s)) for s in self._line.spans(start, stop)], 1)
        groups = np.pad(each, ((0, 0), (0, (start - stop) % self._group)), "reflect")
        medians = np.sort(groups.reshape(len(each), -1, self._group))[..., self._group // 2]
        return Quality(np.arange(start, stop, self._group), *medians.astype(np.float32))

    def _each(self, traces: np.ndarray) -> np.ndarray:
        echoes = traces[self._echoes]
        clipped = np.count_nonzero((echoes == traces.max(axis=0)) | (echoes == traces.min(axis=0)), axis=0)
        front = _centred(traces, self._front)
        energy = np.einsum("st,st->t", front, front) + 1e-300
        alike = np.square(self._patterns.T @ front).sum(axis=0) / energy
        return np.array(
            [
                ~is_live(traces),
                clipped / len(echoes),
                np.sqrt(energy) / max(float(np.linalg.norm(self._usual)), 1e-30),
                np.sqrt(np.maximum(1 - alike, 0)),
                np.ptp(traces[self._shallow], axis=0) / max(np.ptp(self._usual), 1e-30),
                self._lags[(self._advanced.T @ front).argmax(axis=0)],
            ]
        )
