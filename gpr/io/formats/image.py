"""An image of a B-scan: rows are samples, columns are traces, and the middle of its palette is zero."""

import re
import warnings
from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.limits import MAX_PIXELS
from gpr.io.notices import decoding, naming_file, warn
from gpr.radargram import Header

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")
_KINDS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP")
_SIGNATURES = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff[\xc0-\xfe]|BM.{4}\0{4}|II\*\0|MM\0\*|RIFF.{4}WEBP", re.DOTALL
)


def sniff(path: Path, head: bytes) -> bool:
    return _SIGNATURES.match(head) is not None


def read(path: Path, channel: int) -> FileLine:
    from gpr.io.images.amplitudes import image_amplitudes

    image = image_amplitudes(_pixels(path))
    if image.is_by_brightness:
        warn(path, "its colours are not those of a B-scan in a palette, so it was read by brightness")
    return FileLine.in_memory(path, Header(is_image=True), image.data, {"palette": image.palette.name})


def is_bscan(path: Path) -> bool:
    """Whether an image file shows a B-scan, with or without axes, and not a photograph or a document.

    Raises `InputError` for a damaged file.

    >>> is_bscan(Path("site-photo.jpg"))
    False
    """
    from gpr.io.images.amplitudes import image_amplitudes

    with naming_file(path):
        return image_amplitudes(_pixels(path)).is_bscan


def _pixels(path: Path) -> np.ndarray:
    from PIL import Image

    from gpr_utils.pixels import stored_pixels

    with (
        decoding("image"),
        warnings.catch_warnings(action="ignore"),
        Image.open(path, formats=_KINDS) as file,
    ):
        if file.width * file.height > MAX_PIXELS:
            raise InputError(f"{file.width:,} x {file.height:,} pixels is over the limit of {MAX_PIXELS:,}")
        return stored_pixels(file, path)
