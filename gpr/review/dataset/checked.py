"""The parts of each file that a person has checked, and that hold no open question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from detection.labels import LabelError
from gpr.errors import try_on_file
from gpr.review.dataset.blocks import TAIL_COLUMNS, CheckedStretch
from gpr.review.edits import Source
from gpr.review.raw_files import relocated
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.grading.reviewed_spans import shown_part, unreviewed_spans
from gpr.survey.grading.spans import difference, intersection, length_within, total_length, union
from gpr.survey.inference.file_bscan import FileBScan
from gpr.survey.verdicts import CONFIRMED

#: A checked stretch under this many columns shows too little to learn from.
SLIVER_COLUMNS = 32


@dataclass(frozen=True)
class CheckedFile:
    line: LineResult
    result: FileResult
    path: Path
    seen: FileBScan
    spans: np.ndarray

    @property
    def defects(self) -> list[Defect]:
        return [defect for defect in self.line.seen if defect.verdict in CONFIRMED and defect.is_placed]

    @property
    def site(self) -> str:
        """Files of one site share their places."""
        return "" if self.line.track.unit == "chainage" else self.result.digest

    def columns(self, places: Sequence[float]) -> list[float]:
        traces = self.seen.evened(self.result.placement.trace(places))
        return sorted(self.seen.bscan.along.position_of(traces).tolist())

    def stretch(self, start: float, end: float) -> CheckedStretch:
        left, right = self.columns([start, end])
        return CheckedStretch(start, end, (end - start) / max(right - left, 1e-9))


def checked_files(results: Results, out: Path, notes: list[str]) -> list[CheckedFile]:
    files, faults, taken = [], [], set[str]()
    for line in results.lines:
        for one in line.owned:
            spans = shown_part(one, line.owned, one.review.checked)
            source = Source.of(one)
            if not len(spans) or source.key in taken:  # a copy of a file would be both learnt and tested
                continue
            taken.add(source.key)
            file, error, _ = try_on_file(partial(_opened, results, out, line, one, spans), one.entry.path)
            faults += [f"{one.entry.label}: {error}"] if error else []
            if file and (file := _judged_part(file, notes)):
                files.append(file)
    if faults:
        raise LabelError(*faults)
    return files


def _opened(
    results: Results, out: Path, line: LineResult, file: FileResult, spans: np.ndarray
) -> CheckedFile:
    raw = relocated(file, results.record, out)
    return CheckedFile(line, file, raw.path, FileBScan(raw), spans)


def _judged_part(file: CheckedFile, notes: list[str]) -> CheckedFile | None:
    """Without the findings that nobody has judged, and without stubs of defects that lie mostly outside."""
    line, name, whole = file.line, file.result.entry.label, file.result.placement.span
    column = file.stretch(*whole).column
    if count := sum(len(intersection(unreviewed_spans([d]), file.spans)) > 0 for d in line.seen):
        notes.append(f"{name}: {count} finding(s) in its checked stretches have no verdict, and are left out")
    if file.result.is_image:
        if count or total_length(difference(union([whole]), line.marked)) > column:
            notes.append(f"{name}: an image is used only if all of it is checked")
            return None
        return file
    stubs = union(
        (d.start - TAIL_COLUMNS * column, d.end + TAIL_COLUMNS * column)
        for d in file.defects
        if 0 < 2 * length_within(line.marked, d.start, d.end) < d.end - d.start
    )
    spans = difference(difference(file.spans, unreviewed_spans(line.seen, TAIL_COLUMNS * column)), stubs)
    return replace(file, spans=spans[spans[:, 1] - spans[:, 0] >= SLIVER_COLUMNS * column])
