"""A reader proves its layout against the file: it reads the variant, or refuses it."""

import struct

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

import gpr
from gpr import InputError, InputWarning
from gpr.inputs import expand

pytestmark = pytest.mark.filterwarnings("error::gpr.errors.InputWarning")


@pytest.fixture
def echoes(make):
    """Traces that share a direct wave, as real ones do."""
    time = np.arange(128)[:, None] - 20
    noise = np.random.default_rng(0).integers(-40, 40, (128, 40))
    make.data = np.rint(3000 * np.sin(time / 2) * np.exp(-((time / 6) ** 2))).astype(int) + noise
    return make


def rad(make, **keys):
    """The first line with a key counts."""
    return "".join(f"{key.replace('_', ' ')}:{value}\n" for key, value in keys.items()) + make.RAD


@pytest.mark.parametrize(
    "keys",
    [
        {"LAST_TRACE": 40, "STOP_POSITION": 0.225},
        {"LAST_TRACE": 10, "STOP_POSITION": 0.225},
        {"LAST_TRACE": 40},
    ],
)
def test_a_mala_array_counts_the_traces_of_one_channel_or_of_all(echoes, keys):
    array = "NUMBER_OF_CH:4\nCH_X_OFFSETS:-0.15 -0.05 0.05 0.15 \nCH_Y_OFFSETS:0 0.4 0 0.4\n"
    line = gpr.open_line(echoes.mala(rad=rad(echoes, SAMPLES=128, **keys) + array), channel=1)
    assert_array_equal(line.traces(0, 10), echoes.data[:, 1::4])
    assert (line.channels, line.header.cross_offset_m, line.header.along_offset_m) == (4, -0.05, 0.4)


@pytest.mark.parametrize(("stem", "keys"), [("a", {"STOP_POSITION": 0.975}), ("a_A003", {})])
def test_one_channel_of_an_array_in_its_own_file_stays_whole(echoes, stem, keys):
    header = rad(echoes, SAMPLES=128, LAST_TRACE=40, **keys) + "NUMBER_OF_CH:4\n"
    assert gpr.read(echoes.mala(f"{stem}.rd3", header, f"{stem}.rad")).shape == (128, 40)


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("a.rd3", {"SAMPLES": 128, "LAST_TRACE": 40, "STOP_POSITION": 0.225}, "NUMBER_OF_CH:4"),
        (
            "a.rd3",
            {"SAMPLES": 100, "LAST_TRACE": 40},
            "takes 200 bytes, but its size gives each of its 40 traces 256",
        ),
        ("a.rd3", {"SAMPLES": 256, "LAST_TRACE": 40}, "takes 512 bytes"),
        ("a.rd3", {"SAMPLES": 80, "LAST_TRACE": ""}, "its samples repeat every 256"),
        ("a.rd3", {"SAMPLES": 127, "LAST_TRACE": ""}, "repeat every 256, which also fits its size"),
    ],
)
def test_a_rad_that_does_not_fit_its_data_is_refused(echoes, name, keys, message):
    with pytest.raises(InputError, match=message):
        gpr.read(echoes.mala(name, rad(echoes, **keys)))


def test_a_dzt_or_a_layout_with_the_wrong_length_is_refused(echoes):
    path = echoes.dzt()
    path.write_bytes(path.read_bytes()[:4] + struct.pack("<H", 100) + path.read_bytes()[6:])
    layout = echoes.file("raw.toml", 'samples = 160\nsample_type = "uint16"\nheader_bytes = 1024')
    for options in ({}, {"layout": layout}):
        with pytest.raises(InputError, match="its samples repeat every 256"):
            gpr.read(path, **options)


def test_a_file_that_is_merely_cut_short_is_read(echoes):
    path = echoes.mala(rad=rad(echoes, SAMPLES=128, LAST_TRACE=40))
    path.write_bytes(path.read_bytes()[: 256 * 23 + 102])
    with pytest.warns(InputWarning):
        assert_array_equal(gpr.read(path).data, echoes.data[:, :23])


