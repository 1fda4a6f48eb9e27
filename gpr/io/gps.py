"""Satellite positions from sidecars. They are shown to the user, and never set a line's distances."""

import re
from pathlib import Path

from gpr.io.file_line import Fix
from gpr.io.notices import warn
from gpr.io.sidecars import as_text, optional_sidecar

_SCAN = re.compile(r"\$GSSIS,(\d{1,9})")
_GGA = re.compile(r"\$G.GGA,[^,]*,(\d\d)(\d\d(?:\.\d+)?),([NS]),(\d\d\d)(\d\d(?:\.\d+)?),([EW]),[1-9]")
_DEGREES = r"(\d{1,3}[.,]\d+)"
_COR_ROW = re.compile(rf"\s*(\d{{1,9}})\s+\S+\s+\S+\s+{_DEGREES}\s+([NS])\s+{_DEGREES}\s+([EW])")


def _signed(degrees: float, side: str) -> float:
    return -degrees if side in "SW" else degrees


def dzg_fixes(path: Path, traces: int) -> tuple[Fix, ...]:
    """From GSSI's `.DZG`: a scan number, then an NMEA sentence. Quality 0 means that there was no fix."""
    text = as_text(optional_sidecar(path, ".dzg"))
    fixes, trace = [], None
    for line in text.split():
        if scan := _SCAN.match(line):
            trace = int(scan[1])
        elif (gga := _GGA.match(line)) and trace is not None and trace < traces:
            latitude = _signed(int(gga[1]) + float(gga[2]) / 60, gga[3])
            fixes.append(Fix(trace, latitude, _signed(int(gga[4]) + float(gga[5]) / 60, gga[6])))
    if text.strip() and trace is None:
        warn(path, "its .DZG file has no $GSSIS line and was left out")
    return tuple(fixes)


def cor_fixes(path: Path, traces: int) -> tuple[Fix, ...]:
    """From the `.cor` of MALA and ImpulseRadar, which counts traces from 1."""
    text = as_text(optional_sidecar(path, ".cor"))
    rows = [row for line in text.replace(",", ".").splitlines() if (row := _COR_ROW.match(line))]
    if text.strip() and not rows:
        warn(path, "its .cor file has no row of trace, date, time, latitude and longitude, and was left out")
    return tuple(
        Fix(int(row[1]) - 1, _signed(float(row[2]), row[3]), _signed(float(row[4]), row[5]))
        for row in rows
        if 1 <= int(row[1]) <= traces
    )
