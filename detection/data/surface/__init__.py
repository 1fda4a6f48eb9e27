"""Synthetic flaws and harmless marks on a machined surface, whose tool marks run down the picture."""

from detection.data.surface.flaws import FLAWS, paint_flaw
from detection.data.surface.stains import blend, paint_stains

__all__ = ["FLAWS", "blend", "paint_flaw", "paint_stains"]
