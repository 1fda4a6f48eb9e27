"""From a detector's overlapping candidates to one box for each object: NMS and RWNMS."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from detection.errors import DetectionError
from detection.runtime.overlap import eiou, iou

# EIoU is lower than IoU for any two boxes that differ, so it takes a lower threshold.
DEFAULT_OVERLAP = {"nms": 0.45, "rwnms": 0.3}


@dataclass(frozen=True)
class Detections:
    """One image's boxes (n x 4: x0, y0, x1, y1 in pixels), scores and class indices, best first."""

    boxes: np.ndarray
    scores: np.ndarray
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: np.ndarray | slice) -> "Detections":
        return Detections(self.boxes[rows], self.scores[rows], self.labels[rows])

    def without(self, names: Sequence[str], classes: Sequence[str]) -> "Detections":
        return self[~np.isin(classes, names)[self.labels]]


@dataclass(frozen=True)
class Suppression:
    """How candidates are thinned. Validation and the exported model share these settings."""

    method: str = "nms"
    overlap_threshold: float | None = None
    class_agnostic: bool = False
    #: Score by objectness alone, so that doubt between two classes does not hide an object.
    objectness_only: bool = False
    sigma: float = 0.1
    max_candidates: int = 3000
    max_detections: int = 100

    def __post_init__(self) -> None:
        if self.method not in DEFAULT_OVERLAP:
            raise DetectionError(f"Suppression method '{self.method}' is unknown: use 'nms' or 'rwnms'.")

    def select(self, candidates: np.ndarray, shape: tuple[int, int], score_threshold: float) -> Detections:
        """Pick the detections in an image of `shape` (height, width) from its decoded candidates.

        A candidate is (x0, y0, x1, y1, objectness, class probabilities). Boxes are cut to the image.
        """
        candidates = candidates[candidates[:, 4] >= score_threshold]
        height, width = shape
        boxes = candidates[:, :4].clip(0, np.array([width, height, width, height], candidates.dtype))
        found = Detections(boxes, self.scores(candidates), candidates[:, 5:].argmax(1))
        found = found[(found.scores >= score_threshold) & (boxes[:, 2:] > boxes[:, :2]).all(1)]
        return self.apply(found, score_threshold)

    def scores(self, candidates: np.ndarray) -> np.ndarray:
        """Each one's objectness, times the probability of its likeliest class unless `objectness_only`."""
        return candidates[:, 4] * (1 if self.objectness_only else candidates[:, 5:].max(1))

    def apply(self, found: Detections, score_threshold: float) -> Detections:
        """Thin boxes that already have scores and classes."""
        found = found[np.argsort(-found.scores, kind="stable")[: self.max_candidates]]
        groups = np.zeros_like(found.labels) if self.class_agnostic else found.labels
        overlap = DEFAULT_OVERLAP[self.method] if self.overlap_threshold is None else self.overlap_threshold
        if self.method == "nms":
            return found[nms(found.boxes, found.scores, overlap, groups, self.max_detections)]
        return self._rwnms(found, groups, overlap, score_threshold)

    def _rwnms(
        self, found: Detections, groups: np.ndarray, overlap_threshold: float, score_threshold: float
    ) -> Detections:
        """The best box becomes the weighted mean of its neighbours, whose scores then decay."""
        scores, merged = found.scores.copy(), found.boxes.copy()
        left = np.arange(len(found))
        kept: list[int] = []
        while left.size and len(kept) < self.max_detections:
            best = left[scores[left].argmax()]
            left = left[left != best]
            overlap = eiou(found.boxes[best], found.boxes[left])
            close = (overlap > overlap_threshold) & (groups[left] == groups[best])
            near, overlap = left[close], overlap[close]
            if near.size and scores[best] > 0:
                weights = np.append(scores[near] * overlap, scores[best])
                merged[best] = weights @ found.boxes[np.append(near, best)] / weights.sum()
                scores[near] *= np.exp(-(overlap**2) / self.sigma)
                left = left[scores[left] >= score_threshold]
            kept.append(best)
        return Detections(merged, scores, found.labels)[np.array(kept, np.int64)]


def nms(
    boxes: np.ndarray,
    scores: np.ndarray,
    iou_threshold: float,
    groups: np.ndarray | None = None,
    limit: int | None = None,
) -> np.ndarray:
    """Indices, best first, of the boxes that no better kept box of their group overlaps too much."""
    left = np.argsort(-scores, kind="stable")
    kept: list[int] = []
    while left.size and len(kept) != limit:
        best, left = left[0], left[1:]
        covered = iou(boxes[best], boxes[left]) > iou_threshold
        if groups is not None:
            covered &= groups[left] == groups[best]
        left = left[~covered]
        kept.append(best)
    return np.array(kept, np.int64)
