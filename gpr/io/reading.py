"""One way in for every format."""

import math
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gpr.errors import InputError
from gpr.instruments import find_instrument
from gpr.io.blocks import BLOCK_VALUES, exact_float
from gpr.io.catalogue import data_file, identify
from gpr.io.file_line import FileLine
from gpr.io.formats.raw import Layout
from gpr.io.notices import naming_file, warn
from gpr.io.stamp import NUMBERS
from gpr.radargram import Applied, Fix, Header, Radargram

#: What each header value can be. The interval's range takes in seismic files, which share two formats.
PLAUSIBLE_RANGES = {
    "dt_ns": (1e-5, 1e9),
    "dz_m": (1e-7, 1e3),
    "dx_m": (1e-5, 1e3),
    "antenna_mhz": (0.1, 1e5),
    "antenna_offset_m": (0.0, 1e3),
    "permittivity": (1.0, 100.0),
    "mark_spacing_m": (1e-3, 1e4),
}
#: The other arguments of the step `permittivity`, since a history holds every one.
_PERMITTIVITY_DEFAULTS: dict[str, Any] = {
    "time_ns": None, "thickness_m": None, "at_m": None, "radius_m": 0.0, "height_m": 0.01, "paths": "auto",
}  # fmt: skip


def open_line(
    path: str | os.PathLike[str],
    channel: int = 0,
    *,
    instrument: str | None = None,
    layout: str | os.PathLike[str] | None = None,
    dt_ns: float | None = None,
    window_ns: float | None = None,
    dx_m: float | None = None,
    antenna_mhz: float | None = None,
    antenna_offset_m: float | None = None,
    permittivity: float | None = None,
    transpose: bool = False,
    component: str | None = None,
) -> FileLine:
    """Read a file's header, and leave its samples to be asked for a range of traces at a time.

    The content decides the format. Values given here replace the instrument profile's, which replace the
    file's. Raises `InputError` for a file that cannot be used, and warns with `InputWarning`.

    channel: from 0; also picks a line of a GPZ project or a gprMax receiver.
    layout: a file that describes raw fixed-size records.
    window_ns: the length of a trace, as another way to give `dt_ns`.
    transpose: a text, npy or MATLAB matrix has one trace to a row.
    component: the field of gprMax output (`Ez` unless that is empty), or the variable of a MATLAB file.

    >>> line = gpr.open_line("LINE.DZT", permittivity=7)
    >>> first = line.traces(0, 100)  # samples x 100
    """
    path = Path(path)
    with naming_file(path):
        if path.is_dir():
            raise InputError("it is a folder, not a file")
        if not path.is_file():
            raise InputError("there is no such file")
        if not path.stat().st_size:
            raise InputError("the file is empty")
        line = _open(path, channel, layout, {"transpose": transpose, "component": component})
        if window_ns is not None and dt_ns is not None:
            raise InputError("give the sample interval or the time window, not both")
        given = {
            "dt_ns": dt_ns if window_ns is None else window_ns / line.shape[0],
            "dx_m": dx_m,
            "antenna_mhz": antenna_mhz,
            "antenna_offset_m": antenna_offset_m,
            "permittivity": permittivity,
        }
        header = _with_given(path, _possible(path, line), instrument, given)
    if header.antenna_mhz and header.dt_ns and header.antenna_mhz * header.dt_ns > 500:
        warn(
            path,
            f"a sample every {header.dt_ns:g} ns cannot record a {header.antenna_mhz:g} MHz antenna, so one "
            "of the two is wrong; give --dt-ns or --antenna-mhz",
        )
    return replace(line, header=replace(header, file_name=line.path.name))


