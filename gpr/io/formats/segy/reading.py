"""Reading SEG-Y."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.formats.segy.headers import HEADER_BYTES, IBM_FLOAT, MARK, TEXT_BYTES, interval_field
from gpr.io.formats.segy.layout import find_layout, samples_field, trace_headers
from gpr.io.formats.segy.positions import trace_fixes, trace_spacing_m
from gpr.io.formats.segy.proceq import proceq_axes
from gpr.io.notices import warn
from gpr.io.records import Records, read_at
from gpr.io.stamp import stamped_header
from gpr.radargram import Header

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
        records, _ = find_layout(path, head)
    except InputError:
        return False
    whole = records.body_bytes > 0 and records.body_bytes % records.record_bytes == 0
    agrees = samples_field(path, records.offset, records.sample_type[0]) == records.samples
    return records.samples >= 16 and (whole or agrees)


def read(path: Path, channel: int) -> FileLine:
    records, fields = find_layout(path, read_at(path, 0, HEADER_BYTES))
    if fields["samples"] not in (0, records.samples):
        warn(
            path,
            f"the header declares {fields['samples']} samples a trace, but traces hold {records.samples}",
        )
    line = line_of_traces(records, fields)
    if fields["format"] == IBM_FLOAT:
        return replace(line, fetch=lambda a, b: _from_ibm(records.fetch(a, b), records.sample_type[0]))
    return line


def line_of_traces(records: Records, fields: dict[str, Any]) -> FileLine:
    """A line from records with SEG-Y's trace headers. `fields` are those of the file header."""
    shape = records.shape(fields["traces"])
    traces, text = trace_headers(records, shape[1]), _text(fields["text"])
    details = {"byte order": "little-endian" if records.sample_type[0] == "<" else "big-endian"}
    header = ours = stamped_header([text[at + 4 : at + 80] for at in range(0, TEXT_BYTES, 80)])
    # Another program may have resampled the line and kept our text.
    if header is None or interval_field(header) != fields["interval"]:
        header = _from_other_software(records, fields, traces, text, details)
    header = replace(
        header,
        marks=tuple(np.flatnonzero(traces["mark"] == MARK).tolist()),
        fixes=trace_fixes(traces, fields["length_unit"], text, is_ours=bool(ours and traces["fix"].any())),
        history=ours.history if ours else (),
    )
    return FileLine(records.path, header, shape, records.fetch, details)


def _from_other_software(
    records: Records,
    fields: dict[str, Any],
    traces: dict[str, np.ndarray],
    text: str,
    details: dict[str, str],
) -> Header:
    path, exact = records.path, fields["exact_interval"]
    interval = fields["interval"] or int(traces["interval"][0])
    stated = {name: float(m[1]) for name, pattern in _STATED.items() if (m := re.search(pattern, text))}
    beside = proceq_axes(path, records.samples, interval)
    if dt_ns := beside.get("dt_ns"):
        details["axes"] = "from the .csv beside it"
    elif exact > 0:
        # No radar samples as slowly as a microsecond, or as quickly as a picosecond.
        unit, dt_ns = ("microseconds", exact * 1000) if exact < 1 else ("picoseconds", exact / 1000)
        details["interval field"], dt_ns = f"{exact:g}, taken as {unit}", float(f"{dt_ns:.12g}")
    else:
        details["interval field"] = f"{interval}, taken as picoseconds"
        dt_ns = _dt_ns(path, interval, records.samples, stated.get("window_ns"))
    return Header(
        dt_ns=dt_ns,
        dx_m=beside.get("dx_m")
        or stated.get("step_mm", 0) / 1000
        or trace_spacing_m(path, traces, fields["length_unit"], text),
        antenna_offset_m=beside.get("antenna_offset_m") or stated.get("offset_mm", 0) / 1000 or None,
        permittivity=stated.get("permittivity"),
    )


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


def _from_ibm(block: np.ndarray, order: str) -> np.ndarray:
    from obspy.io.segy.unpack import unpack_4byte_ibm

    values = unpack_4byte_ibm(io.BytesIO(block.T.tobytes()), block.size, order)
    return values.reshape(block.shape[::-1]).T
