"""The comparison as `changes.csv` and as a page."""

import base64
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from gpr.io.csv_table import text_cell, write_csv
from gpr.processing.engine.threads import in_parallel
from gpr.report import provenance, raster
from gpr.report.bscans import window_round
from gpr.report.charts import Along
from gpr.report.csv_files import line_cell, metres, number_cells, written_ends
from gpr.report.naming import Naming
from gpr.report.page import table_cells
from gpr.report.table import PLACE, Cell, Table, Tag, per_cent
from gpr.report.tables import MEASURE_COLUMNS, measure_cells
from gpr.retest.changes import STATUSES, Change
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.results import LineResult, Results
from gpr.web.pages import write_template

TABLE = "changes.csv"
#: Past this many pairs of radargrams they are drawn smaller, or the page would be too large to send.
_MOST_LARGE, _SMALL = 300, (360, 120)
_TONES = {"cured": "good", "reduced": "grade1", "remaining": "bad", "new": "bad", "not_retested": "unknown"}
_MEASURES = ("start_m", "end_m", "start", "end", "length_m", "top_m", "top_ns", "height_m")
_FINDING = ("class", "grade", "score", "review", "key")
_COLUMNS = (
    *("line", "class", "status", "number", "basis", "shift_m", "echo_ratio", "after_numbers"),
    *(f"{run}_{name}" for run in ("before", "after") for name in (*_MEASURES, *_FINDING)),
)


def write_table(changes: Sequence[Change], before: Results, after: Results, path: Path) -> None:
    def row(change: Change) -> Sequence[object]:
        there, way = change.counterpart, 1 if change.before else -1
        return (
            line_cell(change.line),
            text_cell(change.defect.label),
            change.status,
            change.number,
            change.basis,
            *number_cells(
                [there.shift_m * way if there and there.shift_m is not None else None, _ratio(change)]
            ),
            " ".join(str(defect.number) for defect in change.after),
            *_measured(before, change.line, [change.before] if change.before else []),
            *_measured(after, change.line, change.after),
        )

    write_csv(path, _COLUMNS, map(row, changes))


def _ratio(change: Change) -> float | None:
    echo = change.counterpart.echo if change.counterpart and change.before else None
    return echo.strength if echo and echo.is_matched and change.status != "not_retested" else None


def _measured(results: Results, line: LineResult, defects: Sequence[Defect]) -> Iterator[object]:
    """Several findings at one place are measured together, and named after the longest."""
    if not defects:
        yield from [""] * (len(_MEASURES) + len(_FINDING))
        return
    main, start, end = defects[0], min(d.start for d in defects), max(d.end for d in defects)
    ends_m = metres(results, line, start), metres(results, line, end, True)
    yield from number_cells(np.where(main.is_placed, ends_m, np.nan))
    yield from written_ends(results, line, start if main.is_placed else None, end)
    lengths_m, tops_m, tops_ns, heights_m = (
        [value for defect in defects if (value := getattr(defect, name)) is not None]
        for name in _MEASURES[4:]
    )
    yield from number_cells(
        [
            sum(lengths_m) or None,
            min(tops_m, default=None),
            min(tops_ns, default=None),
            max(heights_m, default=None),
        ]
    )
    grade = max((defect.grade for defect in defects if defect.grade is not None), default=None)
    yield from (
        text_cell(main.label),
        "" if grade is None else text_cell(results.record.survey.rules.grades[grade]),
    )
    yield from (f"{main.score:.3f}", main.verdict, main.key)


