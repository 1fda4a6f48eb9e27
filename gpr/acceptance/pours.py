"""A verdict for each pour or ring: rejected only on what is certain, accepted only on what is known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from gpr.acceptance.bodies import Body, Member, Quantity
from gpr.survey.criteria import Criteria
from gpr.survey.grading.antennas import assessed_length, best_sections, by_position
from gpr.survey.grading.cavities import CAVITIES
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.grading.sections import Section, SteelCount
from gpr.survey.grading.thickness import LEAST_SEEN, Shares
from gpr.survey.survey import Survey

PourVerdict = Literal["accepted", "rejected", "undecided"]

#: A defect that reaches no further than this into a pour is its neighbour's: a box's end is no surer.
_OVERRUN_M = 0.1
#: How far off the radar's cover may be.
COVER_DOUBT_M = 0.01


class Reason(NamedTuple):
    """Why a pour is rejected, or cannot be decided."""

    rejects: bool
    #: The end of a phrase's key.
    key: str
    #: Where it holds, if it is a matter of single lines.
    position: str = ""
    defect: Defect | None = None
    value: float | None = None
    limit: float | None = None


class _Part(NamedTuple):
    """One position's stretch of one design within a pour."""

    position: str
    section: Section
    assessed_m: float

    @property
    def length_m(self) -> float:
        return self.section.end - self.section.start

    @property
    def measured_m(self) -> float:
        return self.length_m * self.section.shares.measured


@dataclass(frozen=True)
class PourSteel:
    """The worst that any line shows: the widest spacing for its design, and the least cover."""

    spacing_m: float | None
    design_spacing_m: float | None
    cover_m: float | None


@dataclass(frozen=True)
class Pour:
    """Shares are of its length on all lines together."""

    number: int
    start: float
    end: float
    #: Of the lines on which it is judged.
    positions: tuple[str, ...]
    defects: tuple[Defect, ...]
    assessed_share: float
    shares: Shares
    #: The greatest, if the design changes within it.
    design_m: float | None
    mean_m: float | None
    least_m: float | None
    rebar: PourSteel
    arches: PourSteel
    #: Of its cavities. It needs the tunnel's section.
    grout: Quantity | None
    reasons: tuple[Reason, ...]

    @property
    def worst_grade(self) -> int | None:
        return max((defect.grade for defect in self.defects if defect.grade is not None), default=None)

    @property
    def verdict(self) -> PourVerdict:
        if any(reason.rejects for reason in self.reasons):
            return "rejected"
        return "undecided" if self.reasons else "accepted"


def pours_of(results: Results, bodies: Sequence[Body]) -> list[Pour]:
    """Those that the survey enters, by rising chainage. There are none unless the survey gives them."""
    survey = results.record.survey
    placed = [line for line in results.lines if line.track.unit == "chainage"]
    ends = [end for line in placed for end in line.extent or ()]
    spans = survey.tunnel.pours.within(min(ends), max(ends)) if survey.tunnel.pours and ends else []
    if not spans:
        return []
    joints = np.array([*(start for _, start, _ in spans), spans[-1][2]])
    parts: list[list[_Part]] = [[] for _ in spans]
    # Files with a chainage and no position are taken together: nothing says that they lie apart.
    unnamed = [line for line in placed if not line.track.position]
    for lines in [*by_position(placed).values(), *[unnamed] * bool(unnamed)]:
        for part in _parts(lines, joints, survey):
            parts[joints.searchsorted(part.section.start, "right") - 1].append(part)
    defects: list[list[Defect]] = [[] for _ in spans]
    for defect in (defect for line in placed for defect in line.defects):
        overrun_m = min(_OVERRUN_M, (defect.end - defect.start) / 2)
        first, last = joints.searchsorted([defect.start + overrun_m, defect.end - overrun_m], "right") - 1
        for own in defects[max(first, 0) : last + 1]:
            own.append(defect)
    members = {member.defect.number: member for body in bodies for member in body.members}
    return [
        _pour(span, own, found, members, survey.rules.criteria)
        for span, own, found in zip(spans, parts, defects, strict=True)
    ]


