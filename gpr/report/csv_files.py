"""The CSV tables, which are for programs: English, UTF-8, and a fixed order of columns."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from gpr.io.csv_table import path_cell, text_cell, write_csv
from gpr.survey.grading.picks import Picks
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.grading.spans import covers

_BLOCK_ROWS = 4096
_DEFECTS = (
    "file", "class", "score", "x0", "y0", "x1", "y1", "start_m", "end_m", "top_m", "top_ns", "channel",
    "number", "line", "start", "end", "length_m", "grade", "other_files", "review", "origin", "note",
)  # fmt: skip
_PICK = ("time_ns", "trace", "sample", "channel", "line")
_THICKNESS = ("file", "at_m", "thickness_m", "design_m", "verdict", *_PICK, "origin")
_STEEL = ("file", "kind", "at_m", "depth_m", *_PICK)
_COVERAGE = ("line", "start_m", "end_m", "length_m", "reason", "not_assessed", "file", "error")
NAMES = ("defects.csv", "thickness.csv", "steel.csv", "coverage.csv")

Rows = Iterator[Sequence[object]]


def write_csv_files(results: Results, out: Path) -> None:
    tables = ((_DEFECTS, _defects), (_THICKNESS, _thickness), (_STEEL, _steel), (_COVERAGE, _coverage))
    for name, (columns, rows) in zip(NAMES, tables, strict=True):
        write_csv(out / name, columns, (row for line in results.lines for row in rows(results, line)))


def _line(line: LineResult) -> str:
    return text_cell(" ".join(filter(None, (line.track.position, line.track.detail))))


def _numbers(values: ArrayLike | Sequence[float | None], digits: int = 3) -> Iterator[str]:
    """A block at a time: a long line's columns would fill the memory as strings."""
    values = np.asarray(values, float)
    for start in range(0, len(values), _BLOCK_ROWS):
        numbers = tuple(values[start : start + _BLOCK_ROWS].tolist())
        yield from (f"%.{digits}f\n" * len(numbers) % numbers).replace("nan", "").split("\n")[:-1]


def _metres(results: Results, line: LineResult, at: ArrayLike, is_end: bool = False) -> np.ndarray:
    at = np.array(at, float)
    if line.track.unit == "chainage":
        return results.record.survey.alignment.chainage_m(at, is_end)
    return at if line.has_metres else at * np.nan


def _defects(results: Results, line: LineResult) -> Rows:
    survey = results.record.survey
    for defect in line.defects:
        (main, *others), start, end = defect.parts, defect.start, defect.end
        entry, box = main.source.entry, main.finding
        ends_m = (
            (_metres(results, line, start), _metres(results, line, end, True))
            if defect.is_placed
            else (None, None)
        )
        written = survey.alignment.written(start), survey.alignment.written(end, is_end=True)
        other_names = dict.fromkeys(
            part.source.entry.name for part in others if part.source is not main.source
        )
        yield (
            path_cell(entry.name),
            text_cell(defect.label),
            f"{defect.score:.3f}",
            *(round(index) for index in (box.x0, box.y0, box.x1, box.y1)),
            *_numbers([*ends_m, defect.top_m, defect.top_ns]),  # type: ignore[list-item]
            entry.reading.channel or 0,
            defect.number,
            _line(line),
            *(written if entry.has_chainage and defect.is_placed else ("", "")),
            *_numbers([defect.length_m]),
            "" if defect.grade is None else text_cell(survey.rules.grades[defect.grade]),
            path_cell("; ".join(other_names)),
            defect.verdict,
            defect.origin,
            text_cell(defect.note),
        )


def _picks(
    results: Results, line: LineResult, picks: Picks
) -> tuple[list[str], Iterator[str], list[Iterable[object]]]:
    """The columns `file` and `at_m`, and those of `_PICK`."""
    runs = picks.run.astype(int).tolist()
    files = {file.index: path_cell(file.entry.name) for file in line.owned}
    channels = {file.index: file.entry.reading.channel or 0 for file in line.owned}
    is_timed = all(file.assessment.timing for file in line.owned)
    last: list[Iterable[object]] = [
        _numbers(picks.time, 2) if is_timed else repeat(""),
        _numbers(picks.trace, 1),
        _numbers(picks.sample, 1),
        [channels[run] for run in runs],
        repeat(_line(line)),
    ]
    return [files[run] for run in runs], _numbers(_metres(results, line, picks.at)), last


def _thickness(results: Results, line: LineResult) -> Rows:
    thickness = line.thickness
    files, at_m, last = _picks(results, line, thickness.back)
    is_spoilt = np.isnan(thickness.trusted_m) & np.isfinite(thickness.back.depth_m)
    cases = np.select([thickness.is_thin, thickness.is_judged, is_spoilt], [1, 2, 3]).tolist()
    verdicts = (("", "fail", "pass", "not assessed")[case] for case in cases)
    measures = _numbers(thickness.back.depth_m), _numbers(thickness.design_m)
    origins = ("drawn" if is_drawn else "model" for is_drawn in covers(line.corrected, thickness.back.at))
    return zip(files, at_m, *measures, verdicts, *last, origins, strict=False)


def _steel(results: Results, line: LineResult) -> Rows:
    for kind, picks in (("rebar", line.rebar), ("arch", line.arches)):
        files, at_m, last = _picks(results, line, picks)
        yield from zip(files, repeat(kind), at_m, _numbers(picks.depth_m), *last, strict=False)


def _coverage(results: Results, line: LineResult) -> Rows:
    starts, ends = (np.array([getattr(gap, end) for gap in line.gaps], float) for end in ("start", "end"))
    lengths_m = ends - starts if line.has_metres else ends * np.nan
    measures = map(_numbers, (_metres(results, line, starts), _metres(results, line, ends, True), lengths_m))
    for gap, *metres in zip(line.gaps, *measures, strict=True):
        yield _line(line), *metres, gap.reason, " ".join(gap.loses), path_cell(gap.file), text_cell(gap.error)
