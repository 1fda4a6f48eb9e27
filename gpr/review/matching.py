"""Which of a model's findings a judgement stands for, also after another model or threshold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpr.lining.findings import Finding
from gpr.review.edits import Box, Judgement, Source
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.spans import difference, total_length, union

#: Two boxes are at one depth if they share this much of the lower one's height.
_SAME_DEPTH = 0.3
#: What a finding has beyond a judged place is a new one, if longer than this or than what they share.
_REST_M, _REST_TRACES = 1.0, 50.0
_SAME_BOX = 0.5


@dataclass(frozen=True)
class Patch:
    """A box on the line's axes, where the files that overlap can be compared."""

    run: int
    is_placed: bool
    start: float
    end: float
    upper: float
    lower: float

    def meets(self, other: "Patch") -> bool:
        if self.run != other.run and not (self.is_placed and other.is_placed):
            return False
        height = min(self.lower - self.upper, other.lower - other.upper)
        along, down = self.shared(other)
        return along > 0 and down > _SAME_DEPTH * height

    def likeness(self, other: "Patch") -> float:
        """Intersection over union."""
        along, down = self.shared(other)
        areas = sum((p.end - p.start) * (p.lower - p.upper) for p in (self, other))
        return along * down / (areas - along * down) if along and down else 0.0

    def shared(self, other: "Patch") -> tuple[float, float]:
        return (
            max(min(self.end, other.end) - max(self.start, other.start), 0),
            max(min(self.lower, other.lower) - max(self.upper, other.upper), 0),
        )


def patches_of(file: FileResult, boxes: Sequence[Box | Finding]) -> list[Patch]:
    x0, y0, x1, y1 = np.array([(box.x0, box.y0, box.x1, box.y1) for box in boxes]).reshape(-1, 4).T
    starts, ends = np.sort(file.placement.place([x0, x1]), axis=0)
    columns = file.is_placed((x0 + x1) / 2), starts, ends, file.time(y0), file.time(y1)
    return [Patch(file.index, *row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def unanswered(files: Sequence[FileResult], judgements: Sequence[Judgement]) -> list[list[Finding]]:
    """For each file of a line, the model's findings, or parts of them, that no judgement stands for."""
    claims = placed(files, [judgement.claims for judgement in judgements])
    spares = placed(files, [judgement.spares for judgement in judgements])
    starts = np.array([min((p.start for p in own), default=np.inf) for own in claims])
    ends = np.array([max((p.end for p in own), default=-np.inf) for own in claims])
    by_file = []
    for file in files:
        found, findings = file.assessment.findings, list[Finding]()
        rest = _REST_TRACES if file.placement.source == "none" else _REST_M
        for finding, patch in zip(found, patches_of(file, found), strict=True):
            left = [patch]
            # One by one and oldest first, so that a new verdict never changes what an earlier one left.
            for i in np.flatnonzero((starts < patch.end) & (ends > patch.start)):
                left = [piece for whole in left for piece in _unanswered(whole, claims[i], spares[i], rest)]
            findings += [finding if piece is patch else _cut(file, finding, piece) for piece in left]
        by_file.append(findings)
    return by_file


def is_same_echo(file: FileResult, first: Judgement, second: Judgement) -> bool:
    """Whether two judgements, of which neither knew the other, are on one echo of this file."""
    a, b = (placed([file], [j.boxes + j.answers, j.spares]) for j in (first, second))
    return any(
        p.meets(q) and 2 * p.shared(q)[0] > min(p.end - p.start, q.end - q.start)
        for p in a[0]
        for q in b[0]
        if not _is_spared(q, [p], a[1]) and not _is_spared(p, [q], b[1])
    )


def placed(files: Iterable[FileResult], groups: Sequence[Sequence[Box]]) -> list[list[Patch]]:
    """Each group's boxes that lie in these files."""
    by_source: dict[str, list[tuple[int, Box]]] = {}
    for index, boxes in enumerate(groups):
        for box in boxes:
            by_source.setdefault(box.source.key, []).append((index, box))
    placed: list[list[Patch]] = [[] for _ in groups]
    for one in files:
        own = by_source.get(Source.of(one).key, [])
        for (index, _), patch in zip(own, patches_of(one, [box for _, box in own]), strict=True):
            placed[index].append(patch)
    return placed


def _unanswered(patch: Patch, claims: list[Patch], spares: list[Patch], rest: float) -> list[Patch]:
    """What is left of a model's finding beside one judgement."""
    met = [claim for claim in claims if claim.meets(patch)]
    if not met or _is_spared(patch, met, spares):
        return [patch]
    if any(claim.start <= patch.start and patch.end <= claim.end for claim in met):
        return []
    left = difference(union([(patch.start, patch.end)]), union((claim.start, claim.end) for claim in met))
    least = min(rest, patch.end - patch.start - total_length(left))
    return [replace(patch, start=start, end=end) for start, end in left.tolist() if end - start > least]


def _cut(file: FileResult, finding: Finding, piece: Patch) -> Finding:
    x0, x1 = sorted(file.placement.trace([piece.start, piece.end]).tolist())
    return replace(finding, x0=x0, x1=x1)


def _is_spared(patch: Patch, claims: list[Patch], spares: list[Patch]) -> bool:
    return max(map(patch.likeness, spares), default=0) >= max(_SAME_BOX, *map(patch.likeness, claims))
