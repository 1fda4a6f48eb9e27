"""IDS `.dt`: tagged records of one size. Those tagged `R` are traces."""

import math
from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.io.file_line import FileLine
from gpr.io.notices import warn
from gpr.io.records import Records, Table, read_at, unpack
from gpr.io.sidecars import warn_unread
from gpr.radargram import Header

_TAG_BYTES = 4
_MAX_HEADER_RECORDS = 256
_VERSION: Table = {"version": (1, "u1"), "record_bytes": (4, "u2")}
_SIZES: Table = {"traces": (16, "i4"), "samples": (20, "i4")}
_TAG: Table = {"kind": (0, "u1"), "event": (1, "u1")}
_MARKS, _INVALID = (8, 9), 1
#: Numbers written as text: the record's tag, then the offset and width.
_WINDOW_S, _STEP_M = (b"H", 80, 16), (b"H", 144, 16)
_ANTENNA_MHZ = (b"ATX", 52, 5)


def sniff(path: Path, head: bytes) -> bool:
    return head[:1] == b"V" and len(head) > 6 and head[1] < 16 and head[2:4] == b"\0\0"


def read(path: Path, channel: int) -> FileLine:
    start = read_at(path, 0, 6)
    first = unpack(_VERSION, start)
    size = first["record_bytes"]
    if start[:1] != b"V" or size < 68 or size % 2:
        raise InputError("not an IDS file: it does not begin with a V record that gives the record length")
    tagged, count = _header_records(path, size)

    def number(tag: bytes, offset: int, width: int) -> float:
        try:
            return float(tagged.get(tag, b"")[offset : offset + width].strip(b"\0").replace(b",", b"."))
        except ValueError:
            return 0.0

    records = Records(
        path=path,
        offset=count * size,
        header_bytes=_TAG_BYTES,
        samples=(size - _TAG_BYTES) // 2,
        sample_type="<i2",
    )
    declared = unpack(_SIZES, tagged[b"H"])
    if declared["samples"] != records.samples:
        warn(
            path,
            f"the header declares {declared['samples']} samples a trace, but records hold {records.samples}",
        )
    tags = records.columns(_TAG, records.shape(declared["traces"])[1])
    at = np.flatnonzero(tags["kind"] == ord("R"))
    events = tags["event"][at]
    others = len(tags["kind"]) - len(at)
    if others > len(at):
        raise InputError(f"its records are not {size:,} bytes long as it declares; export it as SEG-Y")
    if others:
        warn(path, f"{others} records among the traces are not traces, and were left out")
    if invalid := np.count_nonzero(events == _INVALID):
        warn(path, f"the instrument flagged {invalid} traces as invalid")

    warn_unread(path, ".gec", "positions")
    sender, receiver = ([number(tag, 4, 16), number(tag, 20, 16)] for tag in (b"ATX", b"ARX"))
    header = Header(
        dt_ns=number(*_WINDOW_S) * 1e9 / records.samples,
        dx_m=abs(number(*_STEP_M)),
        antenna_mhz=number(*_ANTENNA_MHZ),
        antenna_offset_m=round(math.dist(sender, receiver), 6) or None,
        marks=tuple(np.flatnonzero(np.isin(events, _MARKS)).tolist()),
    )
    return FileLine(
        path,
        header,
        (records.samples, len(at)),
        records.fetch_among(at),
        {"file version": str(first["version"])},
    )


def _header_records(path: Path, size: int) -> tuple[dict[bytes, bytes], int]:
    """The records before the first trace by their tags, and their number."""
    tagged: dict[bytes, bytes] = {}
    content = read_at(path, 0, size * _MAX_HEADER_RECORDS)
    for count in range(len(content) // size):
        record = content[count * size : (count + 1) * size]
        if record[:1] == b"R" and b"H" in tagged:
            return tagged, count
        tagged.setdefault(b"H" if record[:1] == b"H" else record[:_TAG_BYTES].rstrip(b"\0 "), record)
    raise InputError(
        "no header (H) record with a whole trace (R) record after it; the file is cut off or foreign"
    )
