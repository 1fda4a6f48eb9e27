"""A small picture of each defect, cut from the stored tiles, so that it needs no raw file."""

import io
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from gpr.survey.grading.defects import Defect
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.spans import union
from gpr.survey.inference.chunks import read_jpegs

WIDTH, HEIGHT = 300, 120
#: A picture is at least this many of the finest tiles' columns wide, and this many times its defect.
_LEAST_COLUMNS, _MARGIN = 150, 1.4
_MOST_COLUMNS = 4 * WIDTH


def defect_thumbnail(defect: Defect, colour: str) -> bytes:
    """A JPEG in which chainage rises to the right, across files if the defect goes across them."""
    main = defect.parts[0].source
    sources = list(dict.fromkeys(part.source for part in defect.parts))
    first = next(iter(main.predictions.tiles.values()))[0]
    column = main.placement.step * (first.stop - first.start) / first.columns
    low, high = union((p.placement.places[0], p.placement.places[-1]) for p in sources).ravel()[[0, -1]]
    width = min(max(_MARGIN * (defect.end - defect.start), _LEAST_COLUMNS * column), high - low)
    left = float(np.clip((defect.start + defect.end - width) / 2, low, high - width))
    box_top, box_bottom = defect.times
    top, deepest = main.time(main.predictions.edges)
    bottom = min(max(top + 0.6 * (deepest - top), box_bottom + 0.25 * (deepest - top)), deepest)

    picture = Image.new("L", (WIDTH, HEIGHT), 255)
    level = max(int(np.ceil(np.log(width / column / _MOST_COLUMNS) / np.log(4))), 0)
    for one in reversed(sources):
        _paint(picture, one, level, (left, left + width), (top, bottom))
    coloured = picture.convert("RGB")
    xs = (np.array([defect.start, defect.end]) - left) / width * WIDTH
    ys = (np.array([box_top, box_bottom]) - top) / (bottom - top) * HEIGHT
    (x0, x1), (y0, y1) = xs.clip(0, WIDTH - 1), ys.clip(0, HEIGHT - 1)
    ImageDraw.Draw(coloured).rectangle((x0, y0, x1, y1), outline=colour, width=2)
    buffer = io.BytesIO()
    coloured.save(buffer, "JPEG", quality=70)
    return buffer.getvalue()


def _paint(
    picture: Image.Image,
    file: FileResult,
    level: int,
    places: tuple[float, float],
    times: tuple[float, float],
) -> None:
    first, last = sorted(file.placement.trace(places).tolist())
    edges = file.time(file.predictions.edges)
    for path, tiles in file.predictions.tiles.items():
        if tiles[-1].stop < first or tiles[-1].start > last + 1:
            continue
        for index, tile in enumerate(tiles):
            traces = np.clip([first, last], tile.start - 0.5, tile.stop - 0.5)
            x0, x1 = (
                ((file.placement.place(traces) - places[0]) / (places[1] - places[0]) * WIDTH)
                .round()
                .astype(int)
            )
            if tile.level != min(level, tiles[-1].level) or x0 == x1:
                continue
            grey = _decoded(path, index)
            left, right = (traces + 0.5 - tile.start) / (tile.stop - tile.start) * grey.width
            upper, lower = ((np.array(times) - edges[0]) / (edges[1] - edges[0]) * grey.height).clip(
                0, grey.height
            )
            part = grey.resize((abs(x1 - x0), HEIGHT), Image.Resampling.BILINEAR, (left, upper, right, lower))
            picture.paste(
                part if x1 > x0 else part.transpose(Image.Transpose.FLIP_LEFT_RIGHT), (min(x0, x1), 0)
            )


@lru_cache(maxsize=4)
def _decoded(path: Path, index: int) -> Image.Image:
    return Image.open(io.BytesIO(read_jpegs(path)[index]), formats=["JPEG"]).convert("L")
