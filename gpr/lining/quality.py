"""Measures of the raw record that tell where the radar was blind."""

from dataclasses import dataclass

import numpy as np

from gpr.lining.timing import Timing
from gpr.physics import LIGHT_M_PER_NS, period_ns
from gpr.processing.engine.blocks import LazyLine, is_live
from gpr.processing.estimators.curves import median_trace

#: Parts of a trace, in periods after the direct wave's main peak. No echo is as early as the front.
_FRONT, _SHALLOW, _ECHOES = (-0.9, 0.25), (0.6, 2.5), (1.0, 7.0)
#: So that one or two dropped traces never make a group's median.
_LEAST_GROUP = 5


@dataclass(frozen=True)
class Quality:
    """Medians over groups of traces about half a wavelength long."""

    #: Each group's first trace.
    starts: np.ndarray
    #: 1 where the traces hold no signal, otherwise 0.
    dead: np.ndarray
    #: The share of the echoes' samples that lie at the trace's highest or lowest value.
    clipped: np.ndarray
    #: The strength of the direct wave's front, over its usual one on this line.
    direct: np.ndarray
    #: How unlike the usual front its shape is, from 0 to 1.
    unlike: np.ndarray
    #: The strength of the shallowest echoes, over the usual front's.
    shallow: np.ndarray


class Gauge:
    """Measures any stretch of a raw line against what is usual on the whole of it."""

    def __init__(self, line: LazyLine, timing: Timing, traces_per_wavelength: float) -> None:
        self._line, self._group = line, max(round(traces_per_wavelength / 2), _LEAST_GROUP)
        peak = (timing.zero_ns + timing.antenna_offset_m / LIGHT_M_PER_NS) / timing.dt_ns
        period = period_ns(timing.antenna_mhz) / timing.dt_ns

        def samples(periods: tuple[float, float]) -> slice:
            first = min(max(int(peak + periods[0] * period), 0), line.shape[0] - 3)
            return slice(first, max(int(peak + periods[1] * period) + 1, first + 3))

        self._front, self._shallow, self._echoes = map(samples, (_FRONT, _SHALLOW, _ECHOES))
        fronts = line.sample[self._front]
        self._usual = median_trace(fronts - fronts.mean(axis=0))
        # With the slope as a second pattern, the trigger's jitter does not count as a change of shape.
        self._patterns = np.linalg.qr(np.column_stack([self._usual, np.gradient(self._usual)]))[0]

    def measure(self, start: int, stop: int) -> Quality:
        each = np.concatenate([self._each(self._line.block(*s)) for s in self._line.spans(start, stop)], 1)
        groups = np.pad(each, ((0, 0), (0, (start - stop) % self._group)), "reflect")
        medians = np.sort(groups.reshape(len(each), -1, self._group))[..., self._group // 2]
        return Quality(np.arange(start, stop, self._group), *medians.astype(np.float32))

    def _each(self, traces: np.ndarray) -> np.ndarray:
        echoes = traces[self._echoes]
        clipped = np.count_nonzero((echoes == traces.max(axis=0)) | (echoes == traces.min(axis=0)), axis=0)
        front = traces[self._front].astype(float)
        front -= front.mean(axis=0)
        energy = np.einsum("st,st->t", front, front) + 1e-300
        alike = np.square(self._patterns.T @ front).sum(axis=0) / energy
        return np.array(
            [
                ~is_live(traces),
                clipped / len(echoes),
                np.sqrt(energy) / max(float(np.linalg.norm(self._usual)), 1e-30),
                np.sqrt(np.maximum(1 - alike, 0)),
                np.ptp(traces[self._shallow], axis=0) / max(np.ptp(self._usual), 1e-30),
            ]
        )
