"""Detector parts. Importing this package registers them with MMDetection."""

import detection.compat  # noqa: F401 (before mmdet)
from detection.models.attention import C3CSFM
from detection.models.backbone import YOLOv5Backbone
from detection.models.detector import YOLOv5
from detection.models.head import YOLOv5Head
from detection.models.loss import YOLOv5Loss
from detection.models.mdfpn import MDFPN
from detection.models.neck import YOLOv5Neck

__all__ = ["C3CSFM", "MDFPN", "YOLOv5", "YOLOv5Backbone", "YOLOv5Head", "YOLOv5Loss", "YOLOv5Neck"]
