"""ReflexW `.DAT` with its `.PAR`, and the processed pairs `.01T` with `.01R` and so on."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.limits import MAX_SAMPLES
from gpr.io.records import Records, Table, read_at, unpack
from gpr.io.sidecars import as_text, find_sidecar
from gpr.io.spacing import METRES
from gpr.radargram import Header

_PAR_BYTES, _TRACE_HEADER_BYTES = 512, 154
#: Pascal strings: a length, then twenty characters.
_COMMON: Table = {"distance_unit": (252, "V21"), "time_axis": (336, "V21"), "samples": (420, "u2")}
#: Version 9 widened the numbers, and keeps counts above 64,000 in another place.
_VERSIONS: tuple[Table, ...] = (
    {"traces": (424, "i4"), "dx": (492, "f8"), "dt": (500, "f8")},
    {"traces": (484, "i4"), "dx": (492, "f8"), "dt": (500, "f8")},
    {"traces": (452, "i4"), "dx": (460, "f4"), "dt": (464, "f4")},
)


def sniff(path: Path, head: bytes) -> bool:
    par = _par(path)
    return len(par) == _PAR_BYTES and b"\0" in par and 1 < unpack(_COMMON, par)["samples"] <= MAX_SAMPLES


def read(path: Path, channel: int) -> FileLine:
    par = _par(path)
    common = unpack(_COMMON, par)
    records, fields = _proven(path, par, common["samples"])
    shape = records.shape()
    unit_m = METRES.get(_pascal(common["distance_unit"]).strip().lower(), 0.0)
    is_time = re.search(r"\bns\b", _pascal(common["time_axis"]))
    header = Header(
        dt_ns=float(f"{fields['dt']:.7g}") if is_time else None,
        dx_m=float(f"{abs(fields['dx']) * unit_m:.7g}"),
        marks=tuple(np.flatnonzero(records.columns({"mark": (28, "i2")}, shape[1])["mark"]).tolist()),
    )
    return FileLine(path, header, shape, records.fetch, {"vertical axis": _pascal(common["time_axis"])})


def _par(path: Path) -> bytes:
    match = re.fullmatch(r"\.dat|\.(\d\d)t", path.suffix.lower())
    sidecar = match and find_sidecar(path, f".{match[1]}r" if match[1] else ".par")
    return read_at(sidecar, 0, _PAR_BYTES) if sidecar else b""


def _pascal(field: bytes) -> str:
    return as_text(field[1 : 1 + field[0]])


def _proven(path: Path, par: bytes, samples: int) -> tuple[Records, dict[str, Any]]:
    """The header names no version, and its sample format is unreliable, so the file's size decides both."""
    for table in _VERSIONS:
        fields = unpack(table, par)
        for kind in ("<i2", "<f4"):
            # One unused sample comes before the others.
            before = _TRACE_HEADER_BYTES + np.dtype(kind).itemsize
            records = Records(path=path, header_bytes=before, samples=samples, sample_type=kind)
            if records.body_bytes == fields["traces"] * records.record_bytes:
                return records, fields
    raise InputError(
        "its size fits no known ReflexW layout: it is cut off, or in an old format; export it as SEG-Y"
    )
