"""SEG-Y as radars write it: either byte order, and picoseconds where the standard has microseconds."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.blocks import blocks
from gpr.io.file_line import FileLine
from gpr.io.notices import warn
from gpr.io.records import Records, Table, read_at, table_dtype, unpack
from gpr.io.spacing import METRES, spacing_m
from gpr.io.stamp import stamp_lines, stamped_header
from gpr.radargram import Header, Line

_TEXT_BYTES, _HEADER_BYTES, _TRACE_HEADER_BYTES = 3200, 3600, 240
_FILE: Table = {
    "text": (0, "V3200"),
    "ensemble_traces": (3212, "u2"),
    "interval": (3216, "u2"),
    "samples": (3220, "u2"),
    "format": (3224, "u2"),
    "length_unit": (3254, "u2"),
    "revision": (3500, "u2"),
    "fixed_length": (3502, "u2"),
    "extensions": (3504, "i2"),
}
_TRACE: Table = {
    "number_in_line": (0, "i4"),
    "number_in_file": (4, "i4"),
    "kind": (28, "i2"),
    "scalar": (70, "i2"),
    "source_x": (72, "i4"),
    "source_y": (76, "i4"),
    "receiver_x": (80, "i4"),
    "receiver_y": (84, "i4"),
    "coordinate_unit": (88, "i2"),
    "samples": (114, "u2"),
    "interval": (116, "u2"),
    "midpoint_x": (180, "i4"),
    "midpoint_y": (184, "i4"),
    "mark": (236, "u2"),
}
_IBM_FLOAT = 1
_SAMPLE_TYPES = {_IBM_FLOAT: "u4", 2: "i4", 3: "i2", 5: "f4", 6: "f8", 8: "i1", 10: "u4", 11: "u2", 16: "u1"}
_MARK = 0x5555  # as Zond's Prism writes it
_FEET = 2
_DEGREES_PER_UNIT = {2: 1 / 3600, 3: 1.0}
_M_PER_DEGREE = 111_195.0
_WIDEST_STEP_M = 10.0
_SHORTEST_WINDOW_NS = 1.5
_STATED = {
    "window_ns": r"Time depth\s*(\d+\.?\d*)\s*ns",
    "step_mm": r"Trace by trace step\s*(\d+\.?\d*)\s*mm",
    "offset_mm": r"transmitter to receiver\s*(\d+\.?\d*)\s*mm",
    "permittivity": r"epsilon of media\s*(\d+\.?\d*)",
}


def sniff(path: Path, head: bytes) -> bool:
    """There is no signature, so the file's header and its first trace must agree, or the size must fit."""
    try:
        records, _, _ = _layout(path, head)
        first = unpack(_TRACE, read_at(path, records.offset, _TRACE_HEADER_BYTES), records.sample_type[0])
    except InputError:
        return False
    whole = records.body_bytes % records.record_bytes == 0
    return records.samples >= 16 and (whole or first["samples"] == records.samples)


def read(path: Path, channel: int) -> FileLine:
    records, fields, order = _layout(path, read_at(path, 0, _HEADER_BYTES))
    shape = records.shape()
    if fields["samples"] not in (0, records.samples):
        warn(
            path,
            f"the header declares {fields['samples']} samples a trace, but traces hold {records.samples}",
        )
    traces = records.columns(_TRACE, shape[1], order)
    lengths = traces["samples"]
    if len(np.unique(lengths[lengths > 0])) > 1:
        if records.body_bytes % records.record_bytes:
            raise InputError("its traces differ in length, or it is damaged; export them at one length")
        warn(
            path, f"its trace headers disagree on their length; {records.samples} samples fit the file's size"
        )
    text = _text(fields["text"])
    details = {"byte order": "little-endian" if order == "<" else "big-endian"}
    header = stamped_header([text[at + 4 : at + 80] for at in range(0, _TEXT_BYTES, 80)])
    # Another program may have resampled the line and kept our text.
    if header is None or _interval_field(header) != fields["interval"]:
        interval = fields["interval"] or int(traces["interval"][0])
        details["interval field"] = f"{interval}, taken as picoseconds"
        stated = {name: float(m[1]) for name, pattern in _STATED.items() if (m := re.search(pattern, text))}
        header = Header(
            dt_ns=_dt_ns(path, interval, records.samples, stated.get("window_ns")),
            dx_m=stated.get("step_mm", 0) / 1000 or _dx_m(path, traces, fields["length_unit"], text),
            antenna_offset_m=stated.get("offset_mm", 0) / 1000 or None,
            permittivity=stated.get("permittivity"),
        )
    header = replace(header, marks=tuple(np.flatnonzero(traces["mark"] == _MARK).tolist()))
    if fields["format"] == _IBM_FLOAT:
        return FileLine(path, header, shape, lambda a, b: _from_ibm(records.fetch(a, b), order), details)
    return FileLine(path, header, shape, records.fetch, details)


