"""Each file's permittivity, and what the cores say of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpr.errors import InputError
from gpr.physics import echo_depth_m
from gpr.processing.steps.calibration import permittivity_from_thickness
from gpr.survey.grading.limitations import degraded_spans
from gpr.survey.grading.lines import FileResult, Permittivity
from gpr.survey.grading.spans import covers
from gpr.survey.positions import position_key
from gpr.survey.survey import Core, Survey

#: A core is marked on the wall by tape, so the echo is read this far to either side.
_REACH_M = 0.3
#: Wider than what a header is believed for. Outside it, the echo is not the core's end.
_POSSIBLE = (4.0, 16.0)
_LARGE_RESIDUAL = 0.10


@dataclass(frozen=True)
class CoreResult:
    core: Core
    time_ns: float | None = None
    offset_m: float = 0.0
    #: What this core alone would give.
    permittivity: float | None = None
    #: With the permittivity that the report uses there, and with the one that the other cores give.
    radar_m: float | None = None
    check_m: float | None = None
    #: A phrase's key.
    remark: str | None = None
    is_used: bool = False


def calibrate(survey: Survey, files: Sequence[FileResult]) -> tuple[list[FileResult], list[CoreResult]]:
    """A file's own value comes first, then cores, then the survey's value, and last a plausible header's."""
    read = [_read(core, files) for core in survey.cores]
    used = [result for result, _ in read if result.is_used]
    settled = {p.index: replace(p, permittivity=_permittivity(p, survey, used)) for p in files}
    results = []
    for result, index in read:
        if result.time_ns is not None and index is not None:
            others = _from_cores(result.core.position, [other for other in used if other is not result])
            radar_m, check_m = (
                None if p.value is None else float(echo_depth_m(result.time_ns, p.value, result.offset_m))
                for p in (settled[index].permittivity, others)
            )
            residuals = (abs(m / result.core.thickness_m - 1) for m in (radar_m, check_m) if m is not None)
            is_off = max(residuals, default=0) > _LARGE_RESIDUAL
            remark = result.remark or ("core_off" if is_off else None)
            result = replace(result, radar_m=radar_m, check_m=check_m, remark=remark)
        results.append(result)
    return list(settled.values()), results


def _read(core: Core, files: Sequence[FileResult]) -> tuple[CoreResult, int | None]:
    """The echo at a core, from the finest antenna that shows one."""
    timed = [
        (p, timing)
        for p in files
        if (timing := p.assessment.timing)
        and p.entry.has_chainage
        and position_key(p.entry.position) == position_key(core.position)
        and p.placement.span[0] <= core.at_m <= p.placement.span[1]
    ]
    for file, timing in sorted(timed, key=lambda pair: -pair[1].antenna_mhz):
        back = file.assessment.structure.back
        places_m = file.placement.place(back.traces)
        near = (np.abs(places_m - core.at_m) <= _REACH_M) & ~covers(degraded_spans(file), places_m)
        samples = back.samples[near & np.isfinite(back.samples)]
        if not (core.time_ns or len(samples)):
            continue
        time_ns = core.time_ns or float(timing.time_ns(np.median(samples)))
        try:
            value = permittivity_from_thickness(time_ns, core.thickness_m, timing.antenna_offset_m)
        except InputError:
            value = None
        is_used = value is not None and _POSSIBLE[0] <= value <= _POSSIBLE[1]
        remark = None if is_used else "core_implausible"
        return CoreResult(
            core, time_ns, timing.antenna_offset_m, value, remark=remark, is_used=is_used
        ), file.index
    return CoreResult(core, remark="core_unseen" if timed else "core_unplaced"), None


def _from_cores(position: str, used: Sequence[CoreResult]) -> Permittivity:
    """From the position's own cores if it has any. Depths follow the speed, so speeds are averaged."""
    own = [result for result in used if position_key(result.core.position) == position_key(position)]
    speeds = [result.permittivity**-0.5 for result in own or used if result.permittivity]
    if not speeds:
        return Permittivity()
    return Permittivity(float(np.mean(speeds)) ** -2, "cores" if own else "other_cores")


def _permittivity(file: FileResult, survey: Survey, used: Sequence[CoreResult]) -> Permittivity:
    entry = file.entry
    if file.is_image:
        return Permittivity()
    choices = (
        Permittivity(entry.reading.permittivity, "given"),
        _from_cores(entry.position, used),
        Permittivity(survey.permittivity, "given"),
        Permittivity(file.usable_permittivity, "header"),
    )
    nothing = Permittivity(None, "implausible" if file.header_permittivity else "unknown")
    return next((choice for choice in choices if choice.value), nothing)