class ComparisonPage:
    def __init__(self, before: Results, after: Results, language: str | None) -> None:
        self._results = before, after
        self._namings = (
            Naming.of(before, language),
            Naming.of(after, language or before.record.survey.language),
        )
        self._words = self._namings[0].words

    def write(self, changes: Sequence[Change], path: Path) -> None:
        words, counts = self._words, Counter(change.status for change in changes)
        covers = list(map(provenance.cover_facts, self._results, self._namings))
        keys = [
            key
            for key in ("number", "extent", "date", "instrument", "status")
            if any(key in c for c in covers)
        ]
        runs = [(words(key), *(cover.get(key) for cover in covers)) for key in keys]
        runs.append((words("review"), *map(self._unreviewed, self._results)))
        shown = [change for change in changes if change.counterpart]
        size = raster.BSCAN_SIZE if len(shown) <= _MOST_LARGE else _SMALL
        write_template(
            "gpr.retest",
            path,
            words=words,
            cover=covers[0] | {key: text for key, text in covers[1].items() if key in provenance.SIGNERS},
            signers=provenance.SIGNERS,
            figures=[(counts[status], words(f"status_{status}")) for status in STATUSES],
            runs=Table.of(words, "two_runs", {"setting": None, "before": None, "after": None}, runs),
            table=self._table(changes),
            pairs=in_parallel(self._pair, [(change, size) for change in shown]),
            shown={change.number for change in shown},
            cells=table_cells,
        )

    def _unreviewed(self, results: Results) -> str:
        return self._words(
            "unreviewed_count", count=results.verdicts["unreviewed"], total=results.verdicts.total()
        )

    def _status(self, change: Change) -> Tag:
        return Tag(self._words(f"status_{change.status}"), _TONES[change.status])

    def _table(self, changes: Sequence[Change]) -> Table:
        def measures(defects: Sequence[Defect], naming: Naming) -> tuple[Cell, ...]:
            grade = max((defect.grade for defect in defects if defect.grade is not None), default=None)
            return (naming.grade_tag(grade), *measure_cells(defects)) if defects else (None,) * 4

        rows = [
            (
                change.number,
                naming.line(change.line),
                *naming.defect_ends(change.line, change.defect),
                naming.class_tag(change.defect.label),
                self._status(change),
                *measures([change.before] if change.before else [], self._namings[0]),
                *measures(change.after, self._namings[1]),
            )
            for change in changes
            for naming in [self._namings[not change.before]]
        ]
        columns = {"no": 0, "line": None, "from": PLACE, "to": PLACE, "class": None, "change": PLACE}
        table = Table.of(self._words, "changes", columns | {"grade": PLACE, **MEASURE_COLUMNS}, rows)
        table.columns.extend(table.columns[-4:])
        return table

    def _pair(self, change: Change, size: tuple[int, int]) -> tuple[int, Tag, str, str, list[str]]:
        """Its number, its status, a caption, why it has that status, and the radargrams before and after."""
        words, defect, there, is_new = self._words, change.defect, change.counterpart, not change.before
        assert there is not None
        naming, other = self._namings[is_new], self._namings[not is_new]
        window = window_round(defect).shifted(there.offset_m, there.lag_ns)
        was = defect.start + there.offset_m, defect.end + there.offset_m
        boxes = [
            raster.Box(*was, (defect.times[0] + there.lag_ns, defect.times[1] + there.lag_ns), "#ffffff")
        ]
        boxes += [raster.box_of(found, other, change.number) for found in change.after if not is_new]
        along = Along(window.left, window.right).ticks(
            there.line.track.unit, other, size[0] // raster.TICK_PIXELS
        )
        images = [
            raster.defect_image(change.line, defect, naming, change.number, size),
            raster.annotated(there.bscan(window, size), window, along, there.files[0], boxes),
        ]
        told = [words(f"change_{change.basis}")]
        if (ratio := _ratio(change)) is not None:
            told.append(words("echo_ratio", ratio=f"{per_cent(ratio, 0):.0f}%"))
        if there.shift_m is not None:
            told.append(words("aligned", shift=f"{there.shift_m * (-1 if is_new else 1):+.2f}"))
        else:
            told.append(words("not_aligned" if there.echo else "not_matched"))
        start, end = naming.defect_ends(change.line, defect)
        place = {
            "kind": naming.label(defect.label),
            "line": naming.line(change.line),
            "start": start,
            "end": end,
        }
        return (
            change.number,
            self._status(change),
            words("defect_caption", number=change.number, **place),
            words("space").join(told),
            [base64.b64encode(image).decode() for image in images[:: -1 if is_new else 1]],
        )
