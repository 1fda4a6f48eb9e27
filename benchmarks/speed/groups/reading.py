"""Each reader: `gpr.read`, and `gpr convert --to npy`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import gpr
from benchmarks.speed import calls
from benchmarks.speed.bench import Bench, Job, compare
from benchmarks.speed.inputs import formats
from benchmarks.speed.inputs.axes import SAMPLES
from benchmarks.speed.inputs.lines import radargram
from benchmarks.speed.peers import files
from benchmarks.speed.table import Row


class Case(NamedTuple):
    suffix: str
    write: Callable[[gpr.Radargram, Path], None]
    peer: str
    job: Job
    arguments: tuple = ()
    traces: int = 5000


def _bare(suffix: str, write: Callable[[gpr.Radargram, Path], None], *layout: int | str) -> Case:
    return Case(suffix, write, "Bare NumPy", files.read_records, layout)


#: By the names that `gpr info` gives.
CASES = {
    "GSSI DZT": Case(".dzt", gpr.write, "readgssi", files.read_dzt),
    "MALA": Case(".rd3", formats.mala, "ImpDAR", files.read_with_impdar, ("ramac",), 2000),
    "Sensors & Software DT1": Case(".DT1", formats.dt1, "ImpDAR", files.read_with_impdar, ("pe",), 2000),
    "Sensors & Software GPZ": Case(".gpz", formats.gpz, "Bare NumPy", files.read_gpz, traces=2000),
    "IDS": _bare(".dt", formats.ids, 8 + 4 * SAMPLES, 4, "<i2"),
    "ImpulseRadar": _bare(".iprb", formats.impulseradar, 0, 0, "<i4"),
    "LTD": _bare(".lte", formats.lte, 1024, 0, "<i2"),
    "Geotech OKO": _bare(".gpr2", formats.oko, 1536 + 4 * SAMPLES, 36, "<f4"),
    "raw records": _bare(".raw", formats.raw, 0, 16, "<i2"),
    "SEG-Y": Case(".sgy", gpr.write, "segyio", files.read_segy),
    "Seismic Unix": _bare(".su", formats.seismic_unix, 0, 240, "<f4"),
    "ReflexW": _bare(".dat", formats.reflexw, 0, 156, "<i2"),
    "MATLAB": Case(".mat", formats.matlab, "SciPy", files.read_mat),
    "SEG-2": Case(".sg2", formats.seg2, "ObsPy", files.read_seg2, traces=500),
    "gprMax output": Case(".out", formats.gprmax, "h5py", files.read_hdf5, ("rxs/rx1/Ez",)),
    "gpr-toolkit HDF5": Case(".h5", gpr.write, "h5py", files.read_hdf5, ("data",)),
    "NumPy array": Case(".npy", gpr.write, "NumPy", files.read_npy),
    "text matrix": Case(".csv", gpr.write, "NumPy", files.read_csv, traces=1000),
    "image": Case(".png", formats.picture, "Pillow", files.read_picture, traces=2000),
}


def rows(bench: Bench) -> Iterator[Row]:
    for name, case in CASES.items():
        for traces in bench.sizes(case.traces, 10 * case.traces):
            with TemporaryDirectory(dir=bench.scratch) as folder:
                path = Path(folder, f"line{case.suffix}")
                case.write(radargram(traces), path)
                layout = path.with_suffix(".toml") if case.write is formats.raw else None
                options = ("--layout", layout) if layout else ()
                yield compare(
                    name,
                    f"{traces:,} traces",
                    traces,
                    call=bench.ours(calls.read, path, layout),
                    command=bench.gpr("convert", path, "-o", "out", "--to", "npy", *options),
                    peer=(case.peer, bench.peer(case.job, path, *case.arguments)),
                )
