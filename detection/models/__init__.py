"""Detector parts. Importing this package registers them with MMDetection."""

import detection.compat  # noqa: F401 (before mmdet)
from detection.models.aspp import ASPP
from detection.models.attention import C3CSFM
from detection.models.backbone import YOLOv5Backbone
from detection.models.bifpn import BiFPNConcat
from detection.models.detector import YOLOv5
from detection.models.head import YOLOv5Head
from detection.models.loss import YOLOv5Loss
from detection.models.mdfpn import MDFPN
from detection.models.neck import YOLOv5Neck
from detection.models.resnet import PretrainedResNet

__all__ = [
    "ASPP",
    "C3CSFM",
    "MDFPN",
    "BiFPNConcat",
    "PretrainedResNet",
    "YOLOv5",
    "YOLOv5Backbone",
    "YOLOv5Head",
    "YOLOv5Loss",
    "YOLOv5Neck",
]