def read(path: str | os.PathLike[str], channel: int = 0, **options: Any) -> Radargram:
    """Load a whole line. Takes the options of `open_line`.

    Samples are zero-centred and not scaled: float32, or float64 where float32 would round them.

    >>> line = gpr.read("LINE.DZT")
    >>> window_ns = line.dt_ns * len(line.data)
    """
    line = open_line(path, channel, **options)
    samples, traces = line.shape
    with naming_file(line.path):
        stored = line.fetch(0, 1).dtype
    if stored == exact_float(stored):  # and so in this machine's byte order
        return Radargram.of(np.require(line.traces(0, traces), requirements="A"), line.header)
    data = np.empty(line.shape, exact_float(stored), order="F")
    width = max(BLOCK_VALUES // 4 // samples, 1)
    for start in range(0, traces, width):
        data[:, start : start + width] = line.traces(start, start + width)
    return Radargram.of(data, line.header)


def _open(
    path: Path, channel: int, layout: str | os.PathLike[str] | None, options: dict[str, Any]
) -> FileLine:
    raw = Layout.load(Path(layout)) if layout else None
    if raw and raw.covers(path):
        name, channels, reader = "raw records", raw.channels(path), raw.read
    else:
        path = data_file(path)
        found = identify(path)
        name, channels = found.name, found.channels(path)
        reader = partial(found.module.read, **{option: options[option] for option in found.options})
    if not 0 <= channel < channels:
        raise InputError(f"there is no channel {channel}: the file has {channels}, counted from 0")
    return replace(reader(path, channel), format=name, channels=channels)


def _possible(path: Path, line: FileLine) -> Header:
    """The header, with zero (how files say "not set") and impossible values made unknown."""
    header, changes = line.header, dict[str, Any]()
    for name, (low, high) in PLAUSIBLE_RANGES.items():
        value = getattr(header, name)
        if value and not low <= value <= high:
            warn(path, f"its header gives {name} = {value:g}, which is impossible and is taken as unknown")
        changes[name] = float(value) if value is not None and low <= value <= high else None
    for name in set(NUMBERS) - set(PLAUSIBLE_RANGES):
        if not math.isfinite(getattr(header, name) or 0):
            changes[name] = None
    traces = range(line.shape[1])
    if outside := sorted({mark for mark in header.marks if mark not in traces}):
        warn(
            path,
            f"{len(outside)} of its marks, from trace {outside[0]:,}, lie outside its {len(traces):,} traces",
        )
    fixes = {fix.trace: fix for fix in reversed(header.fixes) if fix.trace in traces and _is_on_earth(fix)}
    return replace(
        header,
        marks=tuple(sorted(set(header.marks).difference(outside))),
        fixes=tuple(fixes[trace] for trace in sorted(fixes)),
        **changes,
    )


def _is_on_earth(fix: Fix) -> bool:
    """Receivers write 0, 0 before they have a position."""
    latitude, longitude = fix.latitude_deg, fix.longitude_deg
    return abs(latitude) <= 90 and abs(longitude) <= 180 and bool(latitude or longitude)


def _with_given(path: Path, header: Header, instrument: str | None, given: dict[str, Any]) -> Header:
    if instrument:
        profile = find_instrument(instrument)
        if header.antenna_mhz not in (None, profile.antenna_mhz) and given["antenna_mhz"] is None:
            warn(
                path,
                f"it says {header.antenna_mhz:g} MHz; {profile.title}'s {profile.antenna_mhz:g} was used",
            )
        header = replace(header, instrument=instrument.lower(), antenna_mhz=profile.antenna_mhz)
    given = {name: float(value) for name, value in given.items() if value is not None}
    for name, value in given.items():
        low, high = PLAUSIBLE_RANGES[name]
        if not low <= value <= high:
            raise InputError(f"{name} = {value:g} is impossible; it must be from {low:g} to {high:g}")
    if "dt_ns" in given and header.dz_m:
        raise InputError("its rows are depths, so a sample interval in time does not apply")
    if "permittivity" in given:  # the history tells a user's value from a file's untouched dial
        step = Applied("permittivity", {"value": given["permittivity"], **_PERMITTIVITY_DEFAULTS})
        header = replace(header, history=(*header.history, step))
    return replace(header, **given)
