"""Geotech OKO `.gpr` and `.gpr2`."""

from pathlib import Path

import numpy as np

from gpr.errors import InputError
from gpr.io.antennas import antenna_mhz
from gpr.io.file_line import FileLine
from gpr.io.records import Records, Table, read_at, unpack
from gpr.radargram import Header

_SIGNATURE = (0xFEDCBA98).to_bytes(4, "little")
_HEADER_BYTES, _PALETTE_BYTES, _TRACE_HEADER_BYTES = 512, 1024, 36
_HEADER: Table = {
    "traces": (24, "u4"),
    "samples": (28, "u4"),
    "window_ns": (36, "u4"),
    "permittivity": (40, "f4"),
    "step_mm": (44, "i4"),
    "offset_mm": (96, "i4"),
    "antenna": (144, "S40"),
}


def sniff(path: Path, head: bytes) -> bool:
    return head.startswith(_SIGNATURE)


def read(path: Path, channel: int) -> FileLine:
    head = read_at(path, 0, _HEADER_BYTES)
    if not sniff(path, head):
        raise InputError(
            "not a Geotech OKO file; GPRPy projects and Easy Radar files share its suffix, and are not read: "
            "give the original radar file or a SEG-Y export"
        )
    fields = unpack(_HEADER, head)
    records = Records(
        path=path,
        offset=_HEADER_BYTES + _PALETTE_BYTES + 4 * fields["samples"],  # a gain for each sample comes last
        header_bytes=_TRACE_HEADER_BYTES,
        samples=fields["samples"],
        sample_type="<f4",
    )
    each, rest = divmod(records.body_bytes, max(fields["traces"], 1))
    whole, partial = divmod(records.body_bytes, records.record_bytes)
    # The declared traces share the bytes out evenly, but not as ours would, even with the last one cut off.
    if fields["traces"] and not rest and partial and whole != fields["traces"] - 1:
        raise InputError(f"its traces take {each:,} bytes, not {records.record_bytes:,}; export it as SEG-Y")
    shape = records.shape(fields["traces"])
    antenna = fields["antenna"].split(b"\0")[0].decode("cp1251", "replace")
    header = Header(
        dt_ns=fields["window_ns"] / records.samples,
        dx_m=abs(fields["step_mm"]) / 1000,
        antenna_mhz=antenna_mhz(antenna.rpartition("-")[2]),  # named as a series, a hyphen and the frequency
        antenna_offset_m=fields["offset_mm"] / 1000 or None,
        permittivity=float(f"{fields['permittivity']:.6g}"),
        marks=tuple(np.flatnonzero(records.columns({"label": (28, "u4")}, shape[1])["label"]).tolist()),
    )
    return FileLine(path, header, shape, records.fetch, {"antenna name": antenna})
