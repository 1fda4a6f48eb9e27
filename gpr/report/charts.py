"""The geometry of the unrolled plan and of the thickness charts. The template draws them as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gpr.plot.axes import ticks
from gpr.processing.estimators.curves import true_runs
from gpr.report.naming import Naming
from gpr.report.table import text_width
from gpr.survey.chainage import format_chainage
from gpr.survey.grading.coverage import unassessed_for
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.positions import position_key

WIDTH, CHART_HEIGHT = 860, 120
_SHEET_M, _MOST_SHEETS = 200, 10
#: A long line's chart shows the range of each of this many bins.
_BINS = 430
#: The room for a lane's name, in Latin letters.
_NAME_WIDTH = 18

#: Left edge and width.
Bar = tuple[float, float]
Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class Along:
    low: float
    high: float

    def x(self, place: ArrayLike) -> np.ndarray:
        return (np.subtract(place, self.low) / (self.high - self.low) * WIDTH).clip(0, WIDTH).round(1)

    def bar(self, start: float, end: float, least: float = 1.0) -> Bar | None:
        if end <= self.low or start >= self.high:
            return None
        left, right = self.x([start, end]).tolist()
        return min(left, WIDTH - least), round(max(right - left, least), 1)

    def bars(self, spans: ArrayLike) -> list[Bar]:
        inside = np.reshape(spans, (-1, 2))
        inside = inside[(inside[:, 1] > self.low) & (inside[:, 0] < self.high)]
        return [bar for span in inside.tolist() if (bar := self.bar(*span))]

    def ticks(self, unit: str, naming: Naming) -> Ticks:
        values = ticks(self.low, self.high, 8)
        if unit != "chainage":
            return [(float(self.x(value)), f"{value:.10g}") for value in values]
        found: Ticks = []
        for stretch in naming.alignment.stretches:  # round chainages, on each side of a break
            values = ticks(self.low + stretch.shift_m, self.high + stretch.shift_m, 8)
            digits = int(any(value % 1 for value in values))
            for value in values:
                x = float(self.x(at_m := value - stretch.shift_m))
                if stretch.from_m <= at_m <= stretch.to_m and (not found or x - found[-1][0] > WIDTH / 11):
                    found.append((x, format_chainage(value, stretch.prefix, digits)))
        return found


@dataclass(frozen=True)
class Lane:
    name: str
    #: The same in one or two rows that fit.
    rows: list[str]
    whole: list[Bar]
    blind: list[Bar]
    thin: list[Bar]
    checked: list[Bar]
    #: Each with its number, its colour, its description, and whether there is room to write the number.
    defects: list[tuple[Bar, int, str, str, bool]]


@dataclass(frozen=True)
class Sheet:
    unit: str
    ticks: Ticks
    lanes: list[Lane]


def plan(results: Results, naming: Naming) -> list[Sheet]:
    sheets = []
    for unit in ("chainage", "metres", "traces"):
        lines = [line for line in results.lines if line.track.unit == unit and line.length]
        ends = [end for line in lines for end in line.extent or ()]
        if not ends:
            continue
        count = 1 if unit == "traces" else min(math.ceil((max(ends) - min(ends)) / _SHEET_M), _MOST_SHEETS)
        edges = np.linspace(min(ends), max(ends), count + 1).tolist()
        for along in map(Along, edges, edges[1:]):
            lanes = [lane for line in lines if (lane := _lane(line, along, naming)).whole]
            for first in range(0, len(lanes), 24):  # a sheet must fit a page
                sheets.append(Sheet(unit, along.ticks(unit, naming), lanes[first : first + 24]))
    return sheets


def _thin_spans(line: LineResult) -> list[tuple[float, float]]:
    return [(stretch.start_m, stretch.end_m) for stretch in line.thin]


def _lane(line: LineResult, along: Along, naming: Naming) -> Lane:
    defects, written_to = [], -np.inf
    for defect in line.defects:
        if defect.is_placed and (bar := along.bar(defect.start, defect.end, least=2.5)):
            has_room = bar[0] + bar[1] / 2 - written_to > 9 * len(str(defect.number)) + 3
            written_to = bar[0] + bar[1] / 2 if has_room else written_to
            text = f"{defect.number}: {naming.label(defect.label)}, {naming.place(line, defect.start)}"
            defects.append((bar, defect.number, naming.colour(defect.label), text, has_room))
    spans = line.extent or (), unassessed_for(line.gaps, "defects"), _thin_spans(line), line.checked
    whole, blind, thin, checked = map(along.bars, spans)
    rows = list(map(_shortened, naming.line_parts(line)))
    return Lane(naming.line(line), rows, whole, blind, thin, checked, defects)


def _shortened(name: str) -> str:
    """Its end is kept, since that is where files' names differ."""
    end = name[-_NAME_WIDTH:]
    while text_width(end) > _NAME_WIDTH:
        end = end[1:]
    return name if end == name else f"\N{HORIZONTAL ELLIPSIS}{end[1:]}"


