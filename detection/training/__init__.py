"""Training on MMEngine's Runner. Importing this package registers all of `detection` with MMDetection."""

import detection.data
import detection.models  # noqa: F401
from detection.training.anchors import FitAnchorsHook
from detection.training.ema import RampedEMA
from detection.training.exported import ExportedDetector
from detection.training.loop import IterationLoop
from detection.training.metric import BoxMAP
from detection.training.muon import MuonAdamW
from detection.training.optimizer import GroupedOptimizer
from detection.training.schedule import WarmupDecay
from detection.training.verdicts import Verdicts

__all__ = [
    "BoxMAP",
    "ExportedDetector",
    "FitAnchorsHook",
    "GroupedOptimizer",
    "IterationLoop",
    "MuonAdamW",
    "RampedEMA",
    "Verdicts",
    "WarmupDecay",
]
