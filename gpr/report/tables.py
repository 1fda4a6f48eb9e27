"""The tables of what was found."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from gpr.plot.axes import round_step
from gpr.report.naming import Naming
from gpr.report.table import PLACE, AtLeast, Cell, Column, Table, Tag, hundredfold, per_cent
from gpr.survey.grading.coverage import Gap
from gpr.survey.grading.defects import Defect
from gpr.survey.grading.limitations import SUBJECTS
from gpr.survey.grading.results import LineResult, Results
from gpr.survey.grading.spans import total_length
from gpr.survey.positions import position_title

_STRETCH: dict[str, int | None] = {"line": None, "from": PLACE, "to": PLACE}
_TONES = {"as_designed": "good", "too_few": "bad", "not_designed": "unknown", "not_counted": "unknown"}
_VERDICT_TONES = {"unreviewed": "unknown", "eye": "good", "drilling": "good"}
#: More rows than this are of no use to a reader, and take long to write. The CSV has every point.
_MOST_POINTS = 15_000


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
        self._grades = results.record.survey.rules.grades

    def _stretch(self, line: LineResult, start: float | None, end: float | None) -> tuple[Cell, ...]:
        return self._naming.line(line), *self._naming.ends(line, start, end)

    def _grade(self, grade: int | None) -> Tag | None:
        if grade is None:
            return None
        return Tag(self._grades[grade], f"grade{round(3 * grade / max(len(self._grades) - 1, 1))}")

    def _class(self, label: str) -> Tag:
        return Tag(self._naming.label(label), colour=self._naming.colour(label))

    def lines(self) -> Table:
        def row(line: LineResult) -> Sequence[Cell]:
            known_m = line.thickness.trusted_m[np.isfinite(line.thickness.trusted_m)]
            return (
                *self._stretch(line, *(line.extent or (None, None))),
                line.length if line.has_metres and line.extent else None,
                per_cent(line.assessed / line.length) if line.length else 0,
                per_cent(total_length(line.checked) / line.length) if line.length else 0,
                len(line.defects) if line.assessed or line.defects else None,
                100 * float(known_m.mean()) if len(known_m) else None,
                per_cent(line.thickness.pass_share()),
            )

        columns = {"length_m": 1, "assessed_pc": 1, "checked_pc": 1, "defects": 0}
        columns |= {"mean_thickness_cm": 1, "thickness_pass_pc": 1}
        return Table.of(self._words, "lines", _STRETCH | columns, map(row, self._results.lines))

    def by_class(self) -> Table:
        defects = [defect for line in self._results.lines for defect in line.defects]
        counts = Counter((defect.label, defect.grade) for defect in defects)
        grades: dict[int | None, str] = dict(enumerate(self._grades))
        if any(defect.grade is None for defect in defects):
            grades[None] = self._words("ungraded")
        rows = [
            (
                self._class(label),
                *(counts[label, grade] for grade in grades),
                len(own := [defect for defect in defects if defect.label == label]),
                _length_m(own),
            )
            for label in self._naming.classes
        ]
        words = self._words
        columns = [Column(name, 0) for name in (*grades.values(), words("total"))]
        columns = [Column(words("class"), None), *columns, Column(words("length_m"), 1)]
        return Table(words("by_class"), columns, list(rows))

    def defects(self) -> Table:
        rows = [
            (
                defect.number,
                self._naming.line(line),
                *self._naming.defect_ends(line, defect),
                _length_m([defect]),
                defect.top_m,
                defect.top_ns,
                self._class(defect.label),
                self._grade(defect.grade),
                None if defect.origin == "drawn" else defect.score,
                Tag(self._words(f"verdict_{defect.verdict}"), _VERDICT_TONES[defect.verdict]),
                self._remark(defect),
            )
            for line in self._results.lines
            for defect in line.defects
        ]
        columns = {"length_m": 2, "top_m": 2, "top_ns": 1, "class": None, "grade": PLACE, "score": 2}
        return Table.of(
            self._words, "defects", {"no": 0, **_STRETCH, **columns, "review": None, "remark": None}, rows
        )

    def _remark(self, defect: Defect) -> str:
        origin = "" if defect.origin == "model" else self._words(f"origin_{defect.origin}")
        return " ".join(filter(None, (origin, defect.note)))

    def reviewed(self) -> Table:
        """The stretches that a person checked, and those in which the lining's back is theirs."""
        rows = [
            (*self._stretch(line, start, end), end - start if line.has_metres else None, self._words(key))
            for line in self._results.lines
            for key, spans in (("checked", line.checked), ("corrected", line.corrected))
            for start, end in spans.tolist()
        ]
        return Table.of(self._words, "reviewed", _STRETCH | {"length_m": 2, "review": None}, rows)

    def by_section(self) -> Table:
        rows = [
            (
                *self._stretch(line, s.start, s.end),
                *map(hundredfold, (s.design_m, s.mean_m, s.least_m)),
                per_cent(s.measured_share, 0),
                per_cent(s.pass_share),
            )
            for line in self._results.lines
            for s in line.sections
        ]
        columns = {"design_cm": 1, "mean_cm": 1, "least_cm": 1, "measured_pc": 0, "pass_pc": 1}
        return Table.of(self._words, "by_section", _STRETCH | columns, rows)

    def points(self) -> Table:
        lines = [line for line in self._results.lines if line.has_metres]
        step_m = max(round_step(max(sum(line.length for line in lines), 1), _MOST_POINTS), 1)
        verdicts = Tag(self._words("pass"), "good"), Tag(self._words("fail"), "bad")

        def rows(line: LineResult) -> Iterator[Sequence[Cell]]:
            t, name = line.thickness, self._naming.line(line)
            kept = t.back.at % step_m == 0
            values = (
                a[kept].tolist()
                for a in (t.back.at, 100 * t.trusted_m, 100 * t.design_m, t.is_judged, t.is_thin)
            )
            for at_m, measured, designed, is_judged, is_thin in zip(*values, strict=True):
                yield (
                    name,
                    self._naming.place(line, at_m),
                    measured,
                    designed,
                    verdicts[is_thin] if is_judged else None,
                )

        columns = {"line": None, "at": PLACE, "thickness_cm": 1, "design_cm": 1, "verdict": PLACE}
        return Table.of(self._words, "points", columns, (row for line in lines for row in rows(line)))

    def thin(self, most: int | None = None) -> Table:
        """All, or the `most` that are thinnest for their design."""
        found = [(line, thin) for line in self._results.lines for thin in line.thin]
        worst = sorted(range(len(found)), key=lambda i: found[i][1].least_m / found[i][1].design_m)[:most]
        rows = [
            (
                *self._stretch(line, s.start_m, s.end_m),
                s.end_m - s.start_m,
                *map(hundredfold, (s.design_m, s.least_m)),
                per_cent(s.least_m / s.design_m, 0),
                self._grade(s.grade),
            )
            for line, s in (found[i] for i in sorted(worst))
        ]
        columns = {"length_m": 2, "design_cm": 1, "least_cm": 1, "of_design_pc": 0, "grade": PLACE}
        return Table.of(self._words, "thin", _STRETCH | columns, rows)

    def cores(self) -> Table:
        rows = [
            (
                position_title(c.core.position, self._words.language),
                self._naming.alignment.written(c.core.at_m),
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
        return Table.of(self._words, "cores", columns, rows)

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
            )
            for line in self._results.lines
            for section in line.sections
            for steel in [getattr(section, kind)]
        ]
        columns = {"seen_m": 1, "count": 0, "design_count": 0, "spacing_cm": 0, "design_spacing_cm": 0}
        return Table.of(self._words, kind, _STRETCH | columns | {"cover_cm": 1, "verdict": PLACE}, rows)

    def coverage(self, most_unseen: float = np.inf) -> Table:
        """A line with more than `most_unseen` stretches of unseen back gets one row for them all."""
        words = self._words

        def row(line: LineResult, gaps: list[Gap]) -> Sequence[Cell]:
            gap = gaps[0]
            lengths = [g.end - g.start for g in gaps if g.start is not None and g.end is not None]
            is_all = gap.loses == SUBJECTS
            lost = words("everything") if is_all else words("separator").join(map(words, gap.loses))
            details = gap.error or (words("stretches", count=len(gaps)) if len(gaps) > 1 else "")
            return (
                *self._stretch(line, gap.start, gaps[-1].end),
                sum(lengths) if lengths and line.has_metres else None,
                Tag(lost, "bad") if "defects" in gap.loses else lost,
                ": ".join(filter(None, (words(f"gap_{gap.reason}"), details))),
                gap.file,
            )

        rows = []
        for line in self._results.lines:
            unseen = [gap for gap in line.gaps if gap.reason == "no_back"]
            merged = unseen if len(unseen) > most_unseen else []
            rows += [row(line, [gap]) for gap in line.gaps if not (merged and gap.reason == "no_back")]
            rows += [row(line, merged)] if merged else []
        return Table.of(
            words, "coverage", _STRETCH | {"length_m": 2, "lost": None, "why": None, "file": None}, rows
        )