SCREENSHOT = struct.pack("<i", 1) + bytes(96) + struct.pack("<i", 300) + b"\xff" * 1200


@pytest.mark.parametrize("header_bytes", [36, 44])
@pytest.mark.parametrize(
    ("labels", "footer"), [(0, b""), (0, bytes(4)), (1, b""), (9, bytes(4)), (2, SCREENSHOT)]
)
def test_oko_trace_headers_of_either_length_and_tables_after_them(make, header_bytes, labels, footer):
    line = gpr.read(make.oko(header_bytes, labels=labels, footer=footer))
    assert_array_equal(line.data, make.data)
    assert line.marks == (5,)


def test_oko_antennas_in_turn_are_channels(make):
    path = make.oko(antennas=(1, 2))
    for channel in (0, 1):
        line = gpr.read(path, channel)
        assert_array_equal(line.data, make.data[:, channel::2])
        assert line.marks == (2,)


def test_oko_with_trace_headers_of_another_length_is_refused(make):
    with pytest.raises(InputError, match="fit no known layout"):
        gpr.read(make.oko(52))


def test_conquest_uses_the_sample_count_word_for_something_else(make):
    path = make.dt1(hd=make.HD + "TRACEHEADERDEF_3   = PCDF@A \n")
    records = np.frombuffer(bytearray(path.read_bytes()), "<f4").reshape(12, -1)
    records[:, 2] = np.linspace(1e-36, 5, 12)
    path.write_bytes(records.tobytes())
    assert_array_equal(gpr.read(path).data, make.data)


def test_a_dt1_whose_trace_headers_fall_out_of_step_is_refused(make):
    path = make.dt1(hd=make.HD.replace("TRACES = 12", "TRACES ="))
    path.write_bytes(path.read_bytes()[:192] + bytes(96) + path.read_bytes()[192:-96])
    with pytest.raises(InputError, match="not all 32 samples long"):
        gpr.read(path)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("count", [("I", 2), ("2H", 2, 9)], ids=["2.0", "2.1"])
def test_segy_revision_2_with_extra_headers_an_exact_interval_and_a_trailer(make, order, count):
    fields = [(3506, order + count[0], *count[1:]), (3272, order + "d", 0.00015), (3528, order + "i", 1)]
    path = make.segy(order, 5, interval=0, extra_headers=2, fields=[*fields, (3500, "2B", 2, 0)])
    path.write_bytes(path.read_bytes() + b" " * 3200)
    line = gpr.read(path)
    assert_array_equal(line.data, make.data)
    assert (line.dt_ns, line.dx_m) == (0.15, 0.05)


@pytest.mark.parametrize("fields", [[(3504, ">h", -1)], [(3520, ">Q", 10_000)]])
def test_segy_revision_2_says_where_its_traces_begin(make, fields):
    path = make.segy(">", revision=0x0200, fields=fields)
    texts = b" " * 3200 + b"((SEG: EndText))".ljust(3200)
    path.write_bytes(path.read_bytes()[:3600] + texts + path.read_bytes()[3600:])
    assert_array_equal(gpr.read(path).data, make.data)


def test_segy_with_extra_headers_that_it_does_not_declare_is_refused(make):
    make.data = np.tile(make.data, 2)[:, :19]  # so that the size fits 34 traces without them
    with pytest.raises(InputError, match="headers that it does not declare"):
        gpr.read(make.segy(extra_headers=1))


@pytest.mark.parametrize(
    ("name", "rates", "dt_ns"),
    [
        ("a.sgy", "40.96", 1 / 40.96),
        ("a_L001.sgy", "40,96", 1 / 40.96),
        ("a_L1_HF.sgy", "10.24\t40.96", 1 / 40.96),
    ],
)
def test_proceq_keeps_its_axes_in_a_csv(make, name, rates, dt_ns):
    settings = f"Sampling Rate [GHz]\t{rates}\r\nRepetition Rate [scans/cm]\t2\r\nAntenna Spacing [cm]\t6\r\n"
    make.file("A.csv", settings.encode("utf-16"))
    line = gpr.read(make.segy(">", 5, interval=24, step=0).rename(make.folder / name))
    assert (line.dt_ns, line.dx_m, line.antenna_offset_m) == (dt_ns, 0.005, 0.06)
    assert [item.name for item in expand([make.folder])] == [name]


