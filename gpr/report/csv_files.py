"""The CSV tables, which are for programs: English, UTF-8, and a fixed order of columns."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations, repeat
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from gpr.io.csv_table import path_cell, text_cell, write_csv
from gpr.phrases import Translator
from gpr.report.acceptance_tables import reasons_told
from gpr.report.content import Content
from gpr.report.naming import Naming
from gpr.survey.grading.picks import Picks
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.grading.spans import covers

_BLOCK_ROWS = 4096
_DEFECTS = (
    "file", "class", "score", "x0", "y0", "x1", "y1", "start_m", "end_m", "top_m", "top_ns", "channel",
    "number", "line", "start", "end", "length_m", "grade", "other_files", "review", "origin", "note",
    "length_is_lower_bound", "least_top_m", "most_top_m", "height_m", "least_height_m", "most_height_m",
    "key",
)  # fmt: skip
_PICK = ("time_ns", "trace", "sample", "channel", "line")
_THICKNESS = (
    "file", "at_m", "thickness_m", "design_m", "verdict", *_PICK, "origin", "least_m", "most_m", "basis",
    "side",
)  # fmt: skip
_STEEL = ("file", "kind", "at_m", "depth_m", *_PICK, "counted", "origin", "side")
_COVERAGE = (
    "line", "start_m", "end_m", "length_m", "reason", "not_assessed", "file", "error", "start", "end",
    "advice",
)  # fmt: skip
_POURS = (
    "pour", "start_m", "end_m", "start", "end", "verdict", "reason", "defects", "defect_numbers",
    "worst_grade", "assessed_share", "design_m", "mean_thickness_m", "least_thickness_m", "measured_share",
    "pass_rate", "undecided_share", "rebar_spacing_m", "rebar_design_spacing_m", "cover_m", "arch_spacing_m",
    "arch_design_spacing_m", "least_area_m2", "most_area_m2", "least_volume_m3", "most_volume_m3",
    "volume_is_whole",
)  # fmt: skip
NAMES = ("defects.csv", "thickness.csv", "steel.csv", "coverage.csv", "pours.csv")

Rows = Iterator[Sequence[object]]


def write_csv_files(content: Content, out: Path) -> None:
    results = content.results
    tables = ((_DEFECTS, _defects), (_THICKNESS, _thickness), (_STEEL, _steel), (_COVERAGE, _coverage))
    for name, (columns, rows) in zip(NAMES, tables, strict=False):
        write_csv(out / name, columns, (row for line in results.lines for row in rows(results, line)))
    write_csv(out / NAMES[-1], _POURS, _pours(content))


def line_cell(line: LineResult) -> str:
    return text_cell(" ".join(filter(None, (line.track.position, line.track.detail))))


def _flag(value: bool) -> str:
    return "yes" if value else "no"


def number_cells(values: ArrayLike | Sequence[float | None], digits: int = 3) -> Iterator[str]:
    """A block at a time: a long line's columns would fill the memory as strings."""
    values = np.asarray(values, float)
    for start in range(0, len(values), _BLOCK_ROWS):
        numbers = tuple(values[start : start + _BLOCK_ROWS].tolist())
        yield from (f"%.{digits}f\n" * len(numbers) % numbers).replace("nan", "").split("\n")[:-1]


def metres(results: Results, line: LineResult, at: ArrayLike, is_end: bool = False) -> np.ndarray:
    at = np.array(at, float)
    if line.track.unit == "chainage":
        return results.record.survey.alignment.chainage_m(at, is_end)
    return at if line.has_metres else at * np.nan


def written_ends(
    results: Results, line: LineResult, start: float | None, end: float | None
) -> tuple[str, str]:
    if line.track.unit != "chainage" or start is None or end is None:
        return "", ""
    written = results.record.survey.alignment.written
    return text_cell(written(start)), text_cell(written(end, is_end=True))


def _sides(results: Results, line: LineResult, at: np.ndarray) -> Iterable[str]:
    """`back` or `ahead`, where a chainage occurs on both sides of a break."""
    alignment, sides = results.record.survey.alignment, np.full(len(at), "", "U5")
    if line.track.unit == "chainage":
        chainage_m = alignment.chainage_m(at)
        for own, other in permutations(alignment.stretches, 2):
            twin_m = chainage_m - other.shift_m
            is_twice = (
                (at >= own.from_m) & (at < own.to_m) & (twin_m >= other.from_m) & (twin_m <= other.to_m)
            )
            sides[is_twice & (own.prefix == other.prefix)] = "back" if own.from_m < other.from_m else "ahead"
    return sides.tolist()


def _defects(results: Results, line: LineResult) -> Rows:
    survey = results.record.survey
    for defect in line.defects:
        (main, *others), start, end = defect.parts, defect.start, defect.end
        entry, box = main.source.entry, main.finding
        ends_m = (
            (metres(results, line, start), metres(results, line, end, True))
            if defect.is_placed
            else (None, None)
        )
        other_names = dict.fromkeys(
            part.source.entry.name for part in others if part.source is not main.source
        )
        yield (
            path_cell(entry.name),
            text_cell(defect.label),
            f"{defect.score:.3f}",
            *(round(index) for index in (box.x0, box.y0, box.x1, box.y1)),
            *number_cells([*ends_m, defect.top_m, defect.top_ns]),  # type: ignore[list-item]
            entry.reading.channel or 0,
            defect.number,
            line_cell(line),
            *written_ends(results, line, start if defect.is_placed else None, end),
            *number_cells([defect.length_m]),
            "" if defect.grade is None else text_cell(survey.rules.grades[defect.grade]),
            path_cell("; ".join(other_names)),
            defect.verdict,
            defect.origin,
            text_cell(defect.note),
            _flag(defect.is_open),
            *number_cells([defect.least_top_m, defect.most_top_m]),
            *number_cells([defect.height_m, defect.least_height_m, defect.most_height_m]),
            defect.key,
        )


