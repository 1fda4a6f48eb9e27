"""The items of a data set: making them, and facts about them."""

from typing import Any

import numpy as np
import torch
from mmdet.structures import DetDataSample
from mmengine.structures import InstanceData


def is_labelled(sample: DetDataSample) -> bool:
    """An empty list of boxes says that nothing is there. No list at all says that nobody looked."""
    return "gt_instances" in sample and "bboxes" in sample.gt_instances


def make_item(pixels: np.ndarray, boxes: np.ndarray, labels: np.ndarray, **metainfo: Any) -> dict[str, Any]:
    """An item from uint8 pixels, H x W x 3. Unless `metainfo` says otherwise, they were not resized."""
    shape = pixels.shape[:2]
    sample = DetDataSample(
        metainfo={"ori_shape": shape, "img_shape": shape, "scale_factor": (1, 1), **metainfo}
    )
    sample.gt_instances = InstanceData(
        bboxes=torch.tensor(boxes, dtype=torch.float32).reshape(-1, 4),
        labels=torch.tensor(labels, dtype=torch.long),
    )
    return {"inputs": torch.from_numpy(pixels.copy()).permute(2, 0, 1), "data_samples": sample}


def item_rng() -> np.random.Generator:
    """A generator for one item, drawn from torch's, which the runner seeds in each worker."""
    return np.random.default_rng(int(torch.randint(2**62, ())))


def padded_pixels(inputs: torch.Tensor, stride: int, fill: Any) -> np.ndarray:
    """An item's `inputs` as a model file takes them: H x W x 3, padded to multiples of `stride`."""
    height, width = inputs.shape[1:]
    pixels = np.full((height + -height % stride, width + -width % stride, 3), np.round(fill), np.uint8)
    pixels[:height, :width] = inputs.permute(1, 2, 0).numpy()
    return pixels
