import numpy as np
import pytest

from gpr.lining.assessment import assess, bscan_of
from gpr.lining.columns import read_columns, structure_scale
from gpr.lining.structure import find_structure
from gpr.physics import echo_depth_m
from gpr.radargram import Radargram
from gpr.simulate.canvas import AIR, Canvas, Material
from gpr.simulate.solver import Sweep, solve

BARS_M, ARCHES_M = np.arange(0.2, 3.9, 0.25), np.arange(0.5, 8, 1.0)


def back_m(x_m):
    return 0.42 + 0.03 * np.sin(x_m)


@pytest.fixture(scope="module")
def line():
    """8 m at 400 MHz, with bars under the first half and arches throughout."""
    canvas = Canvas(0.01, -1, 9, 1.1)
    canvas.paint(canvas.cover(-np.inf, np.inf), Material(10.0, 0.005))
    canvas.paint(canvas.cover(-np.inf, back_m(canvas.x_m)), Material(7.0, 0.005))
    canvas.paint(canvas.cover(-np.inf, -0.005), AIR)
    for x_m in BARS_M:
        canvas.steel(x_m, 0.08, 0.02, 0.02)
    for x_m in ARCHES_M:
        canvas.steel(x_m, back_m(x_m) + 0.05, 0.1, 0.01)
    field = solve(canvas.grid, Sweep(400, 28, 4, 92, 200, 4, 16, 90))[::4]
    return Radargram(field, dt_ns=4 * canvas.grid.step_ns, dx_m=0.04, antenna_mhz=400)


def test_the_back_bars_and_arches_are_placed(line):
    found = assess(line)
    back, rebar, arches = found.structure.back, found.structure.rebar, found.structure.arches
    error = found.timing.depth_m(back.samples, 7) / back_m(0.04 * back.traces) - 1
    assert np.mean(np.abs(error) < 0.07) > 0.8
    assert 0.04 * rebar.traces == pytest.approx(BARS_M, abs=0.05)
    assert np.median(found.timing.depth_m(rebar.samples, 7)) == pytest.approx(0.075, abs=0.03)
    assert 0.04 * arches.traces == pytest.approx(ARCHES_M, abs=0.1)


def test_strips_give_what_the_whole_gives(line):
    bscan = bscan_of(line.replace(data=np.tile(line.data, 3)), structure_scale())
    a, b = (find_structure(bscan, read_columns(bscan, strip_columns=width)) for width in (2048, 368))
    np.testing.assert_array_equal(a.back.traces, b.back.traces)
    assert b.rebar.traces == pytest.approx(a.rebar.traces, abs=1)


def test_no_back_is_invented_where_only_noise_follows_the_direct_wave(line):
    heard = echo_depth_m(np.arange(len(line.data)) * line.dt_ns - 4, 7, 0.16) < 0.15
    direct = (line.data[:, -20] * heard)[:, None]
    noise = np.random.default_rng(0).normal(0, 0.01 * np.abs(direct).max(), line.shape)
    structure = assess(line.replace(data=direct + noise)).structure
    assert np.isnan(structure.back.samples).mean() > 0.9
    assert len(structure.rebar.traces) == len(structure.arches.traces) == 0
