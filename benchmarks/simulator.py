"""The solver beside gprMax, on the same random scenes and one core each.

usage: python benchmarks/simulator.py PYTHON_WITH_GPRMAX

gprMax is given every advantage: its geometry is built once a scene, only its time loop is counted, and
that time is scaled down to the width of our moving window.
"""

import os
import re
import subprocess
import sys
import time
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np
from scipy.interpolate import CubicSpline

from gpr.physics import period_ns
from gpr.simulate.campaign import Campaign
from gpr.simulate.solver import DELAY_PERIODS, Grid, Sweep, solve

ANTENNAS_MHZ = (200, 400, 900, 1600)
N_TRACES = 24
PEER_PML_CELLS = 10
#: By then the waves that go straight through air and concrete have passed.
DIRECT_WAVE_PERIODS = 1.5


def scene_over_a_defect(antenna_mhz: int) -> tuple[Grid, Sweep]:
    """A stretch across the start of a defect, its materials rounded to a list that gprMax can take."""
    scene = Campaign(seed=7, antennas_mhz=(antenna_mhz,), sound_share=0).scene(antenna_mhz)
    grid, sweep = scene.grid, scene.sweep
    defect = next(d for d in scene.truth.defects if d.start_m > N_TRACES * scene.truth.dx_m)
    first = sweep.first_column + round(defect.start_m / grid.cell_m) - N_TRACES * sweep.step_cells // 2
    stop = first + N_TRACES * sweep.step_cells + sweep.reach_cells
    part = np.s_[:, first - sweep.reach_cells : stop]
    permittivity = np.exp(np.round(np.log(grid.permittivity[part]) * 50) / 50)
    rounded = Grid(grid.cell_m, permittivity, grid.conductivity_s_m[part].round(3), grid.steel[part])
    return rounded, replace(sweep, first_column=sweep.reach_cells, n_traces=N_TRACES)


def gprmax_input(grid: Grid, sweep: Sweep) -> str:
    def metres(*cells: int) -> str:
        return " ".join(repr(n * grid.cell_m) for n in cells)

    pad = PEER_PML_CELLS
    permittivity, conductivity, steel = (
        np.pad(a, pad, mode="edge") for a in (grid.permittivity, grid.conductivity_s_m, grid.steel)
    )
    names: dict[tuple[float, float], str] = {}
    boxes = []
    # With averaging off, a box sets the nodes on all its edges, and later boxes overwrite the far ones.
    for row in range(len(steel)):
        column = 0
        for (is_steel, *material), run in groupby(
            zip(steel[row], permittivity[row], conductivity[row], strict=True)
        ):
            name = "pec" if is_steel else names.setdefault(tuple(material), f"m{len(names)}")
            stop = column + len(list(run))
            boxes.append(f"#box: {metres(column, row)} 0 {metres(stop, row + 1)} inf {name} n")
            column = stop
    column, row = sweep.first_column + pad, sweep.row + pad
    return "\n".join(
        [
            "#domain_mode: TM",
            f"#domain: {metres(*steel.shape[::-1])} inf",
            f"#dx_dy_dz: {metres(1, 1, 1)}",
            f"#time_window: {sweep.window_ns}e-9",
            "#omp_threads: 1",
            *(f"#material: {eps} {sigma} 1 0 {name}" for (eps, sigma), name in names.items()),
            f"#waveform: ricker 1 {sweep.antenna_mhz}e6 pulse",
            f"#hertzian_dipole: z {metres(column, row)} inf pulse",
            f"#rx: {metres(column + sweep.offset_cells, row)} inf",
            f"#src_steps: {metres(sweep.step_cells)} 0 0",
            f"#rx_steps: {metres(sweep.step_cells)} 0 0",
            *boxes,
        ]
    )


def run_gprmax(python: str, grid: Grid, sweep: Sweep, time_ns: np.ndarray) -> tuple[np.ndarray, float]:
    """Its traces at our times, and the seconds spent in its time loop."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "scene.in")
        path.write_text(gprmax_input(grid, sweep))
        command = [python, "-m", "gprMax", str(path), "-n", str(sweep.n_traces), "--geometry-fixed"]
        log = subprocess.run(
            command, env=os.environ | {"OMP_NUM_THREADS": "1"}, capture_output=True, text=True, check=True
        ).stdout
        traces = []
        for number in range(1, sweep.n_traces + 1):
            with h5py.File(Path(folder, f"scene{number}.h5")) as file:
                field = file["rxs/rx1/Ez"][:]
                traces.append(CubicSpline(np.arange(len(field)) * file.attrs["dt"] * 1e9, field)(time_ns))
    seconds = [float(s) for s in re.findall(r"Time taken: ([\d.]+) second", log)]
    assert len(seconds) == sweep.n_traces, log[-3000:]
    return np.array(traces).T, sum(seconds)


def worst_correlation(ours: np.ndarray, theirs: np.ndarray) -> float:
    return min(np.corrcoef(a, b)[0, 1] for a, b in zip(ours.T, theirs.T, strict=True))


def main(python: str) -> None:
    print("| MHz | Worst trace, direct wave muted | Worst, mean removed | ms a trace | gprMax | Ratio |")
    print("|---|---|---|---|---|---|")
    for antenna_mhz in ANTENNAS_MHZ:
        grid, sweep = scene_over_a_defect(antenna_mhz)
        solve(grid, replace(sweep, n_traces=1))  # loads the compiled kernels
        start = time.perf_counter()
        ours = solve(grid, sweep)
        our_s = time.perf_counter() - start
        time_ns = np.arange(len(ours)) * grid.step_ns
        theirs, their_s = run_gprmax(python, grid, sweep, time_ns)
        their_s *= 2 * (sweep.reach_cells + PEER_PML_CELLS) / (grid.steel.shape[1] + 2 * PEER_PML_CELLS)
        late = time_ns > (DELAY_PERIODS + DIRECT_WAVE_PERIODS) * period_ns(antenna_mhz)
        muted = worst_correlation(ours[late], theirs[late])
        centred = worst_correlation(*(a - a.mean(axis=1, keepdims=True) for a in (ours, theirs)))
        print(
            f"| {antenna_mhz} | {muted:.4f} | {centred:.4f} | {1e3 * our_s / N_TRACES:.1f} "
            f"| {1e3 * their_s / N_TRACES:.0f} | {their_s / our_s:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
