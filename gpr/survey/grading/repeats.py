"""A defect that several antennas see over one position, counted once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpr.survey.grading.cavities import CAVITIES, with_height
from gpr.survey.grading.defects import Defect
from gpr.survey.inference.predictions import overlap_groups

#: Two runs place one defect this far apart at most.
_SLIP_M = 0.3
#: Two antennas agree this closely on its top, in metres, or in nanoseconds where either has no depth.
_TOP_M, _TOP_NS = 0.2, 3.5
#: An antenna that shows less of the length that they show together has missed a part.
_WHOLE = 0.7


@dataclass(frozen=True, eq=False)
class Sighting:
    """A defect of one line."""

    line: int
    index: int
    defect: Defect


def sightings_of(defects: Mapping[int, Sequence[Defect]]) -> list[list[Sighting]]:
    """The defects of one position's lines, grouped where they are one. The best seen of each comes first."""
    every = [Sighting(line, i, defect) for line, own in defects.items() for i, defect in enumerate(own)]
    groups = overlap_groups(every, lambda s: (s.defect.start, s.defect.end + _SLIP_M), _is_same)

    def ranked(group: list[Sighting]) -> list[Sighting]:
        whole_m = max(s.defect.end for s in group) - min(s.defect.start for s in group)

        def merit(sighting: Sighting) -> tuple[bool, bool, bool, float, float]:
            defect = sighting.defect
            is_whole = defect.end - defect.start >= _WHOLE * whole_m
            is_judged = defect.judgement is not None
            return defect.verdict == "drilling", is_judged, is_whole, _mhz(defect), defect.score

        return sorted(group, key=merit, reverse=True)

    return [ranked(group) for group in groups]


def combined(group: Sequence[Defect]) -> Defect:
    """The first, with the top and the height that have the narrowest ranges. It is not yet graded."""
    best = group[0]
    start, end = min(defect.start for defect in group), max(defect.end for defect in group)
    if best.end - best.start < _WHOLE * (end - start):
        is_open = any(defect.is_open for defect in group)
        best = replace(best, start=start, end=end, length_m=end - start, is_open=is_open)
    # A line may show it in pieces, and then its shallowest and its tallest piece speak for that line.
    lines = {_mhz(defect): [other for other in group if _mhz(other) == _mhz(defect)] for defect in group}
    tops = (min(pieces, key=lambda d: d.top_m or np.inf) for pieces in lines.values())
    top = min(tops, key=lambda d: _width(d.least_top_m, d.most_top_m))
    best = replace(
        best, top_m=top.top_m, top_ns=top.top_ns, least_top_m=top.least_top_m, most_top_m=top.most_top_m
    )
    heights = (max(pieces, key=lambda d: d.height_m or 0) for pieces in lines.values())
    tall = min(heights, key=lambda d: (d.height_m is None, _width(d.least_height_m, d.most_height_m)))
    if best.label not in CAVITIES or tall.height_m is None:
        return best
    return with_height(best, tall.height_m, tall.least_height_m, tall.most_height_m)


def _width(least: float | None, most: float | None) -> float:
    return np.inf if least is None or most is None else most - least


def _mhz(defect: Defect) -> float:
    return defect.parts[0].source.assessed_mhz


def _is_same(first: Sighting, second: Sighting) -> bool:
    a, b = first.defect, second.defect
    if first.line == second.line or not (a.is_placed and b.is_placed):
        return False
    if a.judgement and b.judgement and a.label != b.label:  # a person has told them apart
        return False
    shared_m = min(a.end, b.end) - max(a.start, b.start)
    if shared_m + _SLIP_M < min(a.end - a.start, b.end - b.start) / 2:
        return False
    if a.top_m is not None and b.top_m is not None:
        return abs(a.top_m - b.top_m) <= _TOP_M
    return a.top_ns is not None and b.top_ns is not None and abs(a.top_ns - b.top_ns) <= _TOP_NS
