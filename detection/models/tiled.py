"""Predicting on framed images tile by tile, as the deployed model does, so that any metric scores that."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from mmdet.structures import DetDataSample
from mmengine.structures import InstanceData

from detection.runtime.suppression import Detections
from detection.runtime.whole import detect_in_frames


def predict_tiled(
    predict: Callable[[np.ndarray], list[Detections]],
    images: Sequence[np.ndarray],
    samples: Sequence[DetDataSample],
) -> None:
    """Give each sample its `pred_instances`, in its file's pixels. `predict` takes a batch of uint8 tiles."""
    framed = [
        sample.tiling.framing.tiles(
            image[: sample.img_shape[0], : sample.img_shape[1]], sample.scale_factor, sample.tiling.tile_size
        )
        for image, sample in zip(images, samples, strict=True)
    ]
    for sample, found in zip(samples, detect_in_frames(predict, framed), strict=True):
        sample.pred_instances = as_instances(replace(found, boxes=found.boxes + np.tile(sample.origin, 2)))
        sample.set_metainfo({"origin_added": True})


def as_instances(found: Detections) -> InstanceData:
    return InstanceData(
        bboxes=torch.from_numpy(found.boxes).float(),
        scores=torch.from_numpy(found.scores).float(),
        labels=torch.from_numpy(found.labels),
    )