@dataclass(frozen=True)
class Chart:
    name: str
    unit: str
    ticks: Ticks
    depth_ticks: Ticks
    #: SVG paths.
    mean: str
    spread: str
    design: str
    blind: list[Bar]
    thin: list[Bar]
    corrected: list[Bar]
    cores: list[tuple[float, float]]


def thickness_charts(results: Results, naming: Naming) -> list[Chart]:
    return [
        _chart(results, line, naming) for line in results.lines if np.isfinite(line.thickness.trusted_m).any()
    ]


def _chart(results: Results, line: LineResult, naming: Naming) -> Chart:
    along, thickness = Along(*(line.extent or (0, 1))), line.thickness
    cores = [
        result.core
        for result in results.cores
        if line.track.unit == "chainage"
        and position_key(result.core.position) == position_key(line.track.position)
    ]
    values_m = np.concatenate([thickness.trusted_m, thickness.design_m, [core.thickness_m for core in cores]])
    low_m, high_m = max(np.nanmin(values_m) - 0.04, 0), np.nanmax(values_m) + 0.04

    def y(thickness_m: ArrayLike) -> np.ndarray:
        return ((high_m - np.asarray(thickness_m)) / (high_m - low_m) * CHART_HEIGHT).round(1)

    at = thickness.back.at
    step = max(line.length / _BINS, float(np.median(np.diff(at))) if len(at) > 1 else 0)
    bins = np.round((at - at[0]) / step + 1e-6).astype(int)
    xs = along.x(at[0] + step * np.arange(bins[-1] + 1))
    (least, mean, most), (_, _, design) = (
        _binned(bins, v) for v in (thickness.trusted_m, thickness.design_m)
    )
    runs = [slice(*run) for run in true_runs(np.isfinite(mean))]
    outlines = (_path([*xs[r], *xs[r][::-1]], [*y(least[r]), *y(most[r])[::-1]]) + "z" for r in runs)
    return Chart(
        naming.line(line),
        line.track.unit,
        along.ticks(line.track.unit, naming),
        [(float(y(cm / 100)), f"{cm:g}") for cm in ticks(100 * low_m, 100 * high_m, 5)],
        "".join(_path(xs[run], y(mean[run])) + "h0" for run in runs),
        "".join(outlines) if len(xs) < len(at) else "",
        "".join(_path(xs[a:b], y(design[a:b])) for a, b in true_runs(np.isfinite(design))),
        along.bars(unassessed_for(line.gaps, "defects", "thickness")),
        along.bars(_thin_spans(line)) if len(line.thin) < _BINS / 4 else [],  # more would shade it all
        along.bars(line.corrected),
        [
            (float(along.x(core.at_m)), float(y(core.thickness_m)))
            for core in cores
            if along.low <= core.at_m <= along.high
        ],
    )


def _binned(bins: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The least, the mean and the greatest in each bin; NaN in an empty one."""
    least, most = np.full((2, bins[-1] + 1), np.nan)
    np.fmin.at(least, bins, values)
    np.fmax.at(most, bins, values)
    counts = np.bincount(bins, np.isfinite(values))
    return least, np.bincount(bins, np.nan_to_num(values)) / np.where(counts, counts, np.nan), most


def _path(xs: Sequence[float] | np.ndarray, ys: Sequence[float] | np.ndarray) -> str:
    return "M" + " ".join(f"{x:g},{y:g}" for x, y in zip(xs, ys, strict=True))
