"""Exports open again, here and elsewhere, and appear whole or not at all."""

import os
import subprocess
import sys
import tracemalloc
from dataclasses import asdict

import h5py
import numpy as np
import obspy
import pytest
import segyio
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

import gpr
from gpr import InputError, Radargram
from gpr.io import blocks, from_stream, to_stream
from gpr.radargram import Applied, ControlPoint, Fix, Header

FORMATS = ["h5", "sgy", "npy", "csv", "dzt"]


@pytest.fixture
def line(make):
    return Radargram(
        make.data.astype("f4"), dt_ns=0.046875, dx_m=0.0125, antenna_mhz=900, marks=(0, 7), permittivity=6.5
    )


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 160)


def maybe(low, high):
    return st.none() | st.floats(low, high)


@st.composite
def radargrams(draw):
    shape = draw(st.tuples(st.integers(1, 40), st.integers(1, 20)))
    dtype = np.dtype(draw(st.sampled_from(["i2", "i4", "f4"])))
    vertical = draw(st.sampled_from([("dt_ns", maybe(0.001, 0.3)), ("dz_m", maybe(0.0001, 1))]))
    return Radargram(
        draw(arrays(dtype, shape, elements={"allow_nan": False, "allow_infinity": False})),
        **{vertical[0]: draw(vertical[1])},
        dx_m=draw(maybe(0.0001, 5)),
        start_ns=draw(maybe(-50, 50)),
        antenna_mhz=draw(maybe(10, 1600)),
        antenna_offset_m=draw(maybe(0, 2)),
        permittivity=draw(maybe(1, 81)),
        marks=tuple(sorted(draw(st.sets(st.integers(0, shape[1] - 1))))),
        instrument=draw(st.sampled_from([None, "tgri"])),
        cross_offset_m=draw(maybe(-2, 2)),
        is_image=draw(st.booleans()),
    )


@pytest.mark.filterwarnings("error::gpr.errors.InputWarning")
@pytest.mark.parametrize("format", ["h5", "sgy", "npy", "csv"])
@settings(
    max_examples=25, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(original=radargrams())
def test_any_line_opens_again_with_the_same_samples_and_axes(tmp_path, format, original):
    gpr.write(original, tmp_path / f"a.{format}")
    again = gpr.read(tmp_path / f"a.{format}")
    assert_array_equal(again.data.astype(original.data.dtype), original.data)
    assert asdict(again.header) == asdict(original.header) | {"file_name": f"a.{format}"}


def test_hdf5_keeps_the_history_and_shows_its_axes(line, tmp_path):
    history = (
        Applied("dewow", {"window_ns": 2.5}),
        Applied("background", {"method": "mean", "traces": None}),
    )
    gpr.write(line.replace(history=history, start_ns=-1.0), tmp_path / "a.h5")
    assert gpr.read(tmp_path / "a.h5").history == history
    with h5py.File(tmp_path / "a.h5", "r+") as file:
        assert_array_equal(file["data"], line.data)
        assert (file["time_ns"][0], file["distance_m"][8], file.attrs["format_version"]) == (-1.0, 0.1, 1)
        file.attrs["format_version"] = 2
    with pytest.raises(InputError, match="format version is 2"):
        gpr.read(tmp_path / "a.h5")


def test_segy_opens_in_segyio_and_obspy(line, tmp_path):
    gpr.write(line, tmp_path / "a.sgy")
    with segyio.open(tmp_path / "a.sgy", ignore_geometry=True) as file:
        assert_array_equal(file.trace.raw[:].T, line.data)
        assert file.bin[segyio.BinField.Interval] == 47
        assert (file.header[8][segyio.su.sx], file.header[8][segyio.su.scalco]) == (100, -1000)
    assert_array_equal(np.array(obspy.read(tmp_path / "a.sgy", "SEGY")).T, line.data)


def test_segy_that_another_program_resampled_follows_its_interval_field(line, tmp_path):
    gpr.write(line, tmp_path / "a.sgy")
    with segyio.open(tmp_path / "a.sgy", "r+", ignore_geometry=True) as file:
        file.bin[segyio.BinField.Interval] = 94
    assert gpr.read(tmp_path / "a.sgy").dt_ns == 0.094


@pytest.mark.parametrize(
    "change", [{"dt_ns": 40.0}, {"data": np.zeros((40_000, 2))}, {"data": np.zeros((4, 3000)), "dx_m": 900.0}]
)
def test_segy_refuses_what_would_wrap(line, tmp_path, change):
    with pytest.raises(InputError, match="SEG-Y holds at most"):
        gpr.write(line.replace(**change), tmp_path / "a.sgy")
    assert not list(tmp_path.iterdir())


def test_npy_and_csv_are_samples_by_traces_for_numpy(line, tmp_path):
    gpr.write(line, tmp_path / "a.npy")
    gpr.write(line, tmp_path / "a.csv")
    assert_array_equal(np.load(tmp_path / "a.npy"), line.data)
    assert_array_equal(np.load(tmp_path / "a.npy", mmap_mode="r"), line.data)
    assert_array_equal(np.loadtxt(tmp_path / "a.csv", delimiter=","), line.data)


def test_dzt_keeps_whole_numbers_and_scales_others(line, tmp_path):
    gpr.write(line, tmp_path / "a.DZT")
    again = gpr.read(tmp_path / "a.DZT")
    assert_array_equal(again.data[2:], line.data[2:])
    assert asdict(again.header) == asdict(line.header) | {"file_name": "a.DZT"}
    gpr.write(line.replace(data=line.data / 1000), tmp_path / "a.DZT")
    scaled = line.data * 32767 / np.abs(line.data).max()
    assert_allclose(gpr.read(tmp_path / "a.DZT").data[2:], scaled[2:], atol=0.51)


def test_an_obspy_stream_and_back(line):
    stream = to_stream(line)
    assert stream[3].stats.sampling_rate == pytest.approx(1e9 / 0.046875)
    again = from_stream(stream.copy())
    assert_array_equal(again.data, line.data)
    assert asdict(again.header) == asdict(line.header)
    decimated = from_stream(stream[1::2])
    assert (decimated.dx_m, decimated.marks) == (0.025, (3,))


class Endless:
    header = Header(dt_ns=0.1)

    def __init__(self, traces, fails_at=None):
        self.shape, self.fails_at = (64, traces), fails_at

    def traces(self, start, stop):
        if self.fails_at is not None and stop > self.fails_at:
            raise OSError("the disk was pulled out")
        return np.ones((64, stop - start), "i2")


@pytest.mark.parametrize("format", FORMATS)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, format):
    path = tmp_path / f"a.{format}"
    path.write_text("earlier")
    with pytest.raises(OSError, match="pulled out"):
        gpr.write(Endless(20, fails_at=9), path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


@pytest.mark.parametrize("format", FORMATS)
def test_memory_does_not_grow_with_the_line(tmp_path, monkeypatch, format):
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 64 * 100)
    gpr.write(Endless(1), tmp_path / f"a.{format}")  # imports what it needs
    tracemalloc.start()
    gpr.write(Endless(8000), tmp_path / f"a.{format}")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 64 * 8000 * 2 / 2


