"""Laying a line's edits over what the model found in its files."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from gpr.lining.findings import Finding
from gpr.lining.structure import Points
from gpr.review.edits import Box, Edit, Judgement, Source, SteelEdit, Stroke
from gpr.review.matching import unanswered
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.spans import covers, difference, union
from gpr.survey.verdicts import ReviewedFinding, ReviewOverlay


def lay_over(files: Sequence[FileResult], edits: Mapping[str, Edit]) -> dict[int, FileResult]:
    """The files of one line as the review leaves them, by their index in the record."""
    judgements = {key: edit for key, edit in edits.items() if isinstance(edit, Judgement)}
    judged, on_stretches = defaultdict[str, list[ReviewedFinding]](list), defaultdict[str, list[Edit]](list)
    for key, edit in edits.items():
        if isinstance(edit, Judgement):
            for box in edit.boxes:
                judged[box.source.key].append(_reviewed(key, edit, box))
        else:
            on_stretches[edit.source.key].append(edit)
    return {
        file.index: _laid(file, left, judged[Source.of(file).key], on_stretches[Source.of(file).key])
        for file, left in zip(files, unanswered(files, list(judgements.values())), strict=True)
    }


def _reviewed(key: str, j: Judgement, box: Box) -> ReviewedFinding:
    return ReviewedFinding(
        j.label, j.score, box.x0, box.y0, box.x1, box.y1, box.top, *box.heights_m,
        key=key if box is j.boxes[0] else box.key, judgement=key,
        verdict=j.verdict, origin=j.origin, note=j.note,
    )  # fmt: skip


def _laid(
    file: FileResult, left: list[Finding], judged: list[ReviewedFinding], edits: list[Edit]
) -> FileResult:
    found, strokes = file.assessment, [edit for edit in edits if isinstance(edit, Stroke)]
    rebar, arches = (
        [edit for edit in edits if isinstance(edit, SteelEdit) and edit.kind == kind]
        for kind in ("rebar", "arches")
    )
    findings = sorted([*left, *(f for f in judged if f.verdict != "rejected")], key=lambda f: f.x0)
    structure = replace(
        found.structure,
        back=_back(found.structure.back, strokes),
        rebar=_steel(found.structure.rebar, rebar),
        arches=_steel(found.structure.arches, arches),
    )
    return replace(
        file,
        predictions=replace(
            file.predictions, assessment=replace(found, findings=findings, structure=structure)
        ),
        review=ReviewOverlay(
            tuple(finding for finding in judged if finding.verdict == "rejected"),
            _painted((s.traces, s.kind == "checked") for s in strokes if s.kind.endswith("checked")),
            _painted((s.traces, s.kind != "model_back") for s in strokes if s.kind.endswith("back")),
            _painted((edit.traces, edit.pieces is not None) for edit in rebar),
            _painted((edit.traces, edit.pieces is not None) for edit in arches),
        ),
    )


def _painted(strokes: Iterable[tuple[tuple[float, ...], bool]]) -> tuple[tuple[float, float], ...]:
    """What is covered after each stretch in turn was painted, or rubbed out."""
    spans: list[list[float]] = []
    for traces, is_painted in strokes:
        span = [traces[0], traces[-1]]
        if is_painted:
            spans.append(span)
        else:
            spans = difference(union(spans), union([span])).tolist()
    return tuple((first, last) for first, last in union(spans).tolist())


def _steel(model: Points, edits: Iterable[SteelEdit]) -> Points:
    pieces = found = np.column_stack([model.traces, model.samples])
    for edit in edits:
        new = found[covers(union([edit.traces]), found[:, 0])] if edit.pieces is None else edit.pieces
        pieces = np.vstack([pieces[~covers(union([edit.traces]), pieces[:, 0])], np.reshape(new, (-1, 2))])
    return Points(*pieces[pieces[:, 0].argsort(kind="stable")].T)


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
