"""All that was found in one file, in its own indices. A person's edits are laid over this."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from gpr.lining.assessment import Assessment
from gpr.lining.display import Tile
from gpr.lining.findings import Finding
from gpr.lining.quality import Quality
from gpr.lining.structure import Points, Structure
from gpr.survey.inference.chunks import STRUCTURE, read_chunk
from gpr.survey.verdicts import ReviewOverlay

T = TypeVar("T")


@dataclass(frozen=True)
class Predictions:
    assessment: Assessment
    quality: Quality | None
    #: The samples at the upper and the lower edge of the tiles.
    edges: tuple[float, float]
    #: Each piece's file, with the tiles that `pieces.read_jpegs` reads from it.
    tiles: dict[Path, tuple[Tile, ...]]
    warnings: tuple[str, ...]
    #: A box starts this far above the echo of its top.
    margin_samples: float = 0.0
    inspection: ReviewOverlay = field(default_factory=ReviewOverlay)


def read_predictions(paths: Sequence[Path]) -> Predictions:
    pieces = [read_chunk(path) for path in paths]
    found = [piece.assessment for piece in pieces]

    def points(name: str) -> Points:
        return Points(*np.concatenate([astuple(getattr(a.structure, name)) for a in found], axis=1))

    def is_same(a: tuple[int, Finding], b: tuple[int, Finding]) -> bool:
        (i, first), (j, second) = a, b
        return i != j and min(first.y1, second.y1) > max(first.y0, second.y0)

    seen = [(index, finding) for index, assessment in enumerate(found) for finding in assessment.findings]
    groups = overlap_groups(seen, lambda pair: (pair[1].x0, pair[1].x1), is_same)
    findings = [_joined([finding for _, finding in group]) for group in groups]
    measures = zip(*(astuple(piece.quality) for piece in pieces if piece.quality), strict=True)
    return Predictions(
        replace(found[0], findings=findings, structure=Structure(*map(points, STRUCTURE))),
        Quality(*map(np.concatenate, measures)) if pieces[0].quality else None,
        pieces[0].edges,
        {path: piece.tiles for path, piece in zip(paths, pieces, strict=True)},
        pieces[0].warnings,
        pieces[0].margin_samples,
    )


def overlap_groups(
    items: Sequence[T], span: Callable[[T], tuple[float, float]], is_same: Callable[[T, T], bool]
) -> list[list[T]]:
    """Groups of items that are linked, each to the next, by overlapping spans and `is_same`. In order."""
    closed, current = list[list[T]](), list[list[T]]()
    for item in sorted(items, key=span):
        start, linked, others = span(item)[0], list[T](), list[list[T]]()
        for group in current:
            near = [member for member in group if span(member)[1] >= start]
            if any(is_same(member, item) for member in near):
                linked += group
            else:
                (others if near else closed).append(group)
        current = [*others, [*linked, item]]
    return sorted(closed + current, key=lambda group: min(map(span, group)))


def leading_label(votes: Sequence[tuple[Finding, float]]) -> str:
    """The class with the most score over the most length."""
    weights: dict[str, float] = {}
    for finding, length in votes:
        weights[finding.label] = weights.get(finding.label, 0) + finding.score * length
    return max(weights, key=weights.__getitem__)


def _joined(parts: list[Finding]) -> Finding:
    return replace(
        max(parts, key=lambda f: f.score),
        label=leading_label([(f, f.x1 - f.x0) for f in parts]),
        x0=min(f.x0 for f in parts),
        y0=min(f.y0 for f in parts),
        x1=max(f.x1 for f in parts),
        y1=max(f.y1 for f in parts),
        top=min(f.top for f in parts),
    )
