"""Several data sets as one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mmdet.datasets import BaseDetDataset
from mmdet.registry import DATASETS

from detection.errors import DetectionError

#: Each item comes at least this often, so that one more turn hardly favours it.
_LEAST_REPEATS = 4


@DATASETS.register_module()
class Mixture(BaseDetDataset):
    """Each of `datasets` makes up its part of `shares`, whatever its length. One with share 0 is not built.

    Without shares, every item comes once, as validation needs. `pipeline` runs on the parts' items.

    Example: ``dict(type="Mixture", datasets=[simulated, real], shares=[0.9, 0.1])``
    """

    def __init__(
        self,
        datasets: Sequence[dict],
        shares: Sequence[float] | None = None,
        pipeline: Sequence[Any] = (),
        test_mode: bool = False,
        lazy_init: bool = False,
    ) -> None:
        if shares is not None:
            if len(shares) != len(datasets) or min(shares) < 0 or not sum(shares):
                raise DetectionError(
                    f"{len(datasets)} data sets need as many shares of 0 or more, not {shares}."
                )
            datasets = [dataset for dataset, share in zip(datasets, shares, strict=True) if share]
        self.shares = shares and np.array([share for share in shares if share])
        self.datasets = [DATASETS.build({**d, "lazy_init": True} if lazy_init else d) for d in datasets]
        self._counts = self._ends = np.zeros(0, int)
        super().__init__(pipeline=pipeline, test_mode=test_mode, lazy_init=lazy_init, serialize_data=False)

    @property
    def metainfo(self) -> dict[str, Any]:
        return dict(self.datasets[0].metainfo)

    def load_data_list(self) -> list[dict]:
        """The list stays empty, since an item's place follows from its index."""
        self._counts = np.array([len(dataset) for dataset in self.datasets])
        if not self._counts.all():
            raise DetectionError(f"Number {self._counts.argmin() + 1} of the mixed data sets is empty.")
        self.check_classes()
        if self.shares is not None:
            scale = _LEAST_REPEATS * (self._counts / self.shares).max()
            self._counts = np.round(scale * self.shares).astype(int)
        self._ends = np.cumsum(self._counts)
        return []

    def check_classes(self) -> None:
        if len(kinds := {tuple(dataset.metainfo["classes"]) for dataset in self.datasets}) > 1:
            raise DetectionError(
                f"Mixed data sets need the same classes in the same order, not {sorted(kinds)}."
            )

    def __len__(self) -> int:
        self.full_init()
        return int(self._ends[-1])

    def locate(self, idx: int) -> tuple[int, int]:
        """Which data set an item is from, and its index there."""
        idx = range(len(self))[idx]
        which = int(np.searchsorted(self._ends, idx, "right"))
        offset = idx - self._ends[which] + self._counts[which]
        return which, int(offset * len(self.datasets[which]) // self._counts[which])

    def get_data_info(self, idx: int) -> dict:
        which, place = self.locate(idx)
        return self.datasets[which].get_data_info(place)

    def get_cat_ids(self, idx: int) -> list[int]:
        which, place = self.locate(idx)
        return self.datasets[which].get_cat_ids(place)

    def prepare_data(self, idx: int) -> Any:
        which, place = self.locate(idx)
        return self.pipeline(self.datasets[which][place])
