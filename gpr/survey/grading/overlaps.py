"""Files that run over the same stretch. A re-test after grouting must not merge with the first run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from gpr.lining.findings import Finding
from gpr.survey.grading.lines import FileResult, survey_lines
from gpr.survey.grading.spans import difference, length_within, union
from gpr.survey.inference.files import SurveyFile
from gpr.survey.positions import position_key
from gpr.survey.survey import Survey

Box = TypeVar("Box", bound=Finding)
File = TypeVar("File", bound=SurveyFile)

#: Files that follow on from one another overlap by no more than this, nor by half of the shorter one.
_JOIN_M = 3.0
#: Two runs place the end of one defect this far apart at most.
_SLIP_M = 0.3


def overlap_mistakes(survey: Survey, files: Sequence[SurveyFile]) -> list[str]:
    """Each overlap whose meaning the survey does not give, and each `overlap` key that has no effect."""
    mistakes, written = [], survey.alignment.written
    for line in survey_lines(files, survey.positions):
        for first, second, (start_m, end_m), shorter_m in _overlaps([files[index] for index in line.indices]):
            if end_m - start_m <= min(_JOIN_M, shorter_m / 2) + 1e-6:
                continue
            keys = first.entry.overlap, second.entry.overlap
            both = (
                f"{first.entry.label} and {second.entry.label} both cover the {line.position} from "
                f"{written(start_m)} to {written(end_m, is_end=True)}"
            )
            if keys == ("replaces", "replaces"):
                mistakes.append(
                    f"{both}, and each says that it replaces the other; leave out the earlier one"
                )
            elif not any(keys):
                mistakes.append(
                    f'{both}. Under the later one, write overlap = "replaces" if it is a re-test, or '
                    'overlap = "adds" if the lining did not change between them'
                )
    for own in _by_position(files).values():
        if not any(file.error for file in own):  # else nothing shows yet whether a key has an effect
            met = {file for pair in _overlaps(own) for file in pair[:2]}
            idle = (file.entry.label for file in own if file.entry.overlap and file not in met)
            mistakes += [f"{name} has the key overlap, but overlaps no file of its position" for name in idle]
    return mistakes


def _by_position(files: Sequence[File]) -> dict[str, list[File]]:
    positions: dict[str, list[File]] = {}
    for file in files:
        if file.entry.has_chainage and file.entry.position:
            positions.setdefault(position_key(file.entry.position), []).append(file)
    return positions


def _overlaps(
    files: Sequence[SurveyFile],
) -> Iterator[tuple[SurveyFile, SurveyFile, tuple[float, float], float]]:
    """Each pair with the stretch that it shares, and the length of the shorter file."""
    placed = sorted(((file.placement.span, file) for file in files if file.placement), key=lambda p: p[0])
    for i, ((start_m, end_m), first) in enumerate(placed):
        for j in range(i + 1, len(placed)):
            (low_m, high_m), second = placed[j]
            if low_m >= end_m:
                break
            yield first, second, (low_m, min(end_m, high_m)), min(end_m - start_m, high_m - low_m)


def without_replaced(files: Sequence[FileResult]) -> list[FileResult]:
    """The files with no findings where a re-test of their position, by any antenna, has run over them."""
    cut: dict[FileResult, FileResult] = {}
    for own in _by_position(files).values():
        retested = union(file.placement.span for file in own if file.entry.overlap == "replaces")
        earlier = (file for file in own if file.entry.overlap != "replaces")
        cut |= {
            file: _without(file, retested)
            for file in earlier
            if length_within(retested, *file.placement.span)
        }
    return [cut.get(file, file) for file in files]


def _without(file: FileResult, retested: np.ndarray) -> FileResult:
    def outside(findings: Sequence[Box]) -> Iterator[Box]:
        for finding in findings:
            whole = union([file.placement.place([finding.x0, finding.x1]).tolist()])
            left = difference(whole, retested)
            if np.array_equal(left, whole):
                yield finding
                continue
            for span in left[left[:, 1] - left[:, 0] > _SLIP_M]:
                x0, x1 = sorted(file.placement.trace(span).tolist())
                yield replace(finding, x0=x0, x1=x1)

    assessment = replace(file.assessment, findings=list(outside(file.assessment.findings)))
    review = replace(file.review, rejected=tuple(outside(file.review.rejected)))
    return replace(file, predictions=replace(file.predictions, assessment=assessment), review=review)
