"""The survey and what was found in its files, as all that the report says."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from gpr.phrases import Notice
from gpr.processing.estimators.curves import true_runs
from gpr.survey.chainage import FAR_M, Alignment
from gpr.survey.design import DesignProfile, design_at
from gpr.survey.grading.calibration import CoreResult, calibrate
from gpr.survey.grading.cavities import graded, measured
from gpr.survey.grading.contact import with_contact
from gpr.survey.grading.coverage import Gap, cover, span_of, unassessed_for
from gpr.survey.grading.defects import Defect, defects_of
from gpr.survey.grading.lines import FileResult, SurveyLine, survey_lines
from gpr.survey.grading.overlaps import without_replaced
from gpr.survey.grading.picks import Owned, Picks, arches_of, back_of, rebar_of
from gpr.survey.grading.repeats import combined, sightings_of
from gpr.survey.grading.reviewed_spans import checked_spans, marked_spans, shown_part
from gpr.survey.grading.sections import Section, count_steel, expected_points, section_edges, thickness_facts
from gpr.survey.grading.spans import covers, difference, length_within, total_length, union
from gpr.survey.grading.thickness import (
    Shares,
    Thickness,
    ThinStretch,
    point_spans,
    thickness_of,
    thin_stretches,
)
from gpr.survey.inference.files import SurveyFile
from gpr.survey.inference.store import Record
from gpr.survey.positions import position_key
from gpr.survey.rules import Rules
from gpr.survey.survey import Survey
from gpr.survey.verdicts import Verdict

_MOST_NAMED = 6


@dataclass(frozen=True, eq=False)
class LineResult:
    """Places are in the track's unit."""

    track: SurveyLine
    #: `None` where its only file failed and the survey does not say where it lay.
    extent: tuple[float, float] | None
    #: Its examined files, each with the stretches for which it speaks.
    owned: Owned
    gaps: list[Gap]
    design: DesignProfile
    #: Those that are counted on this line. One that another antenna shows better is on that line alone.
    defects: list[Defect]
    #: All that this line's own files show, each with the number under which it is counted.
    seen: list[Defect]
    thickness: Thickness
    thin: list[ThinStretch]
    rebar: Picks
    arches: Picks
    #: For `rebar` and for `arch`, the stretches in which they are not counted.
    hidden: dict[str, np.ndarray]
    #: Likewise, those in which a person has set them.
    edited: dict[str, np.ndarray]
    sections: list[Section]
    #: False alarms, by a person's verdict. They count in nothing.
    rejected: list[Defect]
    #: What a person marked as checked, the part of that which counts, and where they set the lining's back.
    marked: np.ndarray
    checked: np.ndarray
    corrected: np.ndarray

    @property
    def has_metres(self) -> bool:
        return self.track.unit != "traces"

    @property
    def length(self) -> float:
        return self.extent[1] - self.extent[0] if self.extent else 0.0

    @property
    def shares(self) -> Shares:
        return self.thickness.shares(expected=expected_points(self.length) * self.has_metres)

    @cached_property
    def assessed_spans(self) -> np.ndarray:
        """The stretches that were assessed for defects."""
        return difference(union([self.extent] if self.extent else []), unassessed_for(self.gaps, "defects"))

    @property
    def assessed(self) -> float:
        """The length that was assessed for defects."""
        return total_length(self.assessed_spans)


@dataclass(frozen=True)
class Revision:
    number: int
    date: str


@dataclass(frozen=True)
class Results:
    record: Record
    lines: list[LineResult]
    #: Those that went through the models, by their index in the record.
    files: dict[int, FileResult]
    cores: list[CoreResult]
    #: What must be said of the review, each with its file.
    notices: tuple[tuple[str, Notice], ...] = ()
    #: A draft has none.
    revision: Revision | None = None

    @property
    def classes(self) -> tuple[str, ...]:
        """The model's, and any that a review has kept from an earlier model."""
        used = {defect.label for line in self.lines for defect in (*line.defects, *line.seen, *line.rejected)}
        return tuple(dict.fromkeys([*self.record.model.classes, *sorted(used)]))

    @property
    def every_notice(self) -> list[tuple[str, Notice]]:
        """Those of the calibration and of the review, each with its files."""
        doubts: dict[str, tuple[list[str], Notice]] = {}
        for file in self.files.values():
            if doubt := file.permittivity.doubt:
                doubts.setdefault(repr(doubt), ([], doubt))[0].append(file.entry.name)
        return [*((_listed(names), doubt) for names, doubt in doubts.values()), *self.notices]

    @property
    def verdicts(self) -> Counter[Verdict]:
        return Counter(defect.verdict for line in self.lines for defect in (*line.defects, *line.rejected))


