"""A training batch as a few tensors. Handling each image's own takes longer than a GPU's whole step."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from mmdet.structures import DetDataSample
from mmdet.structures.bbox import get_box_tensor
from mmengine.dataset import pseudo_collate
from mmengine.registry import FUNCTIONS
from mmengine.structures import InstanceData
from torch import Tensor

from detection.datasets.samples import is_labelled


@FUNCTIONS.register_module()
def joined_collate(items: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Stacks the images, and gives one sample for all of them, which MMDetection's own heads cannot read.

    Its boxes are those of `joined_truths`. Other tensors, and arrays named gt_*, are joined on their first
    axis. Images that differ in size, or of which some have no labels, keep their own samples.
    """
    samples = [item["data_samples"] for item in items]
    if len({item["inputs"].shape for item in items}) > 1 or not all(map(is_labelled, samples)):
        return pseudo_collate(items)
    others = [
        name
        for name, value in samples[0].all_items()
        if isinstance(value, Tensor) or (isinstance(value, np.ndarray) and name.startswith("gt_"))
    ]
    joined = DetDataSample(
        gt_instances=joined_truths(samples),
        **{name: torch.cat([torch.as_tensor(sample.get(name)) for sample in samples]) for name in others},
    )
    return {"inputs": torch.stack([item["inputs"] for item in items]), "data_samples": [joined]}


def joined_truths(samples: Sequence[DetDataSample]) -> InstanceData:
    """A batch's `bboxes` and `labels`, and the `image_index` of each."""
    truths = [sample.gt_instances for sample in samples]
    if "image_index" in truths[0]:
        return truths[0]
    labels = torch.cat([truth.labels for truth in truths]).long()
    return InstanceData(
        bboxes=torch.cat([get_box_tensor(truth.bboxes).reshape(-1, 4) for truth in truths]).float(),
        labels=labels,
        image_index=torch.repeat_interleave(labels.new_tensor([len(truth.labels) for truth in truths])),
    )
