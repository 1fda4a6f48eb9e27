"""Steps of a pipeline, which mix with MMDetection's own."""

from detection.datasets.transforms.copy_paste import PasteObjects
from detection.datasets.transforms.exposure import RandomExposure
from detection.datasets.transforms.framing import Drawing, FrameImage
from detection.datasets.transforms.painting import BlendNegative, PaintFlaws, PaintStains
from detection.datasets.transforms.random_tile import RandomTile

__all__ = [
    "BlendNegative",
    "Drawing",
    "FrameImage",
    "PaintFlaws",
    "PaintStains",
    "PasteObjects",
    "RandomExposure",
    "RandomTile",
]
