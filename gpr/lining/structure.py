"""The lining's back, its bars and its arches, read from the picture by a small network of their own."""

import json
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from detection.runtime.predictor import Session
from gpr.errors import InputWarning
from gpr.lining.bscan import BScan, Scale
from gpr.models import MODELS_DIR

NETWORK = MODELS_DIR / "structure.onnx"
FORMAT_VERSION = 1
CARD_KEY = "structure_card"
KINDS = ("back", "rebar", "arch")
#: The network takes a multiple of this many columns.
STRIDE = 16
#: The spread, in columns, of the mark that a piece of steel leaves in the network's labels.
STEEL_COLUMNS = {"rebar": 0.7, "arch": 1.8}

_BACK_STEP_COLUMNS = 4
#: An echo's probability is summed over this many rows on either side of its peak.
_NEAR_ROWS = 2
#: The end of a strip is left to the next one, which sees past it.
_MARGIN_COLUMNS = 32
#: The back is given only where this many steps in a row follow on, each within so many rows of the last.
_LEAST_RUN, _MOST_JUMP_ROWS = 3, 5
#: Bars come in layers of at least so many within so many columns. A lone one is something else.
_LEAST_BARS, _LAYER_COLUMNS = 3, 96


@dataclass(frozen=True)
class Points:
    """Places in the input, in order along the line, as trace and sample indices with their fractions."""

    traces: np.ndarray
    samples: np.ndarray


@dataclass(frozen=True)
class BackQuality:
    """How far each point of the back can be trusted."""

    #: In samples. The back lies within this of its point four times in five.
    errors: np.ndarray
    #: The back gave no echo of its own there, and was placed by the arches behind it.
    from_arches: np.ndarray


@dataclass(frozen=True)
class Structure:
    #: At even steps of half a wavelength or so. A sample is NaN where the back cannot be seen.
    back: Points
    #: The echoes of the steel's near side. Bars are those of the near layer, which hides a far one.
    rebar: Points
    arches: Points
    #: Results of format version 1 have none.
    back_quality: BackQuality | None = None


@cache
def _network(threads: int | None) -> tuple[Session, dict[str, Any]]:
    session = Session(NETWORK, threads)
    return session, json.loads(session.metadata[CARD_KEY])


class StructureReader:
    """Takes a picture's strips from left to right, and keeps only what it finds in them."""

    def __init__(self, picture: BScan, threads: int | None = None) -> None:
        self._picture = picture
        self._session, card = _network(threads)
        self._thresholds: dict[str, float] = card["thresholds"]
        #: For each kind, pieces of 2 x n: columns and rows.
        self._found: dict[str, list[np.ndarray]] = {kind: [np.zeros((2, 0))] for kind in KINDS}
        self._done = 0
        self._is_readable = picture.scale == Scale.from_card(card["preprocessing"])
        if not self._is_readable:
            message = "this model has its own picture scale, so thickness and steel are not read"
            warnings.warn(message, InputWarning, stacklevel=2)

    def read(self, start: int, pixels: np.ndarray) -> None:
        """A strip may overlap the one before it."""
        if not self._is_readable:
            return
        width = pixels.shape[1]
        stop = start + width - (_MARGIN_COLUMNS if start + width < self._picture.width else 0)
        padded = np.pad(pixels, ((0, 0), (0, -width % STRIDE), (0, 0)), mode="symmetric")
        logits = self._session.run(padded[None])[0]
        for kind, of_kind in zip(KINDS, logits[:, : self._picture.recorded_rows, :width], strict=True):
            if kind == "back":
                found = _back(of_kind, -start % _BACK_STEP_COLUMNS, self._thresholds[kind])
            else:
                found = _steel(of_kind, STEEL_COLUMNS[kind], self._thresholds[kind])
            found[0] += start
            self._found[kind].append(found[:, (found[0] >= self._done) & (found[0] < stop)])
        self._done = stop

    def result(self) -> Structure:
        back, rebar, arches = (np.hstack(self._found[kind]) for kind in KINDS)
        back[1] = _without_scraps(back[1])
        before, after = np.searchsorted(rebar[0], rebar[0] + [[-_LAYER_COLUMNS], [_LAYER_COLUMNS]])
        rebar = rebar[:, after - before >= _LEAST_BARS]
        return Structure(*map(self._points, (back, rebar, arches)))

    def _points(self, found: np.ndarray) -> Points:
        picture = self._picture
        traces = picture.along.index_at(found[0])
        inside = found[0] < picture.drawn_columns
        return Points(traces[inside].clip(0, picture.shape[1] - 1), picture.down.index_at(found[1, inside]))


def _odds(logits: np.ndarray) -> np.ndarray:
    """Of each row, against there being nothing in its column."""
    return np.exp(logits.clip(-30, 30))


def _peak_rows(odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column, its likeliest echo's row and probability."""
    columns = np.arange(odds.shape[1])
    windows = sliding_window_view(np.pad(odds, ((_NEAR_ROWS,) * 2, (0, 0))), 2 * _NEAR_ROWS + 1, axis=0)
    peaks = odds.argmax(axis=0)
    near = windows[peaks, columns]
    shift = near @ np.arange(-_NEAR_ROWS, _NEAR_ROWS + 1) / near.sum(axis=1)
    return peaks + 0.5 + shift, near.sum(axis=1) / (1 + odds.sum(axis=0))


def _back(logits: np.ndarray, first: int, threshold: float) -> np.ndarray:
    rows, probability = _peak_rows(_odds(logits[:, first::_BACK_STEP_COLUMNS]))
    columns = np.arange(first, logits.shape[1], _BACK_STEP_COLUMNS) + 0.5
    return np.array([columns, np.where(probability >= threshold, rows, np.nan)])


def _steel(logits: np.ndarray, spread_columns: float, threshold: float) -> np.ndarray:
    """A piece's score is the area of its mark, which doubt about its exact place spreads but keeps."""
    odds, reach = _odds(logits), round(2 * spread_columns)
    total = odds.sum(axis=0)
    near = sliding_window_view(np.pad(total / (1 + total), reach), 2 * reach + 1)
    scores = near.sum(axis=1) / (spread_columns * np.sqrt(2 * np.pi))
    peaks = np.flatnonzero((near.argmax(axis=1) == reach) & (scores >= threshold))
    shift = near[peaks] @ np.arange(-reach, reach + 1) / near[peaks].sum(axis=1)
    return np.array([peaks + 0.5 + shift, _peak_rows(odds[:, peaks])[0]])


def _without_scraps(rows: np.ndarray) -> np.ndarray:
    runs = np.cumsum(~(np.abs(np.diff(rows, prepend=np.nan)) <= _MOST_JUMP_ROWS))
    return np.where(np.bincount(runs)[runs] >= _LEAST_RUN, rows, np.nan)
