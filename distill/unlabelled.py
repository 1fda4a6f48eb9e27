"""Mixing unlabelled pictures into the training data."""

from typing import Any

import torch
from mmdet.registry import DATASETS
from torch.utils.data import Dataset

from detection.errors import DetectionError


@DATASETS.register_module()
class WithUnlabelled(Dataset):
    """All of `labelled`, and random draws from `unlabelled` that make up `share` of the items.

    Whatever boxes `unlabelled` gives are dropped, so only the teacher speaks for its pictures.
    """

    def __init__(self, labelled: dict, unlabelled: dict, share: float = 0.25) -> None:
        if not 0 <= share < 1:
            raise DetectionError(f"The unlabelled share is {share}, but must be at least 0 and under 1.")
        self.labelled, self.unlabelled = DATASETS.build(labelled), DATASETS.build(unlabelled)
        if not len(self.unlabelled):
            raise DetectionError("The unlabelled data set is empty.")
        self.metainfo = self.labelled.metainfo
        self.share = share

    def __len__(self) -> int:
        return round(len(self.labelled) / (1 - self.share))

    def __getitem__(self, index: int) -> dict[str, Any]:
        if index < len(self.labelled):
            return self.labelled[index]
        item = self.unlabelled[int(torch.randint(len(self.unlabelled), ()))]
        sample = item["data_samples"]
        return {**item, "data_samples": type(sample)(metainfo=sample.metainfo)}
