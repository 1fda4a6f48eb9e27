"""COCO's mean average precision, from the data samples alone."""

import io
from collections.abc import Sequence
from contextlib import redirect_stdout

import numpy as np
from mmdet.registry import METRICS
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from detection.errors import DetectionError
from detection.evaluation.image_metric import ImageMetric, Outcome
from detection.runtime.suppression import Detections


@METRICS.register_module()
class BoxMAP(ImageMetric):
    """Gives `mAP50`, `mAP50_95`, and both for each class that has a true box (`AP50_<class>`)."""

    default_prefix = "box"

    def score(self, pictures: list[Outcome], classes: Sequence[str]) -> dict[str, float]:
        with redirect_stdout(io.StringIO()):  # pycocotools prints its progress
            truth, found = (_as_coco(side, len(classes)) for side in zip(*pictures, strict=True))
            evaluation = COCOeval(truth, found, "bbox")
            evaluation.params.areaRng, evaluation.params.areaRngLbl = [[0, np.inf]], ["all"]
            evaluation.params.maxDets = [100]
            evaluation.evaluate()
            evaluation.accumulate()
        precision = evaluation.eval["precision"][..., 0, 0].mean(1)  # IoU threshold x class, -1 if absent
        present = np.flatnonzero(precision[0] >= 0).tolist()
        if not present:
            raise DetectionError("The pictures to be scored have no true boxes, so mAP is undefined.")
        metrics = {"mAP50": precision[0, present].mean(), "mAP50_95": precision[:, present].mean()}
        metrics |= {f"AP50_{classes[c]}": precision[0, c] for c in present}
        metrics |= {f"AP50_95_{classes[c]}": precision[:, c].mean() for c in present}
        return {name: float(value) for name, value in metrics.items()}


def _annotations(found: Detections) -> list[dict]:
    boxes, labels, scores = found.boxes.tolist(), found.labels.tolist(), found.scores.tolist()
    return [
        {"bbox": [x0, y0, x1 - x0, y1 - y0], "area": (x1 - x0) * (y1 - y0), "category_id": c, "score": score}
        for (x0, y0, x1, y1), c, score in zip(boxes, labels, scores, strict=True)
    ]


def _as_coco(pictures: Sequence[Detections], num_classes: int) -> COCO:
    boxes = [
        {**box, "image_id": i, "iscrowd": 0}
        for i, picture in enumerate(pictures)
        for box in _annotations(picture)
    ]
    coco = COCO()
    coco.dataset = {
        "images": [{"id": i} for i in range(len(pictures))],
        "categories": [{"id": c} for c in range(num_classes)],
        "annotations": [{**box, "id": i} for i, box in enumerate(boxes, 1)],  # id 0 would mean "unmatched"
    }
    coco.createIndex()
    return coco
