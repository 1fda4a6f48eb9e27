"""Each step: `process` of a line in memory, and `gpr convert` from DZT to npy."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed import calls
from benchmarks.speed.bench import Bench, Job, compare
from benchmarks.speed.inputs import lines
from benchmarks.speed.peers import arrays, impdar_steps, surveyed
from benchmarks.speed.table import Row

#: What `depth` and `migrate` need first. It computes nothing.
_TIMED = "time_zero:at_ns=0"


class Case(NamedTuple):
    #: Parted by spaces.
    steps: str
    peer: str
    arguments: tuple[str, ...]
    job: Job = arrays.in_turn
    traces: tuple[int, ...] = (2500, 25_000)
    #: Past this, the peer would take minutes or gigabytes.
    most_peer_traces: int = 500_000
    source: Callable[[Path, int], Path] = lines.dzt


CASES = (
    Case("antenna", "NumPy", ("antenna",)),
    Case("time_zero", "NumPy", ("time_zero",)),
    Case("time_zero:per_trace=true", "NumPy", ("align",)),
    Case("dc", "NumPy", ("dc",)),
    Case("dewow", "SciPy", ("dewow",)),
    Case("bandpass", "SciPy", ("bandpass",)),
    Case("background", "NumPy", ("less_median",)),
    Case("background:method=mean", "NumPy", ("less_mean",)),
    Case("background:method=running", "SciPy", ("less_running_mean",)),
    Case("background:method=local", "SciPy", ("less_running_median",)),
    Case("background:method=svd", "NumPy", ("less_component",)),
    Case("gain", "NumPy", ("fitted_gain",)),
    Case("gain:power=1", "NumPy", ("power_gain",)),
    Case("agc", "SciPy", ("agc",)),
    Case("fk", "SciPy", ("fk",)),
    Case("deconvolve", "SciPy", ("deconvolve",)),
    Case("envelope", "SciPy", ("envelope",)),
    Case("stack", "NumPy", ("stack",)),
    Case("crop:from_m=10,to_ns=40", "NumPy", ("crop",)),
    Case("reverse", "NumPy", ("reverse",)),
    Case("resample:dt_ns=0.15", "SciPy", ("resample_time",)),
    Case("resample:dx_m=0.03", "SciPy", ("resample_distance",)),
    Case("distance:mark_spacing_m=2", "NumPy", ("distance",)),
    Case("permittivity:value=7", "NumPy", ("copy",)),
    Case(f"{_TIMED} depth", "NumPy", ("depth",)),
    Case("topography", "NumPy", (), surveyed.topography, source=lines.surveyed),
    Case(f"{_TIMED} migrate", "ImpDAR", ("stolt",), impdar_steps.process, (150, 1500, 15_000), 1500),
    Case(
        f"{_TIMED} migrate:method=kirchhoff",
        "ImpDAR",
        ("kirch",),
        impdar_steps.process,
        (50, 1500, 15_000),
        50,
    ),
    Case("bandpass background:method=mean agc", "ImpDAR", (), impdar_steps.process),
    Case(
        "dewow bandpass background agc",
        "SciPy",
        ("dewow", "bandpass", "less_mean", "agc"),
        traces=(2500, 25_000, 250_000),
    ),
)


def rows(bench: Bench) -> Iterator[Row]:
    for case in CASES:
        steps = case.steps.split()
        for traces in bench.sizes(*case.traces):
            path, has_peer = case.source(bench.scratch, traces), traces <= case.most_peer_traces
            yield compare(
                ", ".join(f"`{step}`" for step in steps if step != _TIMED),
                f"{traces:,} traces",
                traces,
                call=bench.ours(calls.process, path, steps),
                command=bench.gpr(
                    "convert", path, "-o", "out", "--to", "npy", *(f"--step={s}" for s in steps)
                ),
                peer=(case.peer, bench.peer(case.job, path, *case.arguments)) if has_peer else None,
            )
