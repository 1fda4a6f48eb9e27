"""GSSI `.DZT`, with its `.DZX` and `.DZG`."""

from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from gpr.errors import InputError
from gpr.io.antennas import antenna_mhz
from gpr.io.blocks import blocks
from gpr.io.file_line import FileLine
from gpr.io.gps import dzg_fixes
from gpr.io.notices import decoding, warn
from gpr.io.records import Records, Table, read_at, table_dtype, unpack
from gpr.io.sidecars import as_text, optional_sidecar
from gpr.io.stamp import stamp_lines, stamped_header
from gpr.radargram import Header, Line

HEADER_BYTES = 1024
HEADER: Table = {
    "tag": (0, "u2"),
    "data_start": (2, "u2"),
    "samples": (4, "u2"),
    "bits": (6, "u2"),
    "scans_per_m": (14, "f4"),
    "mark_spacing_m": (18, "f4"),
    "position_ns": (22, "f4"),
    "range_ns": (26, "f4"),
    "text_at": (44, "u2"),
    "text_bytes": (46, "u2"),
    "channels": (52, "u2"),
    "permittivity": (54, "f4"),
    "antenna": (98, "S14"),
}
_SAMPLE_TYPES = {8: "<u1", 16: "<u2", 32: "<i4"}
#: Where the header has room for notes.
_TEXT_AT, _TEXT_BYTES = 128, 800
_MAX_CHANNELS = 32
#: Each trace begins with a counter and a mark word in place of its first two samples.
_WORDS = 2
_MARK_16_BIT = 0x6400
_KNOWN_MARKS = (0xE8, _MARK_16_BIT, 0xE4000000)


def sniff(path: Path, head: bytes) -> bool:
    try:
        fields = _checked(unpack(HEADER, head))
    except InputError:
        return False
    return fields["data_start"] > 0 and 0.1 < fields["range_ns"] < 1e6


def channels(path: Path) -> int:
    return max(_checked(unpack(HEADER, read_at(path, 0, HEADER_BYTES)))["channels"], 1)


def read(path: Path, channel: int) -> FileLine:
    count = channels(path)
    first, own = (unpack(HEADER, read_at(path, c * HEADER_BYTES, HEADER_BYTES)) for c in (0, channel))
    blocks_before = first["data_start"] if first["data_start"] < HEADER_BYTES else 0
    records = Records(
        path=path,
        offset=max(blocks_before, count) * HEADER_BYTES,
        samples=first["samples"],
        sample_type=_SAMPLE_TYPES[first["bits"]],
        channels=count,
        channel=channel,
    )
    if own["samples"] not in (0, first["samples"]):
        raise InputError(f"its channels declare {first['samples']} and {own['samples']} samples a trace")
    records, stride = _reconciled(records)
    shape = records.shape()
    # Some control units put marks in the first channel alone.
    words = (_mark_words(replace(records, channel=c), shape[1])[::stride] for c in {0, channel})
    marks = {stride * mark for own_words in words for mark in _marks(own_words)}
    antenna, first_antenna = (as_text(h["antenna"].split(b"\0")[0]).strip() for h in (own, first))
    dual_mhz = antenna_mhz(first_antenna, channel) if count > 1 and "/" in first_antenna else None
    notes = as_text(read_at(path, first["text_at"], min(first["text_bytes"], _TEXT_BYTES)))
    header = replace(
        stamped_header(notes.splitlines()) or Header(),  # our own exports say how they were processed
        dt_ns=own["range_ns"] / records.samples,
        dx_m=1 / first["scans_per_m"] if first["scans_per_m"] else None,
        antenna_mhz=antenna_mhz(antenna) or dual_mhz,
        marks=tuple(marks | _dzx_marks(path)),
        permittivity=float(f"{own['permittivity']:.6g}"),
        mark_spacing_m=float(f"{first['mark_spacing_m']:.6g}"),
        fixes=dzg_fixes(path),
    )
    details = {"antenna name": antenna, "sample type": f"{first['bits']}-bit"}
    return FileLine(path, header, shape, lambda a, b: without_words(records.fetch(a, b), _WORDS), details)


def without_words(block: np.ndarray, words: int) -> np.ndarray:
    """Cover the header words with the first true sample. Dropping them would shift the time axis."""
    block[:words] = block[words]
    return block


def _checked(fields: dict[str, Any]) -> dict[str, Any]:
    if fields["bits"] not in _SAMPLE_TYPES:
        raise InputError(f"not a DZT file: its header gives {fields['bits']} bits a sample, not 8, 16 or 32")
    if fields["samples"] <= _WORDS:
        raise InputError(f"its header gives {fields['samples']} samples a trace, which leaves no signal")
    if fields["channels"] > _MAX_CHANNELS:
        raise InputError(
            f"its header gives {fields['channels']:,} channels, and the limit is {_MAX_CHANNELS}"
        )
    return fields


