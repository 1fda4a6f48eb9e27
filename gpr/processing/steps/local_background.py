"""A background for each stretch of a line, which changes as sharply as the stretches do."""

import numpy as np

from gpr.physics import wavelength_m
from gpr.processing.engine.blocks import LazyLine, check_reach, is_live
from gpr.processing.engine.fusion import less, unfolded
from gpr.processing.engine.step import interval_ns
from gpr.processing.estimators.curves import decimated, median_trace, smoothed
from gpr.processing.estimators.local_ringing import Pulse, ringing_in

#: Just under the shortest usual pour. At low frequencies a single defect's echo would fill that.
_WINDOW_M, _WINDOW_WAVELENGTHS = 8.0, 16
#: For a line with no trace spacing.
WINDOW_TRACES = 201
_MOST_TRACES = 2000
#: The first mesh has answered this long after the direct wave, and a gap at the back has not.
_STEEL_NS = 2.0
#: A window is this many cells of traces. A cell's mean is free of noise; the median of cells, of targets.
_CELLS = 25
_CELLS_PER_WINDOW_STEP = 6
#: A trace may take the background of a window whose middle is up to this many cells away.
_CHOICE_CELLS = 14
#: A window's weight falls with its misfit squared this many times, so that it does not reach across a joint.
_SQUARINGS = 3


def usual_window_traces(dx_m: float | None, antenna_mhz: float) -> int:
    if not dx_m:
        return WINDOW_TRACES
    window_m = max(_WINDOW_M, _WINDOW_WAVELENGTHS * wavelength_m(antenna_mhz))
    return int(np.clip(round(window_m / dx_m), 2 * _CELLS, _MOST_TRACES))


def less_local_ringing(line: LazyLine, antenna_mhz: float, window_traces: int) -> LazyLine:
    """The line less the ringing that all of it shares, and then less what is left in each window.

    In two stages, so that a long echo need only stand out of the change in the ringing.
    """
    samples, count = line.shape
    common = median_trace(decimated(line.sample, 255)) if line.sample.size else np.zeros(samples)
    if samples < 8 or np.ptp(common) == 0:
        return less(line, common)
    pulse = Pulse.of(common, interval_ns(line), antenna_mhz)
    clutter = median_trace(np.abs(decimated(line.sample, 127) - common.astype(np.float32)[:, None]))
    line = less(line, ringing_in(common[:, None], pulse, clutter)[:, 0])
    if count <= window_traces:
        return line
    check_reach(samples, window_traces // 2)
    steel_end = int(pulse.peak + max(_STEEL_NS / interval_ns(line), pulse.period / 3)) + 1
    # Recorded gain raises the ringing as it does the clutter.
    clutter = smoothed(clutter, pulse.period)
    growth = np.maximum(clutter / max(clutter[:steel_end].max(), 1e-30), 1)
    return _LessWindows(line, pulse, max(round(window_traces / _CELLS), 1), steel_end, growth)


class _LessWindows(LazyLine):
    run_traces = 32

    def __init__(
        self, line: LazyLine, pulse: Pulse, cell_traces: int, steel_end: int, growth: np.ndarray
    ) -> None:
        super().__init__(line.header, line.shape, 3 * _CELLS * cell_traces)
        self.block_traces = max(self.block_traces, 2 * line.block_traces)
        # Linear steps commute with a mean, so the traces round a block need not go through them.
        self._source, self._linear_steps = unfolded(line)
        self._pulse, self._cell, self._steel_end, self._growth = pulse, cell_traces, steel_end, growth

    def block(self, start: int, stop: int) -> np.ndarray:
        cell, count, half = self._cell, self.shape[1], _CELLS // 2
        cells, stride = -(-count // cell), _CELLS_PER_WINDOW_STEP
        first = max(-(-(start // cell - _CHOICE_CELLS) // stride), 0) * stride
        middles = np.arange(first, min((stop - 1) // cell + _CHOICE_CELLS + 1, cells), stride)
        low_cell = max(min(first - half, start // cell - 1), 0)
        low, high = low_cell * cell, min(max(middles[-1] + half + 1, stop // cell + 2) * cell, count)
        raw = self._source.block(low, high)
        medians = self._medians(raw, middles - low_cell)
        # A pour differs from the surface down. What rings on from a silent start is an echo, such as water's.
        most = np.outer(self._growth, np.abs(medians[: self._steel_end]).max(axis=0))
        ringing = ringing_in(medians, self._pulse, most=most)

        # The misfit is summed over a cell's width, or single bars would sway it.
        reach = cell // 2
        before, after = min(reach, start - low), min(reach, high - stop)
        traces = self._linear_steps(raw[:, start - low - before : stop - low + after])
        energy = np.einsum("st,st->t", traces, traces, dtype=np.float32).astype(float)
        misfit = energy[:, None] - 2 * (traces.T @ ringing) + np.square(ringing).sum(axis=0, dtype=float)
        misfit = np.maximum(misfit, 1e-3 * energy[:, None]) * (energy > 0)[:, None]
        totals = np.pad(misfit, ((reach + 1 - before, reach - after), (0, 0))).cumsum(axis=0)
        misfit = np.maximum(totals[2 * reach + 1 :] - totals[: stop - start], 1e-300)
        away = np.abs((np.arange(start, stop)[:, None] + 0.5) / cell - 0.5 - middles) / _CHOICE_CELLS
        misfit[away >= 1] = np.inf
        weights = misfit.min(axis=1, keepdims=True) / misfit
        for _ in range(_SQUARINGS):  # many times as quick as a power
            weights *= weights
        weights *= np.maximum(1 - away, 0)
        own = slice(before, before + stop - start)
        weights *= (energy[own] > 0)[:, None] / weights.sum(axis=1, keepdims=True)
        weights[weights < 1e-7] = 0  # denormal numbers would slow the product
        traces = traces[:, own]
        traces -= (weights.astype(np.float32) @ ringing.T).T
        return traces

    def thinned(self, traces: np.ndarray) -> np.ndarray:
        return self._linear_steps(self._source.thinned(traces))

    def _medians(self, raw: np.ndarray, middles: np.ndarray) -> np.ndarray:
        """For each window, the median of its cells' mean traces. Dead traces do not count."""
        cell, alive = self._cell, is_live(raw).astype(np.float32)
        whole = len(alive) // cell * cell
        sums = (alive[:whole].reshape(-1, 1, cell) @ raw.T[:whole].reshape(-1, cell, len(raw)))[:, 0]
        if whole < len(alive):
            sums = np.vstack([sums, raw[:, whole:] @ alive[whole:]])
        counts = np.add.reduceat(alive, np.arange(0, len(alive), cell))
        means = np.ascontiguousarray(self._linear_steps((sums / np.maximum(counts, 1)[:, None]).T))
        # Dead cells, and those past the line's ends, sort last.
        cells = middles[:, None] + np.arange(-(_CELLS // 2), _CELLS // 2 + 1)
        is_counted = (cells >= 0) & (cells < len(counts)) & (counts.take(cells, mode="clip") > 0)
        ordered = means.take(cells, axis=1, mode="clip")
        ordered[:, ~is_counted] = np.inf
        ordered.sort()
        windows, counted = np.arange(len(middles)), is_counted.sum(axis=1)
        middle_two = ordered[:, windows, (counted - 1) // 2] / 2 + ordered[:, windows, counted // 2] / 2
        return np.where(counted > 0, middle_two, 0)