def _listed(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    more = [f"\N{HORIZONTAL ELLIPSIS} (+{len(names) - _MOST_NAMED})"] * (len(names) > _MOST_NAMED)
    return ", ".join([*names[:_MOST_NAMED], *more])


def assemble(record: Record, inferred: Sequence[FileResult], earlier: Results | None = None) -> Results:
    """`inferred` has every file of the record that has no error, in order.

    The lines of `earlier`, which is of the same record, are kept where nothing in them has changed.
    """
    survey, runs = record.survey, record.files
    calibrated, cores = calibrate(survey, with_contact(inferred))
    files = {file.index: file for file in without_replaced(calibrated)}
    # With no stated extent, every line is held to the longest, so that one that stops early shows.
    ordered = _hull(
        [
            survey.extent_m,
            *(
                span_of(run)
                for run in runs
                if run.entry.has_chainage and run.entry.position and not survey.extent_m
            ),
        ]
    )
    lines = []
    for number, track in enumerate(survey_lines(runs, survey.positions)):
        own = [span_of(runs[index]) for index in track.indices]
        extent = _hull([*own, ordered if track.unit == "chainage" and track.position else None])
        failed = [runs[index] for index in track.indices if index not in files]
        done = [files[index] for index in track.indices if index in files]
        if earlier and all(_is_unchanged(file, earlier.files[file.index]) for file in done):
            lines.append(earlier.lines[number])
        else:
            lines.append(_line(survey, track, extent, done, failed))
    return Results(record, _counted(lines, survey.rules), files, cores)


def _is_unchanged(file: FileResult, before: FileResult) -> bool:
    return (
        file.predictions is before.predictions
        and file.review is before.review
        and file.permittivity == before.permittivity
    )


def _hull(spans: Sequence[tuple[float, float] | None]) -> tuple[float, float] | None:
    ends = [end for span in spans if span for end in span]
    return (min(ends), max(ends)) if ends else None


def by_position(lines: Sequence[LineResult]) -> dict[str, list[LineResult]]:
    """The lines that have a position and chainage, by the position's key. Each antenna makes a line."""
    positions: dict[str, list[LineResult]] = {}
    for line in lines:
        if line.track.unit == "chainage" and line.track.position:
            positions.setdefault(position_key(line.track.position), []).append(line)
    return positions


def _counted(lines: list[LineResult], rules: Rules) -> list[LineResult]:
    """With each defect numbered, and counted on the one line of its position that shows it best."""
    counted = [list[Defect | None](line.seen) for line in lines]
    counted_as: dict[tuple[int, int], tuple[int, int]] = {}
    for same in (same for same in by_position(lines).values() if len(same) > 1):
        for group in sightings_of({lines.index(line): line.seen for line in same}):
            best, *others = group
            if not others:
                continue
            details = dict.fromkeys(lines[s.line].track.detail for s in others if s.line != best.line)
            defect = replace(combined([s.defect for s in group]), also_seen=tuple(details))
            counted[best.line][best.index] = graded(defect, lines[best.line].design, rules)
            for other in others:
                counted[other.line][other.index] = None
                counted_as[other.line, other.index] = best.line, best.index
    places = [(i, j) for i, own in enumerate(counted) for j, defect in enumerate(own) if defect]
    numbers = {place: number for number, place in enumerate(places, 1)}

    def numbered(i: int, defects: Sequence[Defect | None]) -> list[Defect]:
        return [
            replace(d, number=numbers[counted_as.get((i, j), (i, j))]) for j, d in enumerate(defects) if d
        ]

    return [
        replace(line, defects=numbered(i, counted[i]), seen=numbered(i, line.seen))
        for i, line in enumerate(lines)
    ]


def section_of(line: LineResult, start: float, end: float, survey: Survey) -> Section:
    """Sum up the thickness and the steel of any stretch of a line, against the design at its middle."""
    low, high = line.extent or (start, end)
    # A point on an edge belongs to the stretch after it, but for those at the line's ends.
    bounds = -np.inf if start <= low < end else start, np.inf if start < high <= end else end
    if start >= high:
        bounds = np.inf, np.inf
    points, middle = slice(*line.thickness.back.at.searchsorted(bounds)), (start + end) / 2
    designed = {kind: line.design.greatest(kind, middle, middle) for kind in ("thickness", *line.hidden)}
    rebar, arches = (
        count_steel(
            picks, line.hidden[kind], (start, end), bounds, line.has_metres, designed[kind], survey.rules
        )
        for kind, picks in (("rebar", line.rebar), ("arch", line.arches))
    )
    rebar, arches = (
        replace(steel, is_edited=True) if len(spans) and length_within(spans, start, end) else steel
        for steel, spans in ((rebar, line.edited["rebar"]), (arches, line.edited["arch"]))
    )
    shares = line.thickness.shares(points, expected_points(end - start) * line.has_metres)
    return Section(
        start, end, designed["thickness"], shares, rebar, arches, **thickness_facts(line.thickness, points)
    )


def _line(
    survey: Survey,
    track: SurveyLine,
    extent: tuple[float, float] | None,
    files: list[FileResult],
    failed: list[SurveyFile],
) -> LineResult:
    has_metres, rules = track.unit != "traces", survey.rules
    coverage = cover(files, failed, extent, survey.design)
    owned, gaps = coverage.owned, coverage.gaps
    if not track.indices and not extent:
        gaps = [Gap(None, None, "not_surveyed")]
    designed = survey.design.along(track.position) if track.unit == "chainage" else []
    design = DesignProfile(designed)

    def completed(defect: Defect) -> Defect:
        return graded(measured(replace(defect, joined=tuple(map(completed, defect.joined)))), design, rules)

    defects, rejected = (
        [completed(defect) for defect in defects_of(files, has_metres, rules, rejected=is_rejected)]
        for is_rejected in (False, True)
    )
    back, spoilt = back_of(owned, has_metres), unassessed_for(gaps, "thickness")
    designed_m = design_at(designed, "thickness", back.at)
    thickness = thickness_of(back, files, defects, designed_m, covers(spoilt, back.at), rules)
    low, high = extent or (0, 0)
    outside = [(-FAR_M, low), (high, FAR_M)]
    hidden = {
        "rebar": union([*unassessed_for(gaps, "rebar"), *outside]),
        "arch": union([*unassessed_for(gaps, "arches"), *((d.start, d.end) for d in defects), *outside]),
    }
    if extent:
        is_unseen = np.isnan(thickness.back.sample) & ~covers(spoilt, back.at)
        unseen = point_spans(back.at, is_unseen)[1] if has_metres else back.at[true_runs(is_unseen) - [0, 1]]
        gaps = gaps + [Gap(start, end, "no_back") for start, end in unseen.clip(*extent).tolist()]
    gaps = sorted(gaps, key=lambda gap: -np.inf if gap.start is None else gap.start)
    marked = marked_spans(owned, extent) if extent else union([])

    def shown(name: str) -> np.ndarray:
        own = ((file, getattr(file.review, name)) for file in owned)
        return union(span for file, traces in own if traces for span in shown_part(file, owned, traces))

    line = LineResult(
        track=track,
        extent=extent,
        owned=owned,
        gaps=gaps,
        design=design,
        defects=defects,
        seen=defects,
        thickness=thickness,
        thin=thin_stretches(thickness, extent, rules) if extent else [],
        rebar=rebar_of(owned),
        arches=arches_of(owned),
        hidden=hidden,
        edited={"rebar": shown("edited_rebar"), "arch": shown("edited_arches")},
        sections=[],
        rejected=rejected,
        marked=marked,
        checked=checked_spans(marked, defects, gaps),
        corrected=shown("corrected"),
    )
    edges: Sequence[float] = extent or ()
    if extent and has_metres:
        alignment = survey.alignment if track.unit == "chainage" else Alignment()
        edges = section_edges(extent, alignment, design, rules.section_m)
    return replace(line, sections=[section_of(line, start, end, survey) for start, end in pairwise(edges)])
