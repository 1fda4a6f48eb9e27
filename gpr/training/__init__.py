"""Radar data sets, which configs load through `custom_imports`. It needs the `train` extra."""

import detection.training  # noqa: F401  (makes MMDetection importable, so it comes first)
from gpr.training.tiles import SimulatedTiles

__all__ = ["SimulatedTiles"]
