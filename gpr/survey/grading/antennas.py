"""A position that several antennas ran over: each quantity from the one that sees it best."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from gpr.survey.grading.results import LineResult, by_position, section_of
from gpr.survey.grading.sections import Section, SteelCount
from gpr.survey.grading.spans import union
from gpr.survey.grading.thickness import Shares
from gpr.survey.survey import Survey

__all__ = ["assessed_length", "best_section", "best_sections", "by_position"]

#: Lines that see this much of what the best one sees are told apart by how finely they see it.
_NEARLY = 0.8


def best_section(lines: Sequence[LineResult], start: float, end: float, survey: Survey) -> Section:
    """A stretch of one position, with thickness, rebar and arches each from the line that shows it best."""
    if not lines:
        nothing = SteelCount(0, None, None, None, None, None, "not_counted")
        return Section(start, end, None, Shares(0), nothing, nothing)
    sections = [section_of(line, start, end, survey) for line in sorted(lines, key=_mhz, reverse=True)]

    def finest(amounts: list[float]) -> Section:
        return next(
            s for s, amount in zip(sections, amounts, strict=True) if amount >= _NEARLY * max(amounts)
        )

    # A high frequency may not reach the arches, and then counts none of those that a low one sees.
    return replace(
        finest([section.shares.measured for section in sections]),
        rebar=finest([section.rebar.seen for section in sections]).rebar,
        arches=finest(
            [section.arches.seen * (1 + (section.arches.count or 0)) for section in sections]
        ).arches,
    )


def best_sections(lines: Sequence[LineResult], edges: Sequence[float], survey: Survey) -> list[Section]:
    """`best_section` from each edge to the next."""
    return [best_section(lines, start, end, survey) for start, end in pairwise(edges)]


def assessed_length(lines: Sequence[LineResult], starts: ArrayLike, ends: ArrayLike) -> np.ndarray:
    """How much of each stretch at least one of the lines assessed for defects."""
    spans = union(span for line in lines for span in line.assessed_spans.tolist())
    if not len(spans):
        return np.zeros(np.shape(starts))
    before = np.append(0, np.diff(spans).cumsum()).repeat(2)[1:-1]
    return np.subtract(*(np.interp(np.asarray(at, float), spans.ravel(), before) for at in (ends, starts)))


def _mhz(line: LineResult) -> float:
    return max((file.assessed_mhz for file in line.owned), default=0)
