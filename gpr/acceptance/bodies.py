"""Defects in the round: findings on neighbouring lines as one body, with bounds on its area and volume."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gpr.survey.grading.antennas import assessed_length, by_position
from gpr.survey.grading.cavities import CAVITIES
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.inference.predictions import overlap_groups

_LOOSE = ("BM", "YBM")
#: What a defect is taken to measure across its line, at the least.
LEAST_WIDTH_M = 0.3
#: Lines further apart than this say nothing of what lies between them.
MOST_APART_M = 7.0
#: The part of its box that a wedge fills.
_WEDGE = 0.5

Range = tuple[float, float]


class _Placed(NamedTuple):
    #: `None` where the survey does not say where the line lies, so that it has no neighbours.
    arc_m: float | None
    line: LineResult
    defect: Defect


@dataclass(frozen=True)
class Member:
    """A defect, with the stretch of arc that it stands for in its body."""

    line: LineResult
    defect: Defect
    #: From the crown; on a line of unknown place, from that line.
    least_arc_m: Range
    most_arc_m: Range
    #: False if its greatest width or length is assumed, because no line there shows where it ends.
    is_bounded: bool

    def area_m2(self, start: float = -np.inf, end: float = np.inf) -> Range:
        """Of its part between two places."""
        length_m = max(min(self.defect.end, end) - max(self.defect.start, start), 0)
        (left, right), (far_left, far_right) = self.least_arc_m, self.most_arc_m
        return length_m * (right - left), length_m * (far_right - far_left)

    def volume_m3(self, start: float = -np.inf, end: float = np.inf) -> Range | None:
        defect, (least_m2, most_m2) = self.defect, self.area_m2(start, end)
        if defect.label not in CAVITIES or defect.least_height_m is None or defect.most_height_m is None:
            return None
        return _WEDGE * least_m2 * defect.least_height_m, most_m2 * defect.most_height_m


@dataclass(frozen=True)
class Body:
    number: int
    #: From left to right round the arc.
    members: tuple[Member, ...]

    @property
    def start(self) -> float:
        return min(member.defect.start for member in self.members)

    @property
    def end(self) -> float:
        return max(member.defect.end for member in self.members)


@dataclass(frozen=True)
class Quantity:
    """The sums over some members."""

    area_m2: Range
    #: `None` if none of them is a cavity with a measured height.
    volume_m3: Range | None
    #: The numbers of the cavities that the volume leaves out, since they have no height.
    unmeasured: tuple[int, ...]
    is_bounded: bool

    @classmethod
    def of(cls, members: Sequence[Member], start: float = -np.inf, end: float = np.inf) -> "Quantity":
        volumes = {m.defect.number: m.volume_m3(start, end) for m in members if m.defect.label in CAVITIES}
        known = [volume for volume in volumes.values() if volume]
        return cls(
            _sum([member.area_m2(start, end) for member in members]),
            _sum(known) if known else None,
            tuple(sorted(number for number, volume in volumes.items() if not volume)),
            all(member.is_bounded for member in members),
        )


def bodies_of(results: Results) -> list[Body]:
    """By rising chainage. There are none unless the survey gives the tunnel's section."""
    tunnel = results.record.survey.tunnel
    if not tunnel.has_section:
        return []
    arcs = ((tunnel.arc_m(key), lines) for key, lines in by_position(results.lines).items())
    lines_at = {arc_m: lines for arc_m, lines in arcs if arc_m is not None}
    pairs = [(left, right) for left, right in pairwise(sorted(lines_at)) if right - left <= MOST_APART_M]
    beside: dict[tuple[float | None, int], float] = {(left, 1): right for left, right in pairs} | {
        (right, -1): left for left, right in pairs
    }
    usual_m = max((right - left for left, right in pairs), default=MOST_APART_M / 2)

    def is_one(a: _Placed, b: _Placed) -> bool:
        is_beside = b.arc_m is not None and b.arc_m in (beside.get((a.arc_m, -1)), beside.get((a.arc_m, 1)))
        return is_beside and _can_join(a.defect, b.defect)

    def side(one: _Placed, way: int, group: Sequence[_Placed]) -> tuple[float, float, bool]:
        """The least and the greatest reach to one side, and whether a line shows the greatest."""
        arc_m, _, defect = one
        if arc_m is None or (next_m := beside.get((arc_m, way))) is None:
            return LEAST_WIDTH_M / 2, usual_m, False
        apart_m = abs(next_m - arc_m)
        if any(other.arc_m == next_m and is_one(one, other) for other in group):
            return apart_m / 2, apart_m / 2, True
        is_seen = assessed_length(lines_at[next_m], defect.start, defect.end) >= 0.9 * (
            defect.end - defect.start
        )
        return min(LEAST_WIDTH_M / 2, apart_m), apart_m, bool(is_seen)

    def member(one: _Placed, group: Sequence[_Placed]) -> Member:
        left, right = side(one, -1, group), side(one, 1, group)
        least_m, most_m = (((one.arc_m or 0) - left[i], (one.arc_m or 0) + right[i]) for i in (0, 1))
        is_bounded = left[2] and right[2] and not one.defect.is_open
        return Member(one.line, one.defect, least_m, most_m, is_bounded)

    found = [
        _Placed(tunnel.arc_m(line.track.position), line, defect)
        for line in results.lines
        if line.track.unit == "chainage"
        for defect in line.defects
        if defect.is_placed
    ]
    groups = overlap_groups(found, lambda one: (one.defect.start, one.defect.end), is_one)
    return [
        Body(number, tuple(member(one, group) for one in sorted(group, key=lambda one: one.arc_m or 0)))
        for number, group in enumerate(groups, 1)
    ]


def _can_join(a: Defect, b: Defect) -> bool:
    """They are of one kind, side by side, and at one depth."""
    is_alike = a.label == b.label or any(a.label in kind and b.label in kind for kind in (CAVITIES, _LOOSE))
    is_level = min(a.times[1], b.times[1]) > max(a.times[0], b.times[0])
    return is_alike and is_level and min(a.end, b.end) > max(a.start, b.start)


def _sum(ranges: Sequence[Range]) -> Range:
    return sum(least for least, _ in ranges), sum(most for _, most in ranges)
