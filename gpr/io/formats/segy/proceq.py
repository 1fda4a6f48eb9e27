"""The CSV that Proceq's apps export beside their SEG-Y. It has the exact interval, and the only spacing."""

import csv
import math
import re
import unicodedata
from pathlib import Path

from gpr.io.notices import warn
from gpr.io.records import read_at
from gpr.io.sidecars import as_text, in_any_case
from gpr.io.spacing import METRES

_SETTINGS_BYTES = 1 << 16
_SETTING = re.compile(
    r'[\s"]*(Sampling Rate|Repetition Rate|Antenna Spacing|Scan Length)'
    r' \[(?:scans/)?([\w/]+)\][ "]*([\t,;])(.*)'
)


def proceq_axes(path: Path, samples: int, interval_ps: int) -> dict[str, float]:
    """Fields of a `Header`; none where there is no such file."""
    settings = _settings(path)
    # Probes with two bands have a column for each.
    rates_ghz = settings.get("Sampling Rate", ("", []))[1]
    band = min(range(len(rates_ghz)), key=lambda n: abs(1000 / rates_ghz[n] - interval_ps), default=0)
    own = {key: (unit, values[min(band, len(values) - 1)]) for key, (unit, values) in settings.items()}
    if "Scan Length" in own and own["Scan Length"][1] != samples:
        warn(path, f"the .csv beside it is for traces of {own['Scan Length'][1]:g} samples, and was left out")
        return {}
    axes = {}
    for key, (unit, value) in own.items():
        if key == "Sampling Rate" and unit == "GHz":
            axes["dt_ns"] = 1 / value
        elif key == "Repetition Rate" and unit in METRES:
            axes["dx_m"] = METRES[unit] / value
        elif key == "Antenna Spacing" and unit in METRES:
            axes["antenna_offset_m"] = METRES[unit] * value
    return axes


def _settings(path: Path) -> dict[str, tuple[str, list[float]]]:
    """Each one's unit and values. One CSV serves `scan_L001.sgy` and `scan_L002_HF.sgy` as `scan.csv`."""
    stems = dict.fromkeys(path.stem.rsplit("_", parts)[0] for parts in range(3))
    for sidecar in filter(None, (in_any_case(path.with_name(f"{stem}.csv")) for stem in stems)):
        text = unicodedata.normalize("NFKC", as_text(read_at(sidecar, 0, _SETTINGS_BYTES)))
        settings = {}
        for key, unit, separator, rest in (m.groups() for m in map(_SETTING.match, text.splitlines()) if m):
            cells = next(csv.reader([rest], delimiter=separator), [])
            if values := [value for value in map(_positive, cells) if value]:
                settings[key] = unit, values
            elif key.endswith("Rate"):
                warn(
                    path, f"{key} in {sidecar.name} is {rest[:20]!r}, not a number above 0, and was left out"
                )
        if settings:
            return settings
    return {}


def _positive(cell: str) -> float | None:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if 0 < value < math.inf else None
