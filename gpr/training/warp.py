"""Making a solved lining more uneven, as one cast against blasted rock is."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from gpr.physics import echo_depth_m, echo_time_ns, period_ns
from gpr.simulate.canvas import smooth_noise
from gpr.simulate.store import REFERENCE_STEP, Solution
from gpr.simulate.truth import Steel, TrueDefect
from gpr_utils.sampling import log_uniform

_DIRECT_WAVE_PERIODS = 1.1
_LEAST_RAMP_PERIODS = 1.5
_MOST_STRETCH = 0.4


def warped(solution: Solution, rng: np.random.Generator) -> Solution:
    """Stretch the time spent in the lining by a share that changes along the line. Later echoes shift."""
    truth, (n_samples, n_traces) = solution.truth, solution.field_v_m.shape
    period, traces = period_ns(truth.antenna_mhz), np.arange(n_traces)
    start_ns = _DIRECT_WAVE_PERIODS * period
    ramp_ns = max(np.mean(truth.back_ns) - start_ns, _LEAST_RAMP_PERIODS * period)
    length_traces = max(log_uniform(rng, 0.5, 4) / truth.dx_m, 12)
    stretch = rng.uniform(-0.1, 0.12) + rng.uniform(0, 0.35) ** 2 * smooth_noise(
        rng, (n_traces,), (length_traces,)
    )
    stretch = _MOST_STRETCH * np.tanh(stretch / _MOST_STRETCH)

    def later_ns(time_ns: ArrayLike, at_m: ArrayLike) -> np.ndarray:
        share = np.interp(np.divide(at_m, truth.dx_m), traces, stretch)
        return np.add(time_ns, share * np.clip(np.subtract(time_ns, start_ns), 0, ramp_ns))

    def deeper_m(depth_m: ArrayLike, at_m: ArrayLike) -> np.ndarray:
        ground = truth.permittivity, truth.antenna_offset_m
        return echo_depth_m(later_ns(echo_time_ns(depth_m, *ground), at_m), *ground)

    def moved(defect: TrueDefect) -> TrueDefect:
        at_m = np.linspace(defect.start_m, defect.end_m, len(defect.top_ns))
        top_ns, bottom_ns = (
            later_ns(times_ns, at_m).tolist() for times_ns in (defect.top_ns, defect.bottom_ns)
        )
        top_m, bottom_m = deeper_m([defect.top_m, defect.bottom_m], at_m.mean()).tolist()
        return replace(defect, top_m=top_m, bottom_m=bottom_m, top_ns=top_ns, bottom_ns=bottom_ns)

    steel_m = deeper_m([piece.depth_m for piece in truth.steel], [piece.at_m for piece in truth.steel])
    new_truth = replace(
        truth,
        lining_depth_m=deeper_m(truth.lining_depth_m, traces * truth.dx_m).tolist(),
        back_ns=later_ns(truth.back_ns, traces * truth.dx_m).tolist(),
        steel=[Steel(p.kind, p.at_m, depth_m) for p, depth_m in zip(truth.steel, steel_m, strict=True)],
        defects=[moved(defect) for defect in truth.defects],
    )
    samples = np.arange(n_samples, dtype=np.float32)[:, None]
    late = samples - (start_ns - solution.start_ns) / solution.dt_ns
    sources = samples - stretch * np.clip(late / (1 + stretch), 0, ramp_ns / solution.dt_ns)
    reference_v_m = solution.reference_v_m
    if reference_v_m is not None:
        reference_v_m = read_at(
            reference_v_m, np.arange(reference_v_m.shape[1]), sources[:, ::REFERENCE_STEP]
        )
    solution = solution.mapped(lambda field_v_m: read_at(field_v_m, traces, sources))
    return replace(solution, truth=new_truth, reference_v_m=reference_v_m)


def read_at(
    values: np.ndarray, x: np.ndarray, y: np.ndarray, border: int = cv2.BORDER_CONSTANT
) -> np.ndarray:
    """Cubic interpolation at these indices, which broadcast to the result's shape."""
    x, y = (indices.astype(np.float32, order="C") for indices in np.broadcast_arrays(x, y))
    return cv2.remap(values, x, y, cv2.INTER_CUBIC, borderMode=border)
