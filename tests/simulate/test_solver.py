from dataclasses import replace

import numpy as np
import pytest
from scipy.special import hankel2

from gpr.simulate.canvas import AIR, Canvas, Material
from gpr.simulate.solver import DELAY_PERIODS, Grid, Sweep, ricker, solve

C = 0.299792458
CELL_M, CONCRETE, MHZ = 0.005, 7.0, 400
SWEEP = Sweep(
    MHZ, window_ns=22, row=12, first_column=0, n_traces=1, step_cells=3, offset_cells=12, reach_cells=100
)


def concrete(below=None, depth_m=0.5, conductivity=0.0):
    """The antenna inside concrete, over a half-space of another permittivity or of steel."""
    permittivity, steel = np.full((170, 1), CONCRETE), np.zeros((170, 1), bool)
    row = SWEEP.row + round(depth_m / CELL_M)
    if below == "steel":
        steel[row:] = True
    elif below:
        permittivity[row:] = below
        permittivity[row] = (below + CONCRETE) / 2
    return Grid(CELL_M, permittivity, np.full((170, 1), conductivity), steel)


def echo(below, depth_m=0.5):
    return (solve(concrete(below, depth_m), SWEEP) - solve(concrete(), SWEEP))[:, 0]


def line_source_field(distance_m, n_steps, conductivity=0.0):
    """The closed form: E = -(w mu / 4) I H0(k r)."""
    step_ns, size = concrete().step_ns, 8 * n_steps
    current = np.fft.rfft(ricker(np.arange(size) * step_ns - DELAY_PERIODS * 1000 / MHZ, MHZ))
    omega = 2e9 * np.pi * np.fft.rfftfreq(size, step_ns)[1:]
    k = omega / (C * 1e9) * np.sqrt(CONCRETE - 1j * conductivity / (omega * 8.8541878e-12))
    response = -omega * 4e-7 * np.pi / 4 * hankel2(0, k * distance_m)
    return np.fft.irfft(current * np.append(0, response))[:n_steps]


@pytest.mark.parametrize("conductivity", [0, 0.03])
def test_the_field_of_a_line_source_is_the_hankel_function(conductivity):
    trace = solve(concrete(conductivity=conductivity), replace(SWEEP, offset_cells=60))[:, 0]
    theory = line_source_field(0.3, len(trace), conductivity)
    assert np.abs(trace - theory).max() < 0.02 * np.abs(theory).max()


@pytest.mark.parametrize("depth_m", [0.25, 0.5, 0.7])
def test_a_steel_plate_echoes_at_the_time_of_its_mirror_image(depth_m):
    trace = echo("steel", depth_m)
    path_m = 2 * np.hypot(depth_m, 0.03)
    image = -line_source_field(path_m, len(trace))
    lag_steps = np.correlate(trace, image, "full").argmax() - len(trace) + 1
    assert abs(lag_steps) * concrete().step_ns < 0.005 * path_m * CONCRETE**0.5 / C
    assert trace.max() == pytest.approx(image.max(), rel=0.05)


@pytest.mark.parametrize(("permittivity", "of_steel"), [(81, +0.546), (1, -0.451), (12, +0.134), (4, -0.139)])
def test_echoes_follow_fresnel_so_water_has_the_sign_of_steel_and_air_the_opposite(permittivity, of_steel):
    steel = echo("steel")
    assert echo(permittivity) @ steel / (steel @ steel) == pytest.approx(of_steel, rel=0.06)


def test_the_boundaries_send_back_under_a_thousandth():
    def half_space(air_rows, reach_cells):
        permittivity = np.where(np.arange(air_rows + 2 * reach_cells)[:, None] < air_rows, 1, CONCRETE)
        grid = Grid(0.013, permittivity, 0 * permittivity, permittivity < 0)
        return solve(grid, replace(SWEEP, row=air_rows - 1, reach_cells=reach_cells))

    near, far = half_space(5, 40), half_space(260, 260)
    assert np.abs(near - far).max() < 1e-3 * np.abs(far).max()


def test_a_trace_taken_by_reciprocity_equals_its_own_shot():
    canvas = Canvas(0.013, 0, 2, 0.8)
    canvas.paint(canvas.cover(0, np.inf), Material(CONCRETE, 0.01))
    canvas.disc(0.9, 0.3, 0.1, AIR)
    sweep = replace(SWEEP, row=4, first_column=50, n_traces=8, reach_cells=70)
    together = solve(canvas.grid, sweep)
    alone = np.hstack(
        [solve(canvas.grid, replace(sweep, first_column=50 + 3 * i, n_traces=1)) for i in range(8)]
    )
    assert np.abs(together - alone).max() < 0.01 * np.ptp(alone, axis=1).max()


def test_a_gap_thinner_than_a_cell_echoes_in_proportion_to_its_height():
    def trace(gap_m):
        canvas = Canvas(0.013, 0, 0.1, 0.8)
        canvas.paint(canvas.cover(-np.inf, np.inf), Material(CONCRETE, 0))
        canvas.paint(canvas.cover(0.39, 0.39 + gap_m), AIR)
        return solve(canvas.grid, replace(SWEEP, row=4))

    assert np.ptp(trace(0.004) - trace(0)) / np.ptp(trace(0.002) - trace(0)) == pytest.approx(2, rel=0.03)
