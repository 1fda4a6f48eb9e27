"""All that a person can do in a review. The page and Python programs both go through here."""

import os
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from gpr.errors import InputError
from gpr.io.user_text import suggestion
from gpr.review.edits import Box, Edit, Judgement, Source
from gpr.review.folder import Folder, State
from gpr.review.issuing import issue
from gpr.review.journal import Conflict
from gpr.review.overlay import patches_of
from gpr.review.placing import box_in_file, box_of, boxes_on, keys_of, source_of, strokes_on
from gpr.survey.examination.judged import CONFIRMED
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.passes import Pass
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.positions import position_key

MOST_NOTE_CHARACTERS = 2000
_MOST_POINTS = 20_000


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
Changes = Mapping[str, Edit | None]


class Review:
    """The review of an output folder of `gpr detect`. Each edit is on disk when its method returns.

    Each `author` has an undo history of their own. With `seen`, the last step that the author knows of, an
    edit that would replace another's later one raises `Conflict`.
    """

    def __init__(
        self,
        out: str | os.PathLike[str] | Folder,
        author: str = "python",
        *,
        seen: int | None = None,
        stamp: str | None = None,
        request: str | None = None,
    ) -> None:
        self.folder = out if isinstance(out, Folder) else Folder(Path(out))
        self._author, self._seen, self._stamp, self._request = author, seen, stamp, request

    @property
    def results(self) -> Results:
        return self.folder.now().results

    @property
    def lines(self) -> list[LineResult]:
        return self.results.lines

    def findings(self, line: WhichLine | None = None) -> list[Defect]:
        """Those of one line or of all, in order, with the rejected ones."""
        results = self.results
        lines = results.lines if line is None else [_line(results, line)]
        return [defect for one in lines for defect in one.findings]

    def accept(self, finding: Which, *, drilled: bool = False) -> None:
        self._judge("accept", finding, lambda j: replace(j, verdict="drilling" if drilled else "eye"))

    def reject(self, finding: Which) -> None:
        self._judge("reject", finding, lambda j: replace(j, verdict="rejected"))

    def relabel(self, finding: Which, label: str) -> None:
        """This confirms it too."""
        label = _label(self.results, label)
        self._judge("relabel", finding, lambda j: _confirmed(j, j.label != label, label=label))

    def note(self, finding: Which, text: str) -> None:
        """This is no verdict."""
        if len(text) > MOST_NOTE_CHARACTERS:
            raise InputError(f"a note may have {MOST_NOTE_CHARACTERS:,} characters at most")
        note = "\n".join(text.strip().encode(errors="replace").decode().splitlines())
        self._judge("note", finding, lambda j: replace(j, note=note))

    def resize(self, finding: Which, start: Place, end: Place, upper: float, lower: float) -> None:
        """Give it the box of `draw`. This confirms it too."""

        def changes(state: State) -> Changes:
            line, defect = _current(state.results, finding)
            (key, first), *others = (judgements := _judgements(state, line, defect)).items()
            replaced = {Source.of(part.source.opened).key for part in defect.parts}
            absent = tuple(
                box for j in judgements.values() for box in j.boxes if box.source.key not in replaced
            )
            boxes = boxes_on(line, _places(state.results, start, end), (upper, lower)) + absent
            whole = replace(
                _confirmed(replace(first, verdict=defect.verdict), True, boxes=boxes, note=defect.note),
                answers=tuple(box for j in judgements.values() for box in j.answers),
                spares=tuple(box for j in judgements.values() for box in j.spares),
            )
            return {key: whole} | {other: None for other, _ in others}

        self._step("resize", changes)

    def reset(self, finding: Which) -> None:
        """Forget all that was said of it. A drawn one goes, and a model's is unreviewed again."""
        self._step("reset", lambda state: dict.fromkeys(keys_of(_current(state.results, finding)[1])))

    def draw(self, line: WhichLine, label: str, start: Place, end: Place, upper: float, lower: float) -> str:
        """Add a missed defect by its box: `upper` and `lower` are ns after time zero, or an image's rows."""
        return self._draw(label, lambda r: boxes_on(_line(r, line), _places(r, start, end), (upper, lower)))

    def draw_in_file(self, file: str, label: str, x0: float, y0: float, x1: float, y1: float) -> str:
        """The same by trace and sample indices, as in `defects.csv`."""
        return self._draw(label, lambda results: (box_in_file(_pass(results, file), x0, y0, x1, y1),))

    def check(self, line: WhichLine, start: Place | None = None, end: Place | None = None) -> None:
        """Say that this stretch, by default all the line, holds no defects but those that are marked."""
        self._stretch("checked", line, start, end)

    def uncheck(self, line: WhichLine, start: Place | None = None, end: Place | None = None) -> None:
        self._stretch("unchecked", line, start, end)

    def correct_back(self, line: WhichLine, points: Sequence[tuple[Place, float]]) -> None:
        """Put the lining's back through these places and times, from the first to the last."""

        def changes(state: State) -> Changes:
            places = _places(state.results, *(place for place, _ in points))
            ordered = sorted(dict(zip(places, (time for _, time in points), strict=True)).items())
            if not 2 <= len(ordered) <= _MOST_POINTS:
                raise InputError(f"the lining's back needs points at 2 to {_MOST_POINTS:,} places")
            return _new(strokes_on(_line(state.results, line), "back", *zip(*ordered, strict=True)))

        self._step("back", changes)

    def hide_back(self, line: WhichLine, start: Place, end: Place) -> None:
        """Say that the lining's back cannot be seen there."""
        self._stretch("no_back", line, start, end)

    def restore_back(self, line: WhichLine, start: Place | None = None, end: Place | None = None) -> None:
        self._stretch("model_back", line, start, end)

    def carry_over(self, file: str) -> None:
        """Apply the edits of an earlier version of this file to the present one, which has the same size."""

        def changes(state: State) -> Changes:
            new = source_of(_pass(state.results, file))
            edits = state.snapshot.edits
            old = [source for source, _ in state.orphans if is_earlier(source, new)]
            if not old:
                raise InputError(f"there are no edits on an earlier {file} with as many traces and samples")
            return {key: edit.moved(old[-1].key, new) for key, edit in edits.items()}

        self._step("carry_over", changes)

    def undo(self) -> list[Edit]:
        """Gives the edits that it touched, which are none if there was nothing to undo."""
        return self.folder.journal.revert(self._author, self._request or _key(), is_redo=False)

    def redo(self) -> list[Edit]:
        return self.folder.journal.revert(self._author, self._request or _key(), is_redo=True)

    def write_report(self) -> None:
        """Bring the draft report and the tables up to date."""
        with self.folder.store.locked():
            self.folder.write_report()

    def issue(self, *, with_unreviewed: bool = False) -> Path:
        """Freeze the report as the next revision, and give its folder."""
        with self.folder.store.locked():
            return issue(self.folder, with_unreviewed)

    def _step(self, action: str, changes: Callable[[State], Changes]) -> None:
        def on_latest() -> Changes:
            state = self.folder.now()
            if self._stamp not in (None, state.stamp):  # its places may mean other traces now
                raise Conflict
            return changes(state)

        self.folder.journal.take_step(self._author, self._request or _key(), action, self._seen, on_latest)

    def _judge(self, action: str, finding: Which, change: Callable[[Judgement], Judgement]) -> None:
        def changes(state: State) -> Changes:
            judgements = _judgements(state, *_current(state.results, finding))
            changed = {key: change(judgement) for key, judgement in judgements.items()}
            return {
                key: None if j.verdict == "unreviewed" and not j.note else j for key, j in changed.items()
            }

        self._step(action, changes)

    def _draw(self, label: str, boxes: Callable[[Results], tuple[Box, ...]]) -> str:
        key = self._request or _key()
        self._step(
            "draw",
            lambda s: {key: Judgement(_label(s.results, label), 1.0, boxes(s.results), "eye", "drawn")},
        )
        return key

    def _stretch(self, kind: str, which: WhichLine, start: Place | None, end: Place | None) -> None:
        def changes(state: State) -> Changes:
            line = _line(state.results, which)
            low, high = line.extent or (0, 0)
            ends = _places(state.results, low if start is None else start, high if end is None else end)
            return _new(strokes_on(line, kind, sorted(ends)))

        self._step(kind, changes)


