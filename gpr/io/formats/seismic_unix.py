"""Seismic Unix `.su`: SEG-Y's traces as floats, with no file header, in the writer's byte order."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.formats.segy.headers import TRACE_HEADER_BYTES
from gpr.io.formats.segy.layout import samples_field
from gpr.io.formats.segy.reading import line_of_traces
from gpr.io.records import Records

_LEAST_SAMPLES = 16


def sniff(path: Path, head: bytes) -> bool:
    """With no signature, three trace headers in a row must agree, and the size must fit."""
    return b"\0\0" in head[:8] and any(
        _headers_in_step(records) == 3 and not records.body_bytes % records.record_bytes
        for records in _candidates(path)
    )


def read(path: Path, channel: int) -> FileLine:
    fitting = [r for r in _candidates(path) if _headers_in_step(r) > 1 or r.body_bytes == r.record_bytes]
    if not fitting:
        raise InputError("not a Seismic Unix file: its first two traces do not agree on their length")
    no_file_header: dict[str, Any] = defaultdict(int, text=b"")
    return line_of_traces(min(fitting, key=_implausibility), no_file_header)


def _candidates(path: Path) -> list[Records]:
    return [
        Records(path=path, header_bytes=TRACE_HEADER_BYTES, samples=samples, sample_type=f"{order}f4")
        for order in "<>"
        if (samples := samples_field(path, 0, order)) >= _LEAST_SAMPLES
    ]


def _headers_in_step(records: Records) -> int:
    order = records.sample_type[0]
    return sum(
        samples_field(records.path, n * records.record_bytes, order) == records.samples for n in range(3)
    )


def _implausibility(records: Records) -> float:
    """A length such as 514 reads the same in both byte orders. In the wrong one, floats are of every size."""
    exponents = records.fetch(0, 1).view(f"{records.sample_type[0]}u4") >> 23 & 0xFF
    return float(exponents[exponents > 0].std()) if exponents.any() else 0.0
