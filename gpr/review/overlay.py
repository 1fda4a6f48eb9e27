"""Laying a line's edits over what the model found in its files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpr.lining.findings import Finding
from gpr.lining.structure import Points
from gpr.review.edits import Box, Edit, Judgement, Source, Stroke
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.spans import difference, total_length, union
from gpr.survey.verdicts import ReviewedFinding, ReviewOverlay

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
        along, down = self._shared(other)
        return along > 0 and down > _SAME_DEPTH * height

    def likeness(self, other: "Patch") -> float:
        """Intersection over union."""
        along, down = self._shared(other)
        areas = sum((p.end - p.start) * (p.lower - p.upper) for p in (self, other))
        return along * down / (areas - along * down) if along and down else 0.0

    def _shared(self, other: "Patch") -> tuple[float, float]:
        return (
            max(min(self.end, other.end) - max(self.start, other.start), 0),
            max(min(self.lower, other.lower) - max(self.upper, other.upper), 0),
        )


def patches_of(file: FileResult, boxes: Sequence[Box | Finding]) -> list[Patch]:
    x0, y0, x1, y1 = np.array([(box.x0, box.y0, box.x1, box.y1) for box in boxes]).reshape(-1, 4).T
    starts, ends = np.sort(file.placement.place([x0, x1]), axis=0)
    columns = file.is_placed((x0 + x1) / 2), starts, ends, file.time(y0), file.time(y1)
    return [Patch(file.index, *row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def lay_over(files: Sequence[FileResult], edits: Mapping[str, Edit]) -> dict[int, FileResult]:
    """The files of one line as the review leaves them, by their index in the record."""
    judgements = {key: edit for key, edit in edits.items() if isinstance(edit, Judgement)}
    claims = _placed(files, [j.boxes + j.answers for j in judgements.values()])
    spares = _placed(files, [j.spares for j in judgements.values()])
    starts = np.array([min((p.start for p in own), default=np.inf) for own in claims])
    ends = np.array([max((p.end for p in own), default=-np.inf) for own in claims])
    laid = {}
    for file in files:
        source, found = Source.of(file).key, file.assessment
        rest = _REST_TRACES if file.placement.source == "none" else _REST_M
        findings: list[Finding] = []
        for finding, patch in zip(found.findings, patches_of(file, found.findings), strict=True):
            left = [patch]
            # One by one and oldest first, so that a new verdict never changes what an earlier one left.
            for i in np.flatnonzero((starts < patch.end) & (ends > patch.start)):
                left = [piece for whole in left for piece in _unanswered(whole, claims[i], spares[i], rest)]
            findings += [finding if piece is patch else _cut(file, finding, piece) for piece in left]
        judged = [
            ReviewedFinding(
                j.label,
                j.score,
                box.x0,
                box.y0,
                box.x1,
                box.y1,
                box.top,
                key=key,
                verdict=j.verdict,
                origin=j.origin,
                note=j.note,
            )
            for key, j in judgements.items()
            for box in j.boxes
            if box.source.key == source
        ]
        findings += [finding for finding in judged if finding.verdict != "rejected"]
        strokes = [edit for edit in edits.values() if isinstance(edit, Stroke) and edit.source.key == source]
        structure = replace(found.structure, back=_back(found.structure.back, strokes))
        assessment = replace(found, findings=sorted(findings, key=lambda f: f.x0), structure=structure)
        laid[file.index] = replace(
            file,
            predictions=replace(file.predictions, assessment=assessment),
            review=ReviewOverlay(
                tuple(finding for finding in judged if finding.verdict == "rejected"),
                _painted(strokes, ("checked",), "unchecked"),
                _painted(strokes, ("back", "no_back"), "model_back"),
            ),
        )
    return laid


def _placed(files: Sequence[FileResult], groups: Sequence[Sequence[Box]]) -> list[list[Patch]]:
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
    if not met or max(map(patch.likeness, spares), default=0) > max(_SAME_BOX, *map(patch.likeness, met)):
        return [patch]
    if any(claim.start <= patch.start and patch.end <= claim.end for claim in met):
        return []
    left = difference(union([(patch.start, patch.end)]), union((claim.start, claim.end) for claim in met))
    least = min(rest, patch.end - patch.start - total_length(left))
    return [replace(patch, start=start, end=end) for start, end in left.tolist() if end - start > least]


def _cut(file: FileResult, finding: Finding, piece: Patch) -> Finding:
    x0, x1 = sorted(file.placement.trace([piece.start, piece.end]).tolist())
    return replace(finding, x0=x0, x1=x1)


def _painted(strokes: Iterable[Stroke], on: tuple[str, ...], off: str) -> tuple[tuple[float, float], ...]:
    spans: list[list[float]] = []
    for stroke in strokes:
        span = [stroke.traces[0], stroke.traces[-1]]
        if stroke.kind in on:
            spans.append(span)
        elif stroke.kind == off:
            spans = difference(union(spans), union([span])).tolist()
    return tuple((first, last) for first, last in union(spans).tolist())


def _back(model: Points, strokes: Iterable[Stroke]) -> Points:
    samples = model.samples.copy()
    for stroke in strokes:
        inside = slice(
            model.traces.searchsorted(stroke.traces[0]), model.traces.searchsorted(stroke.traces[-1], "right")
        )
        if stroke.kind == "back":
            samples[inside] = np.interp(model.traces[inside], stroke.traces, stroke.samples)
        elif stroke.kind == "no_back":
            samples[inside] = np.nan
        elif stroke.kind == "model_back":
            samples[inside] = model.samples[inside]
    return Points(model.traces, samples)
