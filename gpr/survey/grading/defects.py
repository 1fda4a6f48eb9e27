"""From the findings of a line's files to its defects: one each, with place, length and grade."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpr.lining.findings import Finding
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.spans import covers, union
from gpr.survey.inference.predictions import leading_label, overlap_groups
from gpr.survey.rules import Rules
from gpr.survey.verdicts import CONFIRMED, Origin, ReviewedFinding, Verdict

#: A box stops about this short of a file's end although the defect goes on.
_END_M = 0.25
#: Judged boxes of one class this near each other are one defect.
_TOUCHING = 0.01


@dataclass(frozen=True)
class DefectPart:
    """A finding of one file, on the line's axes."""

    source: FileResult
    finding: Finding
    start: float
    end: float
    #: False where all of it lies before the first mark or after the last, so that its place is a guess.
    is_placed: bool

    @property
    def times(self) -> np.ndarray:
        return self.source.time([self.finding.y0, self.finding.y1])


@dataclass(frozen=True)
class Defect:
    #: The longest first.
    parts: tuple[DefectPart, ...]
    label: str
    score: float
    start: float
    end: float
    #: `None` where the line has no distances, or the defect no place.
    length_m: float | None
    #: The concrete that remains over it.
    top_m: float | None
    top_ns: float | None
    grade: int | None
    #: It reaches the end of the data, so it may be longer.
    is_open: bool
    #: Counted from 1 through the whole report.
    number: int = 0

    @property
    def is_placed(self) -> bool:
        return self.parts[0].is_placed

    @property
    def times(self) -> tuple[float, float]:
        """Of its box's upper and lower edge."""
        edges = [time for part in self.parts for time in part.times.tolist()]
        return min(edges), max(edges)

    @property
    def is_held(self) -> bool:
        """Whether it comes from the review, and no longer from the model."""
        return bool(self._judged)

    @property
    def verdict(self) -> Verdict:
        verdicts = [finding.verdict for finding in self._judged]
        return "drilling" if "drilling" in verdicts else verdicts[0] if verdicts else "unreviewed"

    @property
    def origin(self) -> Origin:
        origins = {finding.origin for finding in self._judged} or {"model"}
        return origins.pop() if len(origins) == 1 else "changed"

    @property
    def note(self) -> str:
        return "\n".join(dict.fromkeys(finding.note for finding in self._judged if finding.note))

    @property
    def _judged(self) -> list[ReviewedFinding]:
        return [part.finding for part in self.parts if isinstance(part.finding, ReviewedFinding)]


def defects_of(
    files: Sequence[FileResult], has_metres: bool, rules: Rules, *, rejected: bool = False
) -> list[Defect]:
    """Those that count, or those that a person has rejected."""
    parts = [
        _part(file, finding)
        for file in files
        for finding in (file.review.rejected if rejected else file.assessment.findings)
    ]
    groups = overlap_groups(parts, lambda part: (part.start - _END_M, part.end + _END_M), _is_same)
    recorded = union((low - _END_M / 2, high + _END_M / 2) for low, high in (p.placement.span for p in files))
    return [_defect(group, has_metres, recorded, rules) for group in groups]


def _part(file: FileResult, finding: Finding) -> DefectPart:
    known = np.clip([finding.x0, finding.x1], *file.placement.known)
    is_placed = bool(known[1] > known[0])
    start, end = sorted(file.placement.place(known if is_placed else [finding.x0, finding.x1]).tolist())
    return DefectPart(file, finding, start, end, is_placed)


def _is_same(a: DefectPart, b: DefectPart) -> bool:
    """`a` starts no later than `b`."""
    if isinstance(a.finding, ReviewedFinding) or isinstance(b.finding, ReviewedFinding):
        return _is_same_judged(a, b)
    return _is_continued(a, b)


def _is_same_judged(a: DefectPart, b: DefectPart) -> bool:
    """What a person has confirmed grows only by what a person has confirmed, of the same class."""
    first, second = a.finding, b.finding
    if not (isinstance(first, ReviewedFinding) and isinstance(second, ReviewedFinding)):
        return False
    if first.key == second.key:
        return True
    if first.label != second.label or not {first.verdict, second.verdict} <= set(CONFIRMED):
        return False
    is_level = min(a.times[1], b.times[1]) > max(a.times[0], b.times[0])
    is_touching = is_level and a.is_placed == b.is_placed and b.start - a.end <= _TOUCHING
    return is_touching or _is_continued(a, b)


def _is_continued(a: DefectPart, b: DefectPart) -> bool:
    if a.source is b.source or not (a.is_placed and b.is_placed):
        return False
    if min(a.times[1], b.times[1]) <= max(a.times[0], b.times[0]):
        return False
    shared = min(a.end, b.end) - b.start
    is_cut = a.end >= a.source.placement.span[1] - _END_M and b.start <= b.source.placement.span[0] + _END_M
    is_repeat = shared > 0 and (
        a.finding.label == b.finding.label or 2 * shared > min(a.end - a.start, b.end - b.start)
    )
    return is_cut or is_repeat


def _defect(parts: list[DefectPart], has_metres: bool, recorded: np.ndarray, rules: Rules) -> Defect:
    parts = sorted(parts, key=lambda part: part.start - part.end)
    start, end = min(part.start for part in parts), max(part.end for part in parts)
    label = leading_label([(part.finding, part.end - part.start) for part in parts])
    length_m = end - start if has_metres and parts[0].is_placed else None
    tops_m = [m for part in parts if np.isfinite(m := float(part.source.depth_m(part.finding.top)))]
    tops_ns = [float(p.source.time(p.finding.top)) for p in parts if p.source.assessment.timing]
    return Defect(
        tuple(parts),
        label,
        max(part.finding.score for part in parts),
        start,
        end,
        length_m,
        min(tops_m, default=None),
        min(tops_ns, default=None),
        rules.defect_grade(label, length_m),
        not covers(recorded, [start - _END_M, end + _END_M]).all(),
    )
