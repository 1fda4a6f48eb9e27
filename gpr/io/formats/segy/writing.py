"""Writing SEG-Y."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.io.blocks import blocks
from gpr.io.formats.segy.headers import (
    ARC_SECONDS,
    FILE,
    FIX_WITH_ELEVATION,
    FLAT_FIX,
    HEADER_BYTES,
    LENGTH,
    MARK,
    SAMPLE_TYPES,
    TRACE,
    TRACE_HEADER_BYTES,
    interval_field,
)
from gpr.io.records import table_dtype
from gpr.io.stamp import stamp_lines
from gpr.radargram import Line

_THOUSANDTHS_PER_DEGREE = 3_600_000


def write(line: Line, path: Path) -> None:
    """Revision 1, big-endian. The interval field holds picoseconds; the text block holds the exact axes."""
    header, (samples, traces) = line.header, line.shape
    unit, interval = "millimetres of depth" if header.dz_m else "picoseconds", interval_field(header)
    step_mm = (header.dx_m or 0) * 1000
    for what, value, limit in (
        ("samples a trace", samples, 2**15 - 1),
        (f"{unit} between samples", interval, 2**15 - 1),
        ("millimetres of line", round(step_mm * (traces - 1)), 2**31 - 1),
    ):
        if value > limit:
            raise InputError(f"SEG-Y holds at most {limit:,} {what}, and this has {value:,}; write HDF5")
    cards = ["Ground-penetrating radar", f"The sample interval fields hold {unit}"]
    if header.fixes:
        cards.append("Coordinates are WGS 84 seconds of arc, interpolated between satellite fixes")
    track = np.array(header.fixes, float)  # an unknown elevation becomes NaN
    cards += stamp_lines(replace(header, marks=()), most_lines=38 - len(cards))
    cards += [""] * (38 - len(cards)) + ["SEG Y REV1", "END TEXTUAL HEADER"]
    text = "".join(f"C{number:2} {card}".ljust(80) for number, card in enumerate(cards, 1)).encode("cp037")
    marks = np.array(header.marks)
    with path.open("wb") as file:
        for start, block in blocks(line):
            if start == 0:
                code = {"i1": 3, "i2": 3, "i4": 2}.get(block.dtype.str[1:], 5)
                head = np.zeros(1, table_dtype(FILE, HEADER_BYTES, ">"))
                head[0] = (text, 1, interval, samples, code, 1, 0x0100, 1, 0)
                file.write(head.data)
            size = TRACE_HEADER_BYTES + samples * int(SAMPLE_TYPES[code][1])
            body = np.zeros((block.shape[1], size), np.uint8)
            body[:, TRACE_HEADER_BYTES:].view(">" + SAMPLE_TYPES[code])[:] = block.T
            heads = body.view(table_dtype(TRACE, size, ">"))[:, 0]
            numbers = np.arange(start, start + len(heads))
            heads["number_in_line"] = heads["number_in_file"] = numbers + 1
            heads["kind"], heads["scalar"] = 1, -1000
            if header.fixes:
                _place_on_earth(heads, numbers, track)
            else:
                heads["coordinate_unit"] = LENGTH
                heads["source_x"] = heads["receiver_x"] = heads["midpoint_x"] = np.rint(numbers * step_mm)
            heads["samples"], heads["interval"] = samples, interval
            heads["mark"] = np.isin(numbers, marks) * MARK
            file.write(body.data)


def _place_on_earth(heads: np.ndarray, numbers: np.ndarray, track: np.ndarray) -> None:
    """Other programs expect a position in every trace. `track` has a row for each fix."""
    at, latitudes, longitudes, heights_m = track.T
    longitude = (np.interp(numbers, at, np.unwrap(longitudes, period=360)) + 180) % 360 - 180
    for axis, degrees in (("x", longitude), ("y", np.interp(numbers, at, latitudes))):
        for point in ("source", "receiver", "midpoint"):
            heads[f"{point}_{axis}"] = np.rint(degrees * _THOUSANDTHS_PER_DEGREE)
    heads["coordinate_unit"] = ARC_SECONDS
    heads["fix"][np.isin(numbers, at)] = FLAT_FIX
    if (known := np.isfinite(heights_m)).any():
        heights_mm = np.rint(1000 * np.interp(numbers, at[known], heights_m[known]))
        heads["source_elevation"] = heads["receiver_elevation"] = heights_mm
        heads["elevation_scalar"] = -1000
        heads["fix"][np.isin(numbers, at[known])] = FIX_WITH_ELEVATION
