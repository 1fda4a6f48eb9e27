"""The radargram that people look at, cut into tiles at several scales."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from gpr.lining.timing import Timing
from gpr.physics import period_ns
from gpr.plot import bscan_pixels, grey_limits, strongest
from gpr.processing import DEFAULT_CHAIN, lazy, process
from gpr.processing.engine.blocks import LazyLine
from gpr.radargram import Applied

_ROWS_PER_PERIOD = 9
_LEAST_COLUMNS_PER_WAVELENGTH = 6.5
#: The record is shown down to this many times the assessed part.
_MOST_SHOWN = 1.15
_MOST_IMAGE_ROWS = 400
_TILE_COLUMNS = 1024
#: Each level is this many times as coarse along the line as the one before, until it is a sliver.
_COARSER, _SLIVER_COLUMNS = 4, 64
_JPEG_QUALITY = 70

#: The steps after time zero is set. All of them keep the same rows, so boxes stay on their echoes.
PROCESSED = tuple(applied for applied in DEFAULT_CHAIN if applied.step != "time_zero")
RAW = (Applied("dc"), *(applied for applied in PROCESSED if applied.step == "crop"))


def migrated_chain(permittivity: float) -> tuple[Applied, ...]:
    """Migration comes before the gain, which would bend the amplitudes along a hyperbola."""
    at = [applied.step for applied in PROCESSED].index("gain")
    return *PROCESSED[:at], Applied("migrate", {"permittivity": permittivity}), *PROCESSED[at:]


@dataclass(frozen=True)
class Tile:
    """A grey JPEG of the traces from `start` up to `stop`. Level 0 is the finest."""

    level: int
    start: int
    stop: int
    columns: int


class Display:
    """A raw line through some steps, with the direct wave's main peak white; or an image as it is."""

    #: The input's samples at the upper and the lower edge of every tile.
    edges: tuple[float, float]
    #: The line as it is drawn, and its levels that are black and white.
    shown: LazyLine
    limits: tuple[float, float]

    def __init__(
        self,
        line: LazyLine,
        timing: Timing | None,
        last_sample: float,
        traces_per_wavelength: float,
        steps: Sequence[Applied] = PROCESSED,
    ) -> None:
        if timing is None:
            self.shown, self.edges = line, (-0.5, line.shape[0] - 0.5)
            self.limits = float(line.usual_spread.min()), float(line.usual_spread.max())
            self._step = -(-line.shape[0] // _MOST_IMAGE_ROWS)
            self._rows = line.shape[0] // self._step
            return
        row_ns = max(period_ns(timing.antenna_mhz) / _ROWS_PER_PERIOD, timing.dt_ns)
        # The models' own time zero, since a second measurement could move the B-scan under their boxes.
        chain = [
            Applied("antenna", {"mhz": timing.antenna_mhz}),
            Applied("time_zero", {"at_ns": timing.zero_ns, "trim": False}),
            Applied("crop", {"to_ns": _MOST_SHOWN * float(timing.time_ns(last_sample))}),
            Applied("resample", {"dt_ns": row_ns}),
            *steps,
        ]
        self.shown = lazy(process(line, chain))
        self._rows = self.shown.shape[0]
        top_ns = timing.zero_ns + (self.shown.header.start_ns or 0) - row_ns / 2
        self.edges = top_ns / timing.dt_ns, (top_ns + self._rows * row_ns) / timing.dt_ns
        low, high = grey_limits(self.shown.sample)
        self.limits = (low, high) if timing.sign > 0 else (high, low)
        self._step = max(int(traces_per_wavelength / _LEAST_COLUMNS_PER_WAVELENGTH), 1)

    def tiles(self, start: int, stop: int) -> Iterator[tuple[Tile, bytes]]:
        blocks = [bscan_pixels(self.shown.block(*s), self.limits).T for s in self.shown.spans(start, stop)]
        size = self._rows, max((stop - start) // self._step, 1)
        grey = np.asarray(Image.fromarray(np.concatenate(blocks)).resize(size, Image.Resampling.BOX)).T
        level = 0
        while True:
            width = grey.shape[1]
            for first in range(0, width, _TILE_COLUMNS):
                last = min(first + _TILE_COLUMNS, width)
                ends = (start + round((stop - start) * column / width) for column in (first, last))
                yield Tile(level, next(ends), next(ends), last - first), _jpeg(grey[:, first:last])
            if width <= _SLIVER_COLUMNS:
                return
            grey, level = strongest(grey, _COARSER), level + 1


def _jpeg(grey: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(grey).save(buffer, "JPEG", quality=_JPEG_QUALITY)
    return buffer.getvalue()
