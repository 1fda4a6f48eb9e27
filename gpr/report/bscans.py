"""Any part of a line's B-scan, cut from the stored tiles, so that it needs no raw file."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from gpr.survey.grading.defects import Defect
from gpr.survey.grading.lines import FileResult
from gpr.survey.inference.chunks import read_jpegs

#: A view of a defect is at least this many of the finest tiles' columns wide, and this many times the defect.
_LEAST_COLUMNS, _MARGIN = 150, 1.4
#: Each level of tiles is this many times as coarse as the one before.
_COARSER = 4


@dataclass(frozen=True)
class Window:
    """Places rise to the right, and times downwards."""

    left: float
    right: float
    top: float
    bottom: float

    def x(self, place: ArrayLike) -> np.ndarray:
        """As a share of its width."""
        return np.subtract(place, self.left) / (self.right - self.left)

    def y(self, time: ArrayLike) -> np.ndarray:
        return np.subtract(time, self.top) / (self.bottom - self.top)

    def shifted(self, along: float, down: float = 0.0) -> "Window":
        return Window(self.left + along, self.right + along, self.top + down, self.bottom + down)


def window_round(defect: Defect) -> Window:
    """The defect with enough of the lining beside and below it to judge it by."""
    main = defect.parts[0].source
    ends = [part.source.placement.places[end] for part in defect.parts for end in (0, -1)]
    low, high = min(ends), max(ends)
    width = min(max(_MARGIN * (defect.end - defect.start), _LEAST_COLUMNS * _column_width(main)), high - low)
    left = min(max((defect.start + defect.end - width) / 2, low), high - width)
    top, deepest = main.time(main.predictions.edges).tolist()
    bottom = min(max(top + 0.6 * (deepest - top), defect.times[1] + 0.25 * (deepest - top)), deepest)
    return Window(left, left + width, top, bottom)


def cut_bscan(files: Sequence[FileResult], window: Window, size: tuple[int, int]) -> np.ndarray:
    """Grey levels from -127.5 to 127.5, NaN where no file reaches. Where files overlap, the first shows."""
    grey = np.full(size[::-1], np.nan, np.float32)
    for file in reversed(files):
        _paint(grey, file, window)
    grey -= 127.5
    return grey


def grey_image(bscan: np.ndarray) -> Image.Image:
    """White where nothing was recorded."""
    return Image.fromarray(np.fmin(bscan + 128, 255).clip(0).astype(np.uint8))


def jpeg(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=70)
    return buffer.getvalue()


def _column_width(file: FileResult) -> float:
    first = next(iter(file.predictions.tiles.values()))[0]
    return file.placement.step * (first.stop - first.start) / first.columns


def _paint(grey: np.ndarray, file: FileResult, window: Window) -> None:
    height, width = grey.shape
    first, last = sorted(file.placement.trace([window.left, window.right]).tolist())
    top, bottom = (window.y(file.time(file.predictions.edges)) * height).tolist()
    y0, y1 = max(round(top), 0), min(round(bottom), height)
    if first == last or y0 >= y1:
        return
    columns = (window.right - window.left) / _column_width(file)
    level = max(int(np.log(columns / width) / np.log(_COARSER)), 0)
    down, knots = (np.array([y0, y1]) - top) / (bottom - top), np.array(file.placement.traces)
    for path, tiles in file.predictions.tiles.items():
        if tiles[-1].stop < first or tiles[-1].start > last + 1:
            continue
        for index, tile in enumerate(tiles):
            low, high = max(tile.start - 0.5, first), min(tile.stop - 0.5, last)
            if tile.level != min(level, tiles[-1].level) or low >= high:
                continue
            source = _decoded(path, index)
            upper, lower = down.clip(0, 1) * source.height
            # The pace is even only from one mark to the next.
            ends = file.placement.place([low, *knots[slice(*knots.searchsorted([low, high]))], high])
            xs = np.unique((window.x(ends) * width).round().clip(0, width)).astype(int)
            traces = file.placement.trace(window.left + xs / width * (window.right - window.left))
            across = ((traces + 0.5 - tile.start) / (tile.stop - tile.start)).clip(0, 1) * source.width
            for (x0, x1), (left, right) in zip(pairwise(xs.tolist()), pairwise(across.tolist()), strict=True):
                box = min(left, right), upper, max(left, right), lower
                part = np.asarray(source.resize((x1 - x0, y1 - y0), Image.Resampling.BICUBIC, box))
                grey[y0:y1, x0:x1] = part if right > left else part[:, ::-1]


@lru_cache(maxsize=16)
def _decoded(path: Path, index: int) -> Image.Image:
    return Image.open(io.BytesIO(read_jpegs(path)[index]), formats=["JPEG"]).convert("L")
