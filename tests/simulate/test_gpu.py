"""The GPU's time loop against the CPU's. Without a GPU, Numba's simulator runs the kernel in Python."""

import os
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from numba import cuda

from gpr.cli import main
from gpr.simulate.campaign import Campaign

TINY = """
import numpy as np
from gpr.simulate import fdtd_gpu
from gpr.simulate.solver import Grid, Sweep, solve

rng, shape = np.random.default_rng(0), (5, 12)
grid = Grid(0.04, rng.uniform(1, 3, shape), rng.uniform(0, 0.02, shape), rng.random(shape) < 0.05)
sweep = Sweep(900, 3.6, row=1, first_column=2, n_traces=2, step_cells=2, offset_cells=2, reach_cells=3)
fdtd_gpu.THREADS = 48
cpu, gpu = solve(grid, sweep), solve(grid, sweep, fdtd_gpu.shoot_all)
print(np.abs(gpu - cpu).max() / np.abs(cpu).max())
"""


def test_the_kernel_gives_the_cpus_field_where_every_absorbing_layer_is_near():
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}
    assert float(subprocess.check_output([sys.executable, "-c", TINY], env=environment)) < 1e-5


@pytest.mark.skipif(not cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("mhz", [200, 1600])
def test_a_line_is_the_same_on_a_gpu(mhz):
    cpu, gpu = (Campaign(4, (mhz,), 2.0).solution(0, gpu).field_v_m for gpu in (False, True))
    assert np.abs(gpu - cpu).max() < 1e-4 * np.abs(cpu).max()


@pytest.mark.skipif(cuda.is_available(), reason="needs a machine with no GPU")
def test_a_missing_gpu_is_named_before_anything_is_written(tmp_path):
    result = CliRunner().invoke(main, ["simulate", "-o", str(tmp_path / "lines"), "--gpu"])
    assert result.exit_code == 1
    assert "no CUDA GPU" in result.output
    assert not list(tmp_path.iterdir())
