"""Sensors & Software `.DT1`, described by an `.HD`."""

from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.limits import MAX_SAMPLES
from gpr.io.notices import warn
from gpr.io.records import Records, Table, read_at, unpack
from gpr.io.sidecars import Fields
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


def sniff(path: Path, head: bytes) -> bool:
    if len(head) < TRACE_HEADER_BYTES:
        return False
    first = unpack(TRACE_HEADER, head)
    return first["sample_bytes"] in _SAMPLE_TYPES and _is_count(first["samples"])


def read(path: Path, channel: int) -> FileLine:
    return dt1_line(path, Fields.beside(path, ".hd"))


def dt1_line(path: Path, fields: Fields, content: bytes | None = None) -> FileLine:
    first = unpack(TRACE_HEADER, read_at(path, 0, TRACE_HEADER_BYTES) if content is None else content)
    if not _is_count(first["samples"]) or first["sample_bytes"] not in (0, *_SAMPLE_TYPES):
        raise InputError(
            f"not a DT1 file: its first trace claims {first['samples']:g} samples "
            f"of {first['sample_bytes']:g} bytes"
        )
    window_ns = fields.number("TOTAL TIME WINDOW")
    if window_ns is None:
        raise InputError(f"{fields.name} has no TOTAL TIME WINDOW line, so it is empty or not a DT1 header")
    samples, declared = int(first["samples"]), fields.number("NUMBER OF PTS/TRC")
    if declared and declared != samples:
        warn(path, f"{fields.name} declares {declared:g} samples a trace, but the traces hold {samples}")
    records = Records(
        path=path,
        content=content,
        header_bytes=TRACE_HEADER_BYTES,
        samples=samples,
        sample_type=_SAMPLE_TYPES[first["sample_bytes"] or 2],
    )
    shape = records.shape(fields.number("NUMBER OF TRACES"))
    traces = records.columns(TRACE_HEADER, shape[1])
    unit_m = _unit_m(path, fields)
    header = Header(
        dt_ns=window_ns / (declared or samples),
        dx_m=_step_m(path, fields, traces["position"], unit_m) if unit_m else None,
        antenna_mhz=fields.number("NOMINAL FREQUENCY"),
        antenna_offset_m=(fields.number("ANTENNA SEPARATION") or 0) * unit_m or None,
        marks=tuple(np.flatnonzero(traces["comment_flag"] != 0).tolist()),
    )
    details = {"time zero at sample": fields.text("TIMEZERO AT POINT")}
    return FileLine(path, header, shape, records.fetch, details)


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