def _mark_words(records: Records, traces: int) -> np.ndarray:
    size = np.dtype(records.sample_type).itemsize
    return records.columns({"word": (size, f"u{size}")}, traces)["word"]


def _marks(words: np.ndarray) -> list[int]:
    """Control units differ in the word for a mark and for none, so a mark is what differs from the usual."""
    values, counts = np.unique(words, return_counts=True)
    usual = np.argmax(np.where(np.isin(values, _KNOWN_MARKS), 0, counts))
    if len(values) > 4 and counts[usual] < 0.8 * len(words):
        return []  # a converter left signal here
    return np.flatnonzero(words != values[usual]).tolist()


def _reconciled(records: Records) -> tuple[Records, int]:
    """The true records and how many of them share a mark word, where only every k-th begins with one.

    Signal in its place on the others means that traces are k times as long as declared. A blank means
    that software stretched the line with traces of its own, and the header is right.
    """
    words = _mark_words(records, min(records.body_bytes // records.scan_bytes, 256))
    for k in (2, 3, 4, 8):
        if records.channels > 1 or len(words) < 4 * k:
            break
        heads, inner = words[::k], np.delete(words, np.s_[::k])
        flag = int(np.median(heads))
        if flag in _KNOWN_MARKS or np.mean(heads == flag) < 0.8 or np.mean(inner == flag) > 0.1:
            continue
        found = f"the header declares {records.samples} samples a trace, but the mark word recurs every"
        period = k * records.samples
        if not inner.any():
            cause = "the traces between have a blank one, as when software stretches a line; read as declared"
            warn(records.path, f"{found} {period}: {cause}")
            return records, k
        if len(np.unique(inner)) > len(_KNOWN_MARKS):
            warn(records.path, f"{found} {period}; read as {period} samples over the declared time range")
            return replace(records, samples=period), 1
    return records, 1


def _dzx_marks(path: Path) -> set[int]:
    """Marks of any kind: User, Distance, Combo. The way points at a line's ends have no kind."""
    content = optional_sidecar(path, ".dzx")
    if not content:
        return set()
    try:
        with decoding("XML"):
            points = ElementTree.fromstring(as_text(content)).iterfind(".//{*}WayPt")
            return {
                int(point.findtext("{*}scan", ""))
                for point in points
                if point.findtext("{*}mark", "").strip().lower() not in ("", "none")
            }
    except InputError as error:
        warn(path, f"its .DZX file was left out, with any marks in it: {error}")
        return set()


def write(line: Line, path: Path) -> None:
    """16-bit, one channel. Whole numbers that fit are kept; other samples are scaled to fill the range."""
    header, samples = line.header, line.shape[0]
    if header.dt_ns is None:
        raise InputError("DZT needs a time axis, and this line has none; give --dt-ns, or write HDF5")
    if not _WORDS < samples <= 0xFFFF:
        raise InputError(f"DZT holds 3 to 65,535 samples a trace, not {samples:,}; resample, or write HDF5")
    notes = "\n".join(stamp_lines(replace(header, marks=()), _TEXT_BYTES)).encode()
    fields = np.zeros(1, table_dtype(HEADER, HEADER_BYTES))
    fields[0] = (
        0x00FF, HEADER_BYTES, samples, 16, 1 / header.dx_m if header.dx_m else 0, header.mark_spacing_m or 0,
        header.start_ns or 0, header.dt_ns * samples, _TEXT_AT, len(notes), 1, header.permittivity or 0,
        f"{header.antenna_mhz:g}MHz".encode() if header.antenna_mhz else b"",
    )  # fmt: skip
    fields.view(np.uint8)[_TEXT_AT : _TEXT_AT + len(notes)] = list(notes)
    scale, marks = _scale_to_16_bit(line), np.array(header.marks)
    with path.open("wb") as file:
        file.write(fields.data)
        for start, block in blocks(line):
            signal = _finite(block).T
            whole = signal if scale is None else np.rint(signal * np.float64(scale))
            stored = whole.astype("<i2", order="C").view("<u2")
            stored ^= 0x8000
            numbers = np.arange(start, start + len(stored))
            stored[:, 0] = numbers & 0xFFFF
            stored[:, 1] = np.isin(numbers, marks) * _MARK_16_BIT
            file.write(stored.data)


def _finite(block: np.ndarray) -> np.ndarray:
    return block if np.isfinite(block).all() else np.nan_to_num(block, posinf=0, neginf=0)


def _scale_to_16_bit(line: Line) -> float | None:
    """`None` where the samples fit as they are."""
    low, high, whole = 0.0, 0.0, True
    for _, block in blocks(line):
        signal = _finite(block)
        low, high = min(low, float(signal.min())), max(high, float(signal.max()))
        whole = whole and (signal.dtype.kind != "f" or np.array_equal(signal, np.rint(signal)))
    return None if whole and low >= -32768 and high <= 32767 else 32767 / max(-low, high, 1e-300)
