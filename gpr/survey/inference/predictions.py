"""What the models found in a file, in its own trace and sample indices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from gpr.lining.assessment import Assessment
from gpr.lining.display import Tile
from gpr.lining.findings import Finding
from gpr.lining.quality import Quality
from gpr.lining.structure import BackQuality, Points, Structure

T = TypeVar("T")

STRUCTURE = ("back", "rebar", "arches")


@dataclass(frozen=True)
class Predictions:
    """Of one chunk of a file, or of all its chunks joined."""

    assessment: Assessment
    #: An image has none.
    quality: Quality | None
    #: The samples at the upper and the lower edge of the tiles.
    edges: tuple[float, float]
    #: Each stored chunk's path, with the tiles that `chunks.read_jpegs` reads from it.
    tiles: dict[Path, tuple[Tile, ...]]
    warnings: tuple[str, ...]
    #: A box starts this far above the echo of its top.
    margin_samples: float = 0.0
    #: The median of the traces that were in contact. Version 1 has none.
    usual_trace: np.ndarray | None = None
    #: False where the direct wave was removed or cut off, so that no depth can be measured.
    has_time_zero: bool = True


def measures_of(quality: Quality) -> dict[str, np.ndarray]:
    return {name: values for name, values in vars(quality).items() if values is not None}


def join_chunks(chunks: Sequence[Predictions]) -> Predictions:
    """A finding that crosses from one chunk into the next becomes one."""
    found = [chunk.assessment for chunk in chunks]

    def points(name: str) -> Points:
        return Points(
            *np.concatenate([list(vars(getattr(a.structure, name)).values()) for a in found], axis=1)
        )

    def is_same(a: tuple[int, Finding], b: tuple[int, Finding]) -> bool:
        (i, first), (j, second) = a, b
        return i != j and min(first.y1, second.y1) > max(first.y0, second.y0)

    seen = [(index, finding) for index, assessment in enumerate(found) for finding in assessment.findings]
    groups = overlap_groups(seen, lambda pair: (pair[1].x0, pair[1].x1), is_same)
    findings = [_joined([finding for _, finding in group]) for group in groups]
    measures = zip(*(measures_of(chunk.quality).values() for chunk in chunks if chunk.quality), strict=True)
    backs = zip(
        *(vars(a.structure.back_quality).values() for a in found if a.structure.back_quality), strict=True
    )
    back_quality = BackQuality(*map(np.concatenate, backs)) if found[0].structure.back_quality else None
    structure = Structure(points("back"), points("rebar"), points("arches"), back_quality)
    doubts = tuple(doubt for assessment in found for doubt in assessment.doubts)
    return replace(
        chunks[0],
        assessment=replace(found[0], findings=findings, structure=structure, doubts=doubts),
        quality=Quality(*map(np.concatenate, measures)) if chunks[0].quality else None,
        tiles={path: tiles for chunk in chunks for path, tiles in chunk.tiles.items()},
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
        max(parts, key=lambda f: f.height_m or 0),
        score=max(f.score for f in parts),
        label=leading_label([(f, f.x1 - f.x0) for f in parts]),
        x0=min(f.x0 for f in parts),
        y0=min(f.y0 for f in parts),
        x1=max(f.x1 for f in parts),
        y1=max(f.y1 for f in parts),
        top=min(f.top for f in parts),
    )
