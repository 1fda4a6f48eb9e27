"""MALA `.rd3` and `.rd7`: bare traces, described by a `.rad`, with their `.cor` and `.mrk`."""

import re
from pathlib import Path

from gpr.errors import InputError
from gpr.io.antennas import antenna_mhz
from gpr.io.file_line import FileLine
from gpr.io.gps import cor_fixes
from gpr.io.limits import check_channels
from gpr.io.notices import warn
from gpr.io.records import Records
from gpr.io.sidecars import Fields, as_text, find_sidecar, optional_sidecar
from gpr.radargram import Header

_SAMPLE_TYPES = {".rd3": "<i2", ".rd7": "<i4"}
_FEW_TRACES = 8


def sniff(path: Path, head: bytes) -> bool:
    return path.suffix.lower() in _SAMPLE_TYPES and find_sidecar(path, ".rad") is not None


def channels(path: Path) -> int:
    """How many channels take turns in the file.

    An array's `.rad` counts its channels even where each has a file of its own, and its `LAST TRACE` counts
    the traces of one channel or of all. The length of the run tells which.
    """
    fields = Fields.beside(path, ".rad")
    count = check_channels(int(fields.number("NUMBER_OF_CH") or 1))
    single = _records(path, fields, 1, 0)
    held, declared = single.body_bytes // single.scan_bytes, fields.number("LAST TRACE") or 0
    if count > 1 and held == declared * count:
        return count
    if run := _traces_in_run(fields):
        in_turn = round((declared or held) / run)
        if in_turn == count:
            return count
        if in_turn == 1 and held <= 1.5 * run:
            return 1
        if in_turn > 1 and run >= _FEW_TRACES and abs(declared / in_turn - run) < 0.05:
            raise InputError(
                f"{fields.name} gives a run of {run:,.0f} traces but counts {in_turn} times as many; "
                f"if it has {in_turn} channels, give it the line NUMBER_OF_CH:{in_turn}"
            )
    is_own_file = (held == declared and held % count) or re.search(r"_A\d+$", path.stem, re.IGNORECASE)
    return 1 if is_own_file else count


def _traces_in_run(fields: Fields) -> float | None:
    """By the wheel's distance."""
    step_m = abs(fields.number("DISTANCE INTERVAL") or 0)
    length_m = abs((fields.number("STOP POSITION") or 0) - (fields.number("START POSITION") or 0))
    return length_m / step_m + 1 if step_m and length_m and not _is_by_time(fields) else None


def _is_by_time(fields: Fields) -> bool:
    return fields.number("DISTANCE FLAG") == 0 and fields.number("TIME FLAG") != 0


def read(path: Path, channel: int) -> FileLine:
    fields = Fields.beside(path, ".rad")
    records = _records(path, fields, channels(path), channel)
    return rad_line(records, fields, fields.text("ANTENNAS"), _is_by_time(fields))


def _records(path: Path, fields: Fields, count: int, channel: int) -> Records:
    kind = _SAMPLE_TYPES[path.suffix.lower()]
    return Records(
        path=path, samples=fields.count("SAMPLES"), sample_type=kind, channels=count, channel=channel
    )


def rad_line(records: Records, fields: Fields, antenna: str, by_time: bool) -> FileLine:
    """A line from the keys that MALA and ImpulseRadar share."""
    path = records.path
    declared = fields.number("LAST TRACE") or 0
    held = records.body_bytes / records.scan_bytes
    shape = records.shape(min(declared, declared / records.channels, key=lambda count: abs(count - held)))
    sampling_mhz, window_ns = fields.number("FREQUENCY"), fields.number("TIMEWINDOW")
    dt_ns = 1000 / sampling_mhz if sampling_mhz else (window_ns or 0) / records.samples
    if window_ns and abs(dt_ns * records.samples - window_ns) > 0.01 * window_ns + dt_ns:
        warn(
            path,
            f"{fields.name} gives a time window of {window_ns:g} ns, but its samples and sampling frequency "
            f"make {dt_ns * records.samples:g} ns; the sampling frequency was used",
        )
    header = Header(
        dt_ns=dt_ns,
        dx_m=None if by_time else abs(fields.number("DISTANCE INTERVAL") or 0),
        antenna_mhz=antenna_mhz(antenna),
        antenna_offset_m=fields.number("ANTENNA SEPARATION") or None,
        marks=_mrk_marks(path),
        fixes=cor_fixes(path),
        cross_offset_m=_channel_offset_m(fields, "CH_X_OFFSET", records),
        along_offset_m=_channel_offset_m(fields, "CH_Y_OFFSET", records),
    )
    return FileLine(path, header, shape, records.fetch, {"antenna name": antenna})


def _channel_offset_m(fields: Fields, key: str, records: Records) -> float | None:
    offsets_m = fields.numbers(f"{key}S") or fields.numbers(key)
    return offsets_m[records.channel] if len(offsets_m) == records.channels else None


def _mrk_marks(path: Path) -> tuple[int, ...]:
    """After any `KEY:value` lines, each row of a `.mrk` begins with its trace, counted from 1."""
    lines = as_text(optional_sidecar(path, ".mrk")).splitlines()
    rows = [line for line in lines if line.strip() and not re.match(r'"?[A-Za-z ]+:', line)]
    found = [mark for row in rows if (mark := re.match(r'[\s"]*(\d{1,9})(?:\.0+)?(?:[\s,;"]|$)', row))]
    if len(found) < len(rows):
        warn(path, f"{len(rows) - len(found)} rows of its .mrk file name no trace, and were left out")
    return tuple(max(int(mark[1]) - 1, 0) for mark in found)
