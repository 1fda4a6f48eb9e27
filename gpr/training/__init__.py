"""Radar data sets and networks, which configs load through `custom_imports`. It needs the `train` extra."""

import detection.training  # noqa: F401  (makes MMDetection importable, so it comes first)
from gpr.training.images import DrawBScan, InvertEchoes
from gpr.training.site import SiteTiles
from gpr.training.stock import StockedTiles
from gpr.training.structure import StructureEntropy, StructureNet
from gpr.training.tiles import RealTiles, SimulatedTiles

__all__ = [
    "DrawBScan",
    "InvertEchoes",
    "RealTiles",
    "SimulatedTiles",
    "SiteTiles",
    "StockedTiles",
    "StructureEntropy",
    "StructureNet",
]
