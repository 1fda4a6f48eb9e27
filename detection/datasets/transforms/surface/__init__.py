"""Synthetic flaws and harmless marks on a machined surface, whose tool marks run down the image."""

from detection.datasets.transforms.surface.flaws import FLAWS, paint_flaw
from detection.datasets.transforms.surface.stains import blend, paint_stains

__all__ = ["FLAWS", "blend", "paint_flaw", "paint_stains"]
