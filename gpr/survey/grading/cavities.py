"""A defect's height and the concrete that remains over it, and the class and grade that follow from them."""

from dataclasses import replace

import numpy as np

from gpr.physics import LEAST_VOID_HEIGHT_M
from gpr.survey.design import DesignProfile
from gpr.survey.grading.defects import Defect
from gpr.survey.rules import Rules

#: The classes under which the concrete ends. The first two hold air, and differ only in height.
CAVITIES = ("TK", "KD", "CS")
#: The echo of a defect's top lies this near to its pick about four times in five.
_TOP_ERROR_PERIODS = 0.2


def measured(defect: Defect) -> Defect:
    """With the range of its top. TK or KD follows from the height, unless a person judged it."""
    ranges_m = [
        part.source.depth_range_m(part.finding.top, _TOP_ERROR_PERIODS * part.source.period_samples)
        for part in defect.parts
        if part.source.depth_m(part.finding.top) == defect.top_m
    ]
    if ranges_m:
        defect = replace(defect, least_top_m=float(ranges_m[0][0]), most_top_m=float(ranges_m[0][1]))
    if defect.label not in CAVITIES or defect.height_m is None:
        return replace(defect, height_m=None, least_height_m=None, most_height_m=None)
    return with_height(defect, defect.height_m, defect.least_height_m, defect.most_height_m)


def with_height(defect: Defect, height_m: float, least_m: float | None, most_m: float | None) -> Defect:
    label = defect.label
    if label in CAVITIES[:2] and defect.judgement is None:
        label = "KD" if round(height_m, 3) >= LEAST_VOID_HEIGHT_M else "TK"
    return replace(defect, label=label, height_m=height_m, least_height_m=least_m, most_height_m=most_m)


def graded(defect: Defect, design: DesignProfile, rules: Rules) -> Defect:
    """The grade is the worse of that for the length and, over a cavity, that for the remaining concrete."""
    design_m = design.greatest("thickness", defect.start, defect.end) if defect.is_placed else None
    by_length, by_thickness = rules.defect_grade(defect.label, defect.length_m), None
    top_m, most_m = defect.top_m, defect.most_top_m
    if design_m and defect.label in CAVITIES and top_m is not None and most_m is not None:
        # With no calibration, only the far end of the range is sure.
        is_calibrated = np.all([part.source.permittivity.is_calibrated for part in defect.parts])
        if round(most_m, 3) < round(rules.pass_ratio * design_m, 3):
            by_thickness = rules.thickness_grade((top_m if is_calibrated else most_m) / design_m)
    grade = max((grade for grade in (by_length, by_thickness) if grade is not None), default=None)
    return replace(
        defect, design_m=design_m, length_grade=by_length, thickness_grade=by_thickness, grade=grade
    )
