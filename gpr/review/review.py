"""All that a person can do in a review. The page and Python programs both go through here."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from gpr.errors import InputError
from gpr.review import steel
from gpr.review.edits import Box, Edit, Judgement, SteelEdit, SteelKind, StrokeKind, new_key
from gpr.review.folder import OutputFolder, ReviewState
from gpr.review.issuing import issue
from gpr.review.journal import Conflict
from gpr.review.judging import Changes, judged, relabelled, resized, sparing
from gpr.review.lookup import (
    Place,
    Which,
    WhichLine,
    find_file,
    find_findings,
    find_label,
    find_line,
    findings_of,
    places_of,
)
from gpr.review.placing import box_in_file, boxes_on, source_of, strokes_on
from gpr.review.recalibration import RecalibrationError, recalibrated
from gpr.review.unused import carried_over, discarded
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.results import LineResult, Results

MOST_NOTE_CHARACTERS = 2000
_MOST_POINTS = 20_000


class Review:
    """The review of an output folder of `gpr detect`. Each edit is on disk when its method returns.

    Each `author` has an undo history of their own. With `seen`, the last step that the author knows of, an
    edit that would replace another's later one raises `Conflict`. Unless it `may_recalibrate`, a change of
    the lining's back at a core raises `RecalibrationError`, which tells what it would do.

    A line is one of `lines`, its index, its position or the name of one of its files. A place is a written
    chainage, or a number like a finding's `start`. Times are ns after time zero, or an image's rows.

        review = Review("out")
        for finding in review.findings("crown"):
            review.accept(finding)
        review.draw("crown", "KD", "DK12+381", "DK12+382.5", 5.0, 9.5)
        review.write_report()
    """

    def __init__(
        self,
        out: str | os.PathLike[str] | OutputFolder,
        author: str = "python",
        *,
        seen: int | None = None,
        stamp: str | None = None,
        request: str | None = None,
        may_recalibrate: bool = True,
    ) -> None:
        self.folder = out if isinstance(out, OutputFolder) else OutputFolder(Path(out))
        self._author, self._seen, self._stamp, self._request = author, seen, stamp, request
        self._may_recalibrate = may_recalibrate

    @property
    def results(self) -> Results:
        return self.folder.now().results

    @property
    def lines(self) -> list[LineResult]:
        return self.results.lines

    def findings(self, line: WhichLine | None = None) -> list[Defect]:
        """Those of one line or of all, in order, with the rejected ones."""
        results = self.results
        lines = results.lines if line is None else [find_line(results, line)]
        return [finding for one in lines for finding in findings_of(one)]

    def accept(self, finding: Which, *, drilled: bool = False) -> None:
        """Confirm a finding as a defect: by eye, or by drilling."""
        self._judge("accept", finding, lambda j: replace(j, verdict="drilling" if drilled else "eye"))

    def reject(self, finding: Which) -> None:
        """Call a finding a false alarm, which leaves it out of the report's tables."""
        self._judge("reject", finding, lambda j: replace(j, verdict="rejected"))

    def relabel(self, finding: Which, label: str) -> None:
        """Give a finding another of the model's classes. This confirms it too."""
        label = find_label(self.folder.in_place().results, label)
        self._judge("relabel", finding, lambda j: relabelled(j, label))

    def note(self, finding: Which, text: str) -> None:
        """Set a finding's note, which the report shows. This is no verdict."""
        if len(text) > MOST_NOTE_CHARACTERS:
            raise InputError(f"a note may have {MOST_NOTE_CHARACTERS:,} characters at most")
        note = "\n".join(text.strip().encode(errors="replace").decode().splitlines())
        self._judge("note", finding, lambda j: replace(j, note=note))

    def resize(self, finding: Which, start: Place, end: Place, upper: float, lower: float) -> None:
        """Give it the box of `draw`. This confirms it too."""

        def changes(state: ReviewState) -> Changes:
            line, (first, *others) = find_findings(state.results, finding)
            if others:
                raise InputError("that defect joins several findings; resize one of its `findings`")
            boxes = boxes_on(line, places_of(state.results, start, end), (upper, lower))
            return judged(state.snapshot.edits, line, first, lambda j: resized(j, boxes))

        self._step("resize", changes)

    def reset(self, finding: Which) -> None:
        """Forget all that was said of it. A drawn one goes, and a model's is unreviewed again."""
        self._judge("reset", finding, lambda _: None)

    def draw(self, line: WhichLine, label: str, start: Place, end: Place, upper: float, lower: float) -> str:
        """Add a missed defect by its box: `upper` and `lower` are ns after time zero, or an image's rows."""
        return self._draw(
            line, label, lambda r: boxes_on(find_line(r, line), places_of(r, start, end), (upper, lower))
        )

    def draw_in_file(self, file: str, label: str, x0: float, y0: float, x1: float, y1: float) -> str:
        """The same by trace and sample indices, as in `defects.csv`."""
        return self._draw(
            file, label, lambda results: (box_in_file(find_file(results, file), x0, y0, x1, y1),)
        )

    def check(self, line: WhichLine, start: Place | None = None, end: Place | None = None) -> None:
        """Say that this stretch, by default all the line, holds no defects but those that are marked."""
        self._stretch("checked", line, start, end)

    def uncheck(self, line: WhichLine, start: Place | None = None, end: Place | None = None) -> None:
        """Take `check` back."""
        self._stretch("unchecked", line, start, end)

    def correct_back(self, line: WhichLine, points: Sequence[tuple[Place, float]]) -> None:
        """Put the lining's back through these places and times, from the first to the last."""

        def changes(state: ReviewState) -> Changes:
            places = places_of(state.results, *(place for place, _ in points))
            ordered = sorted(dict(zip(places, (time for _, time in points), strict=True)).items())
            if not 2 <= len(ordered) <= _MOST_POINTS:
                raise InputError(f"the lining's back needs points at 2 to {_MOST_POINTS:,} places")
            return _new(strokes_on(find_line(state.results, line), "back", *zip(*ordered, strict=True)))

        self._step("back", self._vetted(changes))

    def hide_back(self, line: WhichLine, start: Place, end: Place) -> None:
        """Say that the lining's back cannot be seen there."""
        self._stretch("no_back", line, start, end)

    def restore_back(self, line: WhichLine, start: Place | None = None, end: Place | None = None) -> None:
        """Give the lining's back in this stretch, by default all the line, back to the model."""
        self._stretch("model_back", line, start, end)

    def add_steel(self, line: WhichLine, kind: SteelKind, place: Place, time: float) -> None:
        """Add a bar (`rebar`) or an arch (`arches`) by the apex of its echo."""
        self._steel(line, kind, [place], partial(steel.added, time=time))

    def move_steel(self, line: WhichLine, kind: SteelKind, old: Place, place: Place, time: float) -> None:
        """Move the piece at the place `old`."""
        self._steel(line, kind, [old, place], partial(steel.moved, time=time))

    def delete_steel(self, line: WhichLine, kind: SteelKind, start: Place, end: Place | None = None) -> None:
        """Delete the piece at a place, or with an `end` all those of a stretch."""
        self._steel(line, kind, [start, start if end is None else end], steel.removed)

    def fill_steel(
        self,
        line: WhichLine,
        kind: SteelKind,
        first: tuple[Place, float],
        last: tuple[Place, float],
        spacing: float,
    ) -> None:
        """Replace the pieces from one place and time to another by an even row, about `spacing` apart."""
        self._steel(
            line, kind, [first[0], last[0]], partial(steel.filled, times=(first[1], last[1]), spacing=spacing)
        )

    def restore_steel(self, line: WhichLine, kind: SteelKind, start: Place, end: Place) -> None:
        """Give the pieces of a stretch back to the model."""
        self._steel(line, kind, [start, end], steel.restored)

    def carry_over(self, file: str) -> None:
        """Apply the edits of an earlier version of this file to the present one, which has the same size."""

        def changes(state: ReviewState) -> Changes:
            new = source_of(present := find_file(state.results, file))
            old = [source for source, _ in state.orphans if source.is_earlier(new)]
            if not old:
                raise InputError(f"there are no edits on an earlier {file} with as many traces and samples")
            return carried_over(state.snapshot.edits, old[-1], present)

        self._step("carry_over", changes)

    def discard_unused(self, file: str) -> None:
        """Drop the edits on data that the survey had by this name, and has no more."""

        def changes(state: ReviewState) -> Changes:
            if not (sources := {source.key for source, _ in state.orphans if source.name == file}):
                raise InputError(f"there are no unused edits on {file}")
            return discarded(state.snapshot.edits, sources)

        self._step("discard_unused", changes)

    def undo(self) -> list[Edit]:
        """Gives the edits that it touched, which are none if there was nothing to undo."""
        return self.folder.journal.revert(self._author, self._request or new_key(), is_redo=False)

    def redo(self) -> list[Edit]:
        """Take the last `undo` back."""
        return self.folder.journal.revert(self._author, self._request or new_key(), is_redo=True)

    def write_report(self) -> None:
        """Bring the draft report and the tables up to date."""
        with self.folder.store.locked():
            self.folder.write_report()

    def issue(self, *, with_unreviewed: bool = False) -> Path:
        """Freeze the report as the next revision, and give its folder."""
        with self.folder.store.locked():
            return issue(self.folder, with_unreviewed)

    def _step(self, action: str, changes: Callable[[ReviewState], Changes], *, is_exact: bool = True) -> None:
        """Unless it `is_exact`, the edit depends on nothing in the results but where things are."""

        def on(state: ReviewState) -> Changes:
            if self._stamp not in (None, state.stamp):  # its places may mean other traces now
                raise Conflict
            return changes(state)

        def on_latest() -> Changes:
            if not is_exact:
                with suppress(Conflict):  # the finding may be a new one
                    return on(self.folder.in_place())
            return on(self.folder.now())

        self.folder.in_place()  # so that no review is begun where the folder has gone
        self.folder.journal.take_step(self._author, self._request or new_key(), action, self._seen, on_latest)

    def _judge(self, action: str, which: Which, change: Callable[[Judgement], Judgement | None]) -> None:
        def changes(state: ReviewState) -> Changes:
            line, findings = find_findings(state.results, which)
            edits = state.snapshot.edits
            return {key: new for one in findings for key, new in judged(edits, line, one, change).items()}

        self._step(action, changes, is_exact=False)

    def _draw(self, line: WhichLine, label: str, boxes: Callable[[Results], tuple[Box, ...]]) -> str:
        key = self._request or new_key()

        def changes(state: ReviewState) -> Changes:
            drawn = Judgement(find_label(state.results, label), 1.0, boxes(state.results), "eye", "drawn")
            return {key: sparing(state.snapshot.edits, find_line(state.results, line), drawn, key)}

        self._step("draw", changes, is_exact=False)
        return key

    def _stretch(self, kind: StrokeKind, which: WhichLine, start: Place | None, end: Place | None) -> None:
        def changes(state: ReviewState) -> Changes:
            line = find_line(state.results, which)
            low, high = line.extent or (0, 0)
            ends = places_of(state.results, low if start is None else start, high if end is None else end)
            return _new(strokes_on(line, kind, sorted(ends)))

        if kind.endswith("back"):
            self._step(kind, self._vetted(changes))
        else:
            self._step(kind, changes, is_exact=False)

    def _vetted(self, changes: Callable[[ReviewState], Changes]) -> Callable[[ReviewState], Changes]:
        def vetted(state: ReviewState) -> Changes:
            new = changes(state)
            edits = {key: edit for key, edit in {**state.snapshot.edits, **new}.items() if edit}
            if lines := recalibrated(state.results, self.folder.trial(edits)):
                raise RecalibrationError(lines)
            return new

        return changes if self._may_recalibrate else vetted

    def _steel(
        self, line: WhichLine, kind: str, places: Sequence[Place], edits: Callable[..., list[SteelEdit]]
    ) -> None:
        """`edits` is given the line, the kind and the places as numbers."""
        if kind not in get_args(SteelKind):
            raise InputError(f"steel is 'rebar' or 'arches', not {kind!r}")
        self._step(
            kind, lambda s: _new(edits(find_line(s.results, line), kind, *places_of(s.results, *places)))
        )


def _new(edits: Sequence[Edit]) -> Changes:
    return {new_key(): edit for edit in edits}
