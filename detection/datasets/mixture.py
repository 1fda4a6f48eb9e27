"""Several data sets as one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mmdet.registry import DATASETS
from torch.utils.data import Dataset

from detection.datasets.samples import item_rng
from detection.errors import DetectionError


@DATASETS.register_module()
class Mixture(Dataset):
    """Each of `datasets` makes up its part of `shares`, whatever its length. One with share 0 is not built.

    Without shares, every item comes once, as validation needs.
    """

    def __init__(
        self,
        datasets: Sequence[dict],
        shares: Sequence[float] | None = None,
        pipeline: list | None = None,
        lazy_init: bool = False,
    ) -> None:
        if shares is not None:
            if len(shares) != len(datasets) or min(shares) < 0 or not sum(shares):
                raise DetectionError(
                    f"{len(datasets)} data sets need as many shares of 0 or more, not {shares}."
                )
            datasets = [dataset for dataset, share in zip(datasets, shares, strict=True) if share]
        self.datasets = [DATASETS.build({**d, "lazy_init": True} if lazy_init else d) for d in datasets]
        self.metainfo = self.datasets[0].metainfo
        if len(kinds := {tuple(dataset.metainfo["classes"]) for dataset in self.datasets}) > 1:
            raise DetectionError(
                f"Mixed data sets need the same classes in the same order, not {sorted(kinds)}."
            )
        self.lengths = np.array([len(dataset) for dataset in self.datasets])
        if not self.lengths.all() and not lazy_init:
            raise DetectionError(f"The mixed data set {datasets[int(self.lengths.argmin())]} is empty.")
        self.counts = self.lengths
        if shares is not None:
            parts = np.array([share for share in shares if share]) / sum(shares)
            self.counts = np.ceil(parts * max(self.lengths.sum(), 1000)).astype(int)
        self._ends = np.cumsum(self.counts)

    def __len__(self) -> int:
        return int(self._ends[-1])

    def __getitem__(self, index: int) -> dict[str, Any]:
        which = int(np.searchsorted(self._ends, index, "right"))
        place, count, length = (
            index - self._ends[which] + self.counts[which],
            self.counts[which],
            self.lengths[which],
        )
        if count != length:  # each index draws from its own stretch, so one pass covers the data set evenly
            place = (place * length + item_rng().integers(length)) // count
        return self.datasets[which][int(place)]
