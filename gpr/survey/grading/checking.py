"""The stretches of a line that a person has looked over."""

from collections.abc import Sequence

import numpy as np

from gpr.survey.grading.coverage import BUTT_M, Gap, lost
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.passes import Pass
from gpr.survey.grading.picks import Owned
from gpr.survey.grading.spans import common, united, without


def shown_part(one: Pass, owned: Owned, traces: Sequence[tuple[float, float]]) -> np.ndarray:
    """Stretches of a file as places. They count only where it is the file that speaks for the line."""
    return common(united(one.placement.place(traces).round(6)), owned[one])


def marked_spans(owned: Owned, extent: tuple[float, float]) -> np.ndarray:
    """What was marked as checked, with the slivers between files, which nobody can look at."""
    seen = united(span for one in owned for span in shown_part(one, owned, one.examined.inspection.checked))
    if not len(seen):
        return seen
    unseen = without(united([extent]), seen)
    return without(united([extent]), unseen[unseen[:, 1] - unseen[:, 0] > BUTT_M])


def unreviewed_spans(defects: Sequence[Defect], margin: float = 0.0) -> np.ndarray:
    return united((d.start - margin, d.end + margin) for d in defects if d.verdict == "unreviewed")


def checked_spans(marked: np.ndarray, defects: Sequence[Defect], gaps: Sequence[Gap]) -> np.ndarray:
    """Neither a finding that nobody has judged nor a blind stretch passes as checked."""
    return without(without(marked, unreviewed_spans(defects)), lost(gaps, "defects"))