def test_a_line_is_never_written_over_its_own_file(make):
    path = make.npy()
    before = path.read_bytes()
    with pytest.raises(InputError, match="never overwritten"):
        gpr.write(gpr.open_line(path), path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("format", FORMATS)
def test_every_export_says_how_it_was_processed(line, tmp_path, format):
    history = (Applied("time_zero", {"at_ns": 1.25}), Applied("gain", {"points": [[0, 1.5], [8, 20.0]]}))
    gpr.write(line.replace(history=history, start_ns=0.0), tmp_path / f"a.{format}")
    again = gpr.read(tmp_path / f"a.{format}")
    assert (again.history, again.start_ns) == (history, 0.0)


@pytest.mark.parametrize("format", ["sgy", "dzt"])
def test_a_history_too_long_for_the_header_leaves_a_mark(line, tmp_path, format):
    history = (Applied("gain", {"points": np.random.default_rng(0).random(500).tolist()}),)
    gpr.write(line.replace(history=history), tmp_path / f"a.{format}")
    again = gpr.read(tmp_path / f"a.{format}")
    assert again.history == (Applied("processing", {"steps": "gain"}),)
    assert again.header.is_processed
    assert_array_equal(again.data[2:], line.data[2:])


FIXES = (
    Fix(1, -33.8567844, 151.2152967, 12.345),
    Fix(5, -33.8567812, 151.2153),
    Fix(9, -33.85678, 151.2154, 0.0),
)


def test_hdf5_keeps_fixes_and_control_points(line, tmp_path):
    points = (ControlPoint(0, 334900.5, 6252288.25, 11.0), ControlPoint(11, 334901.0, 6252289.0))
    gpr.write(line.replace(fixes=FIXES, control_points=points, crs="EPSG:32756"), tmp_path / "a.h5")
    again = gpr.read(tmp_path / "a.h5")
    assert (again.fixes, again.control_points, again.crs) == (FIXES, points, "EPSG:32756")


def test_segy_keeps_fixes_where_other_programs_look(line, tmp_path):
    gpr.write(line.replace(fixes=FIXES), tmp_path / "a.sgy")
    again = gpr.read(tmp_path / "a.sgy")
    assert_allclose(np.array(again.fixes, float), np.array(FIXES, float), rtol=0, atol=1.4e-7)
    assert again.dx_m == line.dx_m
    with segyio.open(tmp_path / "a.sgy", ignore_geometry=True) as file:
        first, su = file.header[1], segyio.su
        assert (first[su.counit], first[su.scalco], first[su.sx]) == (2, -1000, round(151.2152967 * 3600e3))
        assert (first[su.selev], first[su.scalel]) == (12345, -1000)
        assert file.header[7][su.sx] == 151.21535 * 3600e3


FULL_DISK = """
import resource, sys, numpy, gpr
line = gpr.Radargram(numpy.ones((256, 9000), "f4"), dt_ns=0.1, dx_m=0.01)
for room in (0, 3000, 2_000_000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    try:
        gpr.write(line, sys.argv[1])
    except OSError as error:
        print(error.strerror)
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot limit the size of a process's files")
def test_a_full_disk_is_one_plain_error_for_hdf5(tmp_path):
    run = subprocess.run([sys.executable, "-c", FULL_DISK, tmp_path / "a.h5"], capture_output=True, text=True)
    assert (run.returncode, run.stderr, run.stdout) == (0, "", "File too large\n" * 3)
    assert not list(tmp_path.iterdir())
