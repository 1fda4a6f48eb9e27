"""Data sets and transforms. Importing this package registers them with MMDetection."""

import detection.compat  # noqa: F401 (before mmdet)
from detection.datasets.collate import joined_collate
from detection.datasets.images import Drawing, Pictures
from detection.datasets.mixture import Mixture
from detection.datasets.transforms.loading import LoadPicture

__all__ = ["Drawing", "LoadPicture", "Mixture", "Pictures", "joined_collate"]
