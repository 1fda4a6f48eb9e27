"""Many lines from two solves: a sound twin with any choice of its line's defects."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from gpr.errors import InputError
from gpr.physics import wavelength_m
from gpr.simulate.store import Solution
from gpr.simulate.truth import Truth

#: Closer than this, the echoes of two defects overlap too much to be taken apart.
_APART_WAVELENGTHS = 1.0


def defect_groups(truth: Truth) -> np.ndarray:
    """For each defect, the number of its run of close neighbours."""
    starts_m, ends_m = np.reshape([(d.start_m, d.end_m) for d in truth.defects], (-1, 2)).T
    gaps_m = starts_m[1:] - np.maximum.accumulate(ends_m)[:-1]
    return np.cumsum(np.append(0, gaps_m > _APART_WAVELENGTHS * wavelength_m(truth.antenna_mhz)))[
        : len(ends_m)
    ]


def spliced(solution: Solution, strengths: ArrayLike) -> Solution:
    """The line with each of its `defect_groups` echoing at this part of its strength. 0 takes it away.

    The twins are cross-faded in the gaps between groups, so the far tails of a kept echo are lost there.
    For example, `spliced(solution, 0)` is the sound twin.
    """
    truth = solution.truth
    if not truth.defects:
        return solution
    if solution.sound_v_m is None:
        raise InputError("lines of format version 1 have no sound twin; simulate them again to splice them")
    groups = defect_groups(truth)
    strengths = np.broadcast_to(strengths, groups[-1] + 1)
    starts_m, ends_m = np.transpose([(d.start_m, d.end_m) for d in truth.defects])
    firsts = np.flatnonzero(np.diff(groups)) + 1
    before_m, after_m = np.maximum.accumulate(ends_m)[firsts - 1, None], starts_m[firsts, None]
    knots_m = np.append(-1, before_m + (0.25, 0.75) * (after_m - before_m))
    at_traces_m = np.arange(solution.field_v_m.shape[1]) * truth.dx_m
    weights = np.interp(at_traces_m, knots_m, np.repeat(strengths, 2)[:-1]).astype(np.float32)
    return replace(
        solution,
        field_v_m=solution.sound_v_m + weights * (solution.field_v_m - solution.sound_v_m),
        truth=replace(truth, defects=[d for d, g in zip(truth.defects, groups, strict=True) if strengths[g]]),
    )
