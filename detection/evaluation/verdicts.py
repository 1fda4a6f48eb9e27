"""How well a detector sorts parts into passed and rejected, and the threshold that does it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mmdet.registry import METRICS

from detection.errors import DetectionError
from detection.evaluation.image_metric import ImageMetric, Outcome
from detection.evaluation.thresholds import a_d_at_5pc, cross_validated, share_rejected, threshold_for
from detection.runtime.overlap import iou

_MATCH_IOU = 0.5
#: The confusion matrix's row of false boxes, and its column of missed ones.
NOTHING = "(nothing)"


@METRICS.register_module()
class Verdicts(ImageMetric):
    """An image is defective if it has a true box, and rejected if one is found, bar `harmless` classes.

    `A_D` is the share of defective images that are rejected. The scores are at `threshold`, or without one
    at the threshold that gives these very images `wanted_a_d`, which is for validation data alone.
    """

    default_prefix = "verdict"

    def __init__(
        self, wanted_a_d: float = 0.9, threshold: float | None = None, harmless: Sequence[str] = ()
    ) -> None:
        super().__init__()
        if not 0 < wanted_a_d <= 1 or not 0 <= (threshold or 0) <= 1:
            raise DetectionError("wanted_a_d is a share above 0 and up to 1, and threshold lies from 0 to 1.")
        self.wanted_a_d, self.threshold, self.harmless = wanted_a_d, threshold, harmless

    def compute_metrics(self, results: list) -> dict[str, Any]:
        """Cross-validation over the groups says what a threshold chosen for `wanted_a_d` will give."""
        scores = super().compute_metrics(results)
        best, is_defective = self._best([outcome for outcome, _ in results], self.dataset_meta["classes"])
        groups = np.array([group or str(n) for n, (_, group) in enumerate(results)])
        return scores | cross_validated(best, is_defective, groups, self.wanted_a_d)

    def _best(self, images: list[Outcome], classes: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each image's best score, and whether it is defective."""
        return (
            np.array([found.without(self.harmless, classes).scores.max(initial=0) for _, found in images]),
            np.array([len(truth.without(self.harmless, classes)) > 0 for truth, _ in images]),
        )

    def score(self, images: list[Outcome], classes: Sequence[str]) -> dict[str, Any]:
        best, is_defective = self._best(images, classes)
        if not is_defective.any():
            raise DetectionError("The images to be scored have no true boxes, so A_D is undefined.")
        defective, sound = best[is_defective], best[~is_defective]
        threshold = threshold_for(defective, self.wanted_a_d) if self.threshold is None else self.threshold
        counts = confusion(images, len(classes), threshold)
        right, names = counts.diagonal()[:-1].sum(), [*classes, NOTHING]
        scores = {
            "threshold": threshold,
            "A_D": share_rejected(defective, threshold),
            "precision": right / max(counts[:, :-1].sum(), 1),
            "recall": right / counts[:-1].sum(),
        }
        if len(sound):
            scores["sound_rejected"] = share_rejected(sound, threshold)
            scores["A_D_at_5pc"] = a_d_at_5pc(defective, sound)
        matrix = {
            name: dict(zip(names, row, strict=True)) for name, row in zip(names, counts.tolist(), strict=True)
        }
        return {name: float(value) for name, value in scores.items()} | {"confusion": matrix}


def confusion(images: Sequence[Outcome], n_classes: int, threshold: float) -> np.ndarray:
    """Counts by true class and found class, each followed by `NOTHING`. The surest box is matched first."""
    counts = np.zeros((n_classes + 1,) * 2, int)
    for truth, found in images:
        is_free = np.ones(len(truth), bool)
        for row in np.argsort(-found.scores, kind="stable")[: (found.scores >= threshold).sum()]:
            overlaps = iou(found.boxes[row], truth.boxes) * is_free
            if overlaps.max(initial=0) >= _MATCH_IOU:
                is_free[overlaps.argmax()] = False
                counts[truth.labels[overlaps.argmax()], found.labels[row]] += 1
            else:
                counts[-1, found.labels[row]] += 1
        np.add.at(counts[:, -1], truth.labels[is_free], 1)
    return counts
