"""Data sets and transforms. Importing this package registers them with MMDetection."""

import detection.compat  # noqa: F401 (before mmdet)
from detection.datasets import transforms
from detection.datasets.collate import joined_collate
from detection.datasets.images import Pictures
from detection.datasets.mixture import Mixture

__all__ = ["Mixture", "Pictures", "joined_collate", "transforms"]
