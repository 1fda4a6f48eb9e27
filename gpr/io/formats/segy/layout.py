"""Where the traces of a SEG-Y file lie, and the proof that they do."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.formats.segy.headers import (
    FILE,
    HEADER_BYTES,
    REVISION_2,
    SAMPLE_TYPES,
    TEXT_BYTES,
    TRACE,
    TRACE_HEADER_BYTES,
)
from gpr.io.notices import warn
from gpr.io.records import Records, read_at, unpack

_MOST_EXTRA_HEADERS, _MOST_EXTENSIONS = 255, 1000


def find_layout(path: Path, head: bytes) -> tuple[Records, dict[str, Any]]:
    """Of the layouts that the file header allows, the one that best fits the file; and that header."""
    # Format codes are below 256, so only one byte order gives a valid one.
    order = "<" if unpack(FILE, head, "<")["format"] in SAMPLE_TYPES else ">"
    fields = unpack(FILE, head, order)
    if fields["format"] not in SAMPLE_TYPES:
        raise InputError(f"not a SEG-Y file that can be read: its sample format code is {fields['format']}")
    is_revision_2 = fields["revision"] in (0x0200, 0x0201, 0x0002, 0x0102)
    fields |= unpack(REVISION_2, head, order) if is_revision_2 else dict.fromkeys(REVISION_2, 0)
    fields["samples"] = fields["wide_samples"] or fields["samples"]
    extras = [n for n in (fields["wide_extra_headers"], fields["extra_headers"]) if n <= _MOST_EXTRA_HEADERS]
    candidates = []
    for offset, extra in product((_first_trace_at(path, fields), HEADER_BYTES), dict.fromkeys([*extras, 0])):
        own = samples_field(path, offset, order)
        for samples in filter(None, (fields["samples"], own)):
            records = Records(
                path=path,
                offset=offset,
                header_bytes=TRACE_HEADER_BYTES * (1 + extra),
                samples=samples,
                sample_type=order + SAMPLE_TYPES[fields["format"]],
                footer_bytes=max(fields["trailers"], 0) * TEXT_BYTES,
            )
            if fields["trailers"] < 0 < fields["traces"]:  # their number is left open
                rest = max(records.body_bytes - fields["traces"] * records.record_bytes, 0)
                records = replace(records, footer_bytes=rest)
            whole = records.body_bytes > 0 and records.body_bytes % records.record_bytes == 0
            repeats = own > 0 and samples_field(path, offset + records.record_bytes, order) == own
            candidates.append(((own == fields["samples"], repeats, whole), records))
    if not candidates:
        raise InputError("its headers give 0 samples a trace")
    return max(candidates, key=lambda candidate: candidate[0])[1], fields


def samples_field(path: Path, offset: int, order: str) -> int:
    """That of the trace header at this offset; 0 past the end of the file."""
    return unpack(TRACE, read_at(path, offset, TRACE_HEADER_BYTES).ljust(TRACE_HEADER_BYTES, b"\0"), order)[
        "samples"
    ]


def trace_headers(records: Records, traces: int) -> dict[str, np.ndarray]:
    """Each trace's fields. Where they are out of step with the records, the file is refused."""
    headers = records.columns(TRACE, traces, records.sample_type[0])
    lengths = headers["samples"]
    if len(np.unique(lengths[lengths > 0])) > 1 or np.mean(lengths == lengths[0]) < 0.9:
        is_mostly_even = np.mean(lengths == records.samples) >= 0.9
        if records.body_bytes % records.record_bytes or not (is_mostly_even or records.has_alike_traces()):
            raise InputError(
                "its traces differ in length, have headers that it does not declare, or are damaged; "
                "export them at one length, as revision 1"
            )
        warn(
            records.path,
            f"its trace headers disagree on their length; {records.samples} samples fit its size",
        )
    return headers


def _first_trace_at(path: Path, fields: dict[str, Any]) -> int:
    if HEADER_BYTES <= fields["first_trace_at"] < path.stat().st_size:
        return fields["first_trace_at"]
    extensions = fields["extensions"] if fields["revision"] else 0
    if extensions < 0:  # as many as come up to the one that says that it is the last
        text = read_at(path, HEADER_BYTES, _MOST_EXTENSIONS * TEXT_BYTES)
        end = max(text.find("EndText))".encode(code)) for code in ("ascii", "cp037"))
        extensions = end // TEXT_BYTES + 1
    return HEADER_BYTES + extensions * TEXT_BYTES