@pytest.mark.parametrize("order", "<>")
def test_seismic_unix_in_either_byte_order(make, order):
    line = gpr.read(make.su(order))
    assert_array_equal(line.data, make.data)
    assert (line.dt_ns, line.dx_m) == (0.1, 0.05)


@pytest.mark.parametrize(
    ("version", "kind", "names"), [(8, "<i2", ("a.DAT", "a.par")), (9, "<f4", ("a.01T", "a.01R"))]
)
def test_reflexw(make, version, kind, names):
    path = make.reflexw(version, kind, names)
    line = gpr.read(make.folder / names[1])
    assert_array_equal(line.data, make.data)
    assert (line.dt_ns, line.dx_m, line.marks) == (0.2, 0.025, (4,))
    assert [item.path for item in expand([make.folder])] == [path]
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(InputError, match="fits no known ReflexW layout"):
        gpr.read(path)


def test_matlab_axes_count_only_where_their_unit_is_certain(make):
    def axes(**variables):
        line = gpr.read(make.mat(**variables))
        return line.dt_ns, line.dx_m

    assert axes(data=make.data, dt=2.5e-10, dx=2, note="slab") == (0.25, None)
    assert axes(data=make.data, dt=0.25) == (None, None)
    assert axes(data=make.data, time_ns=np.arange(32) / 4, dx_m=0.02) == (0.25, 0.02)
    assert axes(IPD={"d": make.data, "dt": 0.25, "dx": 0.02, "tt2w": np.arange(32) / 4}) == (0.25, 0.02)


def test_matlab_asks_which_of_several_matrices_is_meant(make):
    path = make.mat(raw=make.data, gained=2 * make.data.T)
    with pytest.raises(InputError, match=r"--component, one of raw \(32 x 12\), gained \(12 x 32\)"):
        gpr.read(path)
    assert_array_equal(gpr.read(path, component="gained", transpose=True).data, 2 * make.data)


def test_matlab_stacks_are_channels_and_other_files_are_no_lines(make):
    assert_array_equal(gpr.read(make.mat(cube=np.dstack([make.data, -make.data])), 1).data, -make.data)
    make.mat(picks=np.arange(20))
    make.dzt()
    assert [item.name for item in expand([make.folder])] == ["a.DZT"]


def test_matlab_compressed_with_cells_and_doubles_stored_as_bytes(make):
    cells = np.array([None, "title", make.data * 1j], object)
    cells[0] = make.data.astype("f4")
    savemat(make.folder / "a.mat", {"lines": cells, "mask": make.data > 0}, do_compression=True)
    line = gpr.open_line(make.folder / "a.mat")
    assert_array_equal(line.traces(0, 12), make.data)
    assert line.details["variable"] == "lines.1"
    content = bytearray(make.mat(a=(make.data + 100).astype("u1")).read_bytes())
    content[144] = 6  # the class double
    assert_array_equal(gpr.read(make.file("b.mat", bytes(content))).data, make.data + 100)


def test_matlab_7_3(make):
    with h5py.File(path := make.folder / "a.mat", "w", userblock_size=512) as file:
        file["data"], file["dt_ns"], file["title"] = make.data.T, [[0.25]], np.ones((9, 9), "u2")
        for name, kind in (("data", "double"), ("dt_ns", "double"), ("title", "char")):
            file[name].attrs["MATLAB_class"] = np.bytes_(kind)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    line = gpr.read(path)
    assert_array_equal(line.data, make.data)
    assert line.dt_ns == 0.25
