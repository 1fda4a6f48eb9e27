"""What became of each defect of a first survey in a second one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Literal, get_args

import numpy as np

from gpr.errors import InputError
from gpr.physics import period_ns
from gpr.processing.engine.threads import in_parallel
from gpr.report.bscans import Window, cut_bscan
from gpr.retest.echoes import EchoChange, echo_change, sound_columns
from gpr.retest.registration import MOST_SHIFT_M, overlays
from gpr.survey.grading.coverage import BUTT_M, unassessed_for
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.grading.spans import covers, length_within, union
from gpr.survey.positions import position_key

Status = Literal["cured", "reduced", "remaining", "new", "not_retested"]
STATUSES: tuple[Status, ...] = get_args(Status)

#: Echoes are compared only between antennas whose frequencies differ by less than this factor.
_LIKE_ANTENNAS = 1.4
#: A shift is ruled out if it leaves this many times as much of the sound lining unexplained as another.
_BETTER_FIT = 1.3
#: A defect is reduced if less than the first part of its echo is left, or if less than the second is
#: and it is shorter by the third.
_REDUCED_ECHO, _WEAKER_ECHO, _SHORTER = 0.55, 0.8, 0.25


@dataclass(frozen=True)
class Counterpart:
    """Where a defect of one survey lies in the other."""

    line: LineResult
    files: list[FileResult]
    #: What the other survey's places exceed this one's by: in all, and as the radar data measure it.
    offset_m: float
    shift_m: float | None = None
    #: How much later its echoes come, and the time down to which they were compared.
    lag_ns: float = 0.0
    bottom_ns: float = 0.0
    echo: EchoChange | None = None

    def bscan(self, window: Window, size: tuple[int, int]) -> np.ndarray:
        """Of a window in its own places and times, at the gain of the survey that holds the defect."""
        bscan = cut_bscan(self.files, window, size)
        if not self.echo:
            return bscan
        rows = (
            (np.linspace(window.top, window.bottom, size[1]) - self.lag_ns)
            / self.bottom_ns
            * len(self.echo.gain)
        )
        return bscan * np.interp(rows - 0.5, np.arange(len(self.echo.gain)), self.echo.gain)[:, None]


@dataclass(frozen=True)
class Change:
    """One defect, with `before` or `after` empty where that survey has no finding of it."""

    number: int
    status: Status
    #: Why, as the end of a phrase's key.
    basis: str
    #: The line of `defect`, and its place in the other survey.
    line: LineResult
    before: Defect | None
    after: tuple[Defect, ...]
    counterpart: Counterpart | None

    @property
    def defect(self) -> Defect:
        return self.before or self.after[0]


class _Side:
    """One survey, as the other looks things up in it."""

    def __init__(self, results: Results) -> None:
        self.alignment = results.record.survey.alignment
        self.names = _line_names(results.lines)
        self.lines: dict[str, list[LineResult]] = {}
        for line, name in self.names.items():
            self.lines.setdefault(name, []).append(line)
        self.defective = {
            name: union((d.start, d.end) for line in lines for d in line.defects)
            for name, lines in self.lines.items()
        }
        self.unassessed = {line: unassessed_for(line.gaps, "defects") for line in results.lines}

    def offset_m(self, line: LineResult, at_m: float, source: "_Side") -> float | None:
        """Surveys that list different breaks count the route's metres differently."""
        if line.track.unit != "chainage":
            return 0.0
        try:
            return self.alignment.route_m(source.alignment.written(at_m, 6)) - at_m
        except InputError:
            return None

    def counterpart(self, line: LineResult, defect: Defect, source: "_Side") -> Counterpart | None:
        offset_m = self.offset_m(line, (defect.start + defect.end) / 2, source)
        if offset_m is None or not line.has_metres or not defect.is_placed:
            return None
        span, mhz = (defect.start + offset_m, defect.end + offset_m), defect.parts[0].source.assessed_mhz
        name = source.names[line]
        near = [(own, files) for own in self.lines.get(name, ()) if (files := _files_at(own, *span))]
        if not near:
            return None
        own, files = min(near, key=lambda pair: _unlikeness(pair[1][0].assessed_mhz, mhz))
        if not mhz or _unlikeness(files[0].assessed_mhz, mhz) > _LIKE_ANTENNAS:
            return Counterpart(own, files, offset_m)
        measured = []
        for runs in overlays(defect, mhz, files, offset_m):
            shift_m = runs.shift_m - offset_m if runs.is_aligned else None
            is_defective = covers(source.defective[name], runs.places)
            is_defective |= covers(self.defective[name], runs.places + runs.shift_m)
            is_sound = sound_columns(runs, is_defective)
            echo = echo_change(runs, defect, is_sound) if is_sound.any() else None
            lag_ns, bottom_ns = runs.other_window.top, runs.window.bottom
            measured.append(Counterpart(own, files, runs.shift_m, shift_m, lag_ns, bottom_ns, echo))
        return _likeliest(measured)

    def is_assessed(self, defect: Defect, there: Counterpart) -> bool:
        """Over all of the defect and down to its top, wherever within the doubt of its place that lies."""
        slack_m = MOST_SHIFT_M / 2 if there.shift_m is None else 0
        start, end = defect.start + there.offset_m, defect.end + there.offset_m
        blind_m = length_within(self.unassessed[there.line], start - slack_m, end + slack_m)
        is_deep_enough = all(
            file.time(file.assessment.last_sample) >= (defect.top_ns or 0) + period_ns(mhz) / 2
            for file in there.files
            if (mhz := file.assessed_mhz)
        )
        return (
            max(end - start - length_within(there.line.assessed_spans, start, end), blind_m) <= BUTT_M
            and is_deep_enough
        )


