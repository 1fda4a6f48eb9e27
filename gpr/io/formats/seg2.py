"""SEG-2, which US Radar writes as `.RA1`, `.RA2` and `.RAD`. ObsPy decodes it."""

import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.limits import MAX_WHOLE_BYTES, check_shape, read_whole
from gpr.io.notices import decoding, warn
from gpr.io.records import Table, table_dtype
from gpr.io.sidecars import Fields
from gpr.io.spacing import METRES, spacing_m
from gpr.radargram import Header

_ORDERS = {b"\x55\x3a": "<", b"\x3a\x55": ">"}
_TRACE: Table = {"header_bytes": (2, "u2"), "samples": (8, "u4"), "format": (12, "u1")}
_SAMPLE_BYTES = {1: 2, 2: 4, 3: 2.5, 4: 4, 5: 8}


def sniff(path: Path, head: bytes) -> bool:
    return head[:2] in _ORDERS and len(head) > 32 and head[8] in (1, 2) and head[11] in (1, 2)


def read(path: Path, channel: int) -> FileLine:
    content = read_whole(path, MAX_WHOLE_BYTES)
    if content[:2] not in _ORDERS:
        raise InputError("not a SEG-2 file: it does not begin with the block ID 0x3A55")
    with decoding("SEG-2 file"), warnings.catch_warnings(action="ignore"):
        traces, declared = _decode(content)
    if not traces:
        raise InputError("it holds no whole trace")
    if len(traces) < declared:
        warn(path, f"it is cut off: {len(traces):,} whole traces of {declared:,} remain")
    if len({len(trace) for trace in traces}) > 1:
        raise InputError("its traces differ in length; export it with traces of one length")
    strings = "\n".join(f"{key}:{value}" for key, value in traces[0].stats.seg2.items())
    fields = Fields("its header", strings.encode())
    interval_ps = fields.number("SPR_SAMPLING_INTERVAL")
    header = Header(
        dt_ns=interval_ps / 1000 if interval_ps else (fields.number("SAMPLE_INTERVAL") or 0) * 1e9,
        dx_m=_dx_m(path, fields, traces),
        permittivity=fields.number("SPR_MEDIUM_DIELECTRIC"),
    )
    data = np.array([trace.data for trace in traces]).T
    return FileLine.in_memory(path, header, data, {"instrument": fields.text("INSTRUMENT")})


def _decode(content: bytes) -> tuple[list[Any], int]:
    """The whole traces, and how many the file declares."""
    from obspy import Stream
    from obspy.io.seg2.seg2 import SEG2

    class RadarSEG2(SEG2):
        def parse_free_form(self, free_form_str: bytes, attrib_dict: Any) -> None:
            super().parse_free_form(free_form_str, attrib_dict)
            # ObsPy fails on dates in other spellings, and needs an interval in every trace.
            attrib_dict.pop("ACQUISITION_DATE", None)
            attrib_dict.setdefault("SAMPLE_INTERVAL", self.stream.stats.seg2.get("SAMPLE_INTERVAL", "0"))

    parser = RadarSEG2()
    parser.file_pointer, parser.stream = io.BytesIO(content), Stream()
    parser.read_file_descriptor_block()
    traces, used, layout = [], 0.0, table_dtype(_TRACE, 32, _ORDERS[content[:2]])
    for pointer in parser.trace_pointers:
        if pointer + 32 > len(content):
            break
        header_bytes, samples, code = np.frombuffer(content, layout, 1, pointer)[0].item()
        check_shape(samples, 1)
        size = header_bytes + samples * _SAMPLE_BYTES.get(code, 0)
        if pointer + size > len(content):
            break
        if header_bytes < 32 or (used := used + size) > len(content):
            raise InputError("damaged SEG-2 file (its traces overlap)")
        parser.file_pointer.seek(pointer)
        traces.append(parser.parse_next_trace())
    return traces, len(parser.trace_pointers)


def _dx_m(path: Path, fields: Fields, traces: list[Any]) -> float | None:
    unit_m = METRES.get(fields.text("UNITS").lower().replace("centimeters", "cm"))
    if unit_m is None or fields.text("SPR_TRIGGER_MODE").upper() not in ("", "SHAFT"):
        return None
    if step := fields.number("SPR_SHAFT_INTERVAL"):
        return step * unit_m
    try:
        points = np.array([trace.stats.seg2["RECEIVER_LOCATION"].split() for trace in traces], float)
    except (KeyError, ValueError):
        return None
    return spacing_m(path, points * unit_m)
