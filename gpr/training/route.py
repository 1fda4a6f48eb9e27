"""A solved line, driven over again by another route."""

from dataclasses import replace

import numpy as np

from gpr.processing.estimators.curves import true_runs
from gpr.simulate.store import REFERENCE_STEP, Solution
from gpr.simulate.truth import TrueDefect, Truth


def back_and_forth(first: int, last: int, passes: int) -> np.ndarray:
    """The traces of so many passes between these two, starting at `first`."""
    span = last - first
    return last - np.abs(np.arange(passes * span + 1) % (2 * span) - span)


def rerouted(solution: Solution, traces: np.ndarray) -> Solution:
    """The line as recorded at these of its traces, each a neighbour of the one before."""
    truth = solution.truth
    at_m = traces * truth.dx_m

    def visits_m(place_m: float) -> list[float]:
        ahead_m = at_m - place_m
        steps = np.flatnonzero(np.diff(ahead_m > 0))
        return (steps * truth.dx_m + np.abs(ahead_m[steps])).tolist()

    defects = [part for defect in truth.defects for part in _crossings(defect, at_m, truth)]
    new_truth = replace(
        truth,
        length_m=(len(traces) - 1) * truth.dx_m,
        lining_depth_m=np.take(truth.lining_depth_m, traces).tolist(),
        back_ns=np.take(truth.back_ns, traces).tolist(),
        steel=[replace(piece, at_m=x_m) for piece in truth.steel for x_m in visits_m(piece.at_m)],
        joints_m=sorted(x_m for joint_m in truth.joints_m for x_m in visits_m(joint_m)),
        defects=sorted(defects, key=lambda defect: defect.start_m),
    )
    reference_v_m = solution.reference_v_m
    if reference_v_m is not None:
        nearest = np.rint(traces[::REFERENCE_STEP] / REFERENCE_STEP).astype(int)
        reference_v_m = reference_v_m.take(nearest, axis=1, mode="clip")
    solution = solution.mapped(lambda field_v_m: field_v_m.take(traces, axis=1))
    return replace(solution, truth=new_truth, reference_v_m=reference_v_m)


def _crossings(defect: TrueDefect, at_m: np.ndarray, truth: Truth) -> list[TrueDefect]:
    """One defect for each time that the route is over this one."""
    own_m = np.linspace(defect.start_m, defect.end_m, len(defect.top_ns))
    return [
        replace(
            defect,
            start_m=start * truth.dx_m,
            end_m=(stop - 1) * truth.dx_m,
            top_ns=np.interp(at_m[start:stop], own_m, defect.top_ns).tolist(),
            bottom_ns=np.interp(at_m[start:stop], own_m, defect.bottom_ns).tolist(),
        )
        for start, stop in true_runs((at_m >= defect.start_m) & (at_m <= defect.end_m)).tolist()
        if stop - start > 1
    ]
