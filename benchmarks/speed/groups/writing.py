"""Each writer: `gpr.write` of a line in memory, and `gpr convert` of a DZT file."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed import calls
from benchmarks.speed.bench import Bench, Job, compare
from benchmarks.speed.inputs import lines
from benchmarks.speed.peers import files, surveyed
from benchmarks.speed.table import Row


class Case(NamedTuple):
    to: str
    peer: str
    job: Job
    traces: int = 5000
    arguments: tuple = ()
    options: tuple[str, ...] = ()
    source: Callable[[Path, int], Path] = lines.dzt
    call: Job = calls.write


CASES = {
    "h5": Case("h5", "h5py", files.write_hdf5),
    "sgy": Case("sgy", "segyio", files.write_segy),
    "npy": Case("npy", "NumPy", files.write_npy),
    "csv": Case("csv", "NumPy", files.write_csv, 1000),
    "dzt": Case("dzt", "Bare NumPy", files.write_dzt),
    # As many traces to a picture as we draw in a row.
    "png": Case("png", "Matplotlib", files.write_figures, 1500, (3000,), ("--raw",)),
    "png, bare": Case("png", "Pillow", files.write_bare_png, 2000, (), ("--raw", "--bare")),
    "geojson": Case(
        "geojson", "NumPy, json", surveyed.write_geojson, source=lines.surveyed, call=calls.export_picks
    ),
    "picks": Case("picks", "NumPy", surveyed.write_picks, source=lines.surveyed, call=calls.export_picks),
}


def rows(bench: Bench) -> Iterator[Row]:
    for name, case in CASES.items():
        for traces in bench.sizes(case.traces, 10 * case.traces):
            path = case.source(bench.scratch, traces)
            yield compare(
                name,
                f"{traces:,} traces",
                traces,
                call=bench.ours(case.call, path, case.to, "--bare" not in case.options),
                command=bench.gpr("convert", path, "-o", "out", "--to", case.to, *case.options),
                peer=(case.peer, bench.peer(case.job, path, *case.arguments)),
            )
