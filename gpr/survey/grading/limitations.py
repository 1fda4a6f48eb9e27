"""Where one file shows less than the report would ask of it, and why. docs/verdicts.md gives the rules."""

import numpy as np

from gpr.lining.assessment import KNOWN_MHZ
from gpr.lining.quality import DIRECT_RANGE, UNLIKE, Quality, early_periods
from gpr.lining.timing import Timing
from gpr.phrases import Notice
from gpr.physics import NOMINAL_PERMITTIVITY, echo_time_ns, period_ns
from gpr.processing.estimators.curves import true_runs
from gpr.survey.design import Design, design_at
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.spans import covers, difference, union
from gpr.survey.inference.spectrum import USUAL_RATIOS, fits

SUBJECTS = ("defects", "thickness", "rebar", "arches")
_BEHIND = ("defects", "thickness", "arches")
#: What each reason leaves unknown. Where several hold, the first is told.
LOSES = {
    "not_surveyed": SUBJECTS,
    "failed": SUBJECTS,
    "no_time_zero": SUBJECTS,
    "dead": SUBJECTS,
    "clipped": SUBJECTS,
    "lift_off": SUBJECTS,
    "short_window": _BEHIND,
    "shielded": _BEHIND,
    "odd_antenna": ("defects",),
    "odd_spectrum": ("defects",),
    "masked": ("defects",),
    "faint_echo": ("defects",),
    "unread": ("thickness", "rebar", "arches"),
    "coarse_antenna": ("rebar",),
    "coarse_spacing": ("rebar",),
    "odd_header": ("thickness",),
    "no_depth": ("thickness",),
    "no_back": ("thickness",),
}

_ADVICE = {
    "no_time_zero": "advice_raw",
    "dead": "advice_again",
    "clipped": "advice_gain",
    "lift_off": "advice_contact",
    "short_window": "advice_window",
    "shielded": "advice_drill",
    "masked": "advice_drill",
    "faint_echo": "advice_look",
    "coarse_antenna": "advice_bars",
    "coarse_spacing": "advice_spacing",
    "no_depth": "advice_core",
}

#: Bars 20 cm apart merge under this frequency, and past this trace spacing. An estimated 400 MHz is over it.
LEAST_REBAR_MHZ, _MOST_REBAR_DX_M = 330, 0.085
_CLIPPED_SHARE = 0.12
#: Up from here, an ordinary hollow in the face looks like a short lift-off, so one must be twice as long.
_FINE_MHZ = 700
#: A shallow echo of the first strength shields. One of the second does if it goes on for this many groups.
_SHIELDING_ECHO, _LONG_SHIELDING_GROUPS = (1.8, 1.3), 50
#: The shortest stretch that counts, in groups of traces, which are half a wavelength each, and in metres.
_LEAST = {"dead": (1, 0.0), "clipped": (2, 0.3), "lift_off": (3, 0.5), "shielded": (8, 2.0)}
#: A defect at the lining's back shows only if the record goes on this many periods past it.
_PAST_BACK_PERIODS = 1.0
#: With no design and no back in sight, a window is short if it holds less than both of these.
_LEAST_REACH_M, _LEAST_PERIODS = 0.8, 9


def unassessed_spans(file: FileResult, design: Design) -> dict[str, np.ndarray]:
    assessment, entry = file.assessment, file.entry
    timing, quality = assessment.timing, file.predictions.quality
    everywhere = {
        "no_depth": not file.permittivity.value,
        "unread": not len(assessment.structure.back.traces),
    }
    spans = _doubtful(file)
    if timing and quality:
        everywhere |= {
            "odd_spectrum": not fits(timing.antenna_mhz, file.spectrum_mhz, USUAL_RATIOS),
            "odd_header": bool(file.overruled_mhz),
            "no_time_zero": not file.predictions.has_time_zero,
            "odd_antenna": not KNOWN_MHZ[0] <= timing.antenna_mhz <= KNOWN_MHZ[1],
            "coarse_antenna": timing.antenna_mhz < LEAST_REBAR_MHZ,
            "coarse_spacing": file.placement.source != "none" and file.placement.step > _MOST_REBAR_DX_M,
        }
        masks = _spoilt(file, quality) | {"shielded": _shielded(file, quality)}
        designed_m = np.full(len(quality.starts), np.nan)
        if entry.has_chainage:
            order = slice(None, None, -1 if entry.is_reversed else 1)
            places_m = file.placement.place(_edges(file, quality))
            designed_m = design_at(
                design.along(entry.position), "thickness", (places_m[1:] + places_m[:-1])[order] / 2
            )[order]
        masks["short_window"] = _short(file, timing, designed_m)
        spans |= {reason: _spans(file, quality, reason, mask) for reason, mask in masks.items()}
    return spans | {reason: np.array([file.placement.span]) for reason, holds in everywhere.items() if holds}


def advice(reason: str, file: FileResult | None) -> Notice | None:
    """What would let a stretch be assessed."""
    if reason == "masked" and file and (timing := file.assessment.timing):
        key = "advice_higher" if timing.antenna_mhz < _FINE_MHZ else "advice_lower"
        return Notice(key, {"mhz": f"{timing.antenna_mhz:g}"})
    if reason in ("odd_spectrum", "odd_header") and file:
        return Notice("advice_frequency", {"mhz": f"{file.spectrum_mhz:g}"})
    if reason == "no_depth" and file and file.is_image:
        return Notice("advice_axes")
    return Notice(_ADVICE[reason]) if reason in _ADVICE else None


