"""Lines of any length, made of the demo's simulated traces, with 30 defects a kilometre."""

from functools import cache
from pathlib import Path

import numpy as np

import gpr
from benchmarks.speed.inputs.axes import (
    ANTENNA_MHZ,
    DT_NS,
    DX_M,
    DZT_HEADER_BYTES,
    PERMITTIVITY,
    SAMPLES,
    TRACES_PER_FIX,
    TRACES_PER_MARK,
)

#: Of the demo's left haunch. Its one defect lies in between.
_FIRST_TRACE, _TRACES = 60, 1650
_POSITIONS = ("left sidewall", "left haunch", "crown", "right haunch", "right sidewall", "invert")


@cache
def _round_trip() -> np.ndarray:
    """There and back over 33 m, so that a line of many such trips has no seams."""
    from gpr.cli.demo import SURVEY
    from gpr.processing import resample

    line = resample(gpr.read(SURVEY.with_name("left-haunch.DZT")), dt_ns=DT_NS, dx_m=DX_M)
    data = line.data[:, _FIRST_TRACE : _FIRST_TRACE + _TRACES]
    missing = SAMPLES - len(data)  # the demo's window is shorter, so its faint end is repeated
    data = np.vstack([data, np.pad(data[-60:], ((0, missing), (0, 0)), "reflect")[60:]])
    data = np.hstack([data, data[:, ::-1]]) * (30_000 / np.abs(data).max())
    return (data + np.random.default_rng(0).normal(0, 20, data.shape)).round().astype(np.float32)


def radargram(traces: int, shift: int = 0) -> gpr.Radargram:
    trip = _round_trip()
    return gpr.Radargram(
        trip.T[(np.arange(traces) - shift) % trip.shape[1]].T,
        dt_ns=DT_NS,
        dx_m=DX_M,
        antenna_mhz=ANTENNA_MHZ,
        permittivity=PERMITTIVITY,
        marks=tuple(range(0, traces, TRACES_PER_MARK)),
    )


def dzt(folder: Path, traces: int, shift: int = 0) -> Path:
    """Files with another `shift` differ, which matters because copies are examined only once."""
    path, trip_traces = folder / f"line-{traces}-{shift}.DZT", 2 * _TRACES
    if not path.exists():
        gpr.write(radargram(trip_traces, shift), path)
        body = path.read_bytes()[DZT_HEADER_BYTES:]
        with path.open("ab") as file:
            for _ in range(traces // trip_traces):
                file.write(body)
            file.truncate(DZT_HEADER_BYTES + 2 * SAMPLES * traces)
    return path


def surveyed(folder: Path, traces: int) -> Path:
    """An HDF5 line with a satellite fix every metre, over 0.4 m of relief, and a layer picked all along."""
    from gpr.analysis import Picks
    from gpr.radargram import Fix

    if not (path := folder / f"surveyed-{traces}.h5").exists():
        fixes = tuple(
            Fix(at, 46 + at * DX_M / 111_000, 8.0, 500 + 0.2 * np.sin(at * DX_M / 10))
            for at in (*range(0, traces - 1, TRACES_PER_FIX), traces - 1)
        )
        gpr.write(radargram(traces).replace(fixes=fixes, start_ns=0.0), path)
        picks = Picks.of(gpr.open_line(path))
        picks.layer("back").times_ns[:] = 10 + np.sin(np.arange(traces) / 200)
        picks.set_permittivity("back", PERMITTIVITY)
        picks.save()
    return path


def tunnel(folder: Path, files: int, traces: int) -> Path:
    """The survey of six lines, each in so many files of so many traces, with a design table."""
    from gpr.survey.chainage import format_chainage

    length_m = (traces - 1) * DX_M
    blocks = [f'design = "design.csv"\n[defaults]\npermittivity = {PERMITTIVITY}']
    for index, (position, part) in enumerate((p, n) for p in _POSITIONS for n in range(files)):
        name = dzt(folder, traces, shift=53 * index).name
        start, end = (format_chainage(n * length_m, "DK", 2) for n in (part, part + 1))
        blocks.append(
            f'[[files]]\nfile = "{name}"\nposition = "{position}"\nstart = "{start}"\nend = "{end}"'
        )
    rows = (f"{m},{m + 100},45,25,80\n" for m in range(0, round(files * length_m), 100))
    (folder / "design.csv").write_text("from,to,thickness,rebar spacing,arch spacing\n" + "".join(rows))
    (folder / "survey.toml").write_text("\n".join(blocks))
    return folder / "survey.toml"


def length_of(traces: int) -> str:
    metres = traces * DX_M
    return f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
