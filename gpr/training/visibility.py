"""How strong a simulated echo is against the clutter round it, as one instrument recorded it."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from gpr.lining.radar_bscan import RadarBScan
from gpr.simulate.instrument import Recording
from gpr.simulate.store import REFERENCE_STEP, Solution
from gpr.simulate.truth import TrueDefect

_BACKGROUND_TRACES = 101
#: An echo is measured from this long before its top to this long after its bottom, for at most so long.
_MARGIN_PERIODS, _MOST_PERIODS = 0.6, 2.0
#: Of an echo that comes after the record's end.
_UNHEARD = 0.02


class Visibility:
    """Ratios of RMS amplitudes. The clutter is the recorded sound twin, less its local mean trace."""

    def __init__(self, solution: Solution, recording: Recording, bscan: RadarBScan) -> None:
        assert solution.sound_v_m is not None and solution.reference_v_m is not None
        self._truth, self._bscan, self._pulse_ns = solution.truth, bscan, recording.pulse_ns
        n_samples = bscan.to_rows.shape[1]
        to_rows = bscan.to_rows @ recording.response[:n_samples]
        self._echoes = to_rows @ (solution.field_v_m - solution.sound_v_m)
        self._reference = to_rows @ solution.reference_v_m
        sound = bscan.to_rows @ recording.line.data[:n_samples] - self._echoes
        self._clutter = (sound - uniform_filter1d(sound, _BACKGROUND_TRACES)) ** 2

    def of_defect(self, defect: TrueDefect) -> float:
        first = round(defect.start_m / self._truth.dx_m)
        traces = np.arange(first, max(round(defect.end_m / self._truth.dx_m), first + 1))
        traces = traces.clip(max=self._echoes.shape[1] - 1)
        steps = np.linspace(0, len(defect.top_ns) - 1, len(traces)).astype(int)
        window = self._window(np.take(defect.top_ns, steps), np.take(defect.bottom_ns, steps))
        energies = (
            np.sum(window * values) for values in (self._echoes[:, traces] ** 2, self._clutter[:, traces])
        )
        return float(_ratio(*energies))

    def of_reference(self) -> np.ndarray:
        """Of the reference gap, at each trace."""
        back_ns = np.array(self._truth.back_ns[::REFERENCE_STEP])
        window = self._window(back_ns, back_ns)
        clutter = uniform_filter1d(self._clutter, 2 * REFERENCE_STEP)[:, ::REFERENCE_STEP]
        ratios = _ratio(np.sum(window * self._reference**2, axis=0), np.sum(window * clutter, axis=0))
        return np.interp(np.arange(self._echoes.shape[1]) / REFERENCE_STEP, np.arange(len(ratios)), ratios)

    def _window(self, top_ns: np.ndarray, bottom_ns: np.ndarray) -> np.ndarray:
        bscan = self._bscan
        top, bottom = (
            bscan.down.position_of((t + self._pulse_ns) / bscan.dt_ns) for t in (top_ns, bottom_ns)
        )
        bottom = np.minimum(bottom, top + _MOST_PERIODS * bscan.rows_per_period)
        rows, margin = np.arange(bscan.scale.rows)[:, None] + 0.5, _MARGIN_PERIODS * bscan.rows_per_period
        return (rows > top - margin) & (rows < bottom + margin) & (top < bscan.recorded_rows - 2)


def _ratio(echo: np.ndarray, clutter: np.ndarray) -> np.ndarray:
    return np.maximum(np.sqrt(echo / np.maximum(clutter, 1e-30)), _UNHEARD)