def changes_between(before: Results, after: Results) -> list[Change]:
    """In the order of the first report, whose numbers they keep. New ones are numbered on from it."""
    first, second = _Side(before), _Side(after)
    if not any(_overlaps(line, first, second) for line in before.lines if line.has_metres):
        raise InputError(
            f"the surveys do not overlap: the first has {_described(before)}, and the second "
            f"{_described(after)}. Lines are paired by position and chainage, or else by file name,"
            " and need distances"
        )

    def change(line: LineResult, defect: Defect) -> Change:
        return _change(line, defect, second.counterpart(line, defect, first), second)

    changes = list(in_parallel(change, ((line, d) for line in before.lines for d in line.defects)))
    matched = {id(defect) for change in changes for defect in change.after}
    unmatched = ((line, d) for line in after.lines for d in line.defects if id(d) not in matched)
    last = max((change.number for change in changes), default=0)
    for number, (line, defect) in enumerate(unmatched, last + 1):
        there = first.counterpart(line, defect, second)
        basis = "unassessed_before" if defect.length_m is not None else "no_distance"
        if there and first.is_assessed(defect, there):
            was_rejected = any(_at_same_place(defect, there, there.line.rejected))
            basis = "rejected_before" if was_rejected else "not_found_before"
        changes.append(Change(number, "new", basis, line, None, (defect,), there))
    return changes


def _change(line: LineResult, defect: Defect, there: Counterpart | None, second: _Side) -> Change:
    found: list[Defect] = []
    if there:
        others = [other for own in second.lines[second.names[there.line]] for other in own.defects]
        found = sorted(_at_same_place(defect, there, others), key=lambda other: other.start - other.end)
    status, basis = _status(defect, found, there, there is not None and second.is_assessed(defect, there))
    return Change(defect.number, status, basis, line, defect, tuple(found), there)


