"""Data sets and transforms. Importing this package registers them with MMDetection."""

import detection.compat  # noqa: F401 (before mmdet)
from detection.data.batches import joined_collate
from detection.data.loading import LoadPicture
from detection.data.mixture import Mixture
from detection.data.pictures import Drawing, Pictures

__all__ = ["Drawing", "LoadPicture", "Mixture", "Pictures", "joined_collate"]
