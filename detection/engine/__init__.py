"""Training on MMEngine's Runner. Importing this package registers all of `detection` with MMDetection."""

import detection.datasets
import detection.engine.precision
import detection.models  # noqa: F401
from detection.deploy.exported_detector import ExportedDetector
from detection.engine.autoanchor import FitAnchorsHook
from detection.engine.loop import IterationLoop
from detection.engine.muon import MuonAdamW
from detection.engine.optimizer import GroupedOptimizer
from detection.engine.plots_hook import PlotsHook
from detection.evaluation.box_map import BoxMAP
from detection.evaluation.verdicts import Verdicts

__all__ = [
    "BoxMAP",
    "ExportedDetector",
    "FitAnchorsHook",
    "GroupedOptimizer",
    "IterationLoop",
    "MuonAdamW",
    "PlotsHook",
    "Verdicts",
]