def _layout(path: Path, head: bytes) -> tuple[Records, dict[str, Any], str]:
    # Format codes are below 256, so only one byte order gives a valid one.
    order = "<" if unpack(_FILE, head, "<")["format"] in _SAMPLE_TYPES else ">"
    fields = unpack(_FILE, head, order)
    if fields["format"] not in _SAMPLE_TYPES:
        raise InputError(f"not a SEG-Y file that can be read: its sample format code is {fields['format']}")
    extensions = max(fields["extensions"], 0) if fields["revision"] else 0
    candidates = []
    for offset in (_HEADER_BYTES + extensions * _TEXT_BYTES, _HEADER_BYTES):
        first = read_at(path, offset, _TRACE_HEADER_BYTES).ljust(_TRACE_HEADER_BYTES, b"\0")
        own = unpack(_TRACE, first, order)["samples"]
        for samples in filter(None, (fields["samples"], own)):
            records = Records(
                path=path,
                offset=offset,
                header_bytes=_TRACE_HEADER_BYTES,
                samples=samples,
                sample_type=order + _SAMPLE_TYPES[fields["format"]],
            )
            whole = records.body_bytes > 0 and records.body_bytes % records.record_bytes == 0
            candidates.append(((own == fields["samples"], whole), records))
    if not candidates:
        raise InputError("its headers give 0 samples a trace")
    return max(candidates, key=lambda candidate: candidate[0])[1], fields, order


def _text(block: bytes) -> str:
    is_ebcdic = block.count(0x40) > block.count(0x20)  # the two codes for a space
    return block.decode("cp037" if is_ebcdic else "ascii", "replace")


def _dt_ns(path: Path, interval_ps: int, samples: int, window_ns: float | None) -> float | None:
    if 0 < interval_ps * samples / 1000 < _SHORTEST_WINDOW_NS:
        warn(path, f"its interval field, {interval_ps}, is too small to be picoseconds; give --dt-ns")
        return None
    # The stated window may predate cropping, so it is tried over the next power of two of samples.
    exact_ps = 1000 * (window_ns or 0) / 2 ** (samples - 1).bit_length()
    if int(exact_ps) == interval_ps and exact_ps > 1.005 * interval_ps:
        warn(
            path,
            f"its interval field says {interval_ps} ps, but the {window_ns:g} ns window in its text suggests "
            f"{exact_ps:g} ps; to use that, give --dt-ns {exact_ps / 1000:g}",
        )
    return interval_ps / 1000


