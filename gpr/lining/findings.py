"""From boxes in the detector's B-scan to defects in the input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from detection.runtime.predictor import Predictor
from detection.runtime.suppression import Detections
from detection.runtime.tiling import join, scan
from gpr.lining.bscan import BScan
from gpr.lining.columns import Columns
from gpr.lining.image_bscan import ImageBScan
from gpr.lining.long_gaps import followed
from gpr.physics import LEAST_VOID_HEIGHT_M

#: A faint stretch of a defect still counts towards its length, down to this part of the threshold.
_FAINT = 0.5
#: A box with this much of its length beside or under a better one is the same defect, or its ringing.
_SAME_DEFECT = 0.5
_AIR = ("TK", "KD")
#: Where the structure network is less sure of a top than this, the box gives it.
_LEAST_TOP = 0.3


@dataclass(frozen=True)
class Finding:
    """A defect's box. `x` are trace and `y` sample indices of the input, with their fractions."""

    label: str
    score: float
    x0: float
    y0: float
    x1: float
    y1: float
    #: The sample at which the echo of its top peaks. The box starts a little above it.
    top: float
    #: The greatest height of a gap or void, and the range that holds it four times in five.
    height_m: float | None = None
    least_height_m: float | None = None
    most_height_m: float | None = None


def detect_boxes(
    bscan: BScan, pixels: Callable[[int, int], np.ndarray], predictor: Predictor, threshold: float
) -> Detections:
    """Boxes down to a part of `threshold`. `pixels` is asked for overlapping strips, from left to right."""
    faintest = _FAINT * threshold ** (1 / bscan.score_power)
    found = join(scan(predictor, pixels, bscan.width, predictor.card.tile_size[1] // 4, faintest))
    found = found[(found.boxes[:, 1] < bscan.recorded_rows) & (found.boxes[:, 0] < bscan.drawn_columns - 1)]
    return replace(found, scores=found.scores**bscan.score_power)


def find_defects(
    bscan: BScan, boxes: Detections, classes: Sequence[str], threshold: float, columns: Columns | None
) -> tuple[list[Finding], list[Finding]]:
    """The findings in order along the line, and the candidates that are too faint to be findings.

    With `columns`, the structure network measures their tops, and the heights of those that hold air.
    """
    if isinstance(bscan, ImageBScan):  # with no frequency, an echo's length in time says nothing of a height
        columns = None

    def findings(found: Detections, columns: Columns | None) -> list[Finding]:
        found = found[np.argsort(found.boxes[:, 0])]
        each = [
            _finding(bscan, box, classes[label], float(score), columns)
            for box, label, score in zip(found.boxes, found.labels, found.scores, strict=True)
        ]
        return [finding for finding in each if finding.x1 > finding.x0]

    is_sure = boxes.scores >= threshold
    sure = boxes[is_sure]
    if columns:
        sure = followed(sure, classes, columns.strengths)
    sure = _one_each(sure, bscan.rows_per_period)
    return findings(sure, columns), findings(boxes[~is_sure & (boxes.scores >= _FAINT * threshold)], None)


def _finding(bscan: BScan, box: np.ndarray, label: str, score: float, columns: Columns | None) -> Finding:
    top_row, heights_m = box[1] + bscan.scale.margin_periods * bscan.rows_per_period, []
    if columns:
        span = slice(int(box[0]), int(box[2]) + 1)
        rows = columns.rows["top"][span]
        weights = columns.anywhere["top"][span] * ((rows > box[1] - bscan.rows_per_period) & (rows < box[3]))
        if weights.max() >= _LEAST_TOP:
            top_row = float(np.quantile(rows[weights >= weights.max() / 2], 0.05))
        if label in _AIR and weights.any():
            height, error = (
                np.average(columns.estimates[n][span], weights=weights) for n in ("height", "height_error")
            )
            spread = columns.ranges["height_error"] * np.exp(error)
            heights_m = np.exp(height + spread * np.array([0, -1, 1])).tolist()
            label = _AIR[heights_m[0] >= LEAST_VOID_HEIGHT_M]
    n_samples, n_traces = bscan.shape
    x0, x1 = np.clip(bscan.along.index_at(box[::2]), 0, n_traces - 1).tolist()
    y0, y1, top = np.clip(
        bscan.down.index_at([min(box[1], top_row), box[3], top_row]), 0, n_samples - 1
    ).tolist()
    return Finding(label, score, x0, y0, x1, y1, top, *heights_m)


def _one_each(found: Detections, rows_per_period: float) -> Detections:
    """Join overlapping boxes of one class, and drop a box that repeats a better one of any class."""
    boxes, kept = found.boxes.copy(), np.zeros(len(found), bool)
    left, top, right, bottom = boxes.T
    for i in range(len(found)):  # best first
        shared = np.minimum(right[i], right) - np.maximum(left[i], left)
        apart = np.maximum(top[i], top) - np.minimum(bottom[i], bottom)
        continued = kept & (shared > 0) & (apart < -rows_per_period / 2) & (found.labels == found.labels[i])
        if continued.any():
            j = continued.argmax()
            left[j], right[j] = min(left[j], left[i]), max(right[j], right[i])
        else:
            kept[i] = not np.any(
                kept & (shared > _SAME_DEFECT * (right[i] - left[i])) & (apart < rows_per_period)
            )
    return Detections(boxes, found.scores, found.labels)[kept]
