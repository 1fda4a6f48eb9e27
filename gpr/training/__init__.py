"""Radar data sets for the detector. Configs load this through `custom_imports`; it needs the `train` extra."""

import detection.training  # noqa: F401  (makes MMDetection importable, so it comes first)
from gpr.training.tiles import SimulatedTiles

__all__ = ["SimulatedTiles"]
