"""The items of a data set: facts about them, and their random draws."""

from typing import Any

import numpy as np
import torch
from mmdet.structures import DetDataSample


def is_labelled(sample: DetDataSample) -> bool:
    """An empty list of boxes says that nothing is there. No list at all says that nobody looked."""
    return "gt_instances" in sample and "bboxes" in sample.gt_instances


def item_rng() -> np.random.Generator:
    """A generator for one item, drawn from torch's, which the runner seeds in each worker."""
    return np.random.default_rng(int(torch.randint(2**62, ())))


def padded_pixels(inputs: torch.Tensor, stride: int, fill: Any) -> np.ndarray:
    """An item's `inputs` as a model file takes them: H x W x 3, padded to multiples of `stride`."""
    height, width = inputs.shape[1:]
    pixels = np.full((height + -height % stride, width + -width % stride, 3), np.round(fill), np.uint8)
    pixels[:height, :width] = inputs.permute(1, 2, 0).numpy()
    return pixels
