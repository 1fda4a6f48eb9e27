"""From the ways in which a caller may name a finding, a line, a file, a place or a class, to the thing."""

from typing import NamedTuple

from gpr.errors import InputError
from gpr.io.user_text import suggestion
from gpr.review.journal import Conflict
from gpr.review.placing import keys_of
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.positions import position_key


class FindingKey(NamedTuple):
    """How the page names a finding. `start` tells apart the pieces of one that a new survey has parted."""

    line: int
    key: str
    start: float


Which = Defect | FindingKey
#: One of `Review.lines`, its index, its position, or the name of one of its files.
WhichLine = LineResult | int | str
#: In the line's unit, or a written chainage.
Place = float | str


def find_defect(results: Results, finding: Which) -> tuple[LineResult, Defect]:
    if isinstance(finding, FindingKey):
        line, key = find_line(results, finding.line), finding.key
    else:
        line, key = find_line(results, finding.parts[0].source.entry.label), keys_of(finding)[0]
    for defect in sorted(line.findings, key=lambda defect: abs(defect.start - finding.start)):
        if key in keys_of(defect):
            return line, defect
    raise Conflict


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
