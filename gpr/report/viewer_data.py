"""A line as the radargram viewer takes it. gpr/web/viewer/viewer.js describes the fields."""

from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpr.physics import speed_m_per_ns, wavelength_m
from gpr.report.naming import Naming
from gpr.survey.grading.lines import FileResult
from gpr.survey.grading.picks import Picks
from gpr.survey.grading.results import LineResult

#: The length of line at which hyperbolas are still recognisable.
_VIEW_WAVELENGTHS, _VIEW_TRACES, _VIEW_IMAGE_HEIGHTS = 90, 1200, 4
_AXIS_WORDS = ("axis_time", "axis_rows", "axis_depth", "axis_uncalibrated", "below_limit", "doubtful")


def viewer_phrases(naming: Naming) -> dict[str, str]:
    sides = {
        f"side_{side}": naming.words(f"chainage_{side}", chainage="{chainage}") for side in ("back", "ahead")
    }
    return {key: naming.words(key) for key in _AXIS_WORDS} | sides


def viewer_data(line: LineResult, naming: Naming) -> dict[str, Any]:
    is_chainage = line.track.unit == "chainage"
    return {
        "name": naming.line(line),
        "axis": naming.words(f"axis_{line.track.unit}"),
        "stretches": [asdict(stretch) for stretch in naming.alignment.stretches] if is_chainage else None,
        "extent": line.extent,
        "view": _view(line),
        "isImage": not any(file.is_timed for file in line.owned),
        "runs": [_run(file, spans) for file, spans in line.owned.items()],
        "findings": [
            {
                "number": defect.number,
                "tag": f"{defect.number} {defect.label}"
                + " \N{CHECK MARK}" * (defect.verdict != "unreviewed"),
                "colour": naming.colour(defect.label),
                "span": _rounded([defect.start, defect.end]),
                "times": _rounded(defect.times),
            }
            for defect in line.seen
            if defect.is_placed
        ],
        "back": _picks(
            line.thickness.back, np.isfinite(line.thickness.trusted_m) | np.isnan(line.thickness.back.depth_m)
        ),
        "rebar": _picks(line.rebar),
        "arches": _picks(line.arches),
        "checked": _rounded(line.checked),
        "unassessed": unassessed_data(line, naming),
    }


def _view(line: LineResult) -> float:
    file = next(iter(line.owned))
    if not (timing := file.assessment.timing):
        return file.placement.step * max(_VIEW_IMAGE_HEIGHTS * file.shape[0], _VIEW_TRACES)
    return _VIEW_WAVELENGTHS * wavelength_m(timing.antenna_mhz) if line.has_metres else _VIEW_TRACES


def unassessed_data(line: LineResult, naming: Naming) -> list[dict[str, Any]]:
    return [
        {
            "span": _rounded([gap.start, gap.end]),
            "text": naming.words(f"gap_{gap.reason}"),
            "isDoubtful": gap.is_doubtful,
        }
        for gap in line.gaps
        if "defects" in gap.loses and gap.start is not None and gap.end is not None
    ]


def _run(file: FileResult, spans: np.ndarray) -> dict[str, Any]:
    timing, permittivity = file.timing, file.permittivity
    depth = None
    if timing and permittivity.value:
        speed = speed_m_per_ns(permittivity.value)
        depth = {
            "speed": speed,
            "offset": timing.antenna_offset_m,
            "isCalibrated": permittivity.is_calibrated,
        }
    marks = np.array(file.marks)
    return {
        "index": file.index,
        "file": file.entry.label,
        "traces": file.placement.traces,
        "places": file.placement.places,
        "spans": spans.tolist(),
        "times": _rounded(file.time(file.predictions.edges)),
        "limit": round(float(file.time(file.assessment.last_sample)), 2),
        "depth": depth,
        "marks": _rounded(np.sort(file.placement.place(marks[file.is_placed(marks)]))),
    }


def _picks(picks: Picks, is_shown: np.ndarray | bool = True) -> dict[str, list[int]]:
    """In hundredths, and the places as steps from the one before, which keeps a long line's page small."""
    times = np.where(np.isfinite(picks.time) & is_shown, (100 * picks.time).round().clip(0), -1)
    return {
        "steps": np.diff((100 * picks.at).round(), prepend=0).astype(int).tolist(),
        "times": times.astype(int).tolist(),
    }


def _rounded(values: ArrayLike) -> list[float]:
    return np.round(np.asarray(values, float), 3).tolist()
