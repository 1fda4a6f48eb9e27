"""Radar data sets and networks, which configs load through `custom_imports`. It needs the `train` extra."""

import detection.training  # noqa: F401  (makes MMDetection importable, so it comes first)
from gpr.training.images import DrawBScan, InvertEchoes
from gpr.training.site import SiteTiles
from gpr.training.structure import StructureEntropy, StructureNet
from gpr.training.tiles import RealTiles, SimulatedTiles
from gpr.training.transforms import AddClutter, PlotAsImage, RandomSplice, RandomWarp
from gpr.training.view_cache import StockedTiles

__all__ = [
    "AddClutter",
    "DrawBScan",
    "InvertEchoes",
    "PlotAsImage",
    "RandomSplice",
    "RandomWarp",
    "RealTiles",
    "SimulatedTiles",
    "SiteTiles",
    "StockedTiles",
    "StructureEntropy",
    "StructureNet",
]
