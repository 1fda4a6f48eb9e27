"""From the boxes in a line's files to its findings, and from those to the defects of the report.

A finding is what a person judges: one box, or one for each file that it crosses. Confirmed findings of one
class that touch are one defect in the report, and stay apart in the review.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpr.lining.findings import Finding
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.spans import covers, union
from gpr.survey.inference.predictions import leading_label, overlap_groups
from gpr.survey.rules import Rules
from gpr.survey.verdicts import CONFIRMED, Origin, ReviewedFinding, Verdict

#: A box stops about this short of a file's end although the defect goes on.
_END_M = 0.25
#: Confirmed findings of one class this near each other are one defect.
_TOUCHING = 0.01


def box_key(digest: str, channel: int, x0: float, y0: float, x1: float, y1: float) -> str:
    """A box's identity. It follows from the file's bytes, so that no change of the survey alters it."""
    return hashlib.sha256(f"{digest} {channel} {x0:.3f} {y0:.3f} {x1:.3f} {y1:.3f}".encode()).hexdigest()[:16]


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

    @property
    def key(self) -> str:
        if isinstance(f := self.finding, ReviewedFinding):
            return f.key
        return box_key(self.source.digest, self.source.reading.channel or 0, f.x0, f.y0, f.x1, f.y1)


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
    #: The greatest height of a gap or void, if the model gave one, and its range.
    height_m: float | None = None
    least_height_m: float | None = None
    most_height_m: float | None = None
    #: The range of `top_m`, and the design thickness there.
    least_top_m: float | None = None
    most_top_m: float | None = None
    design_m: float | None = None
    #: `grade` is the worse of these.
    length_grade: int | None = None
    thickness_grade: int | None = None
    #: The other lines of its position that show it too.
    also_seen: tuple[str, ...] = ()
    #: The findings that it joins, in order, if they are several.
    joined: tuple["Defect", ...] = ()

    @property
    def findings(self) -> tuple["Defect", ...]:
        """As the review lists them, each with this defect's number."""
        return tuple(replace(finding, number=self.number) for finding in self.joined) or (self,)

    @property
    def key(self) -> str:
        """A finding keeps it through verdicts, changes and new runs. A defect has its first finding's."""
        if self.joined:
            return self.joined[0].key
        first = (finding.key for finding in self._judged if finding.key == finding.judgement)
        return next(first, None) or min(part.key for part in self.parts)

    @property
    def is_placed(self) -> bool:
        return self.parts[0].is_placed

    @property
    def times(self) -> tuple[float, float]:
        """Of its box's upper and lower edge."""
        edges = [time for part in self.parts for time in part.times.tolist()]
        return min(edges), max(edges)

    @property
    def judgement(self) -> str | None:
        """The key of the review's edit that holds this finding. One that is still the model's has none."""
        return next((finding.judgement for finding in self._judged), None)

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
    recorded = union((low - _END_M / 2, high + _END_M / 2) for low, high in (p.placement.span for p in files))
    findings = [
        _defect(group, has_metres, recorded, rules) for group in overlap_groups(parts, _reach, _is_same)
    ]

    def joining(group: list[Defect]) -> Defect:
        whole = _defect([part for finding in group for part in finding.parts], has_metres, recorded, rules)
        return replace(whole, joined=tuple(sorted(group, key=_reach)))

    groups = overlap_groups(findings, _reach, _is_one_defect)
    return [joining(group) if len(group) > 1 else group[0] for group in groups]


def _reach(item: DefectPart | Defect) -> tuple[float, float]:
    return item.start - _END_M, item.end + _END_M


def _greatest(values: Iterable[float | None]) -> float | None:
    return max((value for value in values if value is not None), default=None)


def _part(file: FileResult, finding: Finding) -> DefectPart:
    known = np.clip([finding.x0, finding.x1], *file.placement.known)
    is_placed = bool(known[1] > known[0])
    start, end = sorted(file.placement.place(known if is_placed else [finding.x0, finding.x1]).tolist())
    return DefectPart(file, finding, start, end, is_placed)


def _is_same(a: DefectPart, b: DefectPart) -> bool:
    """Whether two boxes that are near each other are one finding. `a` starts no later than `b`."""
    first, second = (p.finding.judgement if isinstance(p.finding, ReviewedFinding) else None for p in (a, b))
    return first == second and (first is not None or _is_continued(a, b))


def _is_one_defect(a: Defect, b: Defect) -> bool:
    """What a person has confirmed grows only by what a person has confirmed, of the same class."""
    if a.label != b.label or a.verdict not in CONFIRMED or b.verdict not in CONFIRMED:
        return False
    pairs = (sorted((first, second), key=_reach) for first in a.parts for second in b.parts)
    return any(_is_touching(*pair) for pair in pairs)


def _is_touching(a: DefectPart, b: DefectPart) -> bool:
    is_level = min(a.times[1], b.times[1]) > max(a.times[0], b.times[0])
    is_touching = is_level and a.is_placed == b.is_placed and b.start - a.end <= _TOUCHING
    return is_touching or (b.start - a.end <= 2 * _END_M and _is_continued(a, b))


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
    timed = (part for part in parts if part.source.is_timed and part.source.predictions.has_time_zero)
    tops_ns = [float(part.source.time(part.finding.top)) for part in timed]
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
        height_m=_greatest(part.finding.height_m for part in parts),
        least_height_m=_greatest(part.finding.least_height_m for part in parts),
        most_height_m=_greatest(part.finding.most_height_m for part in parts),
    )
