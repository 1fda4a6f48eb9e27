"""The solver beside gprMax, in speed and in its traces; and whole lines."""

from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
from scipy.interpolate import CubicSpline

from benchmarks.speed import calls
from benchmarks.speed.bench import Bench, compare
from benchmarks.speed.inputs.scenes import PEER_PML_CELLS, TRACES, gprmax_input, scene_over_a_defect
from benchmarks.speed.peers import fdtd
from benchmarks.speed.table import Row
from gpr.physics import period_ns
from gpr.simulate.solver import DELAY_PERIODS, solve

#: By then the waves that go straight through air and concrete have passed.
_DIRECT_WAVE_PERIODS = 1.5


def rows(bench: Bench) -> Iterator[Row]:
    for antenna_mhz in bench.sizes(200, 400, 900, 1600):
        yield _beside_gprmax(bench, antenna_mhz)
    for length_m in bench.sizes(2, 20):
        yield compare(
            "A 400 MHz line",
            f"{length_m} m",
            length_m,
            call=bench.ours(calls.simulate, 400, length_m),
            command=bench.gpr("simulate", "-o", "out", "-n", 1, "--antenna", 400, "--length-m", length_m),
        )


def _beside_gprmax(bench: Bench, antenna_mhz: int) -> Row:
    grid, sweep = scene_over_a_defect(antenna_mhz)
    scene = bench.scratch / f"scene-{antenna_mhz}-.in"
    scene.write_text(gprmax_input(grid, sweep))
    share = 2 * (sweep.reach_cells + PEER_PML_CELLS) / (grid.steel.shape[1] + 2 * PEER_PML_CELLS)
    peer = bench.peer(fdtd.solve, scene, TRACES, share)

    ours = solve(grid, sweep)
    time_ns = np.arange(len(ours)) * grid.step_ns
    outputs = (scene.with_name(f"{scene.stem}{number}.h5") for number in range(1, TRACES + 1))
    theirs = np.column_stack([_trace(path, time_ns) for path in outputs])
    late = time_ns > (DELAY_PERIODS + _DIRECT_WAVE_PERIODS) * period_ns(antenna_mhz)
    muted = _worst_correlation(ours[late], theirs[late])
    centred = _worst_correlation(*(traces - traces.mean(axis=1, keepdims=True) for traces in (ours, theirs)))
    return compare(
        f"{TRACES} traces",
        f"{antenna_mhz:,} MHz",
        call=bench.ours(calls.solve, antenna_mhz),
        peer=("gprMax", peer),
        note=f"Correlation {muted:.4f} muted, {centred:.4f} less the mean",
    )


def _trace(path: Path, time_ns: np.ndarray) -> np.ndarray:
    with h5py.File(path) as file:
        field = file["rxs/rx1/Ez"][:]
        return CubicSpline(np.arange(len(field)) * file.attrs["dt"] * 1e9, field)(time_ns)


def _worst_correlation(ours: np.ndarray, theirs: np.ndarray) -> float:
    return min(np.corrcoef(a, b)[0, 1] for a, b in zip(ours.T, theirs.T, strict=True))
