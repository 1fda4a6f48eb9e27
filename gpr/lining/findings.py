"""From boxes in the detector's picture to defects in the input."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from detection.runtime.predictor import Predictor
from detection.runtime.suppression import Detections
from detection.runtime.tiling import join, scan
from gpr.lining.bscan import BScan

#: A faint stretch of a defect still counts towards its length, down to this part of the threshold.
_FAINT = 0.5
#: A box with this much of its length beside or under a better one is the same defect, or its ringing.
_SAME_DEFECT = 0.5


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


def find_defects(
    picture: BScan, pixels: Callable[[int, int], np.ndarray], predictor: Predictor, threshold: float
) -> list[Finding]:
    """The findings in order along the line. `pixels` is asked for overlapping strips, from left to right."""
    card, power = predictor.card, picture.score_power
    faintest = _FAINT * threshold ** (1 / power)
    found = join(scan(predictor, pixels, picture.width, card.tile_size[1] // 4, faintest))
    found = replace(found, scores=found.scores**power)
    found = found[(found.scores >= threshold) & (found.boxes[:, 1] < picture.recorded_rows)]
    found = _one_each(found, picture.rows_per_period)
    found = found[np.argsort(found.boxes[:, 0])]
    n_samples, n_traces = picture.shape
    top_rows = found.boxes[:, 1:2] + picture.scale.margin_periods * picture.rows_per_period
    traces = np.clip(picture.along.index_at(found.boxes[:, ::2]), 0, n_traces - 1)
    samples = np.clip(picture.down.index_at(np.hstack([found.boxes[:, 1::2], top_rows])), 0, n_samples - 1)
    return [
        Finding(card.classes[label], float(score), x0, y0, x1, y1, top)
        for label, score, (x0, x1), (y0, y1, top) in zip(
            found.labels, found.scores, traces.tolist(), samples.tolist(), strict=True
        )
        if x1 > x0
    ]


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
