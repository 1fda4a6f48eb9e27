"""Each writer: `gpr.write` of a line in memory, and `gpr convert` of a DZT file."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.speed import calls
from benchmarks.speed.bench import Bench, Job, compare
from benchmarks.speed.inputs.lines import dzt
from benchmarks.speed.peers import files
from benchmarks.speed.table import Row


class Case(NamedTuple):
    to: str
    peer: str
    job: Job
    traces: int = 5000
    arguments: tuple = ()
    options: tuple[str, ...] = ()


CASES = {
    "h5": Case("h5", "h5py", files.write_hdf5),
    "sgy": Case("sgy", "segyio", files.write_segy),
    "npy": Case("npy", "NumPy", files.write_npy),
    "csv": Case("csv", "NumPy", files.write_csv, 1000),
    "dzt": Case("dzt", "Bare NumPy", files.write_dzt),
    # As many traces to a picture as we draw in a row.
    "png": Case("png", "Matplotlib", files.write_figures, 1500, (3000,), ("--raw",)),
    "png, bare": Case("png", "Pillow", files.write_bare_png, 2000, (), ("--raw", "--bare")),
}


def rows(bench: Bench) -> Iterator[Row]:
    for name, case in CASES.items():
        for traces in bench.sizes(case.traces, 10 * case.traces):
            path = dzt(bench.scratch, traces)
            yield compare(
                name,
                f"{traces:,} traces",
                traces,
                call=bench.ours(calls.write, path, case.to, "--bare" not in case.options),
                command=bench.gpr("convert", path, "-o", "out", "--to", case.to, *case.options),
                peer=(case.peer, bench.peer(case.job, path, *case.arguments)),
            )
