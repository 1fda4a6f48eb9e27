"""The geometry of the unrolled plan and of the thickness charts. The page and the document each draw it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gpr.acceptance import Acceptance
from gpr.plot.axes import ticks
from gpr.processing.estimators.curves import true_runs
from gpr.report.naming import Naming
from gpr.report.table import text_width
from gpr.survey.grading.coverage import blind_spans, doubtful_spans, unassessed_for
from gpr.survey.grading.picks import THICKNESS_STEP_M
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.grading.spans import difference, union
from gpr.survey.grading.thickness import point_spans
from gpr.survey.positions import position_key

WIDTH, CHART_HEIGHT = 860, 120
#: Of what the plan and the charts show, by its phrase's key.
COLOURS = {
    "assessed": "#dce8f1", "checked": "#b4e0c2", "doubtful": "#f3dfae", "unassessed": "#8a94a3",
    "under_design": "#6b3fa0", "one_body": "#c9bfc6", "measured": "#1565a8", "range": "#c4d9ea",
    "design": "#c62f25", "core": "#1c2733", "thin_points": "#c5a6ea", "unmeasured": "#5a6675",
    "corrected": "#0e8f8f", "pour_accepted": "#a9dcb6", "pour_rejected": "#f2a59d",
    "pour_undecided": "#dfe3e9",
}  # fmt: skip
_SHEET_M, _MOST_SHEETS = 200, 10
#: A long line's chart shows the range of each of this many bins.
_BINS = 430
#: The room for a lane's name, in Latin letters.
_NAME_WIDTH = 18

#: Left edge and width.
Bar = tuple[float, float]
Ticks = list[tuple[float, str]]
#: Points, as rows of x and y.
Curve = np.ndarray


class KeyEntry(NamedTuple):
    text: str
    colour: str
    #: A key of `COLOURS`, or empty for a class of defect.
    kind: str = ""


class Marker(NamedTuple):
    """A defect or a pour on the plan."""

    bar: Bar
    number: int
    colour: str
    text: str
    #: Whether there is room to write its number.
    has_room: bool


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
        """Each is wide enough to see, and those that then touch are one: none is ever left out."""
        inside = np.reshape(spans, (-1, 2))
        left, right = self.x(inside[(inside[:, 1] > self.low) & (inside[:, 0] < self.high)]).T
        left = np.minimum(left, WIDTH - 1)
        merged = union(np.column_stack([left, np.maximum(right, left + 1)]))
        return [(start, round(end - start, 1)) for start, end in merged.tolist()]

    def ticks(self, unit: str, naming: Naming, most: int = 8) -> Ticks:
        values = ticks(self.low, self.high, most)
        if unit != "chainage":
            return [(float(self.x(value)), f"{value:.10g}") for value in values]
        found: Ticks = []
        for stretch in naming.alignment.stretches:  # round chainages, on each side of a break
            values = ticks(self.low + stretch.shift_m, self.high + stretch.shift_m, most)
            digits = int(any(value % 1 for value in values))
            for value in values:
                x = float(self.x(at_m := value - stretch.shift_m))
                is_apart = not found or x - found[-1][0] > WIDTH / (1.4 * most)
                if stretch.from_m <= at_m <= stretch.to_m and is_apart:
                    is_end = at_m == stretch.to_m
                    found.append((x, naming.chainage(at_m, is_end, digits)))
        return found


@dataclass(frozen=True)
class Lane:
    name: str
    #: The same in one or two rows that fit.
    rows: list[str]
    #: By their keys in `COLOURS`, each drawn over those before it.
    bands: dict[str, list[Bar]]
    thin: list[Bar]
    defects: list[Marker]
    #: Where a body goes on to the lane above, and to the lane below.
    above: list[Bar]
    below: list[Bar]


@dataclass(frozen=True)
class Sheet:
    unit: str
    ticks: Ticks
    lanes: list[Lane]
    #: Each is coloured by its verdict.
    pours: list[Marker]


def plan_lines(results: Results, unit: str) -> list[LineResult]:
    """From left to right round the tunnel."""
    arc_m = results.record.survey.tunnel.arc_m
    lines = [line for line in results.lines if line.track.unit == unit and line.length]
    return sorted(lines, key=lambda line: np.inf if (at_m := arc_m(line.track.position)) is None else at_m)


def plan(results: Results, acceptance: Acceptance, naming: Naming) -> list[Sheet]:
    sheets = []
    for unit in ("chainage", "metres", "traces"):
        lines = plan_lines(results, unit)
        ends = [end for line in lines for end in line.extent or ()]
        if not ends:
            continue
        joins = _joins(lines, acceptance)
        count = 1 if unit == "traces" else min(math.ceil((max(ends) - min(ends)) / _SHEET_M), _MOST_SHEETS)
        edges = np.linspace(min(ends), max(ends), count + 1).tolist()
        for along in map(Along, edges, edges[1:]):
            lanes = [_lane(line, along, naming, joins[i], joins[i + 1]) for i, line in enumerate(lines)]
            lanes = [lane for lane in lanes if lane.bands["assessed"]]
            pours = _pours(acceptance, along, naming) if unit == "chainage" else []
            for first in range(0, len(lanes), 24):  # a sheet must fit a page
                sheets.append(Sheet(unit, along.ticks(unit, naming), lanes[first : first + 24], pours))
    return sheets


def plan_key(sheets: Sequence[Sheet], naming: Naming) -> list[KeyEntry]:
    lanes = [lane for sheet in sheets for lane in sheet.lanes]
    kinds = ["under_design", "assessed", "unassessed"]
    kinds += [kind for kind in ("doubtful", "checked") if any(lane.bands[kind] for lane in lanes)]
    kinds += ["one_body"] * any(lane.above for lane in lanes)
    kinds += ["pour_accepted", "pour_rejected", "pour_undecided"] * any(sheet.pours for sheet in sheets)
    return [
        *(KeyEntry(naming.label(label), naming.colour(label)) for label in naming.classes),
        *_key(kinds, naming),
    ]


def _key(kinds: Sequence[str], naming: Naming) -> list[KeyEntry]:
    return [KeyEntry(naming.words(kind), COLOURS[kind], kind) for kind in kinds]


def _joins(lines: list[LineResult], acceptance: Acceptance) -> list[list[tuple[float, float]]]:
    """For the edge above each lane, and below the last: the stretches over which a body crosses it."""
    joins: list[list[tuple[float, float]]] = [[] for _ in range(len(lines) + 1)]
    lane_of = {line: index for index, line in enumerate(lines)}
    for body in acceptance.bodies:
        lanes = [lane_of[member.line] for member in body.members if member.line in lane_of]
        for edge in joins[min(lanes, default=0) + 1 : max(lanes, default=0) + 1]:
            edge.append((body.start, body.end))
    return joins


def _markers(
    along: Along, things: Sequence[tuple[float, float, int, str, str]], least: float
) -> list[Marker]:
    markers, written_to = [], -np.inf
    for start, end, number, colour, text in things:
        if bar := along.bar(start, end, least):
            has_room = bar[0] + bar[1] / 2 - written_to > 9 * len(str(number)) + 3
            written_to = bar[0] + bar[1] / 2 if has_room else written_to
            markers.append(Marker(bar, number, colour, text, has_room))
    return markers


def _pours(acceptance: Acceptance, along: Along, naming: Naming) -> list[Marker]:
    pours = [
        (pour.start, pour.end, pour.number, COLOURS[kind], f"{pour.number}: {naming.words(kind)}")
        for pour in acceptance.pours
        if pour.end > along.low and pour.start < along.high
        for kind in [f"pour_{pour.verdict}"]
    ]
    return _markers(along, pours, least=0.5)


def _lane(line: LineResult, along: Along, naming: Naming, above: ArrayLike, below: ArrayLike) -> Lane:
    defects = [
        (d.start, d.end, d.number, naming.colour(d.label), text)
        for d in line.seen
        if d.is_placed and d.end > along.low and d.start < along.high
        for text in [f"{d.number}: {naming.label(d.label)}, {naming.place(line, d.start)}"]
    ]
    spans = {
        "assessed": line.extent or (),
        "checked": line.checked,
        "doubtful": doubtful_spans(line.gaps),
        "unassessed": blind_spans(line.gaps),
    }
    return Lane(
        naming.line(line),
        list(map(_shortened, naming.line_parts(line))),
        {kind: along.bars(own) for kind, own in spans.items()},
        along.bars([(stretch.start_m, stretch.end_m) for stretch in line.thin]),
        _markers(along, defects, least=2.5),
        along.bars(above),
        along.bars(below),
    )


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
    mean: list[Curve]
    #: Outlines of what the thickness may be: its own range, and its spread within a long line's bin.
    ranges: list[Curve]
    design: list[Curve]
    blind: list[Bar]
    #: Where points fail, and where there are none. Both show however short they are on a long line.
    thin: list[Bar]
    unmeasured: list[Bar]
    corrected: list[Bar]
    cores: list[tuple[float, float]]


def thickness_charts(results: Results, naming: Naming) -> list[Chart]:
    return [
        _chart(results, line, naming) for line in results.lines if np.isfinite(line.thickness.trusted_m).any()
    ]


def thickness_key(charts: Sequence[Chart], naming: Naming) -> list[KeyEntry]:
    kinds = ["measured", "range", "design", "core", "thin_points", "unmeasured", "unassessed"]
    return _key(kinds + ["corrected"] * any(chart.corrected for chart in charts), naming) * bool(charts)


def _chart(results: Results, line: LineResult, naming: Naming) -> Chart:
    along, thickness = Along(*(line.extent or (0, 1))), line.thickness
    cores = [
        result.core
        for result in results.cores
        if line.track.unit == "chainage"
        and position_key(result.core.position) == position_key(line.track.position)
    ]
    values_m = np.concatenate([thickness.least_m, thickness.most_m, thickness.trusted_m, thickness.design_m])
    values_m = np.append(values_m, [core.thickness_m for core in cores])
    low_m, high_m = max(np.nanmin(values_m) - 0.03, 0), np.nanmax(values_m) + 0.02

    def y(thickness_m: ArrayLike) -> np.ndarray:
        return ((high_m - np.asarray(thickness_m)) / (high_m - low_m) * CHART_HEIGHT).round(1)

    at = thickness.back.at
    step = max(line.length / _BINS, float(np.median(np.diff(at))) if len(at) > 1 else 0)
    bins = np.round((at - at[0]) / step + 1e-6).astype(int)
    xs = along.x(at[0] + step * np.arange(bins[-1] + 1))
    least = _binned(bins, np.fmin(thickness.least_m, thickness.trusted_m))[0]
    most = _binned(bins, np.fmax(thickness.most_m, thickness.trusted_m))[2]
    mean, design = _binned(bins, thickness.trusted_m)[1], _binned(bins, thickness.design_m)[2]
    is_measured = np.isfinite(thickness.trusted_m)
    # The curve is broken where most of a bin is unmeasured.
    runs = [slice(*run) for run in true_runs(2 * np.bincount(bins, is_measured) > np.bincount(bins))]
    measured = point_spans(at, is_measured)[1] if line.has_metres else at[true_runs(is_measured) - [0, 1]]
    unmeasured = difference(union([(along.low, along.high)]), union(measured))
    return Chart(
        naming.line(line),
        line.track.unit,
        along.ticks(line.track.unit, naming),
        [(float(y(cm / 100)), f"{cm:g}") for cm in ticks(100 * low_m, 100 * high_m, 5)],
        [np.column_stack([xs[run], y(mean[run])]) for run in runs],
        [
            np.column_stack([np.append(xs[a:b], xs[a:b][::-1]), y(np.append(least[a:b], most[a:b][::-1]))])
            for a, b in true_runs(np.isfinite(mean))
        ],
        [np.column_stack([xs[a:b], y(design[a:b])]) for a, b in true_runs(np.isfinite(design))],
        along.bars(unassessed_for(line.gaps, "defects", "thickness")),
        along.bars(point_spans(at, thickness.is_thin)[1]),
        along.bars(unmeasured[np.diff(unmeasured)[:, 0] > THICKNESS_STEP_M / 2]),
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
