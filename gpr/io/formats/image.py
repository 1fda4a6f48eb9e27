"""A picture of a B-scan: rows are samples, columns are traces, and mid-grey is zero."""

import re
import warnings
from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.limits import MAX_PIXELS
from gpr.io.notices import decoding, warn
from gpr.radargram import Header

_KINDS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP")
_SIGNATURES = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff[\xc0-\xfe]|BM.{4}\0{4}|II\*\0|MM\0\*|RIFF.{4}WEBP", re.DOTALL
)


def sniff(path: Path, head: bytes) -> bool:
    return _SIGNATURES.match(head) is not None


def read(path: Path, channel: int) -> FileLine:
    from PIL import Image, ImageOps

    with (
        decoding("image"),
        warnings.catch_warnings(action="ignore"),
        Image.open(path, formats=_KINDS) as file,
    ):
        if file.width * file.height > MAX_PIXELS:
            raise InputError(f"{file.width:,} x {file.height:,} pixels is over the limit of {MAX_PIXELS:,}")
        picture = ImageOps.exif_transpose(file)
        is_deep = picture.mode.startswith(("I", "F"))  # converting these to 8 bits would clip them
        data = np.array(picture if is_deep else picture.convert("L"))
        spots = (
            None if is_deep else np.array(picture.resize((64, 64), Image.Resampling.NEAREST).convert("RGB"))
        )
    if spots is not None and np.mean(np.ptp(spots, axis=2) > 32) > 0.25:
        warn(
            path,
            "it is in colour and was read by brightness, which may lose the echoes' sign; export it in grey",
        )
    return FileLine.in_memory(path, Header(is_image=True), data, {})
