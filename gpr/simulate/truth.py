"""What a simulated line really holds. Distances count from its first trace."""

from dataclasses import dataclass, field

from gpr.physics import echo_time_ns

CLASSES = ("BM", "TK", "KD", "CS", "YBM")


@dataclass(frozen=True)
class Steel:
    kind: str  # "rebar" or "arch"
    at_m: float
    depth_m: float


@dataclass(frozen=True)
class TrueDefect:
    label: str
    start_m: float
    end_m: float
    top_m: float
    bottom_m: float
    #: When the echoes of its top and bottom peak, after the pulse left, at even steps from start to end.
    top_ns: list[float]
    bottom_ns: list[float]
    #: Its greatest height. A line of format version 1 has none.
    height_m: float | None = None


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
    defects: list[TrueDefect]
    #: When the echo of the lining's back peaks, at each trace. Damp concrete delays it.
    back_ns: list[float] = field(default_factory=list)
    joints_m: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.back_ns:
            times_ns = echo_time_ns(self.lining_depth_m, self.permittivity, self.antenna_offset_m)
            self.back_ns.extend(times_ns.tolist())
