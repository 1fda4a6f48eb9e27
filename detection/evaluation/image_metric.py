"""What every score of a detector starts from: each whole image's true and found boxes."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from mmdet.structures.bbox import get_box_tensor
from mmengine.evaluator import BaseMetric

from detection.runtime.suppression import Detections

#: An image's true boxes, and those found in it.
Outcome = tuple[Detections, Detections]


class ImageMetric(BaseMetric):
    """The truth is an item's `instances`, or else its `gt_instances`, in the pixels before any resizing."""

    @abstractmethod
    def score(self, images: list[Outcome], classes: Sequence[str]) -> dict[str, Any]: ...

    def process(self, data_batch: object, data_samples: Sequence[dict]) -> None:
        self.results += [(outcome_of(sample), sample.get("group")) for sample in data_samples]

    def compute_metrics(self, results: list) -> dict[str, Any]:
        return self.score([outcome for outcome, _ in results], self.dataset_meta["classes"])


def outcome_of(sample: dict) -> Outcome:
    """From a data sample as a dict. MMDetection's own detectors leave a framed image's `origin` out."""
    truth, found = sample.get("gt_instances"), _detections(sample["pred_instances"])
    if "instances" in sample:
        kept = [instance for instance in sample["instances"] if not instance["ignore_flag"]]
        truth = {
            "bboxes": np.array([i["bbox"] for i in kept]),
            "labels": np.array([i["bbox_label"] for i in kept]),
        }
    origin = (0, 0) if sample.get("origin_added") else sample.get("origin", (0, 0))
    return _detections(truth), replace(found, boxes=found.boxes + np.tile(origin, 2))


def _detections(instances: Any) -> Detections:
    labels = np.array(instances["labels"].tolist(), int)
    scores = instances["scores"].tolist() if "scores" in instances else [1.0] * len(labels)
    return Detections(
        np.reshape(get_box_tensor(instances["bboxes"]).tolist(), (-1, 4)), np.array(scores), labels
    )