def is_earlier(old: Source, new: Source) -> bool:
    return (old.name, old.layout) == (new.name, new.layout)


def _key() -> str:
    return secrets.token_hex(8)


def _new(edits: Sequence[Edit]) -> Changes:
    return {_key(): edit for edit in edits}


def _confirmed(judgement: Judgement, is_changed: bool, **changes: Any) -> Judgement:
    return replace(
        judgement,
        verdict=judgement.verdict if judgement.verdict in CONFIRMED else "eye",
        origin="changed" if is_changed and judgement.origin == "model" else judgement.origin,
        **changes,
    )


def _judgements(state: State, line: LineResult, defect: Defect) -> dict[str, Judgement]:
    """Those that the review holds of a defect, or else a first one that says what the model said."""
    keys, edits = keys_of(defect), state.snapshot.edits
    if defect.is_held:
        return {key: edit for key in keys if isinstance(edit := edits[key], Judgement)}
    boxes = tuple(map(box_of, defect.parts))
    own = [patch for part in defect.parts for patch in patches_of(part.source, [part.finding])]
    spares = tuple(
        box_of(part)
        for other in line.defects
        if other is not defect
        and not other.is_held
        and other.start <= defect.end
        and other.end >= defect.start
        for part in other.parts
        if any(patch.meets(*patches_of(part.source, [part.finding])) for patch in own)
    )
    key = _key() if keys[0] in edits else keys[0]
    return {key: Judgement(defect.label, defect.score, boxes, answers=boxes, spares=spares)}


