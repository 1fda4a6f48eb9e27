"""The lining's back, its bars and its arches, from the structure network's columns."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gpr.lining.background import running_median
from gpr.lining.bscan import BScan
from gpr.lining.columns import Columns

#: The spread, in columns, of the mark that a piece of steel leaves in the network's labels.
STEEL_COLUMNS = {"rebar": 0.7, "arch": 1.8}

_BACK_STEP_COLUMNS = 4
#: The back is given only where this many steps in a row follow on, each within so many rows of the last.
_LEAST_RUN, _MOST_JUMP_ROWS = 3, 5
#: Bars come in layers of at least so many within so many columns. A lone one is something else.
_LEAST_BARS, _LAYER_COLUMNS = 3, 96
#: Arches are at most twice this far apart. The back's own echo swings this far from grey between them.
_ARCH_COLUMNS, _OWN_ECHO_LEVELS = 32, 52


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

    def between(self, start: float, stop: float) -> "Structure":
        """From trace `start` up to `stop`."""
        spans = [slice(*p.traces.searchsorted([start, stop])) for p in (self.back, self.rebar, self.arches)]
        back, rebar, arches = (
            Points(p.traces[span], p.samples[span])
            for p, span in zip((self.back, self.rebar, self.arches), spans, strict=True)
        )
        quality = self.back_quality
        return Structure(
            back,
            rebar,
            arches,
            quality and BackQuality(quality.errors[spans[0]], quality.from_arches[spans[0]]),
        )


def find_structure(bscan: BScan, columns: Columns) -> Structure:
    """The back is withheld where its likely error is too large a part of its depth.

    So it is where even an air gap would be masked, since the back's own echo is far weaker than that.
    """
    rebar, arches = (_steel(columns, kind) for kind in STEEL_COLUMNS)
    before, after = np.searchsorted(rebar[0], rebar[0] + [[-_LAYER_COLUMNS], [_LAYER_COLUMNS]])
    rebar = rebar[:, after - before >= _LEAST_BARS]

    at = np.arange(0, len(columns.back_echo), _BACK_STEP_COLUMNS)
    rows, errors = (
        columns.rows["back"][at],
        columns.ranges["back_error"] * np.exp(columns.estimates["back_error"][at]),
    )
    is_sure = (columns.near["back"][at] >= columns.thresholds["back"]) & ~columns.is_masked[at]
    is_sure &= errors <= columns.thresholds["back_error"] * (rows - bscan.zero_row)
    back = np.array([at + 0.5, _without_scraps(np.where(is_sure, rows, np.nan))])
    before, after = np.searchsorted(arches[0], at + np.array([[-_ARCH_COLUMNS], [_ARCH_COLUMNS]]))
    from_arches = (after > before) & (running_median(columns.back_echo, _ARCH_COLUMNS)[at] < _OWN_ECHO_LEVELS)

    def points(found: np.ndarray) -> Points:
        return Points(
            bscan.along.index_at(found[0]).clip(0, bscan.shape[1] - 1), bscan.down.index_at(found[1])
        )

    quality = BackQuality(errors * bscan.down.indices_per_pixel, from_arches)
    return Structure(points(back), points(rebar), points(arches), quality)


def _steel(columns: Columns, kind: str) -> np.ndarray:
    """Columns and rows. A piece's score is the area of its mark, which an unsure place spreads but keeps."""
    reach = round(2 * STEEL_COLUMNS[kind])
    near = sliding_window_view(np.pad(columns.anywhere[kind], reach), 2 * reach + 1)
    scores = near.sum(axis=1) / (STEEL_COLUMNS[kind] * np.sqrt(2 * np.pi))
    peaks = np.flatnonzero((near.argmax(axis=1) == reach) & (scores >= columns.thresholds[kind]))
    shift = near[peaks] @ np.arange(-reach, reach + 1) / near[peaks].sum(axis=1)
    return np.array([peaks + 0.5 + shift, columns.rows[kind][peaks]])


def _without_scraps(rows: np.ndarray) -> np.ndarray:
    runs = np.cumsum(~(np.abs(np.diff(rows, prepend=np.nan)) <= _MOST_JUMP_ROWS))
    return np.where(np.bincount(runs)[runs] >= _LEAST_RUN, rows, np.nan)
