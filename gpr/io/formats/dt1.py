"""Sensors & Software `.DT1`, described by an `.HD`, with its `.GPS` and `.GP2`."""

from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.gps import sensoft_fixes
from gpr.io.limits import MAX_SAMPLES
from gpr.io.notices import warn
from gpr.io.records import Records, Table, read_at, unpack
from gpr.io.sidecars import Fields, optional_sidecar
from gpr.io.spacing import METRES, spacing_m
from gpr.radargram import Header

TRACE_HEADER_BYTES = 128
TRACE_HEADER: Table = {
    "position": (4, "f4"),
    "samples": (8, "f4"),
    "sample_bytes": (20, "f4"),
    "comment_flag": (96, "f4"),
}
_SAMPLE_TYPES = {2: "<i2", 4: "<f4"}
_DATA_TYPES = {"I*2": "<i2", "I*4": "<i4", "F*4": "<f4"}


def sniff(path: Path, head: bytes) -> bool:
    if len(head) < TRACE_HEADER_BYTES:
        return False
    first = unpack(TRACE_HEADER, head)
    return first["sample_bytes"] in _SAMPLE_TYPES and _is_count(first["samples"])


def read(path: Path, channel: int) -> FileLine:
    tracks = [optional_sidecar(path, suffix) for suffix in (".gp2", ".gps")]
    return dt1_line(path, Fields.beside(path, ".hd"), tracks)


def dt1_line(path: Path, fields: Fields, tracks: list[bytes], content: bytes | None = None) -> FileLine:
    """`tracks` are the line's `.GP2` and `.GPS`, and `content` is the file where it came out of a project."""
    # The header can give any word of the trace header, counted from 1, another use. Conquest does.
    table = {
        name: place
        for name, place in TRACE_HEADER.items()
        if not fields.text(f"TRACEHEADERDEF_{place[0] // 4 + 1}")
    }
    window_ns = fields.number("TOTAL TIME WINDOW")
    if window_ns is None:
        raise InputError(f"{fields.name} has no TOTAL TIME WINDOW line, so it is empty or not a DT1 header")
    records = _records(path, fields, table, content)
    shape = records.shape(fields.number("NUMBER OF TRACES"))
    traces = records.columns(table, shape[1])
    for name in table.keys() & {"samples", "sample_bytes"}:
        if np.mean(traces[name] == traces[name][0]) < 0.9:
            raise InputError(f"its traces are not all {records.samples:,} samples long, or it is damaged")
    unit_m, blank = _unit_m(path, fields), np.zeros(shape[1])
    header = Header(
        dt_ns=window_ns / (fields.number("NUMBER OF PTS/TRC") or records.samples),
        dx_m=_step_m(path, fields, traces.get("position", blank), unit_m) if unit_m else None,
        antenna_mhz=fields.number("NOMINAL FREQUENCY"),
        antenna_offset_m=(fields.number("ANTENNA SEPARATION") or 0) * unit_m or None,
        marks=tuple(np.flatnonzero(traces.get("comment_flag", blank) != 0).tolist()),
        fixes=next(filter(None, (sensoft_fixes(path, track) for track in tracks)), ()),
    )
    details = {"time zero at sample": fields.text("TIMEZERO AT POINT")}
    return FileLine(path, header, shape, records.fetch, details)


def _records(path: Path, fields: Fields, table: Table, content: bytes | None) -> Records:
    first = unpack(TRACE_HEADER, read_at(path, 0, TRACE_HEADER_BYTES) if content is None else content)
    stated_type = _DATA_TYPES.get(fields.text("DATA TYPE").upper(), "<i2")
    samples = first["samples"] if "samples" in table else float(fields.count("NUMBER OF PTS/TRC"))
    size = ("sample_bytes" in table and first["sample_bytes"]) or np.dtype(stated_type).itemsize
    if not _is_count(samples) or size not in _SAMPLE_TYPES:
        raise InputError(f"not a DT1 file: its first trace claims {samples:g} samples of {size:g} bytes")
    if (declared := fields.number("NUMBER OF PTS/TRC")) and declared != samples:
        warn(path, f"{fields.name} declares {declared:g} samples a trace, but the traces hold {samples:g}")
    return Records(
        path=path,
        content=content,
        header_bytes=TRACE_HEADER_BYTES,
        samples=int(samples),
        sample_type=stated_type if np.dtype(stated_type).itemsize == size else _SAMPLE_TYPES[size],
    )


def _is_count(value: float) -> bool:
    return 1 <= value <= MAX_SAMPLES and value.is_integer()


def _unit_m(path: Path, fields: Fields) -> float:
    """Zero where positions are not lengths, as in a survey triggered by time."""
    unit = fields.text("POSITION UNITS").lower()
    if unit not in METRES:
        warn(
            path, f"POSITION UNITS in {fields.name} is {unit[:20]!r}, not a length, so the spacing is unknown"
        )
    return METRES.get(unit, 0.0)


def _step_m(path: Path, fields: Fields, positions: np.ndarray, unit_m: float) -> float | None:
    stated_m = abs(fields.number("STEP SIZE USED") or 0) * unit_m
    with np.errstate(invalid="ignore"):
        measured_m = spacing_m(path, positions.astype(float)[:, None] * unit_m)
    if stated_m and measured_m and abs(measured_m / stated_m - 1) > 0.02:
        warn(
            path,
            f"{fields.name} gives a step of {stated_m:g} m, but the traces lie {measured_m:g} m apart; "
            "their positions were used",
        )
        return measured_m
    start = fields.number("STARTING POSITION")
    if measured_m and start is not None and abs(start - float(positions[0])) * unit_m > measured_m:
        warn(path, f"{fields.name} starts at {start:g}, but the first trace's position is {positions[0]:g}")
    return stated_m or measured_m
