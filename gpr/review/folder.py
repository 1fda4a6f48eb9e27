"""An output folder's results with its review laid over them, kept up to date as either changes."""

import os
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gpr.errors import InputError, reason
from gpr.phrases import Notice
from gpr.report.outputs import OUTPUT_NAMES, write_outputs
from gpr.review.edits import Edit, Judgement, Source
from gpr.review.journal import Journal, Snapshot
from gpr.review.overlay import lay_over
from gpr.survey.grading.lines import FileResult, survey_lines
from gpr.survey.grading.results import Results, assemble
from gpr.survey.inference.files import file_digest
from gpr.survey.inference.store import Record, Store
from gpr.web.errors import UnavailableError
from gpr_utils.atomic import atomic_path


@dataclass(frozen=True)
class ReviewState:
    #: Changes with every `gpr detect` or `gpr report` that changes the record.
    stamp: str
    snapshot: Snapshot
    results: Results
    #: The data that edits were made on and that the survey no longer has, with their numbers of edits.
    orphans: list[tuple[Source, int]]

    @property
    def name(self) -> str:
        return f"{self.stamp}:{self.snapshot.request}"

    @property
    def reported(self) -> Results:
        """Unused edits are for the inspector to settle, and no matter for the client."""
        told = tuple((file, notice) for file, notice in self.results.notices if notice.key != "edits_unused")
        return replace(self.results, notices=told)


class _Found:
    """The models' results for one record. Only the lines whose edits have changed are worked out again."""

    def __init__(self, store: Store, record: Record) -> None:
        self.record = record
        self._files = {
            index: FileResult.of(file, index, store.predictions(file))
            for index, file in enumerate(record.files)
            if not file.error
        }
        self._sources = {index: Source.of(one).key for index, one in self._files.items()}
        tracks = survey_lines(record.files, record.survey.positions)
        self._lines = [[index for index in track.indices if index in self._files] for track in tracks]
        self._laid: list[dict[str, Edit]] = [{} for _ in tracks]
        self._reviewed = dict(self._files)
        self._results: Results | None = None

    def under(self, edits: Mapping[str, Edit]) -> tuple[Results, list[tuple[Source, int]]]:
        lines_of: dict[str, set[int]] = {}
        for number, indices in enumerate(self._lines):
            for index in indices:
                lines_of.setdefault(self._sources[index], set()).add(number)
        by_line: list[dict[str, Edit]] = [{} for _ in self._lines]
        counts, named = Counter[str](), dict[str, Source]()
        for key, edit in edits.items():
            for name, source in {source.key: source for source in edit.sources}.items():
                counts[name] += 1
                named[name] = source
                for number in lines_of.get(name, ()):
                    by_line[number][key] = edit
        for indices, own, before in zip(self._lines, by_line, self._laid, strict=True):
            if list(own.items()) != list(before.items()):
                self._reviewed |= lay_over([self._files[index] for index in indices], own)
        self._laid = by_line
        self._results = assemble(self.record, list(self._reviewed.values()), self._results)

        orphans = [(named[name], count) for name, count in counts.items() if name not in lines_of]
        notices = [(source.name, Notice("edits_unused", {"count": str(count)})) for source, count in orphans]
        uses = Counter(self._sources.values())
        notices += [
            (self._files[index].entry.label, Notice("edits_shared"))
            for index, name in self._sources.items()
            if uses[name] > 1 and counts[name]
        ]
        return replace(self._results, notices=tuple(notices)), orphans


class OutputFolder:
    def __init__(self, out: Path, record: Record | None = None) -> None:
        """A caller that has just saved the `record` need not have it read again."""
        self.out, self.store, self.journal = out, Store(out), Journal(out)
        self._written = self.store.folder / "written"
        self._lock = threading.Lock()
        self._found, self._stamp, self._saved = self._load(record)
        self._snapshot = Snapshot()
        self._state: ReviewState | None = None
        #: Whether each finding of `_state` still has the boxes that it has there.
        self._is_in_place = False

    def now(self) -> ReviewState:
        with self._lock:
            self._catch_up()
            state, snapshot = self._state, self._snapshot
            if not state or state.stamp != self._stamp or snapshot is not state.snapshot:
                state = self._state = ReviewState(self._stamp, snapshot, *self._found.under(snapshot.edits))
                self._is_in_place = True
            return state

    def in_place(self) -> ReviewState:
        """The present edits, with results that may lack the latest but have every finding where it is.

        That is all that a verdict needs, so a run of them does not work the line out again after each.
        """
        with self._lock:
            self._catch_up()
            if self._state and self._is_in_place:
                return replace(self._state, snapshot=self._snapshot)
        return self.now()

    def trial(self, edits: Mapping[str, Edit]) -> Results:
        """The results that these edits would give."""
        with self._lock:
            return self._found.under(edits)[0]

    def lately(self) -> ReviewState:
        """Perhaps an edit behind, but it does not wait while one is worked out."""
        return self._state or self.now()

    def write_report(self, to: Sequence[str] = (), template: str | os.PathLike[str] | None = None) -> Results:
        """The caller holds the store's lock. `to` and `template` are those of `gpr report`."""
        state = self.now()
        self.journal.database.keep_copy()
        self._written.unlink(missing_ok=True)
        write_outputs(state.reported, self.out, to, template)
        with atomic_path(self._written) as partial:
            partial.write_text(state.name, "utf-8")
        return state.results

    def is_written(self, state: ReviewState) -> bool:
        """Whether the report and the tables in the folder show this state."""
        try:
            return self._written.read_bytes() == state.name.encode() and all(
                (self.out / name).exists() for name in OUTPUT_NAMES
            )
        except OSError:
            return False

    def _catch_up(self) -> None:
        try:
            if self._saved != self.store.saved():
                self._found, self._stamp, self._saved = self._load(None)
                self._is_in_place = False
        except (InputError, OSError) as error:  # it was an output folder, so it may be one again
            raise UnavailableError(f"{self.out} cannot be read now: {reason(error, self.out)}") from None
        before, self._snapshot = self._snapshot, self.journal.read(self._snapshot)
        if (after := self._snapshot) is not before:
            self._is_in_place &= after.changed is not None and not any(
                _has_moved(key, before.edits.get(key), after.edits.get(key)) for key in after.changed
            )

    def _load(self, record: Record | None) -> tuple[_Found, str, tuple[int, ...]]:
        saved = self.store.saved()
        found = _Found(self.store, record or self.store.load())
        return found, file_digest(self.store.record_path)[:16], saved


def _has_moved(key: str, old: Edit | None, new: Edit | None) -> bool:
    if isinstance(old, Judgement):
        return not isinstance(new, Judgement) or old.boxes != new.boxes
    # A first verdict leaves the model's finding where it was, and under its key.
    return (
        isinstance(new, Judgement)
        and bool(new.answers)
        and (new.boxes, new.boxes[0].key) != (new.answers, key)
    )
