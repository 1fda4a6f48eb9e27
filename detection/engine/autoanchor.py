"""Anchors fitted to the training data."""

from typing import Any

import numpy as np
import torch
from mmdet.registry import HOOKS
from mmdet.structures.bbox import get_box_tensor
from mmengine.dist import broadcast
from mmengine.hooks import Hook
from mmengine.runner import Runner
from scipy.cluster.vq import kmeans
from torch import Tensor

from detection.datasets.samples import is_labelled
from detection.errors import DetectionError
from detection.models.heads.priors import size_mismatch
from detection.models.heads.yolov5 import YOLOv5Head
from detection.runtime.overlap import size


def fit_anchors(sizes: Tensor, count: int) -> Tensor:
    """`count` (width, height) pairs by rising area: k-means on logarithms, since matching goes by ratio."""
    rng = np.random.default_rng(0)
    # Resampling with a little scatter keeps the clusters distinct when the data has few sizes.
    points = rng.choice(sizes.log().numpy(), 4000) + rng.normal(0, 0.05, (4000, 2))
    centres, _ = kmeans(points, count, iter=5, seed=rng)
    centres = np.resize(centres, (count, 2))  # k-means drops a cluster that ends up empty
    return torch.from_numpy(np.exp(centres[centres.sum(1).argsort()])).float()


@HOOKS.register_module()
class FitAnchorsHook(Hook):
    """Fits a head's anchors to up to `samples` training items, unless a config or weights gave them."""

    def __init__(self, samples: int = 500) -> None:
        self.samples = samples

    def before_train(self, runner: Runner) -> None:
        for head in runner.model.modules():
            if isinstance(head, YOLOv5Head) and not head.anchors_settled:
                sizes = self._box_sizes(runner.train_dataloader.dataset)
                anchors = fit_anchors(sizes, head.anchors.numel() // 2)
                broadcast(anchors)
                head.set_anchors(anchors)
                covered = (size_mismatch(sizes, anchors).amin(1) < head.max_anchor_ratio).float().mean()
                runner.logger.info(
                    f"Anchors {anchors.round().int().tolist()} reach {covered:.1%} of {len(sizes)} boxes"
                )

    def _box_sizes(self, dataset: Any) -> Tensor:
        chosen = np.random.default_rng(0).choice(len(dataset), min(self.samples, len(dataset)), replace=False)
        samples = (dataset[int(i)]["data_samples"] for i in chosen)
        boxes = [get_box_tensor(s.gt_instances.bboxes).reshape(-1, 4) for s in samples if is_labelled(s)]
        sizes = size(torch.cat([torch.zeros(0, 4), *boxes]).float())
        sizes = sizes[(sizes > 0).all(1)]
        if not len(sizes):
            raise DetectionError(f"None of {len(chosen)} training images has a box: check the labels.")
        return sizes