def _parts(lines: list[LineResult], joints: np.ndarray, survey: Survey) -> Iterator[_Part]:
    position = lines[0].track.position
    edges = np.union1d(joints, lines[0].design.edges_m.clip(joints[0], joints[-1]).round(6))
    assessed_m = assessed_length(lines, edges[:-1], edges[1:]).tolist()
    for section, own_m in zip(best_sections(lines, edges.tolist(), survey), assessed_m, strict=True):
        yield _Part(position, section, own_m)


def _pour(
    span: tuple[int, float, float],
    parts: list[_Part],
    defects: list[Defect],
    members: dict[int, Member],
    criteria: Criteria,
) -> Pour:
    _, start, end = span
    defects = sorted(defects, key=lambda defect: defect.number)
    sections, length_m = [part.section for part in parts], sum(part.length_m for part in parts)
    cavities = [members[d.number] for d in defects if d.number in members and d.label in CAVITIES]
    reasons = [
        *_defect_reasons(defects, criteria),
        *_coverage_reasons(parts, criteria),
        *_thickness_reasons(parts, criteria),
        *(reason for part in parts for reason in _steel_reasons(part, criteria)),
    ]
    return Pour(
        *span,
        tuple(dict.fromkeys(part.position for part in parts)),
        tuple(defects),
        sum(part.assessed_m for part in parts) / length_m,
        _shares(parts),
        max((s.design_m for s in sections if s.design_m), default=None),
        _mean([(part.section.mean_m, part.measured_m) for part in parts]),
        min((s.least_m for s in sections if s.least_m is not None), default=None),
        _steel([section.rebar for section in sections]),
        _steel([section.arches for section in sections]),
        Quantity.of(cavities, start, end) if cavities else None,
        tuple(sorted(reasons, key=lambda reason: not reason.rejects)),
    )


def _mean(weighted: Sequence[tuple[float | None, float]]) -> float | None:
    known = [(value, weight) for value, weight in weighted if value is not None and weight]
    return sum(value * weight for value, weight in known) / sum(w for _, w in known) if known else None


def pooled_shares(stretches: Sequence[tuple[Shares, float]]) -> Shares:
    """Of stretches together, each given with its length. Too few points give no rate."""
    length = sum(own for _, own in stretches)
    measured = sum(shares.measured * own for shares, own in stretches) / (length or 1)
    rated = [(shares, shares.measured * own) for shares, own in stretches if shares.passed is not None]
    if sum(weight for _, weight in rated) < LEAST_SEEN * length:
        rated = []
    parts = ("passed", "failed", "undecided")
    return Shares(measured, *(_mean([(getattr(s, name), weight) for s, weight in rated]) for name in parts))


def _shares(parts: Sequence[_Part]) -> Shares:
    return pooled_shares([(part.section.shares, part.length_m) for part in parts])


def _steel(counts: Sequence[SteelCount]) -> PourSteel:
    counts = [count for count in counts if count.design_spacing_m != 0]
    spaced = [count for count in counts if count.spacing_m] or counts
    widest = max(spaced, key=lambda c: (c.spacing_m or 0) / (c.design_spacing_m or 1), default=None)
    cover_m = min((count.cover_m for count in counts if count.cover_m is not None), default=None)
    return (
        PourSteel(widest.spacing_m, widest.design_spacing_m, cover_m)
        if widest
        else PourSteel(None, None, None)
    )


def _defect_reasons(defects: Sequence[Defect], criteria: Criteria) -> Iterator[Reason]:
    for defect in defects:
        if defect.grade is None:
            yield Reason(criteria.worst_grade < 0 and defect.is_placed, "ungraded", defect=defect)
        elif defect.grade > criteria.worst_grade:
            yield Reason(True, "grade", defect=defect)
        elif defect.is_open:
            yield Reason(False, "open", defect=defect)


