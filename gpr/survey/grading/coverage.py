"""Which file speaks for each metre of a line, and every metre for which none can."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import Any

import numpy as np

from gpr.phrases import Notice
from gpr.processing.estimators.curves import true_runs
from gpr.survey.design import Design
from gpr.survey.grading.limitations import LOSES, SUBJECTS, advice, unassessed_spans
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.spans import covers, union
from gpr.survey.inference.files import SurveyFile

#: Files that end a trace or two apart leave no gap.
BUTT_M = 0.1


@dataclass(frozen=True)
class Gap:
    """A stretch that was not assessed. A failed file of unknown place has no ends."""

    start: float | None
    end: float | None
    #: A key of `limitations.LOSES`.
    reason: str
    file: str = ""
    error: str = ""
    #: What would let it be assessed.
    advice: Notice | None = None

    @property
    def loses(self) -> tuple[str, ...]:
        return LOSES[self.reason]

    @property
    def is_doubtful(self) -> bool:
        """The record is sound, so a person can read it, but a defect could be missed in it."""
        return self.loses == ("defects",)


@dataclass(frozen=True)
class Coverage:
    #: For each file, the stretches in which it is the one that counts.
    owned: dict[FileResult, np.ndarray]
    gaps: list[Gap]


def unassessed_for(gaps: Iterable[Gap], *subjects: str) -> np.ndarray:
    """The stretches in which all of these subjects are unknown."""
    return union(
        (gap.start, gap.end)
        for gap in gaps
        if gap.start is not None and gap.end is not None and set(subjects) <= set(gap.loses)
    )


def doubtful_spans(gaps: Iterable[Gap]) -> np.ndarray:
    return unassessed_for((gap for gap in gaps if gap.is_doubtful), "defects")


def blind_spans(gaps: Iterable[Gap]) -> np.ndarray:
    """Where there is no record in which to look for defects."""
    return unassessed_for((gap for gap in gaps if not gap.is_doubtful), "defects")


def span_of(file: SurveyFile) -> tuple[float, float] | None:
    if file.placement:
        return file.placement.span
    start_m, end_m = file.entry.start_m, file.entry.end_m
    return None if start_m is None or end_m is None else (min(start_m, end_m), max(start_m, end_m))


def cover(
    files: Sequence[FileResult],
    failed: Sequence[SurveyFile],
    extent: tuple[float, float] | None,
    design: Design,
) -> Coverage:
    """Where files overlap, a re-test counts, then one that sees more, then one further from its end."""
    gaps = [Gap(None, None, "failed", run.entry.label, run.error or "") for run in failed if not span_of(run)]
    if extent is None:
        return Coverage({}, gaps)
    blind = [unassessed_spans(file, design) for file in files]
    spans = [file.placement.span for file in files]
    failures = [(run, span) for run in failed if (span := span_of(run))]
    seams = [
        (max(a[0], b[0]) + min(a[1], b[1])) / 2
        for a, b in combinations(spans, 2)
        if a[0] < b[1] and b[0] < a[1]
    ]
    ends: list[Any] = [
        extent,
        seams,
        *spans,
        *(span for _, span in failures),
        *(s.ravel() for b in blind for s in b.values()),
    ]
    edges = np.unique(np.concatenate(ends).clip(*extent))
    middles = (edges[1:] + edges[:-1]) / 2

    owner, merit = np.full(len(middles), -1), np.full(len(middles), -np.inf)
    reasons = {reason: np.zeros(len(middles), bool) for reason in LOSES}
    for index, ((low, high), own) in enumerate(zip(spans, blind, strict=True)):
        inside = np.arange(*middles.searchsorted([low, high]))
        masks = {reason: covers(stretches, middles[inside]) for reason, stretches in own.items()}
        losses = sum((len(LOSES[reason]) * mask for reason, mask in masks.items()), np.zeros(len(inside)))
        claim = np.minimum(middles[inside] - low, high - middles[inside]) - 1e9 * losses
        claim += 1e12 * (files[index].entry.overlap == "replaces")
        wins = claim > merit[inside]
        owner[inside[wins]], merit[inside[wins]] = index, claim[wins]
        for reason, mask in reasons.items():
            mask[inside[wins]] = masks[reason][wins] if reason in masks else False

    unowned = owner < 0
    for run, span in failures:
        mask = unowned & covers(np.array([span]), middles)
        gaps += [
            Gap(a, b, "failed", run.entry.label, run.error or "") for a, b in edges[true_runs(mask)].tolist()
        ]
        unowned &= ~mask
    gaps += [Gap(a, b, "not_surveyed") for a, b in edges[true_runs(unowned)].tolist() if b - a > BUTT_M]
    told = {subject: owner < 0 for subject in SUBJECTS}
    for reason, mask in reasons.items():
        mask &= ~np.all([told[subject] for subject in LOSES[reason]], axis=0)
        for subject in LOSES[reason]:
            told[subject] |= mask
        for first, last in true_runs(mask):
            names = dict.fromkeys(files[index].entry.label for index, _ in groupby(owner[first:last]))
            start, end = float(edges[first]), float(edges[last])
            gaps.append(Gap(start, end, reason, ", ".join(names), advice=advice(reason, files[owner[first]])))
    return Coverage({file: edges[true_runs(owner == index)] for index, file in enumerate(files)}, gaps)
