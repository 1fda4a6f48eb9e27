"""Which files of a folder are images of parts."""

from collections.abc import Sequence
from pathlib import Path

from detection.errors import ImageError
from detection.runtime.pictures import SUFFIXES, open_image, png_twins

#: A mask has at least this share of pure black and white. Its outlines may be grey.
_MASK_SHARE = 0.8


def find_part_images(files: Sequence[Path]) -> list[Path]:
    """Less each label mask: a black and white NAME.png that lies beside another image of that name."""
    images = [path for path in files if path.suffix.lower() in SUFFIXES and path.is_file()]
    masks = set(filter(_is_mask, png_twins(images)))
    return [path for path in images if path not in masks]


def _is_mask(path: Path) -> bool:
    try:
        with open_image(path) as file:
            counts = file.histogram() if file.mode in ("1", "L") else file.convert("L").histogram()
            return not file.mode.startswith("I") and counts[0] + counts[255] >= _MASK_SHARE * sum(counts)
    except ImageError:
        return False