def _coverage_reasons(parts: Sequence[_Part], criteria: Criteria) -> Iterator[Reason]:
    for position in dict.fromkeys(part.position for part in parts):
        own = [part for part in parts if part.position == position]
        length_m = sum(part.length_m for part in own)
        if sum(part.assessed_m for part in own) < criteria.least_assessed * length_m - 1e-6:
            yield Reason(False, "unassessed", position)
        elif (
            _asks_thickness(criteria)
            and sum(p.measured_m for p in own) < criteria.least_measured * length_m - 1e-6
        ):
            yield Reason(False, "unmeasured", position)


def _asks_thickness(criteria: Criteria) -> bool:
    return bool(criteria.pass_rate or criteria.least_ratio or criteria.mean_ratio)


def _thickness_reasons(parts: Sequence[_Part], criteria: Criteria) -> Iterator[Reason]:
    if not _asks_thickness(criteria):
        return
    held = []
    for part in parts:
        section = part.section
        if not section.design_m:
            is_partial = any(p.section.design_m for p in parts if p.position == part.position)
            yield Reason(False, "part_design" if is_partial else "no_design", part.position)
        elif section.least_range_m and not section.is_calibrated:
            yield Reason(False, "uncalibrated", part.position)
        elif section.least_range_m and section.mean_range_m:
            held.append((part, np.divide(section.mean_range_m, section.design_m)))
            low, high = np.divide(section.least_range_m, section.design_m).tolist()
            if round(low, 3) < criteria.least_ratio:
                rejects = round(high, 3) < criteria.least_ratio
                limit_m = criteria.least_ratio * section.design_m
                yield Reason(
                    rejects,
                    "least" if rejects else "least_near",
                    part.position,
                    None,
                    section.least_m,
                    limit_m,
                )
    if not held:
        return
    # What is measured speaks for the whole pour only if there is enough of it.
    share = sum(part.measured_m for part, _ in held) / sum(part.length_m for part in parts)
    is_enough = share >= criteria.least_measured
    low, high = np.average([ratios for _, ratios in held], 0, [part.measured_m for part, _ in held]).round(3)
    if low < criteria.mean_ratio:
        rejects = bool(is_enough and high < criteria.mean_ratio)
        mean = _mean([((p.section.mean_m or 0) / (p.section.design_m or 1), p.measured_m) for p, _ in held])
        yield Reason(rejects, "mean" if rejects else "mean_near", value=mean, limit=criteria.mean_ratio)
    passed, failed = (shares := _shares(parts)).passed, shares.failed
    if passed is None or failed is None:
        yield from [Reason(False, "no_rate")] * bool(criteria.pass_rate)
    elif passed < criteria.pass_rate - 1e-9:
        failed *= 1 if is_enough else share
        rejects = failed > 1 - criteria.pass_rate + 1e-9
        value = 1 - failed if rejects else passed
        yield Reason(rejects, "rate" if rejects else "rate_near", value=value, limit=criteria.pass_rate)


def _steel_reasons(part: _Part, criteria: Criteria) -> Iterator[Reason]:
    position, section = part.position, part.section
    for kind, steel in (("rebar", section.rebar), ("arches", section.arches)):
        # A stretch shorter than this may hold none of the steel as designed.
        if not (design_m := steel.design_spacing_m) or part.length_m < design_m:
            continue
        widest_m = design_m * (1 + criteria.spacing_tolerance)
        if steel.count is None:
            yield Reason(False, f"{kind}_uncounted", position)
        elif steel.spacing_m and round(steel.spacing_m, 2) > round(widest_m, 2):
            yield Reason(True, f"{kind}_spacing", position, None, steel.spacing_m, widest_m)
        elif steel.verdict == "too_few" and steel.count + 1 < steel.seen / widest_m:
            yield Reason(True, f"{kind}_count", position, None, steel.count, steel.design_count)
    if section.rebar.design_spacing_m and section.rebar.count and criteria.least_cover_m:
        cover_m, least_m = section.rebar.cover_m, criteria.least_cover_m
        if cover_m is None or not section.is_calibrated:
            yield Reason(False, "cover_unknown", position)
        elif cover_m - COVER_DOUBT_M < least_m:
            rejects = cover_m + COVER_DOUBT_M < least_m
            yield Reason(rejects, "cover" if rejects else "cover_near", position, None, cover_m, least_m)
