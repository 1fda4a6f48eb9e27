"""MALA `.rd3` and `.rd7`: bare traces, described by a `.rad`."""

from pathlib import Path

from gpr.io.antennas import antenna_mhz
from gpr.io.file_line import FileLine
from gpr.io.gps import cor_fixes
from gpr.io.limits import check_channels
from gpr.io.notices import warn
from gpr.io.records import Records
from gpr.io.sidecars import Fields, find_sidecar, optional_sidecar
from gpr.radargram import Header

_SAMPLE_TYPES = {".rd3": "<i2", ".rd7": "<i4"}


def sniff(path: Path, head: bytes) -> bool:
    return path.suffix.lower() in _SAMPLE_TYPES and find_sidecar(path, ".rad") is not None


def channels(path: Path) -> int:
    """An array's `.rad` counts its channels even where each has a file of its own; the size tells which."""
    fields = Fields.beside(path, ".rad")
    count = check_channels(int(fields.number("NUMBER_OF_CH") or 1))
    records = _records(path, fields, 1, 0)
    return (
        count if count > 1 and records.body_bytes // records.scan_bytes != fields.number("LAST TRACE") else 1
    )


def read(path: Path, channel: int) -> FileLine:
    fields = Fields.beside(path, ".rad")
    by_time = fields.number("DISTANCE FLAG") == 0 and fields.number("TIME FLAG") != 0
    return rad_line(_records(path, fields, channels(path), channel), fields, fields.text("ANTENNAS"), by_time)


def _records(path: Path, fields: Fields, count: int, channel: int) -> Records:
    kind = _SAMPLE_TYPES[path.suffix.lower()]
    return Records(
        path=path, samples=fields.count("SAMPLES"), sample_type=kind, channels=count, channel=channel
    )


def rad_line(records: Records, fields: Fields, antenna: str, by_time: bool) -> FileLine:
    """A line from the keys that MALA and ImpulseRadar share."""
    path = records.path
    shape = records.shape(fields.number("LAST TRACE"))
    sampling_mhz, window_ns = fields.number("FREQUENCY"), fields.number("TIMEWINDOW")
    dt_ns = 1000 / sampling_mhz if sampling_mhz else (window_ns or 0) / records.samples
    if window_ns and abs(dt_ns * records.samples - window_ns) > 0.01 * window_ns + dt_ns:
        warn(
            path,
            f"{fields.name} gives a time window of {window_ns:g} ns, but its samples and sampling frequency "
            f"make {dt_ns * records.samples:g} ns; the sampling frequency was used",
        )
    if any(line.strip()[:1].isdigit() for line in optional_sidecar(path, ".mrk").splitlines()):
        warn(path, "the marks in its .mrk file were not read, since that layout is not known")
    header = Header(
        dt_ns=dt_ns,
        dx_m=None if by_time else abs(fields.number("DISTANCE INTERVAL") or 0),
        antenna_mhz=antenna_mhz(antenna),
        antenna_offset_m=fields.number("ANTENNA SEPARATION") or None,
    )
    return FileLine(path, header, shape, records.fetch, {"antenna name": antenna}, cor_fixes(path, shape[1]))
