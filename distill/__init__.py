"""Distilling and pruning detectors. Importing this package registers its parts with MMDetection."""

import detection.training  # noqa: F401 (before mmdet)
from distill.distiller import Distiller
from distill.growing import GrownYOLOv5
from distill.pruning import PrunedYOLOv5
from distill.runner import DistillRunner
from distill.unlabelled import WithUnlabelled

__all__ = ["DistillRunner", "Distiller", "GrownYOLOv5", "PrunedYOLOv5", "WithUnlabelled"]
