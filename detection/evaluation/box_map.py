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
    """Gives `mAP50`, `mAP50_95`, and both for each class that has a true box (`AP50_<class>`).

    `F1` is the best that any score threshold gives over all boxes at an IoU of 0.5, at `F1_threshold`.
    """

    default_prefix = "box"

    def score(self, images: list[Outcome], classes: Sequence[str]) -> dict[str, float]:
        evaluation = coco_evaluation(images, len(classes))
        precision = evaluation.eval["precision"][..., 0, 0].mean(1)  # IoU threshold x class, -1 if absent
        present = np.flatnonzero(precision[0] >= 0).tolist()
        if not present:
            raise DetectionError("The images to be scored have no true boxes, so mAP is undefined.")
        metrics = {"mAP50": precision[0, present].mean(), "mAP50_95": precision[:, present].mean()}
        metrics |= {f"AP50_{classes[c]}": precision[0, c] for c in present}
        metrics |= {f"AP50_95_{classes[c]}": precision[:, c].mean() for c in present}
        metrics["F1"], metrics["F1_threshold"] = best_f1(evaluation)
        return {name: float(value) for name, value in metrics.items()}


def coco_evaluation(images: Sequence[Outcome], n_classes: int) -> COCOeval:
    """pycocotools' matches and curves, for objects of any size."""
    with redirect_stdout(io.StringIO()):  # it prints its progress
        evaluation = COCOeval(*(_as_coco(side, n_classes) for side in zip(*images, strict=True)), "bbox")
        evaluation.params.areaRng, evaluation.params.areaRngLbl = [[0, np.inf]], ["all"]
        evaluation.params.maxDets = [100]
        evaluation.evaluate()
        evaluation.accumulate()
    return evaluation


def best_f1(evaluation: COCOeval) -> tuple[float, float]:
    """The best F1, and the middle one of the thresholds from 0.01 to 0.99 that reach it."""
    matched = [each for each in evaluation.evalImgs if each]
    scores = np.concatenate([[], *(each["dtScores"] for each in matched)])
    is_right = np.concatenate([[], *(each["dtMatches"][0] for each in matched)]) > 0
    thresholds = np.arange(1, 100) / 100
    kept = scores >= thresholds[:, None]
    f1 = 2 * kept[:, is_right].sum(1) / np.maximum(kept.sum(1) + len(evaluation.cocoGt.anns), 1)
    best = thresholds[f1 == f1.max()]
    return float(f1.max()), float(best[len(best) // 2])


def _annotations(found: Detections) -> list[dict]:
    boxes, labels, scores = found.boxes.tolist(), found.labels.tolist(), found.scores.tolist()
    return [
        {"bbox": [x0, y0, x1 - x0, y1 - y0], "area": (x1 - x0) * (y1 - y0), "category_id": c, "score": score}
        for (x0, y0, x1, y1), c, score in zip(boxes, labels, scores, strict=True)
    ]


def _as_coco(images: Sequence[Detections], num_classes: int) -> COCO:
    boxes = [
        {**box, "image_id": i, "iscrowd": 0} for i, image in enumerate(images) for box in _annotations(image)
    ]
    coco = COCO()
    coco.dataset = {
        "images": [{"id": i} for i in range(len(images))],
        "categories": [{"id": c} for c in range(num_classes)],
        "annotations": [{**box, "id": i} for i, box in enumerate(boxes, 1)],  # id 0 would mean "unmatched"
    }
    coco.createIndex()
    return coco