def _picks(
    results: Results, line: LineResult, picks: Picks
) -> tuple[list[str], Iterator[str], list[Iterable[object]]]:
    """The columns `file` and `at_m`, and those of `_PICK`."""
    runs = picks.run.astype(int).tolist()
    files = {file.index: path_cell(file.entry.name) for file in line.owned}
    channels = {file.index: file.entry.reading.channel or 0 for file in line.owned}
    is_timed = all(file.is_timed for file in line.owned)
    last: list[Iterable[object]] = [
        number_cells(picks.time, 2) if is_timed else repeat(""),
        number_cells(picks.trace, 1),
        number_cells(picks.sample, 1),
        [channels[run] for run in runs],
        repeat(line_cell(line)),
    ]
    return [files[run] for run in runs], number_cells(metres(results, line, picks.at)), last


def _thickness(results: Results, line: LineResult) -> Rows:
    thickness = line.thickness
    files, at_m, last = _picks(results, line, thickness.back)
    is_spoilt = np.isnan(thickness.trusted_m) & np.isfinite(thickness.back.depth_m)
    cases = np.select(
        [thickness.is_thin, thickness.is_judged, thickness.is_undecided, is_spoilt], [1, 2, 3, 4]
    )
    verdicts = (("", "fail", "pass", "undecided", "not assessed")[case] for case in cases.tolist())
    measures = number_cells(thickness.back.depth_m), number_cells(thickness.design_m)
    origins = ("drawn" if is_drawn else "model" for is_drawn in covers(line.corrected, thickness.back.at))
    basis = np.where(np.isnan(thickness.back.depth_m), "", thickness.basis).tolist()
    more = (
        number_cells(thickness.least_m),
        number_cells(thickness.most_m),
        basis,
        _sides(results, line, thickness.back.at),
    )
    return zip(files, at_m, *measures, verdicts, *last, origins, *more, strict=False)


def _steel(results: Results, line: LineResult) -> Rows:
    for kind, picks in (("rebar", line.rebar), ("arch", line.arches)):
        files, at_m, last = _picks(results, line, picks)
        counted = np.where(covers(line.hidden[kind], picks.at), "no", "yes").tolist()
        origins = np.where(covers(line.edited[kind], picks.at), "checked", "model").tolist()
        more = counted, origins, _sides(results, line, picks.at)
        yield from zip(files, repeat(kind), at_m, number_cells(picks.depth_m), *last, *more, strict=False)


def _coverage(results: Results, line: LineResult) -> Rows:
    starts, ends = (np.array([getattr(gap, end) for gap in line.gaps], float) for end in ("start", "end"))
    lengths_m = ends - starts if line.has_metres else ends * np.nan
    measures = map(
        number_cells, (metres(results, line, starts), metres(results, line, ends, True), lengths_m)
    )
    for gap, *cells in zip(line.gaps, *measures, strict=True):
        yield (
            line_cell(line),
            *cells,
            gap.reason,
            " ".join(gap.loses),
            path_cell(gap.file),
            text_cell(gap.error),
            *written_ends(results, line, gap.start, gap.end),
            gap.advice.told(Translator()) if gap.advice else "",
        )


def _pours(content: Content) -> Rows:
    naming = Naming.of(content.results, "en")
    chainage_m, has_section = naming.alignment.chainage_m, content.results.record.survey.tunnel.has_section
    for pour in content.acceptance.pours:
        shares, rebar, arches, grout = pour.shares, pour.rebar, pour.arches, pour.grout
        nothing = (0.0, 0.0) if has_section and not grout else (None, None)
        yield (
            pour.number,
            *number_cells([float(chainage_m(pour.start)), float(chainage_m(pour.end, True))]),
            text_cell(naming.chainage(pour.start)),
            text_cell(naming.chainage(pour.end, is_end=True)),
            pour.verdict,
            text_cell(reasons_told(pour, naming)),
            len(pour.defects),
            " ".join(str(defect.number) for defect in pour.defects),
            "" if pour.worst_grade is None else text_cell(naming.grades[pour.worst_grade]),
            *number_cells([pour.assessed_share, pour.design_m, pour.mean_m, pour.least_m]),
            *number_cells([shares.measured, shares.passed, shares.undecided]),
            *number_cells([rebar.spacing_m, rebar.design_spacing_m, rebar.cover_m]),
            *number_cells([arches.spacing_m, arches.design_spacing_m]),
            *number_cells(
                [*(grout.area_m2 if grout else nothing), *((grout and grout.volume_m3) or nothing)]
            ),
            _flag(grout.is_bounded and not grout.unmeasured) if grout else "",
        )