def _doubtful(file: FileResult) -> dict[str, np.ndarray]:
    """Where the model could have missed a defect. A person who has checked a faint echo has settled it."""
    traces = {
        reason: union((doubt.x0, doubt.x1) for doubt in file.assessment.doubts if doubt.reason == reason)
        for reason in ("masked", "faint_echo")
    }
    traces["faint_echo"] = difference(traces["faint_echo"], union(file.review.checked))
    return {reason: union(file.placement.place(spans)) for reason, spans in traces.items() if len(spans)}


def degraded_spans(file: FileResult) -> np.ndarray:
    """Where nothing in the record can be believed."""
    quality = file.predictions.quality
    masks = _spoilt(file, quality) if quality else {}
    return union(
        span for reason, mask in masks.items() if quality for span in _spans(file, quality, reason, mask)
    )


def _spoilt(file: FileResult, quality: Quality) -> dict[str, np.ndarray]:
    dead, (low, high) = quality.dead > 0, DIRECT_RANGE
    is_off = (quality.direct < low) | (quality.direct > high) | (quality.unlike > UNLIKE) | file.is_lifted
    if quality.early is not None and file.timing:
        is_off |= quality.early >= early_periods(file.timing) - 1e-6
    return {
        "dead": dead,
        "clipped": ~dead & (quality.clipped >= _CLIPPED_SHARE),
        "lift_off": ~dead & is_off,
    }


def _shielded(file: FileResult, quality: Quality) -> np.ndarray:
    """A strong shallow echo, with nothing seen behind it."""
    assessment = file.assessment
    back, arches = assessment.structure.back, assessment.structure.arches
    if not len(back.traces):
        return np.zeros(len(quality.starts), bool)
    is_seen = np.interp(quality.starts, back.traces, np.isfinite(back.samples)) > 0
    is_seen |= covers(union((f.x0, f.x1) for f in assessment.findings), quality.starts)
    is_seen[(quality.starts.searchsorted(arches.traces, "right") - 1).clip(0)] = True
    strong, fair = (~is_seen & (quality.shallow >= least) for least in _SHIELDING_ECHO)
    if assessment.structure.back_quality:
        # A plain mesh under an operator's gain is as strong, so a model that estimates masking must agree.
        fair &= covers(union((d.x0, d.x1) for d in assessment.doubts if d.reason == "masked"), quality.starts)
    runs = true_runs(_closed(fair))
    long_runs = runs[np.diff(runs)[:, 0] >= _LONG_SHIELDING_GROUPS]
    return strong | covers(long_runs - [0, 1], np.arange(len(fair)))


def _closed(mask: np.ndarray) -> np.ndarray:
    """One group that looks sound does not end a blind stretch."""
    return mask | (np.append(mask[1:], False) & np.append(False, mask[:-1]))


def _short(file: FileResult, timing: Timing, designed_m: np.ndarray) -> np.ndarray:
    """The nominal permittivity may stand in here, since no depth is reported from it."""
    assessment, period = file.assessment, period_ns(timing.antenna_mhz)
    permittivity, last_ns = (
        file.permittivity.value or NOMINAL_PERMITTIVITY,
        timing.time_ns(assessment.last_sample),
    )
    latest_ns = last_ns - _PAST_BACK_PERIODS * period
    samples = assessment.structure.back.samples
    seen = samples[np.isfinite(samples)]
    is_shallow = timing.depth_m(assessment.last_sample, permittivity) < _LEAST_REACH_M
    is_short = bool(is_shallow and last_ns < _LEAST_PERIODS * period)
    if 2 * len(seen) > len(samples):
        is_short = bool(timing.time_ns(np.median(seen)) > latest_ns - is_short * period)
    past_design = echo_time_ns(designed_m, permittivity, timing.antenna_offset_m) > latest_ns
    return np.where(np.isnan(designed_m), is_short, past_design)


def _edges(file: FileResult, quality: Quality) -> np.ndarray:
    return np.append(quality.starts, file.shape[1]) - 0.5


def _spans(file: FileResult, quality: Quality, reason: str, mask: np.ndarray) -> np.ndarray:
    least_groups, least_m = _LEAST.get(reason, (1, 0.0))
    timing = file.assessment.timing
    if reason == "lift_off" and timing and timing.antenna_mhz >= _FINE_MHZ:
        least_m *= 2
    runs = true_runs(_closed(mask) if least_groups > 1 else mask)
    edges = _edges(file, quality)
    spans = file.placement.place(edges[runs])
    is_long = (np.abs(np.diff(spans)[:, 0]) >= least_m) | (file.placement.source == "none")
    runs = runs[is_long & (np.diff(runs)[:, 0] >= least_groups)]
    # A group's median misses what fills less than half of it, so the group on each side is blind too.
    reach = np.array([-1, 1]) * (reason in _LEAST)
    return union(file.placement.place(edges[(runs + reach).clip(0, len(mask))]))
