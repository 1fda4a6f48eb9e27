"""Mixing unlabelled images into the training data."""

from typing import Any

from mmdet.registry import DATASETS

from detection.datasets import Mixture
from detection.errors import DetectionError


@DATASETS.register_module()
class WithUnlabelled(Mixture):
    """`labelled`, and items of `unlabelled` that make up `share` of all.

    Whatever boxes `unlabelled` gives are dropped, so only the teacher speaks for its images.
    """

    def __init__(self, labelled: dict, unlabelled: dict, share: float = 0.25) -> None:
        if not 0 <= share < 1:
            raise DetectionError(f"The unlabelled share is {share}, but must be at least 0 and under 1.")
        super().__init__([labelled, unlabelled], [1 - share, share])

    def check_classes(self) -> None:
        """The unlabelled images' own classes are not used."""

    def prepare_data(self, idx: int) -> Any:
        item = super().prepare_data(idx)
        if self.locate(idx)[0] == 0:
            return item
        sample = item["data_samples"]
        return {**item, "data_samples": type(sample)(metainfo=sample.metainfo)}