def _dx_m(path: Path, traces: dict[str, np.ndarray], length_unit: int, text: str) -> float | None:
    pairs = (
        np.column_stack([traces[f"{p}_x"], traces[f"{p}_y"]]) for p in ("source", "receiver", "midpoint")
    )
    stored = next((pair for pair in pairs if (pair != pair[0]).any()), None)
    if stored is None:
        return None
    scalar, unit = int(traces["scalar"][0]), int(traces["coordinate_unit"][0])
    if re.search("prism|zond|radar systems", text, re.IGNORECASE) and np.abs(stored).max() > 1 << 29:
        with np.errstate(invalid="ignore"):
            points = stored.view(np.float32).astype(float)
    else:
        points = stored * float(max(scalar, 1)) / max(-scalar, 1)
    if unit in _DEGREES_PER_UNIT and np.isfinite(points).all():
        points = points * _DEGREES_PER_UNIT[unit]
        points = points * [np.cos(np.radians(points[0, 1])), 1] * _M_PER_DEGREE
    elif length_unit == _FEET:
        points = points * METRES["ft"]
    step_m = spacing_m(path, points)
    if step_m and step_m > _WIDEST_STEP_M and scalar > 1:
        warn(
            path,
            f"its coordinate scalar {scalar} puts traces {step_m:,.0f} m apart, and was read as -{scalar}",
        )
        step_m /= scalar**2
    if step_m and step_m >= _WIDEST_STEP_M:
        warn(path, f"its coordinates put traces {step_m:,.0f} m apart, so their unit is unknown; give --dx-m")
        return None
    return step_m


def _from_ibm(block: np.ndarray, order: str) -> np.ndarray:
    from obspy.io.segy.unpack import unpack_4byte_ibm

    values = unpack_4byte_ibm(io.BytesIO(block.T.tobytes()), block.size, order)
    return values.reshape(block.shape[::-1]).T


def _interval_field(header: Header) -> int:
    step = header.dz_m or header.dt_ns
    return max(round(min(step, 1e12) * 1000), 1) if step and step > 0 else 0


def write(line: Line, path: Path) -> None:
    """Revision 1, big-endian. The interval field holds picoseconds; the text block holds the exact axes."""
    header, (samples, traces) = line.header, line.shape
    unit, interval = "millimetres of depth" if header.dz_m else "picoseconds", _interval_field(header)
    step_mm = (header.dx_m or 0) * 1000
    for what, value, limit in (
        ("samples a trace", samples, 2**15 - 1),
        (f"{unit} between samples", interval, 2**15 - 1),
        ("millimetres of line", round(step_mm * (traces - 1)), 2**31 - 1),
    ):
        if value > limit:
            raise InputError(f"SEG-Y holds at most {limit:,} {what}, and this has {value:,}; write HDF5")
    cards = ["Ground-penetrating radar", f"The sample interval fields hold {unit}"]
    cards += stamp_lines(replace(header, marks=()))
    cards += [""] * (38 - len(cards)) + ["SEG Y REV1", "END TEXTUAL HEADER"]
    text = "".join(f"C{number:2} {card}".ljust(80) for number, card in enumerate(cards, 1)).encode("cp037")
    marks = np.array(header.marks)
    with path.open("wb") as file:
        for start, block in blocks(line):
            if start == 0:
                code = {"i1": 3, "i2": 3, "i4": 2}.get(block.dtype.str[1:], 5)
                head = np.zeros(1, table_dtype(_FILE, _HEADER_BYTES, ">"))
                head[0] = (text, 1, interval, samples, code, 1, 0x0100, 1, 0)
                file.write(head.data)
            size = _TRACE_HEADER_BYTES + samples * int(_SAMPLE_TYPES[code][1])
            body = np.zeros((block.shape[1], size), np.uint8)
            body[:, _TRACE_HEADER_BYTES:].view(">" + _SAMPLE_TYPES[code])[:] = block.T
            heads = body.view(table_dtype(_TRACE, size, ">"))[:, 0]
            numbers = np.arange(start, start + len(heads))
            heads["number_in_line"] = heads["number_in_file"] = numbers + 1
            heads["source_x"] = heads["receiver_x"] = heads["midpoint_x"] = np.rint(numbers * step_mm)
            heads["kind"], heads["scalar"], heads["coordinate_unit"] = 1, -1000, 1
            heads["samples"], heads["interval"] = samples, interval
            heads["mark"] = np.isin(numbers, marks) * _MARK
            file.write(body.data)
