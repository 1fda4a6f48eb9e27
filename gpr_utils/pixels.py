"""The pixels of an image file, at the depth that it stores."""

from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

_PNG_DEPTH_AT = 24


def stored_pixels(file: Image.Image, path: str | Path) -> np.ndarray:
    """An open image as upright pixels: H x W if it is grey, H x W x 3 if it is in colour.

    They are uint8 unless the file has more bits. Then they are its own levels, so that 12 bits in a
    16-bit file run from 0 to 4,095.
    """
    if file.mode.startswith(("RGB", "LA")) and _bits(file, path) > 8:
        return _deep_colour(file, path)
    image = ImageOps.exif_transpose(file)
    return np.asarray(
        image if image.mode.startswith(("I", "F")) or image.mode == "L" else image.convert("RGB")
    )


def _bits(file: Image.Image, path: str | Path) -> int:
    if file.format == "TIFF":
        return int(np.max(file.getexif().get(ExifTags.Base.BitsPerSample, 8)))
    if file.format == "PNG":
        with Path(path).open("rb") as png:
            return png.read(_PNG_DEPTH_AT + 1)[-1]
    return 8


def _deep_colour(file: Image.Image, path: str | Path) -> np.ndarray:
    """Pillow keeps only the top byte of each colour, so another decoder reads these."""
    import imagecodecs

    tags = file.getexif()
    decode = imagecodecs.png_decode if file.format == "PNG" else imagecodecs.tiff_decode
    try:
        levels = decode(Path(path).read_bytes())
    except (RuntimeError, IndexError) as error:
        raise OSError(str(error)) from error  # as Pillow says that a file is damaged
    planes = levels if tags.get(ExifTags.Base.PlanarConfiguration) == 2 else np.moveaxis(levels, 2, 0)
    upright = []
    for plane in planes[: 3 if len(planes) > 2 else 1]:  # without alpha
        image = Image.fromarray(np.ascontiguousarray(plane))
        image.getexif()[ExifTags.Base.Orientation] = tags.get(ExifTags.Base.Orientation, 1)
        upright.append(np.asarray(ImageOps.exif_transpose(image)))
    return np.dstack(upright) if len(upright) == 3 else upright[0]
