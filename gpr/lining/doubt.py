"""Where a defect could have been missed in this very record."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gpr.lining.bscan import BScan
from gpr.lining.columns import REFERENCE_COLUMNS, Columns
from gpr.lining.findings import Finding
from gpr.processing.estimators.curves import true_runs

#: A masked stretch must be able to hide most of the reference gap.
_LEAST_COLUMNS = {"masked": REFERENCE_COLUMNS / 2, "faint_echo": REFERENCE_COLUMNS / 8}


@dataclass(frozen=True)
class Doubt:
    """A stretch, from trace `x0` to `x1`, in which a defect could have been missed."""

    x0: float
    x1: float
    #: `masked`: the reference gap would be lost in the clutter. `faint_echo`: something is there that is
    #: too faint to report.
    reason: Literal["masked", "faint_echo"]


def find_doubts(
    bscan: BScan, columns: Columns, findings: Sequence[Finding], faint: Sequence[Finding]
) -> list[Doubt]:
    """In order along the line. No doubt lies on a finding, where nothing was missed.

    `faint` are the candidates that fell short of the detector's threshold.
    """

    def under(boxes: Sequence[Finding]) -> np.ndarray:
        mask = np.zeros(len(columns.is_masked), bool)
        for box in boxes:
            mask[slice(*np.rint(bscan.along.position_of([box.x0, box.x1])).clip(min=0).astype(int))] = True
        return mask

    is_open, is_masked = ~under(findings), columns.is_masked
    masks: dict[Literal["masked", "faint_echo"], np.ndarray] = {
        "masked": is_open & is_masked,
        "faint_echo": is_open & ~is_masked & under(faint),
    }
    doubts = []
    for reason, mask in masks.items():
        runs = true_runs(mask)
        ends = bscan.along.index_at(runs[np.diff(runs)[:, 0] > _LEAST_COLUMNS[reason]])
        doubts += [Doubt(x0, x1, reason) for x0, x1 in ends.clip(-0.5, bscan.shape[1] - 0.5).tolist()]
    return sorted(doubts, key=lambda doubt: doubt.x0)
