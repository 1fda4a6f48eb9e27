"""The stretches of a line that a person has looked over."""

from collections.abc import Sequence

import numpy as np

from gpr.survey.grading.coverage import BUTT_M, Gap, unassessed_for
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.picks import Owned
from gpr.survey.grading.spans import difference, intersection, union


def shown_part(file: FileResult, owned: Owned, traces: Sequence[tuple[float, float]]) -> np.ndarray:
    """Stretches of a file as places. They count only where it is the file that speaks for the line."""
    return intersection(union(file.placement.place(traces).round(6)), owned[file])


def marked_spans(owned: Owned, extent: tuple[float, float]) -> np.ndarray:
    """What was marked as checked, with the slivers between files, which nobody can look at."""
    seen = union(span for file in owned for span in shown_part(file, owned, file.review.checked))
    if not len(seen):
        return seen
    unseen = difference(union([extent]), seen)
    return difference(union([extent]), unseen[unseen[:, 1] - unseen[:, 0] > BUTT_M])


def unreviewed_spans(defects: Sequence[Defect], margin: float = 0.0) -> np.ndarray:
    return union((d.start - margin, d.end + margin) for d in defects if d.verdict == "unreviewed")


def checked_spans(marked: np.ndarray, defects: Sequence[Defect], gaps: Sequence[Gap]) -> np.ndarray:
    """Neither a finding that nobody has judged nor a blind stretch passes as checked."""
    return difference(difference(marked, unreviewed_spans(defects)), unassessed_for(gaps, "defects"))
