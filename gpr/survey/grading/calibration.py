"""Each file's permittivity with its range, and what the cores and the record say of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpr.errors import InputError
from gpr.phrases import Notice
from gpr.physics import CONCRETE_PERMITTIVITY, NOMINAL_PERMITTIVITY, echo_depth_m
from gpr.processing.steps.calibration import permittivity_from_thickness
from gpr.survey.grading.limitations import degraded_spans
from gpr.survey.grading.lines import FileResult, Permittivity
from gpr.survey.grading.spans import covers
from gpr.survey.positions import position_key
from gpr.survey.survey import POSSIBLE_PERMITTIVITY, Core, Survey

#: A core is marked on the wall by tape, so the echo is read this far to either side.
_REACH_M = 0.3
#: Two depths that differ by more than this share cannot both be right.
_LARGE_RESIDUAL = 0.10
#: A fit to hyperbolas is itself up to a tenth off in depth under a mesh.
_STEEL_RESIDUAL = 0.15
#: The least error of a depth, as a share, by what calibrated it. Concrete differs from pour to pour.
_OWN_CORES_ERROR, _BORROWED_ERROR, _LONE_CORE_ERROR = 0.02, 0.03, 0.05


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
    read = [(_corroborated(result, [other for other, _ in read]), index) for result, index in read]
    used = [result for result, _ in read if result.is_used]
    fitted = next((file for file in files if file.fitted_permittivity), None)
    settled = {f.index: replace(f, permittivity=_permittivity(f, survey, used, fitted)) for f in files}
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
        (file, timing)
        for file in files
        if (timing := file.assessment.timing)
        and file.entry.has_chainage
        and position_key(file.entry.position) == position_key(core.position)
        and file.placement.span[0] <= core.at_m <= file.placement.span[1]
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
        is_used = value is not None and POSSIBLE_PERMITTIVITY[0] <= value <= POSSIBLE_PERMITTIVITY[1]
        remark = None if is_used else "core_implausible"
        return CoreResult(
            core, time_ns, timing.antenna_offset_m, value, remark=remark, is_used=is_used
        ), file.index
    return CoreResult(core, remark="core_unseen" if timed else "core_unplaced"), None


def _is_usual(permittivity: float) -> bool:
    return CONCRETE_PERMITTIVITY[0] <= permittivity <= CONCRETE_PERMITTIVITY[1]


def _depths_differ(permittivity: float, other: float) -> float:
    return float(abs((other / permittivity) ** 0.5 - 1))


def _corroborated(result: CoreResult, every: Sequence[CoreResult]) -> CoreResult:
    """A slip in a core's thickness is likelier than unusual concrete, unless another core shows the same."""
    value = result.permittivity
    if not (result.is_used and value) or _is_usual(value):
        return result
    others = (other.permittivity for other in every if other.is_used and other is not result)
    if any(other and _depths_differ(value, other) <= _LARGE_RESIDUAL for other in others):
        return result
    return replace(result, is_used=False, remark="core_unusual")


def _ranged(value: float | None, source: str, error: float, *others: float) -> Permittivity:
    """With a range that gives depths `error` to either side, and that takes in the `others`."""
    if not value:
        return Permittivity()
    ends = value / (1 + error) ** 2, value / (1 - error) ** 2, *others
    return Permittivity(value, source, min(ends), max(ends))


def _from_cores(position: str, used: Sequence[CoreResult]) -> Permittivity:
    """From the position's own cores if it has any. Depths follow the speed, so speeds are averaged."""
    own = [result for result in used if position_key(result.core.position) == position_key(position)]
    values = np.sort([result.permittivity for result in own or used if result.permittivity])
    if not len(values):
        return Permittivity()
    error = _LONE_CORE_ERROR if len(used) == 1 else _OWN_CORES_ERROR if len(own) > 1 else _BORROWED_ERROR
    tenth = len(values) // 10  # four cores in five lie in the range, and up to nine all do
    value, source = float(np.mean(values**-0.5)) ** -2, "cores" if own else "other_cores"
    return _ranged(value, source, error, float(values[tenth]), float(values[-1 - tenth]))


def _permittivity(
    file: FileResult, survey: Survey, used: Sequence[CoreResult], fitted_file: FileResult | None
) -> Permittivity:
    if not file.is_timed:
        return Permittivity()
    if not file.predictions.has_time_zero:
        return Permittivity(None, "no_time_zero", doubt=Notice("time_zero_lost"))
    position = file.entry.position
    cored, fitted = _from_cores(position, used), None
    # A value that was given for one file may be that of other concrete than the fit's.
    if fitted_file and fitted_file.entry.reading.permittivity == file.entry.reading.permittivity:
        fitted = fitted_file.fitted_permittivity
    own = [result for result in used if position_key(result.core.position) == position_key(position)]
    if given := file.entry.reading.permittivity:
        checks = {"cores": cored.value, "steel": fitted}
        return _checked(_ranged(given, "given", _BORROWED_ERROR), checks)
    if len(own or used) > 1:  # they check one another, and their range shows how well
        return cored
    if cored.value:
        others = _from_cores(position, [result for result in used if result not in (own or used)])
        checks = {"cores": others.value, "steel": fitted, "given": survey.permittivity}
        return _checked(cored, checks | {"header": file.usable_permittivity})
    if survey.permittivity:
        return _checked(_ranged(survey.permittivity, "given", _BORROWED_ERROR), {"steel": fitted})
    if file.usable_permittivity:
        return _ranged(file.usable_permittivity, "header", _BORROWED_ERROR, *CONCRETE_PERMITTIVITY)
    return Permittivity(None, "implausible" if file.header_permittivity else "unknown")


def _checked(chosen: Permittivity, checks: dict[str, float | None]) -> Permittivity:
    """Held to the first check that there is. If they conflict, a verdict must hold for both values."""
    if chosen.value and not _is_usual(chosen.value):
        checks = checks | {"usual": NOMINAL_PERMITTIVITY}
    source, other = next(((source, value) for source, value in checks.items() if value), ("", None))
    allowed = _STEEL_RESIDUAL if source == "steel" else _LARGE_RESIDUAL
    if not (chosen.value and other) or _depths_differ(chosen.value, other) <= allowed:
        return chosen
    doubt = Notice(
        f"permittivity_against_{source}", {"value": f"{chosen.value:.3g}", "other": f"{other:.3g}"}
    )
    both = _ranged(other, source, _BORROWED_ERROR, chosen.least, chosen.most)
    return replace(chosen, least=both.least, most=both.most, doubt=doubt)
