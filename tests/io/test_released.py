"""Files that version 0.1.0 wrote or read open as they did."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gpr
from gpr import processing

FOLDER = Path(__file__).parents[1] / "released" / "io"
#: 24 big-endian traces of 96 samples, each after two words of its own, after a header of eight.
STORED = np.fromfile(FOLDER / "line.raw", ">i2")[8:].reshape(24, 98)[:, 2:].T

pytestmark = pytest.mark.filterwarnings("error::gpr.errors.InputWarning")


@pytest.fixture
def raw():
    return gpr.read(FOLDER / "line.raw", layout=FOLDER / "layout.toml")


def test_a_layout_file(raw):
    assert_array_equal(raw.data, STORED)
    assert (raw.dt_ns, raw.dx_m, raw.antenna_mhz) == (0.25, 0.02, 400)


def test_an_hdf5_radargram_opens_and_its_history_replays(raw):
    stored = gpr.read(FOLDER / "processed.h5")
    assert (stored.dt_ns, stored.dx_m, stored.permittivity, stored.marks) == (0.25, 0.02, 7, (3, 20))
    assert stored.header.is_processed
    again = processing.process(raw, stored.history)
    assert_allclose(again.data, stored.data, atol=1e-4 * np.abs(stored.data).max())
    assert again.start_ns == stored.start_ns


@pytest.mark.parametrize("format", ["sgy", "npy", "csv", "dzt"])
def test_exports(format):
    line = gpr.read(FOLDER / f"export.{format}")
    assert_array_equal(line.data[2:], STORED[2:16, :4])
    assert (line.dt_ns, line.dx_m, line.antenna_mhz, line.permittivity, line.marks) == (
        0.25,
        0.02,
        400,
        7,
        (2,),
    )
