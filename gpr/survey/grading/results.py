"""The survey and what was found in its files, as all that the report says."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from gpr.phrases import Notice
from gpr.processing.estimators.curves import true_runs
from gpr.survey.chainage import Alignment
from gpr.survey.design import design_at
from gpr.survey.grading.calibration import CoreResult, calibrate
from gpr.survey.grading.coverage import Gap, cover, span_of, unassessed_for
from gpr.survey.grading.defects import Defect, defects_of
from gpr.survey.grading.lines import FileResult, SurveyLine, survey_lines
from gpr.survey.grading.picks import Owned, Picks, arches_of, back_of, rebar_of
from gpr.survey.grading.reviewed_spans import checked_spans, marked_spans, shown_part
from gpr.survey.grading.sections import Section, sections_of
from gpr.survey.grading.spans import covers, length_within, union
from gpr.survey.grading.thickness import Thickness, ThinStretch, judge, point_spans, thin_stretches
from gpr.survey.inference.files import SurveyFile
from gpr.survey.inference.store import Record
from gpr.survey.survey import Survey
from gpr.survey.verdicts import Verdict


@dataclass(frozen=True, eq=False)
class LineResult:
    """Places are in the track's unit."""

    track: SurveyLine
    #: `None` where its only file failed and the survey does not say where it lay.
    extent: tuple[float, float] | None
    #: Its examined files, each with the stretches for which it speaks.
    owned: Owned
    gaps: list[Gap]
    defects: list[Defect]
    thickness: Thickness
    thin: list[ThinStretch]
    rebar: Picks
    arches: Picks
    sections: list[Section]
    #: False alarms, by a person's verdict. They count in nothing.
    rejected: list[Defect]
    #: What a person marked as checked, the part of that which counts, and where they set the lining's back.
    marked: np.ndarray
    checked: np.ndarray
    corrected: np.ndarray

    @property
    def findings(self) -> list[Defect]:
        return sorted([*self.defects, *self.rejected], key=lambda defect: defect.start)

    @property
    def has_metres(self) -> bool:
        return self.track.unit != "traces"

    @property
    def length(self) -> float:
        return self.extent[1] - self.extent[0] if self.extent else 0.0

    @property
    def assessed(self) -> float:
        """The length that was assessed for defects."""
        return (
            self.length - length_within(unassessed_for(self.gaps, "defects"), *self.extent)
            if self.extent
            else 0.0
        )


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
        used = {defect.label for line in self.lines for defect in (*line.defects, *line.rejected)}
        return tuple(dict.fromkeys([*self.record.model.classes, *sorted(used)]))

    @property
    def verdicts(self) -> Counter[Verdict]:
        return Counter(defect.verdict for line in self.lines for defect in (*line.defects, *line.rejected))


def assemble(record: Record, inferred: Sequence[FileResult], earlier: Results | None = None) -> Results:
    """`inferred` has every file of the record that has no error, in order.

    The lines of `earlier`, which is of the same record, are kept where nothing in them has changed.
    """
    survey, runs = record.survey, record.files
    calibrated, cores = calibrate(survey, inferred)
    files = {file.index: file for file in calibrated}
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
    lines, numbers = [], count(1)
    for number, track in enumerate(survey_lines(runs, survey.positions)):
        own = [span_of(runs[index]) for index in track.indices]
        extent = _hull([*own, ordered if track.unit == "chainage" and track.position else None])
        failed = [runs[index] for index in track.indices if index not in files]
        done = [files[index] for index in track.indices if index in files]
        if earlier and all(_is_unchanged(file, earlier.files[file.index]) for file in done):
            line = earlier.lines[number]
        else:
            line = _line(survey, track, extent, done, failed)
        lines.append(
            replace(line, defects=[replace(defect, number=next(numbers)) for defect in line.defects])
        )
    return Results(record, lines, files, cores)


def _is_unchanged(file: FileResult, before: FileResult) -> bool:
    return (
        file.predictions is before.predictions
        and file.review is before.review
        and file.permittivity == before.permittivity
    )


def _hull(spans: Sequence[tuple[float, float] | None]) -> tuple[float, float] | None:
    ends = [end for span in spans if span for end in span]
    return (min(ends), max(ends)) if ends else None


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
    defects = defects_of(files, has_metres, rules)
    back, rebar, arches = back_of(owned, has_metres), rebar_of(owned), arches_of(owned)
    designed = survey.design.along(track.position) if track.unit == "chainage" else []
    thickness = judge(
        back,
        design_at(designed, "thickness", back.at),
        covers(unassessed_for(gaps, "thickness"), back.at),
        np.isin(back.run, [file.index for file in files if file.permittivity.is_calibrated]),
        rules,
    )
    thin, sections = [], []
    if extent:
        thin = thin_stretches(thickness, extent, rules)
        behind_defects = union(
            [*unassessed_for(gaps, "arches"), *((defect.start, defect.end) for defect in defects)]
        )
        steel = {"rebar": (rebar, unassessed_for(gaps, "rebar")), "arch": (arches, behind_defects)}
        alignment = survey.alignment if track.unit == "chainage" else Alignment()
        sections = sections_of(extent, has_metres, alignment, designed, thickness, steel, rules)
        is_unseen = np.isnan(back.sample) & ~covers(unassessed_for(gaps, "thickness"), back.at)
        unseen = point_spans(back.at, is_unseen)[1] if has_metres else back.at[true_runs(is_unseen) - [0, 1]]
        gaps = gaps + [Gap(start, end, "no_back") for start, end in unseen.clip(*extent).tolist()]
    gaps = sorted(gaps, key=lambda gap: -np.inf if gap.start is None else gap.start)
    marked = marked_spans(owned, extent) if extent else union([])
    corrected = (span for file in owned for span in shown_part(file, owned, file.review.corrected))
    return LineResult(
        track, extent, owned, gaps, defects, thickness, thin, rebar, arches, sections,
        defects_of(files, has_metres, rules, rejected=True),
        marked, checked_spans(marked, defects, gaps), union(corrected),
    )  # fmt: skip
