"""What the structure network reads in each column of a B-scan."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from detection.runtime.predictor import Session
from gpr.lining.background import running_median
from gpr.lining.bscan import BScan, Scale
from gpr.models import MODELS_DIR

NETWORK = MODELS_DIR / "structure.onnx"
FORMAT_VERSION = 2
CARD_KEY = "structure_card"
#: What the network places in each column. `top` is that of a defect.
KINDS = ("back", "rebar", "arch", "top")
#: What it estimates there: the log of a defect's greatest height in metres,
#: the logs of the mean errors of that and of the back's row, and the log of the reference gap's visibility.
ESTIMATES = ("height", "height_error", "back_error", "visibility")
#: The network takes a multiple of this many columns.
STRIDE = 16
#: An echo's probability is summed over this many rows on either side of its peak.
NEAR_ROWS = 2
#: The reference gap's length: about a metre at 400 MHz.
REFERENCE_COLUMNS = 32
#: The end of a strip is left to the next one, which sees past it.
_MARGIN_COLUMNS = 48


@dataclass(frozen=True)
class Columns:
    """Each array has a value for each column."""

    #: For each of `KINDS`: its likeliest row, and the probabilities that it is near that row and in any.
    rows: dict[str, np.ndarray]
    near: dict[str, np.ndarray]
    anywhere: dict[str, np.ndarray]
    estimates: dict[str, np.ndarray]
    #: The greatest swing of the B-scan's first channel at the back's row, in grey levels.
    back_echo: np.ndarray
    #: The swing of its second channel, at every row.
    strengths: np.ndarray
    #: From the network's card.
    thresholds: dict[str, float]
    #: Four in five errors on new lines are under this many times each estimated one.
    ranges: dict[str, float]

    @cached_property
    def is_masked(self) -> np.ndarray:
        """Where the reference gap would be lost in the clutter, as the network learnt from sound twins."""
        visibility = np.exp(running_median(self.estimates["visibility"], REFERENCE_COLUMNS // 2))
        return visibility < self.thresholds["visibility"]


@cache
def _network(threads: int | None) -> tuple[Session, dict[str, Any]]:
    session = Session(NETWORK, threads)
    return session, json.loads(session.metadata[CARD_KEY])


def structure_scale(threads: int | None = None) -> Scale:
    return Scale.from_card(_network(threads)[1]["preprocessing"])


class ColumnReader:
    """Takes a B-scan's overlapping strips from left to right. It must be drawn at `structure_scale`."""

    def __init__(self, bscan: BScan, threads: int | None = None) -> None:
        self._bscan, self._done = bscan, 0
        self._session, self._card = _network(threads)
        self._strips: list[np.ndarray] = []
        self._strengths: list[np.ndarray] = []

    def read(self, start: int, stop: int) -> np.ndarray:
        """Returns the strip's pixels, so that a detector need not draw them again."""
        bscan, pixels = self._bscan, self._bscan.pixels(start, stop)
        padded = np.pad(pixels, ((0, 0), (0, (start - stop) % STRIDE), (0, 0)), mode="symmetric")
        end = stop - _MARGIN_COLUMNS if stop < bscan.width else stop
        new, self._done = slice(self._done - start, end - start), end
        logits, estimates = np.split(self._session.run(padded[None])[0, :, new], [len(KINDS) * len(pixels)])
        odds = np.exp(logits.reshape(len(KINDS), len(pixels), -1)[:, : bscan.recorded_rows].clip(-30, 30))
        total, offsets = odds.sum(axis=1), np.arange(-NEAR_ROWS, NEAR_ROWS + 1)[:, None]
        around = odds.argmax(axis=1)[:, None] + offsets
        inside = around.clip(0, odds.shape[1] - 1)
        near = np.take_along_axis(odds, inside, axis=1) * (around == inside)
        rows = (near * (around + 0.5)).sum(axis=1) / near.sum(axis=1)
        echo = np.abs(np.take_along_axis(pixels[:, new, 0], inside[0], axis=0) - 128.0).max(axis=0)
        self._strips.append(
            np.vstack([rows, near.sum(axis=1) / (1 + total), total / (1 + total), estimates, echo])
        )
        self._strengths.append(np.abs(pixels[:, new, 1] - np.int16(128)).astype(np.uint8))
        return pixels

    def result(self) -> Columns:
        values = np.hstack(self._strips)[:, : self._bscan.drawn_columns]
        placed, estimates, (echo,) = np.split(values, np.cumsum([3 * len(KINDS), len(ESTIMATES)]))
        rows, near, anywhere = (dict(zip(KINDS, part, strict=True)) for part in np.split(placed, 3))
        rows["back"] -= self._card["back_lead_rows"]
        named = dict(zip(ESTIMATES, estimates, strict=True))
        strengths, card = np.hstack(self._strengths)[:, : len(echo)], self._card
        return Columns(rows, near, anywhere, named, echo, strengths, card["thresholds"], card["ranges"])


def read_columns(bscan: BScan, threads: int | None = None, strip_columns: int = 2048) -> Columns:
    """For a B-scan that no detector is walking along."""
    reader = ColumnReader(bscan, threads)
    for start in range(0, max(bscan.width - 2 * _MARGIN_COLUMNS, 1), strip_columns - 2 * _MARGIN_COLUMNS):
        reader.read(start, min(start + strip_columns, bscan.width))
    return reader.result()