def _status(
    defect: Defect, found: Sequence[Defect], there: Counterpart | None, is_assessed: bool
) -> tuple[Status, str]:
    if not there:
        return "not_retested", "not_run" if defect.length_m is not None else "no_distance"
    echo = there.echo if is_assessed and there.echo and there.echo.is_comparable else None
    # Consoles use their file names again, so a name alone does not prove that it is the same lining.
    if not there.line.track.position and there.shift_m is None:
        echo = None
    if found:
        is_shorter = sum(d.end - d.start for d in found) < (1 - _SHORTER) * (defect.end - defect.start)
        is_reduced = (
            echo and echo.is_matched and echo.strength < (_WEAKER_ECHO if is_shorter else _REDUCED_ECHO)
        )
        return "reduced" if is_reduced else "remaining", "found_again"
    if not echo:
        return "not_retested", "not_comparable" if is_assessed else "unassessed"
    if echo.has_gone:
        return "cured", "echo_gone"
    return "reduced" if echo.is_matched and echo.strength < _REDUCED_ECHO else "remaining", "echo_left"


def _likeliest(candidates: Sequence[Counterpart]) -> Counterpart:
    """Evenly spaced steel allows several shifts. Unless one fits best by far, the echo must go under each."""
    echoes = [(there, there.echo) for there in candidates if there.echo]
    misfit = 1 - max((echo.match for _, echo in echoes), default=0)
    fitting = [(there, echo) for there, echo in echoes if 1 - echo.match <= _BETTER_FIT * misfit]
    if len(fitting) < 2:
        return fitting[0][0] if fitting else candidates[0]
    there, _ = max(fitting, key=lambda pair: (not pair[1].has_gone, pair[1].likeness))
    return replace(there, shift_m=None)


def _at_same_place(defect: Defect, there: Counterpart, others: Sequence[Defect]) -> Iterator[Defect]:
    """At any depth: grout in the top of a cavity moves its echo down."""
    slack_m = MOST_SHIFT_M if there.shift_m is None else 0
    start, end = defect.start + there.offset_m - slack_m, defect.end + there.offset_m + slack_m
    for other in others:
        if other.start < end and other.end > start:
            shared_m = min(other.end, end) - max(other.start, start)
            if shared_m > 0.2 * min(other.end - other.start, defect.end - defect.start):
                yield other


def _line_names(lines: Sequence[LineResult]) -> dict[LineResult, str]:
    """What pairs a line with the other survey's: its position, or its file's name without the folders."""
    files = {line: PureWindowsPath(line.track.detail).name.casefold() for line in lines}
    uses = Counter(files.values())
    named = {line: name if uses[name] == 1 else line.track.detail for line, name in files.items()}
    return {line: f"{line.track.unit} {position_key(line.track.position) or named[line]}" for line in lines}


def _unlikeness(first_mhz: float, second_mhz: float) -> float:
    return max(first_mhz / second_mhz, second_mhz / first_mhz) if first_mhz and second_mhz else np.inf


def _files_at(line: LineResult, start: float, end: float) -> list[FileResult]:
    """Each file has its own error of chainage, so one alone is taken where it holds all of the stretch."""

    def margin_m(file: FileResult) -> float:
        low, high = file.placement.span
        return min(start - low, high - end)

    # A file that another replaces there does not speak for the stretch.
    files = [file for file, spans in line.owned.items() if length_within(spans, start, end)]
    files.sort(key=margin_m, reverse=True)
    return files[:1] if files and margin_m(files[0]) > MOST_SHIFT_M else files


def _overlaps(line: LineResult, first: _Side, second: _Side) -> bool:
    for low, high in (file.placement.span for file in line.owned):
        offsets_m = (second.offset_m(line, at_m, first) for at_m in (low, high))
        offset_m = next((offset_m for offset_m in offsets_m if offset_m is not None), None)
        others = second.lines.get(first.names[line], ())
        if offset_m is not None and any(_files_at(own, low + offset_m, high + offset_m) for own in others):
            return True
    return False


def _described(results: Results) -> str:
    written, told = results.record.survey.alignment.written, []
    for line in (line for line in results.lines if line.owned):
        ends = [end for file in line.owned for end in file.placement.span]
        stretch = f" from {written(min(ends))} to {written(max(ends), is_end=True)}"
        told.append((line.track.position or line.track.detail) + stretch * (line.track.unit == "chainage"))
    return ", ".join(told[:6]) + ", and more" * (len(told) > 6) or "no assessed line"
