"""A bad file gets one line with its name and the cause, and never a traceback."""

import io
import struct
import warnings

import h5py
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image

import gpr
from gpr import InputError, InputWarning
from gpr.io.catalogue import FORMATS


def patch(path, offset, content):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)
    return path


@pytest.mark.parametrize("suffix", [f.suffixes[0] for f in FORMATS if f.suffixes] + [".csv", ".xyz"])
@pytest.mark.parametrize(
    "content", [b"", b"%PDF-1.4 " + bytes(range(256)) * 40, bytes(9000)], ids=["empty", "foreign", "zeros"]
)
def test_empty_and_foreign_files(make, suffix, content):
    path = make.file("a" + suffix, content)
    with pytest.raises(InputError) as error:
        gpr.read(path)
    assert str(error.value).startswith(f"{path}: ")
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("kind", "sidecar"), [("mala", "a.rad"), ("dt1", "a.HD"), ("impulseradar", "a.iprh")]
)
def test_a_missing_sidecar_is_named(make, kind, sidecar):
    path = getattr(make, kind)()
    (make.folder / sidecar).unlink()
    with pytest.raises(InputError, match=f"{sidecar.lower()} is missing"):
        gpr.read(path)


@pytest.mark.parametrize(
    "kind", ["dzt", "mala", "impulseradar", "dt1", "ids", "lte", "oko", "segy", "us_radar"]
)
@pytest.mark.parametrize("cut", [1, 12, 48])
def test_a_cut_off_last_trace_is_dropped_with_a_warning(make, kind, cut):
    path = getattr(make, kind)()
    path.write_bytes(path.read_bytes()[:-cut])
    with pytest.warns(InputWarning, match="cut off") as caught:
        assert_array_equal(gpr.read(path).data[3:], make.data[3:, :-1])
    assert len(caught) == 1


def test_a_wrong_trace_count_is_told(make):
    with pytest.warns(InputWarning, match="declares 500 traces, but the file holds 12"):
        assert gpr.read(make.mala(rad=make.RAD.replace("TRACE:12", "TRACE:500"))).shape == (32, 12)


@pytest.mark.parametrize("flag", [0, 0xF000])
def test_a_dzt_with_traces_twice_as_long_as_declared(make, flag):
    path = patch(make.dzt(words=(flag, 0xE800), marks=[5]), 4, struct.pack("<H", 16))
    with pytest.warns(InputWarning, match="read as 32 samples"):
        line = gpr.read(path)
    assert_array_equal(line.data[2:], make.data[2:])
    assert (line.dt_ns, line.marks) == (0.5, (5,))


def test_an_interval_too_coarse_for_the_antenna_is_told(make):
    with pytest.warns(InputWarning, match="cannot record a 400 MHz antenna"):
        gpr.read(make.dzt(ranges=[320.0]))


def test_impossible_header_values_are_unknown(make):
    with pytest.warns(InputWarning, match="impossible"):
        line = gpr.read(make.dzt(per_m=float("nan"), ranges=[-4.0]))
    assert (line.dx_m, line.dt_ns) == (None, None)


def huge_npy(make):
    head = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        head, {"descr": "<f8", "fortran_order": False, "shape": (10**5, 10**7)}
    )
    return make.file("a.npy", head.getvalue() + bytes(800))


def huge_hdf5(make):
    with h5py.File(make.folder / "a.out", "w") as file:
        file.attrs["dt"] = 1e-11
        file.create_dataset("rxs/rx1/Ez", (10**5, 10**7), "f4", chunks=(100, 100))
    return make.folder / "a.out"


def huge_image(make):
    Image.new("L", (8, 8)).save(make.folder / "a.bmp")
    return patch(make.folder / "a.bmp", 18, struct.pack("<2i", 10_000, 10_000))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda make: patch(make.dzt(), 4, b"\xff\xff"), "no whole trace"),
        (lambda make: patch(make.dzt(), 52, b"\xff\xff"), "65,535 channels"),
        (lambda make: make.mala(rad="SAMPLES:99999999999"), "outside the limit"),
        (lambda make: make.mala(rad=make.RAD + "NUMBER_OF_CH:1000000000"), "outside the limit"),
        (lambda make: patch(make.dt1(), 8, struct.pack("<f", 1e12)), "claims 1e\\+12 samples"),
        (lambda make: patch(make.oko(), 28, b"\xff" * 4), "outside the limit"),
        (huge_npy, "cut off"),
        (huge_hdf5, "too small to hold"),
        (huge_image, "over the limit"),
    ],
)
def test_absurd_sizes_are_refused(make, build, message):
    with pytest.raises(InputError, match=message):
        gpr.read(build(make))


def test_a_pickled_npy_is_not_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{"a": 1}], object))
    with pytest.raises(InputError, match="not a matrix of real numbers"):
        gpr.read(tmp_path / "a.npy")


def test_hdf5_does_not_lead_to_other_files(make):
    other = make.file("other.bin", bytes(64))
    with h5py.File(make.folder / "a.out", "w") as file:
        file.attrs["dt"] = 1e-11
        file.create_dataset("rxs/rx1/Ez", (64,), "u1", external=[(str(other), 0, 64)])
    with pytest.raises(InputError, match="stored in another file"):
        gpr.read(make.folder / "a.out")


def test_a_file_that_shrinks_while_open(make):
    path = make.dzt()
    line = gpr.open_line(path)
    path.write_bytes(path.read_bytes()[:1200])
    with pytest.raises(InputError, match="became shorter"):
        line.traces(0, 12)


places = st.integers(0, 130) | st.integers(3200, 3720) | st.integers(0, 6000)
damage = st.lists(
    st.tuples(places, st.sampled_from([b"\0\0\0\0", b"\xff\xff\xff\xff"]) | st.binary(max_size=4)), max_size=4
)


@settings(
    max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(changes=damage, keep=st.none() | places, which=st.integers(0, 1))
def test_any_damage_gives_a_sound_line_or_an_input_error(any_file, changes, keep, which):
    files = sorted(any_file.parent.iterdir())
    victim = files[which % len(files)]
    original = victim.read_bytes()
    for offset, content in changes:
        patch(victim, offset % len(original), content)
    victim.write_bytes(victim.read_bytes()[:keep])
    try:
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            line = gpr.read(any_file)
    except InputError as error:
        assert str(error).startswith(f"{any_file}: ")
    else:
        assert 0 < line.data.size <= any_file.stat().st_size
        assert all(value is None or 0 < value < np.inf for value in (line.dt_ns, line.dx_m, line.antenna_mhz))
        assert all(0 <= mark < line.shape[1] for mark in line.marks)
    finally:
        victim.write_bytes(original)
