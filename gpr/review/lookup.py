"""From the ways in which a caller may name a finding, a line, a file, a place or a class, to the thing."""

from functools import lru_cache
from typing import NamedTuple

from gpr.errors import InputError
from gpr.io.user_text import suggestion
from gpr.review.journal import Conflict
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.positions import position_key


class FindingKey(NamedTuple):
    """How the page names a finding."""

    line: int
    key: str


Which = Defect | FindingKey
#: One of `Review.lines`, its index, its position, or the name of one of its files.
WhichLine = LineResult | int | str
#: In the line's unit, or a written chainage.
Place = float | str


def findings_of(line: LineResult) -> list[Defect]:
    """In order, with the rejected ones, and apart although the report may join them."""
    every = (finding for defect in (*line.seen, *line.rejected) for finding in defect.findings)
    return sorted(every, key=lambda finding: finding.start)


def find_findings(results: Results, which: Which) -> tuple[LineResult, list[Defect]]:
    """A finding as it is now, or all that a defect of the report joins."""
    if isinstance(which, FindingKey):
        line, keys = find_line(results, which.line), [which.key]
    else:
        line, keys = find_line(results, which.parts[0].source.entry.label), [f.key for f in which.findings]
    if not all(key in _by_key(line) for key in keys):
        raise Conflict
    return line, [_by_key(line)[key] for key in keys]


@lru_cache(maxsize=8)
def _by_key(line: LineResult) -> dict[str, Defect]:
    return {finding.key: finding for finding in findings_of(line)}


def find_line(results: Results, which: WhichLine) -> LineResult:
    lines, files = results.lines, results.record.files
    if isinstance(which, LineResult):
        found = [line for line in lines if line.track == which.track]
    elif isinstance(which, int):
        found = lines[which : which + 1] if which >= 0 else []
    else:
        found = [line for line in lines if any(files[i].entry.label == which for i in line.track.indices)]
        found = found or [line for line in lines if position_key(line.track.position) == position_key(which)]
    if len(found) != 1:
        name = which.track.position if isinstance(which, LineResult) else which
        raise InputError(f"{len(found)} lines go by {name!r}; give one of Review.lines, or a file's name")
    return found[0]


def find_file(results: Results, file: str) -> FileResult:
    files = {one.entry.label: one for one in results.files.values()}
    if file not in files:
        raise InputError(f"no examined file is called {file!r}; {suggestion(file, files)}")
    return files[file]


def places_of(results: Results, *places: Place) -> list[float]:
    route_m = results.record.survey.alignment.route_m
    return [route_m(place) if isinstance(place, str) else float(place) for place in places]


def find_label(results: Results, label: str) -> str:
    spellings = {name.casefold(): name for name in results.classes}
    if label not in results.classes and label.casefold() not in spellings:
        raise InputError(f"there is no class {label!r}; {suggestion(label, results.classes)}")
    return label if label in results.classes else spellings[label.casefold()]
