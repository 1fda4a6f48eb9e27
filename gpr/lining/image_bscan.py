"""A B-scan that someone has already processed, gained and saved as an image.

Its frequency, sign and strength are lost, so it has a stated scale: the plot's height fills the models'.
Its three channels are the grey levels, their envelope, and a zero that tells the model it is an image.
"""

import numpy as np
from PIL import Image

from gpr.errors import InputError
from gpr.lining.bscan import Axis, BScan, Scale
from gpr.processing.engine.operators import envelope_of
from gpr.processing.estimators.curves import true_runs

#: A narrower image is followed by blank columns, as in training.
_LEAST_COLUMNS = 256
_LEAST_SIDE = 16
#: The envelope is taken at up to this many times the B-scan's rows, so that fine ripples still count.
_FINE = 3
#: The grey range's part below which a faint image is not stretched further.
_LEAST_CONTRAST = 0.4
BLANK = (128, 128, 0)


class ImageBScan(BScan):
    def __init__(self, grey: np.ndarray, scale: Scale) -> None:
        """`grey` is the whole image, with or without the axes and margins round the plot."""
        self.scale, self.shape, self.score_power = scale, grey.shape, scale.image_score_power
        self._grey = grey
        rows, columns = plot_area(grey)
        plot = grey[rows, columns]
        if min(plot.shape) < _LEAST_SIDE:
            raise InputError(f"the image holds no B-scan of at least {_LEAST_SIDE} pixels each way")
        self.drawn_columns = max(round(scale.image_stretch * scale.rows * plot.shape[1] / len(plot)), 1)
        self.width = max(self.drawn_columns, _LEAST_COLUMNS)
        self.down = Axis(rows.start - 0.5, len(plot) / scale.rows)
        self.along = Axis(columns.start - 0.5, plot.shape[1] / self.drawn_columns)
        self.recorded_rows, self.rows_per_period = scale.rows, scale.pixels_per_period
        self._pixels = np.full((scale.rows, self.width, 3), BLANK, np.uint8)
        self._pixels[:, : self.drawn_columns] = image_pixels(plot, scale.rows, self.drawn_columns)

    def pixels(self, start: int, stop: int) -> np.ndarray:
        return self._pixels[:, start:stop]

    def redrawn(self, scale: Scale) -> "ImageBScan":
        return ImageBScan(self._grey, scale)


def image_pixels(plot: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """A plot's grey levels, on the scale of 8 bits or more, as uint8 rows x columns x 3."""
    echoes = _resized(plot.astype(np.float32), min(len(plot), _FINE * rows), columns)
    echoes = echoes - np.median(echoes[::3, ::3])
    half_range = max(np.ptp(echoes) / 2, 128)
    echoes /= max(np.quantile(np.abs(echoes[::2, ::2]), 0.995), _LEAST_CONTRAST * half_range)
    pixels = np.full((rows, columns, 3), BLANK, np.uint8)
    pixels[..., 0] = np.clip(128.5 + 127 * _resized(echoes, rows, columns), 0, 255)
    pixels[..., 1] = np.clip(128.5 + 110 * _resized(envelope_of(echoes), rows, columns), 0, 255)
    return pixels


def plot_area(grey: np.ndarray) -> tuple[slice, slice]:
    """The rows and columns of the plot, without the paper, axes and captions round it."""
    white = grey >= grey.max() - 0.12 * np.ptp(grey.astype(np.float32))
    if white.mean() > 0.99 or np.mean([side.mean() for side in _sides(white)]) < 0.6:
        return slice(0, len(grey)), slice(0, grey.shape[1])  # no paper shows
    columns = _inked(white.mean(axis=0) < 0.7)
    rows = _inked(white[:, columns].mean(axis=1) < 0.7)
    return rows, _inked(white[rows].mean(axis=0) < 0.7)


def _sides(array: np.ndarray) -> tuple[np.ndarray, ...]:
    return array[0], array[-1], array[:, 0], array[:, -1]


def _inked(is_inked: np.ndarray) -> slice:
    """The longest stretch of ink. A short break is a white band of the plot; a thin run is an axis."""
    edges = true_runs(is_inked)
    runs = edges[edges[:, 1] - edges[:, 0] > 2]
    if not len(runs):
        return slice(0, len(is_inked))
    is_break = runs[1:, 0] - runs[:-1, 1] > max(0.015 * len(is_inked), 5)
    groups = np.split(runs, np.flatnonzero(is_break) + 1)
    longest = max(groups, key=lambda group: group[-1, 1] - group[0, 0])
    return slice(int(longest[0, 0]), int(longest[-1, 1]))


def _resized(values: np.ndarray, rows: int, columns: int) -> np.ndarray:
    image = Image.fromarray(np.ascontiguousarray(values, np.float32))
    return np.asarray(image.resize((columns, rows), Image.Resampling.BICUBIC))
