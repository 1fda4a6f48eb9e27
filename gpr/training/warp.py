"""Making a solved lining more uneven, as one cast against blasted rock is."""

from dataclasses import dataclass

import cv2
import numpy as np

from gpr.physics import echo_time_ns, period_ns
from gpr.simulate.canvas import smooth_noise
from gpr.simulate.store import Solution
from gpr_utils.sampling import log_uniform

_DIRECT_WAVE_PERIODS = 1.1
_LEAST_RAMP_PERIODS = 1.5
_MOST_STRETCH = 0.4


@dataclass(frozen=True)
class Warp:
    """Stretches the time spent in the lining by a share that changes along the line. Later echoes shift."""

    start_ns: float
    ramp_ns: float
    #: At each trace.
    stretch: np.ndarray

    @classmethod
    def random(cls, solution: Solution, rng: np.random.Generator) -> "Warp":
        truth, n_traces = solution.truth, solution.field_v_m.shape[1]
        period = period_ns(truth.antenna_mhz)
        start_ns = _DIRECT_WAVE_PERIODS * period
        back_ns = float(echo_time_ns(truth.design_thickness_m, truth.permittivity, truth.antenna_offset_m))
        length_traces = max(log_uniform(rng, 0.5, 4) / truth.dx_m, 12)
        stretch = rng.uniform(-0.12, 0.15) + rng.uniform(0, 0.4) ** 2 * smooth_noise(
            rng, (n_traces,), (length_traces,)
        )
        ramp_ns = max(back_ns - start_ns, _LEAST_RAMP_PERIODS * period)
        return cls(start_ns, ramp_ns, _MOST_STRETCH * np.tanh(stretch / _MOST_STRETCH))

    @classmethod
    def none(cls) -> "Warp":
        return cls(0, 1, np.zeros(1))

    def moved_ns(self, time_ns: np.ndarray, traces: np.ndarray) -> np.ndarray:
        """When echoes that came at these times and traces come now."""
        stretch = np.interp(traces, np.arange(len(self.stretch)), self.stretch)
        return time_ns + stretch * np.clip(time_ns - self.start_ns, 0, self.ramp_ns)

    def field(self, solution: Solution) -> np.ndarray:
        n_samples, n_traces = solution.field_v_m.shape
        samples = np.arange(n_samples, dtype=np.float32)[:, None]
        late = samples - (self.start_ns - solution.start_ns) / solution.dt_ns
        sources = samples - self.stretch * np.clip(
            late / (1 + self.stretch), 0, self.ramp_ns / solution.dt_ns
        )
        return read_at(solution.field_v_m, np.arange(n_traces), sources)


def read_at(
    values: np.ndarray, x: np.ndarray, y: np.ndarray, border: int = cv2.BORDER_CONSTANT
) -> np.ndarray:
    """Cubic interpolation at these indices, which broadcast to the result's shape."""
    x, y = (indices.astype(np.float32, order="C") for indices in np.broadcast_arrays(x, y))
    return cv2.remap(values, x, y, cv2.INTER_CUBIC, borderMode=border)
