"""A data set of bright and dark bars on noise, generated item by item."""

import numpy as np
import torch

import detection.compat  # noqa: F401 (before mmdet)

# isort: split
from mmdet.registry import DATASETS
from mmdet.structures import DetDataSample
from mmengine.structures import InstanceData


@DATASETS.register_module(force=True)
class Shapes(torch.utils.data.Dataset):
    def __init__(self, length, seed, size=(64, 96), pipeline=None, lazy_init=False):
        """`pipeline` and `lazy_init` are there for mmdet's `inference_detector` and `init_detector`."""
        self.length, self.seed, self.size = length, seed, size
        self.metainfo = {"classes": ("bright", "dark"), "palette": [(255, 0, 0), (0, 0, 255)]}
        self.served = []

    def __len__(self):
        return self.length

    def __getitem__(self, index):
        self.served.append(index)
        rng = np.random.default_rng([self.seed, index])
        height, width = self.size
        picture = rng.integers(108, 148, (3, height, width), dtype=np.uint8)
        boxes, labels = [], []
        for top in (0, height // 2):
            if rng.random() < 0.7:
                w, h, label = rng.integers(8, width // 2), rng.integers(8, height // 3), rng.integers(2)
                x, y = rng.integers(width - w + 1), top + rng.integers(height // 2 - h)
                picture[:, y : y + h, x : x + w] = (230, 25)[label]
                boxes.append([x, y, x + w, y + h])
                labels.append(label)
        meta = {"img_id": index, "ori_shape": self.size, "img_shape": self.size, "scale_factor": (1.0, 1.0)}
        truth = InstanceData(
            bboxes=torch.tensor(boxes, dtype=torch.float32).reshape(-1, 4),
            labels=torch.tensor(labels, dtype=torch.long),
        )
        sample = DetDataSample(metainfo=meta, gt_instances=truth)
        return {"inputs": torch.from_numpy(picture), "data_samples": sample}
