"""Detector parts. Importing this package registers them with MMDetection."""

import detection.compat  # noqa: F401 (before mmdet)
from detection.models.backbones.resnet import PretrainedResNet
from detection.models.backbones.yolov5 import YOLOv5Backbone
from detection.models.detector import YOLOv5
from detection.models.heads.yolov5 import YOLOv5Head
from detection.models.layers.aspp import ASPP
from detection.models.layers.attention import C3CSFM
from detection.models.losses.yolov5 import YOLOv5Loss
from detection.models.necks.bifpn import BiFPNConcat
from detection.models.necks.mdfpn import MDFPN
from detection.models.necks.yolov5 import YOLOv5Neck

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
