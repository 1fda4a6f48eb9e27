"""A part's image as the report shows it, with a close-up of each small defect."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from detection.runtime.palette import class_colour
from detection.runtime.pictures import as_image
from detection.runtime.suppression import Detections

_WHOLE_PX, _PLAIN_PX, _CLOSE_UP_PX = (560, 360), (200, 130), 112
_MOST_CLOSE_UPS = 6
#: A box stands this far off its defect, or it would hide a small one.
_CLEARANCE_PX = 3


@dataclass(frozen=True)
class Thumbnails:
    """JPEGs in base 64. The close-ups are of the surest defects, in order."""

    whole: str
    close_ups: list[str]


def thumbnails(pixels: np.ndarray, found: Detections, wrap: str | None) -> Thumbnails:
    whole = _fitted(pixels, _WHOLE_PX if len(found) else _PLAIN_PX)
    zoom = np.tile(np.divide(whole.size, pixels.shape[1::-1]), 2)
    # A box across a cylinder's seam ends beyond the far edge, and shows at both ends.
    turn = np.tile(np.multiply(whole.size, [wrap == "x", wrap == "y"]), 2)
    for box, label in zip(found.boxes * zoom, found.labels, strict=True):
        for drawn in (box, box - turn):
            _outline(whole, drawn, label)
    close_ups = [
        _close_up(pixels, box, label, wrap)
        for box, label in zip(found.boxes[:_MOST_CLOSE_UPS], found.labels, strict=False)
    ]
    return Thumbnails(_jpeg(whole), list(map(_jpeg, close_ups)))


def _fitted(pixels: np.ndarray, room: tuple[int, int]) -> Image.Image:
    """In full contrast. A line-scan image is squeezed along its length, or it would shrink to nothing."""
    extent = np.array(pixels.shape[1::-1])
    shape = np.minimum(extent, 12 * extent.min())
    size = np.round(shape * np.min(room / shape)).astype(int)
    across, down = np.maximum(extent // size // 2, 1)  # two samples a pixel are enough to look at
    image = as_image(pixels[::down, ::across]).resize(size.tolist(), Image.Resampling.BILINEAR)
    least, most = np.array(image.convert("L").getextrema())
    levels = np.interp(np.arange(256), (least, most), (0, 255)) if most > least else np.arange(256)
    return image.point(levels.round().astype(int).tolist() * len(image.getbands())).convert("RGB")


def _close_up(pixels: np.ndarray, box: np.ndarray, label: int, wrap: str | None) -> Image.Image:
    side, places = round(max(1.3 * (box[2:] - box[:2]).max(), 0.15 * min(pixels.shape[:2]))), []
    for axis, middle, length in zip("xy", (box[:2] + box[2:]) / 2, pixels.shape[1::-1], strict=True):
        count, start = min(side, length), round(middle - side / 2)
        places.append(np.arange(count) + (start if axis == wrap else np.clip(start, 0, length - count)))
    if wrap:
        part = pixels[np.ix_(places[1] % len(pixels), places[0] % pixels.shape[1])]
    else:
        part = pixels[places[1][0] : places[1][-1] + 1, places[0][0] : places[0][-1] + 1]
    shown = _fitted(part, (_CLOSE_UP_PX, _CLOSE_UP_PX))
    zoom = np.tile(np.divide(shown.size, part.shape[1::-1]), 2)
    _outline(shown, (box - [places[0][0], places[1][0]] * 2) * zoom, label)
    return shown


def _outline(image: Image.Image, box: np.ndarray, label: int) -> None:
    limit = np.tile(image.size, 2) - 1
    if (box[2:] > 0).all():
        corners = np.clip(box + np.array([-1, -1, 1, 1]) * _CLEARANCE_PX, 0, limit)
        ImageDraw.Draw(image).rectangle(corners.tolist(), outline=class_colour(label), width=2)


def _jpeg(image: Image.Image) -> str:
    image.save(content := io.BytesIO(), "JPEG", quality=80, subsampling=0)
    return base64.b64encode(content.getvalue()).decode()
