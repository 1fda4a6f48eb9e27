"""From what a person points at on a line, in places and times, to the files that are shown there."""

import math
from collections.abc import Sequence

import numpy as np

from gpr.errors import InputError
from gpr.review.edits import Box, Source, Stroke, StrokeKind
from gpr.survey.grading.defects import DefectPart
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.results import LineResult
from gpr.survey.grading.spans import intersection, union


def source_of(file: FileResult) -> Source:
    # A name need not be valid Unicode, and the review's JSON must be.
    return Source.of(file, file.entry.label.encode(errors="replace").decode())


def box_of(part: DefectPart) -> Box:
    f = part.finding
    return Box(
        source_of(part.source), f.x0, f.y0, f.x1, f.y1, f.top, (f.height_m, f.least_height_m, f.most_height_m)
    )


def box_in_file(file: FileResult, x0: float, y0: float, x1: float, y1: float) -> Box:
    """Cut to the file, and with its top where a model's box would have it."""
    check_finite(x0, y0, x1, y1)
    samples, traces = file.shape
    x0, x1 = np.clip(sorted((x0, x1)), 0, traces - 1).tolist()
    upper, lower = sorted((y0, y1))
    y0, y1, top = np.clip(
        [upper, lower, min(upper + file.predictions.margin_samples, lower)], 0, samples - 1
    ).tolist()
    if x0 == x1 or y0 == y1:
        raise InputError("the box has no area inside the data")
    return Box(source_of(file), x0, y0, x1, y1, top)


def boxes_on(line: LineResult, ends: Sequence[float], times: Sequence[float]) -> tuple[Box, ...]:
    """One for each file, from where it is first shown in the stretch to where it is last."""
    boxes = []
    for file, spans in shown_files(line, *ends):
        x0, x1 = file.placement.trace(spans.ravel()[[0, -1]]).tolist()
        y0, y1 = file.sample(times).tolist()
        boxes.append(box_in_file(file, x0, y0, x1, y1))
    return tuple(boxes)


def strokes_on(
    line: LineResult, kind: StrokeKind, places: Sequence[float], times: Sequence[float] | None = None
) -> list[Stroke]:
    """`places` rise. With `times`, the strokes follow those points."""
    check_finite(*places, *(times or ()))
    strokes, (start, end) = [], (places[0], places[-1])
    for file, spans in shown_files(line, start, end):
        if kind.endswith("back"):
            spans = intersection(_widened(file, spans), union([(start, end)]))
        for low, high in spans.tolist():
            at = np.array([low, *(place for place in places if low < place < high), high])
            traces = file.placement.trace(at)
            order = traces.argsort()
            samples = file.sample(np.interp(at, places, times))[order] if times else np.zeros(0)
            if ((samples < 0) | (samples > file.shape[0] - 1)).any():
                raise InputError("the lining's back must lie inside the record")
            strokes.append(
                Stroke(source_of(file), tuple(traces[order].tolist()), kind, tuple(samples.tolist()))
            )
    return strokes


def _widened(file: FileResult, spans: np.ndarray) -> np.ndarray:
    """The back at a join is read between two points, of which one lies where the other file is shown."""
    traces = file.assessment.structure.back.traces
    if not file.is_timed or len(traces) < 2:
        raise InputError(f"no thickness was read from {file.entry.label}, so none can be corrected")
    step = np.abs(np.diff(file.placement.place(traces))).max()
    return intersection(union(spans + np.array([-step, step])), union([file.placement.span]))


def shown_files(line: LineResult, start: float, end: float) -> list[tuple[FileResult, np.ndarray]]:
    check_finite(start, end)
    wanted = union([sorted((start, end))])
    shown = [(one, spans) for one, owned in line.owned.items() if len(spans := intersection(owned, wanted))]
    if not shown:
        raise InputError("the line has no data there")
    return shown


def check_finite(*values: float) -> None:
    if not all(map(math.isfinite, values)):
        raise InputError("places and times must be finite numbers")
