"""Picture files as the pixels that detectors take."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from detection.errors import ImageError
from gpr_utils.pixels import stored_pixels

SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")
_KINDS = ("BMP", "JPEG", "PNG", "TIFF", "WEBP")
#: Levelling clips what is brighter than this in any case.
_HIGHLIGHT_MEDIANS = 3

# Pillow remarks on large images and odd tags. Threads read images, so `catch_warnings` cannot be used.
warnings.filterwarnings("ignore", module=r"PIL\.")


def png_twins(images: Sequence[Path]) -> set[Path]:
    """Each NAME.png that lies beside another image of that name, as a label mask does."""
    others = {path.with_suffix("") for path in images if path.suffix.lower() != ".png"}
    return {path for path in images if path.suffix.lower() == ".png" and path.with_suffix("") in others}


@contextmanager
def open_image(path: str | Path) -> Iterator[Image.Image]:
    """The file in Pillow, which refuses more than 179 million pixels."""
    try:
        with Image.open(path, formats=_KINDS) as file:
            yield file
    except Image.DecompressionBombError as error:
        raise ImageError(f"{path}: it has too many pixels; cut it into parts") from error
    except (OSError, SyntaxError, ValueError) as error:  # Pillow's words for a damaged file
        raise ImageError(f"{path}: it is missing, damaged or not an image") from error


def image_header(path: str | Path) -> tuple[int, int, int]:
    """The width and height of the upright image, and its EXIF orientation, without decoding it."""
    with open_image(path) as file:
        # A PNG would be decoded whole in the search for a tag that it does not announce.
        has_tags = file.format != "PNG" or "exif" in file.info
        orientation = file.getexif().get(ExifTags.Base.Orientation, 1) if has_tags else 1
        is_turned = orientation > 4 and file.format != "TIFF"  # Pillow itself turns a TIFF
        return (file.height, file.width, orientation) if is_turned else (*file.size, orientation)


def read_picture(path: str | Path, any_exposure: bool = False) -> np.ndarray:
    """A grey or colour image of any depth as upright uint8 RGB, H x W x 3.

    With `any_exposure`, for a model that levels its images, a deep one keeps its detail however dark it is.

    Example: ``height, width, _ = read_picture("part.png").shape``
    """
    with open_image(path) as file:
        levels = stored_pixels(file, path)
    if levels.dtype != np.uint8:
        levels = _in_8_bits(levels, path, any_exposure)
    # Three views of one channel, which a large image is quicker as.
    return levels if levels.ndim == 3 else np.broadcast_to(levels[..., None], (*levels.shape, 3))


def as_image(pixels: np.ndarray) -> Image.Image:
    """uint8 pixels, H x W x 3, in Pillow. Those of a grey file are one channel there too."""
    return Image.fromarray(pixels if pixels.strides[2] else pixels[..., 0])


def _in_8_bits(levels: np.ndarray, path: str | Path, any_exposure: bool) -> np.ndarray:
    # Cameras save 12 bits in 16-bit files. Stretching each image to its own range would hide its exposure.
    ranges = [
        top for top in (1, 255, 4095, 65535) if levels.max() <= top and (top > 1 or levels.dtype.kind == "f")
    ]
    if not ranges or levels.min() < 0:
        raise ImageError(f"{path}: its levels do not lie from 0 to 65,535; save it with 8 or 16 bits")
    top = float(ranges[0])
    if any_exposure and top > 255:
        top = float(np.clip(_HIGHLIGHT_MEDIANS * np.median(levels[::4, ::4]), 255, top))
    return np.minimum(levels * np.float32(255 / top) + 0.5, 255).astype(np.uint8)
