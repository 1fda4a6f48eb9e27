"""Data transforms. Importing this package registers them with MMDetection."""

import detection.compat  # noqa: F401 (before mmdet)
from detection.data.loading import LoadPicture

__all__ = ["LoadPicture"]
