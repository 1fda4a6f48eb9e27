"""Common-offset traces over a grid of materials, from a window that moves with the antenna."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import minimum_filter1d

from gpr.physics import LIGHT_M_PER_NS, NOMINAL_PERMITTIVITY, period_ns
from gpr.simulate.fdtd import PML_CELLS, Shots, pml_coefficients, shoot_all

COURANT = 0.7  # just under the 2-D limit of 1 / sqrt(2)
#: The pulse peaks this long after the solve starts, which leaves its front uncut.
DELAY_PERIODS = 2**0.5
_VACUUM_OHM = 376.730313
#: A discrete wavefront is blurred, and reaches this many rows past its ray.
_FRONT_ROWS = 6


@dataclass(frozen=True)
class Grid:
    """Materials at square nodes, depth x distance. They are taken to continue past every edge."""

    cell_m: float
    permittivity: np.ndarray
    conductivity_s_m: np.ndarray
    steel: np.ndarray

    @property
    def step_ns(self) -> float:
        return COURANT * self.cell_m / LIGHT_M_PER_NS


@dataclass(frozen=True)
class Sweep:
    """Where the antenna goes, in nodes. Trace `i` is sent from `first_column + i * step_cells`."""

    antenna_mhz: float
    window_ns: float
    row: int
    first_column: int
    n_traces: int
    step_cells: int
    offset_cells: int
    #: Half the width of the moving window. What lies further to the side is not seen.
    reach_cells: int


def ricker(time_ns: np.ndarray, antenna_mhz: float) -> np.ndarray:
    phase = (np.pi * time_ns / period_ns(antenna_mhz)) ** 2
    return (1 - 2 * phase) * np.exp(-phase)


def solve(grid: Grid, sweep: Sweep, shoot_all: Callable[[Shots], np.ndarray] = shoot_all) -> np.ndarray:
    """The field in V/m for a Ricker line current of 1 A, as steps x traces, `grid.step_ns` apart."""
    period = period_ns(sweep.antenna_mhz)
    n_steps = int(np.ceil(sweep.window_ns / grid.step_ns))
    current = ricker((np.arange(n_steps) + 0.5) * grid.step_ns - DELAY_PERIODS * period, sweep.antenna_mhz)
    pulse = (-np.diff(current, prepend=0) * _VACUUM_OHM / (COURANT * grid.cell_m)).astype(np.float32)
    indices = (1.0, NOMINAL_PERMITTIVITY**0.25, NOMINAL_PERMITTIVITY**0.5)  # air, both, ground
    pml = np.stack([pml_coefficients(COURANT, period / grid.step_ns, index) for index in indices])

    half = -(-(sweep.reach_cells + PML_CELLS) // 4) * 4  # rows of whole 8-float vectors
    keep, drive, index = (
        np.pad(a.astype(np.float32), ((PML_CELLS + 1,) * 2, (half, half)), mode="edge")
        for a in _weights(grid)
    )
    row = sweep.row + PML_CELLS + 1
    source = row * 2 * half + half
    receivers = source + np.array([sweep.offset_cells, -sweep.offset_cells])

    # By reciprocity, a shot heard on its left is the trace that would have been sent from there.
    lag, misfit = divmod(sweep.offset_cells, sweep.step_cells)
    traces = np.arange(sweep.n_traces)
    is_fired = traces[::-1] // lag % 2 == 0 if lag and not misfit else np.ones(len(traces), bool)
    starts = sweep.first_column + traces[is_fired] * sweep.step_cells
    least_index = minimum_filter1d(index, 2 * half, axis=1)[:, starts + half]
    live_rows = np.array([_live_rows(column, row, n_steps) for column in least_index.T], np.int32)
    record = shoot_all(Shots(keep, drive, pml, pulse, starts, 2 * half, live_rows, source, receivers))
    shot = np.cumsum(is_fired)[np.where(is_fired, traces, traces + lag)] - 1
    return record[shot, :, np.where(is_fired, 0, 1)].T


def _weights(grid: Grid) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How much of its motion a node keeps, how hard its neighbours drive it, and its refractive index."""
    loss = grid.conductivity_s_m * _VACUUM_OHM * COURANT * grid.cell_m / (2 * grid.permittivity)
    drive = np.where(grid.steel, 0, COURANT**2 / (grid.permittivity * (1 + loss)))
    return (1 - loss) / (1 + loss), drive, np.sqrt(grid.permittivity)


def _live_rows(least_index: np.ndarray, antenna_row: int, n_steps: int) -> np.ndarray:
    """At each step, the rows that the pulse can have reached and from which an echo can still return."""
    soonest_step = np.cumsum(least_index[antenna_row:]) / COURANT
    steps = np.arange(n_steps)
    return antenna_row + _FRONT_ROWS + np.searchsorted(soonest_step, np.minimum(steps, n_steps - steps))
