"""Many images and their boxes on one sheet, for a person to look over."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from detection.runtime.palette import class_colour
from gpr_utils.fonts import font_families

_WIDTH_PX, _GAP_PX, _CAPTION_PX = 1600, 8, 18


@dataclass(frozen=True)
class Panel:
    """uint8 pixels, H x W x 3. Each box has a class index, which gives its colour, and a text."""

    pixels: np.ndarray
    caption: str
    boxes: np.ndarray
    labels: np.ndarray
    texts: Sequence[str]


def draw_sheet(panels: Sequence[Panel], path: Path, columns: int | None = None) -> None:
    """The cells take the shape of the typical image."""
    aspect = float(np.clip(np.median([p.pixels.shape[1] / len(p.pixels) for p in panels]), 1 / 3, 8))
    columns = columns or max(round(6 / aspect**0.5), 1)
    width = (_WIDTH_PX - _GAP_PX) // columns - _GAP_PX
    height = round(width / aspect)
    step = (width + _GAP_PX, height + _CAPTION_PX + _GAP_PX)
    sheet = Image.new("RGB", (_WIDTH_PX, -(-len(panels) // columns) * step[1] + _GAP_PX), "white")
    for index, panel in enumerate(panels):
        row, column = divmod(index, columns)
        sheet.paste(_cell(panel, width, height), (_GAP_PX + column * step[0], _GAP_PX + row * step[1]))
    path.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(path, quality=90, subsampling=0)


def _font(text: str) -> Any:
    if text.isascii():  # finding the system's fonts takes a second
        return ImageFont.load_default(12)
    from matplotlib.font_manager import findfont

    return ImageFont.truetype(findfont(font_families()[-1]), 12)


def _cell(panel: Panel, width: int, height: int) -> Image.Image:
    photo = Image.fromarray(np.ascontiguousarray(panel.pixels))
    zoom = min(width / photo.width, height / photo.height)
    cell = Image.new("RGB", (width, height + _CAPTION_PX), "white")
    cell.paste(photo.resize([max(round(side * zoom), 1) for side in photo.size]), (0, _CAPTION_PX))
    pen, font = ImageDraw.Draw(cell), _font(panel.caption + "".join(panel.texts))
    pen.text((0, 2), panel.caption, "black", font)
    for box, label, text in zip(panel.boxes * zoom, panel.labels, panel.texts, strict=True):
        x0, y0, x1, y1 = box + np.array([0, _CAPTION_PX] * 2)
        colour = class_colour(label)
        pen.rectangle((x0 - 1, y0 - 1, x1, y1), outline=colour, width=2)
        place = (
            min(x0, width - pen.textlength(text, font)),
            y0 - 15 if y0 - 15 > _CAPTION_PX else min(y1, height) + 2,
        )
        pen.text(place, text, colour, font, stroke_width=2, stroke_fill="black")
    return cell
