"""A line's findings in metres and nanoseconds."""

from dataclasses import dataclass

from gpr.errors import InputError
from gpr.lining import assessment
from gpr.lining.model import Model
from gpr.physics import echo_depth_m, wavelength_m
from gpr.processing.depths import usable_permittivity
from gpr.radargram import Line


@dataclass(frozen=True)
class Finding:
    label: str
    score: float
    x0: int
    y0: int
    x1: int
    y1: int
    start_m: float | None
    end_m: float | None
    top_m: float | None
    top_ns: float


@dataclass(frozen=True)
class Assessment:
    findings: list[Finding]
    antenna_mhz: float
    antenna_offset_m: float
    zero_ns: float
    assessed_ns: float
    traces_per_wavelength: float
    permittivity: float | None

    def depth_m(self, time_ns: float) -> float | None:
        return self.permittivity and float(echo_depth_m(time_ns, self.permittivity, self.antenna_offset_m))


def find_defects(
    line: Line, model: Model | None = None, threshold: float | None = None, permittivity: float | None = None
) -> Assessment:
    found = assessment.assess(line, model, threshold=threshold)
    if not (timing := found.timing):
        raise InputError("a picture has no time axis")
    dx_m, eps = line.header.dx_m, permittivity or usable_permittivity(line.header)
    findings = [
        Finding(
            f.label,
            f.score,
            round(f.x0),
            round(f.y0),
            round(f.x1),
            round(f.y1),
            dx_m and f.x0 * dx_m,
            dx_m and f.x1 * dx_m,
            eps and float(timing.depth_m(f.top, eps)),
            float(timing.time_ns(f.top)),
        )
        for f in found.findings
    ]
    traces = wavelength_m(timing.antenna_mhz) / dx_m if dx_m else 14
    last_ns = float(timing.time_ns(found.last_sample))
    return Assessment(
        findings, timing.antenna_mhz, timing.antenna_offset_m, timing.zero_ns, last_ns, traces, eps
    )
