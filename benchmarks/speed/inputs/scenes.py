"""A random scene, for our solver and as gprMax's input file."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from gpr.simulate.campaign import Campaign
from gpr.simulate.solver import Grid, Sweep

TRACES = 12
PEER_PML_CELLS = 10


def scene_over_a_defect(antenna_mhz: int) -> tuple[Grid, Sweep]:
    """A stretch across the start of a defect, its materials rounded to a list that gprMax can take."""
    scene = Campaign(seed=7, antennas_mhz=(antenna_mhz,), sound_share=0).scene(antenna_mhz)
    grid, sweep = scene.grid, scene.sweep
    defect = next(d for d in scene.truth.defects if d.start_m > TRACES * scene.truth.dx_m)
    first = sweep.first_column + round(defect.start_m / grid.cell_m) - TRACES * sweep.step_cells // 2
    stop = first + TRACES * sweep.step_cells + sweep.reach_cells
    part = np.s_[:, first - sweep.reach_cells : stop]
    permittivity = np.exp(np.round(np.log(grid.permittivity[part]) * 50) / 50)
    rounded = Grid(grid.cell_m, permittivity, grid.conductivity_s_m[part].round(3), grid.steel[part])
    return rounded, replace(sweep, first_column=sweep.reach_cells, n_traces=TRACES)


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
