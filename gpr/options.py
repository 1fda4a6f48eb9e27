"""What a user can say of a file, on the command line or in a survey."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    """The options of `gpr.io.open_line`. `None` means that the user did not give it."""

    channel: int | None = None
    instrument: str | None = None
    layout: Path | None = None
    dt_ns: float | None = None
    window_ns: float | None = None
    dx_m: float | None = None
    antenna_mhz: float | None = None
    antenna_offset_m: float | None = None
    permittivity: float | None = None
    transpose: bool = False
    component: str | None = None


#: The sign of the direct wave's main peak, which tells air from water. `auto` measures it.
POLARITIES = {"auto": None, "positive": 1, "negative": -1}
LANGUAGES = ("en", "zh")
#: The axes along which an image may show an unrolled cylinder.
WRAPS = ("x", "y")
LEAST_THRESHOLD = 0.02