def _current(results: Results, finding: Which) -> tuple[LineResult, Defect]:
    if isinstance(finding, FindingKey):
        line, key = _line(results, finding.line), finding.key
    else:
        line, key = _line(results, finding.parts[0].source.run.entry.label), keys_of(finding)[0]
    for defect in sorted(line.findings, key=lambda defect: abs(defect.start - finding.start)):
        if key in keys_of(defect):
            return line, defect
    raise Conflict


def _line(results: Results, which: WhichLine) -> LineResult:
    lines, runs = results.lines, results.record.runs
    if isinstance(which, LineResult):
        found = [line for line in lines if line.track == which.track]
    elif isinstance(which, int):
        found = lines[which : which + 1] if which >= 0 else []
    else:
        found = [line for line in lines if any(runs[i].entry.label == which for i in line.track.indices)]
        found = found or [line for line in lines if position_key(line.track.position) == position_key(which)]
    if len(found) != 1:
        name = which.track.position if isinstance(which, LineResult) else which
        raise InputError(f"{len(found)} lines go by {name!r}; give one of Review.lines, or a file's name")
    return found[0]


def _pass(results: Results, file: str) -> Pass:
    passes = {one.run.entry.label: one for one in results.passes.values()}
    if file not in passes:
        raise InputError(f"no examined file is called {file!r}; {suggestion(file, passes)}")
    return passes[file]


def _places(results: Results, *places: Place) -> list[float]:
    route_m = results.record.survey.alignment.route_m
    return [route_m(place) if isinstance(place, str) else float(place) for place in places]


def _label(results: Results, label: str) -> str:
    spellings = {name.casefold(): name for name in results.classes}
    if label not in results.classes and label.casefold() not in spellings:
        raise InputError(f"there is no class {label!r}; {suggestion(label, results.classes)}")
    return label if label in results.classes else spellings[label.casefold()]
