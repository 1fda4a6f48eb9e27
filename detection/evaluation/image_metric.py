"""What every score of a detector starts from: each whole picture's true and found boxes."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from mmengine.evaluator import BaseMetric

from detection.runtime.suppression import Detections
from detection.runtime.whole import merge

#: A picture's true boxes, and those found in it.
Outcome = tuple[Detections, Detections]


class ImageMetric(BaseMetric):
    """As everywhere in MMDetection, true boxes are in the pixels of the picture before any resizing.

    Items that have a `window` are tiles, and those of one `img_path` are joined as a deployed model's are.
    """

    @abstractmethod
    def score(self, pictures: list[Outcome], classes: Sequence[str]) -> dict[str, Any]: ...

    def process(self, data_batch: object, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            truth, found = _detections(sample["gt_instances"]), _detections(sample["pred_instances"])
            self.results.append((sample.get("img_path"), sample.get("window"), truth, found))

    def compute_metrics(self, results: list) -> dict[str, Any]:
        pictures, truths, tiles = [], {}, defaultdict(list)
        for path, window, truth, found in results:
            if window is None:
                pictures.append((truth, found))
            else:
                truths[path] = truth
                tiles[path].append((window, found))
        pictures += [(truth, merge(tiles[path])) for path, truth in truths.items()]
        return self.score(pictures, self.dataset_meta["classes"])


def _detections(instances: dict) -> Detections:
    labels = np.array(instances["labels"].tolist(), int)
    scores = instances["scores"].tolist() if "scores" in instances else [1.0] * len(labels)
    return Detections(np.reshape(instances["bboxes"].tolist(), (-1, 4)), np.array(scores), labels)
