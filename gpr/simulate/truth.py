"""What a simulated line really holds. Distances count from its first trace."""

from dataclasses import dataclass

CLASSES = ("BM", "TK", "KD", "CS", "YBM")


@dataclass(frozen=True)
class Steel:
    kind: str  # "rebar" or "arch"
    at_m: float
    depth_m: float


@dataclass(frozen=True)
class Defect:
    label: str
    start_m: float
    end_m: float
    top_m: float
    bottom_m: float
    #: When the echoes of its top and bottom peak, after the pulse left, at even steps from start to end.
    top_ns: list[float]
    bottom_ns: list[float]


@dataclass(frozen=True)
class Truth:
    antenna_mhz: float
    antenna_offset_m: float
    dx_m: float
    length_m: float
    permittivity: float
    design_thickness_m: float
    #: At each trace.
    lining_depth_m: list[float]
    steel: list[Steel]
    defects: list[Defect]
