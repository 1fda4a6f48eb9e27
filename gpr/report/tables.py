"""The tables of what was found."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from gpr.plot.axes import round_step
from gpr.report.naming import Naming
from gpr.report.table import PLACE, AtLeast, Cell, Column, Table, Tag, estimate, hundredfold, per_cent
from gpr.survey.grading.coverage import Gap
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.limitations import SUBJECTS
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.grading.spans import total_length
from gpr.survey.grading.thickness import Shares

_STRETCH: dict[str, int | None] = {"line": None, "from": PLACE, "to": PLACE}
_TONES = {"as_designed": "good", "too_few": "bad", "not_designed": "unknown", "not_counted": "unknown"}
_VERDICT_TONES = {"unreviewed": "unknown", "eye": "good", "drilling": "good"}
#: More rows than this are of no use to a reader, and take long to write. The CSV has every point.
_MOST_POINTS = 15_000
#: A pass rate never stands without the share that was measured.
SHARE_COLUMNS: dict[str, int | None] = {"measured_pc": 0, "pass_pc": 1, "undecided_pc": 1}
MEASURE_COLUMNS: dict[str, int | None] = {"length_m": 2, "top_m": 2, "height_m": 2}


def share_cells(shares: Shares) -> tuple[Cell, ...]:
    return per_cent(shares.measured, 0), per_cent(shares.passed), per_cent(shares.undecided)


def measure_cells(defects: Sequence[Defect]) -> tuple[Cell, ...]:
    """Their length together, the least concrete over them and their greatest height."""
    top = min(defects, key=lambda defect: defect.top_m or np.inf)
    high = max(defects, key=lambda defect: defect.height_m or 0)
    return (
        _length_m(defects),
        estimate(top.top_m, (top.least_top_m, top.most_top_m)),
        estimate(high.height_m, (high.least_height_m, high.most_height_m)),
    )


def _length_m(defects: Sequence[Defect]) -> float | None:
    """A lower bound, if one of them may go on or has no length."""
    known_m = [defect.length_m for defect in defects if defect.length_m is not None]
    if not known_m:
        return None
    is_whole = len(known_m) == len(defects) and not any(defect.is_open for defect in defects)
    return sum(known_m) if is_whole else AtLeast(sum(known_m))


class Tables:
    def __init__(self, results: Results, naming: Naming) -> None:
        self._results, self._naming, self._words = results, naming, naming.words

    def _stretch(self, line: LineResult, start: float | None, end: float | None) -> tuple[Cell, ...]:
        return self._naming.line(line), *self._naming.ends(line, start, end)

    def lines(self) -> Table:
        def row(line: LineResult) -> Sequence[Cell]:
            known_m = line.thickness.trusted_m[np.isfinite(line.thickness.trusted_m)]
            return (
                *self._stretch(line, *(line.extent or (None, None))),
                line.length if line.has_metres and line.extent else None,
                per_cent(line.assessed / line.length) if line.length else 0,
                per_cent(total_length(line.checked) / line.length) if line.length else 0,
                len(line.seen) if line.assessed or line.seen else None,
                100 * float(known_m.mean()) if len(known_m) else None,
                *share_cells(line.shares),
            )

        columns: dict[str, int | None] = {"length_m": 1, "assessed_pc": 1, "checked_pc": 1, "defects": 0}
        columns |= {"mean_thickness_cm": 1, **SHARE_COLUMNS}
        lines = self._results.lines
        note = self._words("seen_twice") * any(len(line.seen) > len(line.defects) for line in lines)
        return Table.of(self._words, "lines", _STRETCH | columns, map(row, lines), note)

    def by_class(self) -> Table:
        defects = [defect for line in self._results.lines for defect in line.defects]
        counts = Counter((defect.label, defect.grade) for defect in defects)
        grades: dict[int | None, str] = dict(enumerate(self._naming.grades))
        if any(defect.grade is None for defect in defects):
            grades[None] = self._words("ungraded")
        rows = [
            (
                self._naming.class_tag(label),
                *(counts[label, grade] for grade in grades),
                len(own := [defect for defect in defects if defect.label == label]),
                _length_m(own),
            )
            for label in self._naming.classes
        ]
        words = self._words
        columns = [Column(name, 0) for name in (*grades.values(), words("total"))]
        columns = [Column(words("class"), None), *columns, Column(words("length_m"), 1)]
        return Table(words("by_class"), columns, list(rows), self.grade_order())

    def grade_order(self) -> str:
        return self._words("grade_order", mildest=self._naming.grades[0], worst=self._naming.grades[-1])

    def defects(
        self, chosen: Sequence[tuple[LineResult, Defect]] | None = None, key: str = "defects"
    ) -> Table:
        """All, in the order of their numbers, or those chosen. The last column is the remark."""
        if chosen is None:
            chosen = [(line, defect) for line in self._results.lines for defect in line.defects]
        rows = [
            (
                defect.number,
                self._naming.line(line),
                *self._naming.defect_ends(line, defect),
                self._naming.class_tag(defect.label),
                self._naming.grade_tag(defect.grade),
                *measure_cells([defect]),
                defect.top_ns,
                None if defect.origin == "drawn" else defect.score,
                Tag(self._words(f"verdict_{defect.verdict}"), _VERDICT_TONES[defect.verdict]),
                self._remark(defect),
            )
            for line, defect in chosen
        ]
        columns = {"no": 0, **_STRETCH, "class": None, "grade": PLACE, **MEASURE_COLUMNS}
        columns |= {"top_ns": 1, "score": 2, "review": None, "remark": None}
        note = self._words("space").join(
            [self.grade_order(), *[self._words("defects_help")] * (key == "defects")]
        )
        return Table.of(self._words, key, columns, rows, note)

    def _remark(self, defect: Defect) -> str:
        words, remarks = self._words, []
        if (defect.thickness_grade or 0) > (defect.length_grade or 0):
            remarks.append(words("graded_by_thickness"))
        if defect.also_seen:
            remarks.append(words("also_seen", antennas=self._naming.listed(defect.also_seen)))
        if defect.origin != "model":
            remarks.append(words(f"origin_{defect.origin}"))
        return " ".join(filter(None, (*remarks, defect.note)))

    def reviewed(self) -> Table:
        """The stretches that a person checked, and those in which the lining's back is theirs."""
        rows = [
            (*self._stretch(line, start, end), end - start if line.has_metres else None, self._words(key))
            for line in self._results.lines
            for key, spans in (("checked", line.checked), ("corrected", line.corrected))
            for start, end in spans.tolist()
        ]
        return Table.of(
            self._words,
            "reviewed",
            _STRETCH | {"length_m": 2, "review": None},
            rows,
            self._words("reviewed_help"),
        )

    def by_section(self) -> Table:
        def basis(line: LineResult, start: float, end: float) -> str:
            thickness = line.thickness
            inside = slice(*thickness.back.at.searchsorted([start, end]))
            used = set(thickness.basis[inside][np.isfinite(thickness.trusted_m[inside])].tolist())
            return self._naming.listed(self._words(f"basis_{name}") for name in sorted(used))

        rows = [
            (
                *self._stretch(line, s.start, s.end),
                hundredfold(s.design_m),
                estimate(s.mean_m, s.mean_range_m, scale=100),
                estimate(s.least_m, s.least_range_m, scale=100),
                *share_cells(s.shares),
                basis(line, s.start, s.end),
            )
            for line in self._results.lines
            for s in line.sections
        ]
        columns = {"design_cm": 1, "mean_cm": 1, "least_cm": 1, **SHARE_COLUMNS, "basis": None}
        return Table.of(self._words, "by_section", _STRETCH | columns, rows)

    def points(self) -> Table:
        words, lines = self._words, [line for line in self._results.lines if line.has_metres]
        step_m = max(round_step(max(sum(line.length for line in lines), 1), _MOST_POINTS), 1)
        verdicts = (
            None,
            Tag(words("fail"), "bad"),
            Tag(words("pass"), "good"),
            Tag(words("thickness_undecided"), "unknown"),
        )

        def rows(line: LineResult) -> Iterator[Sequence[Cell]]:
            t, name = line.thickness, self._naming.line(line)
            cases = np.select([t.is_thin, t.is_judged, t.is_undecided], [1, 2, 3])
            arrays = t.back.at, 100 * t.design_m, cases, t.basis, t.trusted_m, t.least_m, t.most_m
            kept = (values[t.back.at % step_m == 0].tolist() for values in arrays)
            for at_m, design_cm, case, basis, *measured_m in zip(*kept, strict=True):
                measured_cm = estimate(measured_m[0], measured_m[1:], scale=100)
                basis = None if measured_cm is None else words(f"basis_{basis}")
                yield name, self._naming.place(line, at_m), measured_cm, basis, design_cm, verdicts[case]

        columns = {
            "line": None,
            "at": PLACE,
            "thickness_cm": 1,
            "basis": None,
            "design_cm": 1,
            "verdict": PLACE,
        }
        return Table.of(words, "points", columns, (row for line in lines for row in rows(line)))

    def thin(self, most: int | None = None) -> Table:
        """All, or the `most` that are thinnest for their design."""
        found = [(line, thin) for line in self._results.lines for thin in line.thin]
        worst = sorted(range(len(found)), key=lambda i: found[i][1].least_m / found[i][1].design_m)[:most]
        rows = [
            (
                *self._stretch(line, s.start_m, s.end_m),
                s.end_m - s.start_m,
                hundredfold(s.design_m),
                estimate(s.least_m, s.least_range_m, 100),
                per_cent(s.least_m / s.design_m, 0),
                self._naming.grade_tag(s.grade),
            )
            for line, s in (found[i] for i in sorted(worst))
        ]
        columns = {"length_m": 2, "design_cm": 1, "least_cm": 1, "of_design_pc": 0, "grade": PLACE}
        notes = [self._words("thin_note", length=f"{self._results.record.survey.rules.least_thin_m:g}")]
        if len(rows) < len(found):
            notes.append(self._words("worst_only", shown=len(rows), count=len(found)))
        return Table.of(self._words, "thin", _STRETCH | columns, rows, self._words("space").join(notes))

    def cores(self) -> Table:
        rows = [
            (
                self._naming.position(c.core.position),
                self._naming.chainage(c.core.at_m),
                c.time_ns,
                c.permittivity,
                *map(hundredfold, (c.core.thickness_m, c.radar_m)),
                *(None if m is None else 100 * (m - c.core.thickness_m) for m in (c.radar_m, c.check_m)),
                self._words(c.remark) if c.remark else "",
            )
            for c in self._results.cores
        ]
        measures = dict.fromkeys(("drilled_cm", "radar_cm", "residual_cm", "check_cm"), 1)
        columns = {"line": None, "at": PLACE, "top_ns": 2, "permittivity": 2, **measures, "remark": None}
        return Table.of(self._words, "cores", columns, rows, self._words("cores_help"))

    def steel(self, kind: str) -> Table:
        """Of `rebar` or of `arches`."""
        rows = [
            (
                *self._stretch(line, section.start, section.end),
                steel.seen if line.has_metres else None,
                steel.count,
                steel.design_count,
                *map(hundredfold, (steel.spacing_m, steel.design_spacing_m or None, steel.cover_m)),
                steel.verdict and Tag(self._words(steel.verdict), _TONES[steel.verdict]),
                self._words("steel_edited") * steel.is_edited,
            )
            for line in self._results.lines
            for section in line.sections
            for steel in [getattr(section, kind)]
        ]
        columns: dict[str, int | None] = {
            "seen_m": 1,
            "count": 0,
            "design_count": 0,
            "spacing_cm": 0,
            "design_spacing_cm": 0,
        }
        columns |= {"cover_cm": 1, "verdict": PLACE, "remark": None}
        return Table.of(self._words, kind, _STRETCH | columns, rows).trimmed()

    def coverage(self, most_alike: float = np.inf) -> Table:
        """A line with more than `most_alike` stretches of one reason gets one row for them all."""
        words = self._words

        def row(line: LineResult, gaps: list[Gap]) -> Sequence[Cell]:
            gap = gaps[0]
            lengths = [g.end - g.start for g in gaps if g.start is not None and g.end is not None]
            lost = (
                words("everything") if gap.loses == SUBJECTS else self._naming.listed(map(words, gap.loses))
            )
            details = words("stretches", count=len(gaps)) if len(gaps) > 1 else words.message(gap.error)
            return (
                *self._stretch(line, gap.start, gaps[-1].end),
                sum(lengths) if lengths and line.has_metres else None,
                Tag(lost, "bad") if "defects" in gap.loses else lost,
                words("colon").join(filter(None, (words(f"gap_{gap.reason}"), details))),
                " ".join(dict.fromkeys(g.advice.told(words) for g in gaps if g.advice)),
                self._naming.listed(dict.fromkeys(words.file_names(g.file) for g in gaps)),
            )

        rows = []
        for line in self._results.lines:
            counts = Counter(gap.reason for gap in line.gaps if not gap.error)
            merged = sorted((g for g in line.gaps if counts[g.reason] > most_alike), key=lambda g: g.reason)
            rows += [row(line, [gap]) for gap in line.gaps if counts[gap.reason] <= most_alike]
            rows += [row(line, list(alike)) for _, alike in groupby(merged, lambda gap: gap.reason)]
        columns = {"length_m": 2, "lost": None, "why": None, "advice": None, "file": None}
        return Table.of(words, "coverage", _STRETCH | columns, rows, words("coverage_help"))

    def advice(self) -> Table:
        """What would help where a defect could be missed, with the length that each remedy would win."""
        lengths_m: dict[tuple[str, str], float] = {}
        names: dict[tuple[str, str], list[str]] = {}
        for line in self._results.lines:
            for gap in line.gaps:
                if gap.advice and gap.start is not None and gap.end is not None:
                    key = self._words(f"gap_{gap.reason}"), gap.advice.told(self._words)
                    lengths_m[key] = lengths_m.get(key, 0) + (gap.end - gap.start) * line.has_metres
                    names.setdefault(key, []).append(self._naming.line(line))
        rows = [
            (self._naming.listed(dict.fromkeys(names[key])), length_m or None, *key)
            for key, length_m in sorted(lengths_m.items(), key=lambda item: -item[1])
        ]
        return Table.of(
            self._words, "advice", {"line": None, "length_m": 1, "why": None, "advice": None}, rows
        )
