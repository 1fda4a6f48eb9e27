"""Geotech OKO `.gpr` and `.gpr2`. Where antennas take turns, each is a channel."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.io.antennas import antenna_mhz
from gpr.io.file_line import FileLine
from gpr.io.records import Records, Table, read_at, unpack
from gpr.radargram import Header

_SIGNATURE = (0xFEDCBA98).to_bytes(4, "little")
_HEADER_BYTES, _PALETTE_BYTES, _LABEL_BYTES, _SCREENSHOT_BYTES = 512, 1024, 48, 96
#: Version 2 is said to have the longer one, but the file's size and trace headers decide.
_TRACE_HEADER_BYTES = (36, 44)
_MAX_ANTENNA = 40
_HEADER: Table = {
    "traces": (24, "u4"),
    "samples": (28, "u4"),
    "labels": (32, "u4"),
    "window_ns": (36, "u4"),
    "permittivity": (40, "f4"),
    "step_mm": (44, "i4"),
    "offset_mm": (96, "i4"),
    "antenna": (144, "S40"),
}
#: `clock` is the top half of a Windows FILETIME, which steps every seven minutes.
_TRACE: Table = {"clock": (4, "u4"), "antenna": (24, "u4"), "label": (28, "u4")}


def sniff(path: Path, head: bytes) -> bool:
    return head.startswith(_SIGNATURE)


def channels(path: Path) -> int:
    return len(np.unique(_proven(path, _fields(path))[1]["antenna"]))


def read(path: Path, channel: int) -> FileLine:
    fields = _fields(path)
    records, traces = _proven(path, fields)
    antennas = np.unique(traces["antenna"])
    replace(records, channels=len(antennas)).shape(fields["traces"] // len(antennas))
    own = np.flatnonzero(traces["antenna"] == antennas[channel])
    name = fields["antenna"].split(b"\0")[0].decode("cp1251", "replace")
    frequency = name.rpartition("-")[2]  # named as a series, a hyphen and the frequency
    # A label belongs to a place, whichever antenna's trace carries it.
    marks = np.searchsorted(own, np.flatnonzero(traces["label"]) - len(antennas) + 1).clip(max=len(own) - 1)
    header = Header(
        dt_ns=fields["window_ns"] / records.samples,
        dx_m=abs(fields["step_mm"]) / 1000,
        antenna_mhz=antenna_mhz(frequency) if len(antennas) == 1 else None,
        antenna_offset_m=fields["offset_mm"] / 1000 or None,
        permittivity=float(f"{fields['permittivity']:.6g}"),
        marks=tuple(marks.tolist()),
    )
    return FileLine(
        path, header, (records.samples, len(own)), records.fetch_among(own), {"antenna name": name}
    )


def _fields(path: Path) -> dict[str, Any]:
    head = read_at(path, 0, _HEADER_BYTES)
    if not sniff(path, head):
        raise InputError(
            "not a Geotech OKO file; GPRPy projects and Easy Radar files share its suffix, and are not read: "
            "give the original radar file or a SEG-Y export"
        )
    return unpack(_HEADER, head)


def _proven(path: Path, fields: dict[str, Any]) -> tuple[Records, dict[str, np.ndarray]]:
    """The records whose trace headers all make sense, and those headers."""
    for header_bytes in _TRACE_HEADER_BYTES:
        records = Records(
            path=path,
            offset=_HEADER_BYTES
            + _PALETTE_BYTES
            + 4 * fields["samples"],  # a gain for each sample comes last
            header_bytes=header_bytes,
            samples=fields["samples"],
            sample_type="<f4",
        )
        footer_bytes = _footer_bytes(records, fields)
        records = replace(records, footer_bytes=footer_bytes or 0)
        count = records.body_bytes // records.record_bytes
        if count < 2 and footer_bytes is None:
            continue
        traces = records.columns(_TRACE, count)
        if count and traces["antenna"].max() <= _MAX_ANTENNA and np.ptp(traces["clock"]) < 1 << 22:
            return records, traces
    raise InputError(
        f"its size and trace headers fit no known layout of {fields['traces']:,} traces of "
        f"{fields['samples']:,} samples; export it as SEG-Y"
    )


def _footer_bytes(records: Records, fields: dict[str, Any]) -> int | None:
    """The bytes after the declared traces, if they are screenshots (with their count) and then labels."""
    used = fields["traces"] * records.record_bytes
    rest = records.body_bytes - used
    others = rest - fields["labels"] * _LABEL_BYTES
    screenshots = (
        int.from_bytes(read_at(records.path, records.offset + used, 4), "little") if others > 4 else 0
    )
    is_known = (
        rest in (0, 4) or others in (0, 4) or (screenshots and 8 + screenshots * _SCREENSHOT_BYTES <= others)
    )
    return rest if is_known else None
