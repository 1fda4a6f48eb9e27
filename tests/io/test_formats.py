"""Each format's layout, and the faults that users of other readers have reported."""

import os
import pickle
import zipfile
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import gpr
from gpr import InputError, InputWarning
from gpr.io.antennas import antenna_mhz

pytestmark = pytest.mark.filterwarnings("error::gpr.errors.InputWarning")


def test_samples_come_back_as_stored(any_file, make):
    assert_array_equal(gpr.read(any_file).data[3:], make.data[3:])


def test_any_range_of_traces_from_any_thread(any_file, make):
    line = gpr.open_line(any_file)
    spans = [(a, b) for a in range(13) for b in range(a, 15, 3)]
    with ThreadPoolExecutor(3) as pool:
        for (a, b), block in zip(spans, pool.map(lambda span: line.traces(*span), spans), strict=True):
            assert_array_equal(block[3:], make.data[3:, a:b])


@pytest.mark.parametrize(
    "kind", ["dzt", "dt1", "gpz", "ids", "lte", "oko", "segy", "us_radar", "npy", "text"]
)
@pytest.mark.parametrize("name", ["a.dat", "a.seg"])
def test_the_content_decides_the_format(make, kind, name):
    path = getattr(make, kind)()
    assert_array_equal(gpr.read(path.rename(path.with_name(name))).data[3:], make.data[3:])


@pytest.mark.parametrize(
    ("name", "mhz"),
    [
        ("2.6GHZ", 2600), ("400MHz", 400), ("1.5/1.6GHz", 1600), ("250 MHz shielded=1", 250), ("400D", 400),
        ("500_shielded_egrip", 500), ("5103A", 400), ("D50800", 800), ("3101D", 900),
        ("SS MINI #454", 1600), ("GX450 HDR", 450), ("1,2 GHz", 1200), ("5013", 400), ("HS350US", 350),
        ("MYSTERY", None), ("4108", None), ("41000S", None), ("", None), ("300/800D", None),
    ],
)  # fmt: skip
def test_antenna_names(name, mhz):
    assert antenna_mhz(name) == mhz


def test_an_unknown_antenna_does_not_stop_the_read(make):
    assert gpr.read(make.dzt(antennas=[b"\xcc\xec\xcf\xdf-X"])).antenna_mhz is None


@pytest.mark.parametrize("antennas", [(b"300/800D", b"none"), (b"D50300", b"D50800")])
def test_a_dual_frequency_dzt_has_two_channels(make, antennas):
    path = make.dzt(antennas=antennas, ranges=(32.0, 8.0), marks=[4])
    low, high = gpr.read(path), gpr.read(path, channel=1)
    assert (low.antenna_mhz, low.dt_ns, high.antenna_mhz, high.dt_ns) == (300, 1.0, 800, 0.25)
    assert_array_equal(high.data[2:], -make.data[2:])
    assert low.marks == high.marks == (4,)
    with pytest.raises(InputError, match="no channel 2: the file has 2"):
        gpr.read(path, channel=2)


@pytest.mark.parametrize(
    ("bits", "start", "words"),
    [(8, 1024, (0xF0, 0xE8)), (16, 1024, (0, 0x6400)), (16, 2, (0xF000, 0xE800)), (32, 128, (0, 0xE4000000))],
)
def test_dzt_sample_sizes_header_lengths_and_mark_words(make, bits, start, words):
    line = gpr.read(make.dzt(bits=bits, start=start, words=words, marks=[2, 9]))
    assert_array_equal(line.data[2:], make.data[2:])
    assert_array_equal(line.data[:2], make.data[[2, 2]])
    assert line.marks == (2, 9)


def test_a_mark_on_every_other_trace_is_not_taken_for_a_wrong_header(make):
    line = gpr.read(make.dzt(marks=range(0, 12, 2)))
    assert (line.shape, line.marks) == ((32, 12), (0, 2, 4, 6, 8, 10))


def test_a_negative_dzt_position_is_not_a_distance(make):
    line = gpr.read(make.dzt(position=-5.0))
    assert (line.dx_m, line.dt_ns, line.start_ns, line.permittivity) == (0.02, 0.5, None, 6.5)


def test_a_time_triggered_dzt_has_marks_but_no_spacing(make):
    line = gpr.read(make.dzt(per_m=0, marks=[1, 6, 11], per_mark=5.0))
    assert (line.dx_m, line.marks, line.mark_spacing_m) == (None, (1, 6, 11), 5.0)


def test_dzx_user_marks_and_dzg_fixes(make):
    points = "<WayPt><scan>0</scan></WayPt><WayPt><scan>7</scan><mark>User</mark></WayPt>"
    make.file("线 1.dzx", f'<DZX xmlns="www.geophysical.com/DZX/1.020000"><File>{points}</File></DZX>')
    make.file(
        "线 1.Dzg",
        "$GSSIS,2,-1\r\n$GPGGA,000320,4739.2552,N,12218.5815,W,0,00,,,M,,M,,*46\r\n\n"
        "$GSSIS,5,-1\r\n$GNGGA,000321,4730.0000,N,12215.0000,W,4,09,1.0,20.0,M,,M,,*47\n",
    )
    line = gpr.open_line(make.dzt("线 1.dzt", marks=[3]))
    assert line.header.marks == (3, 7)
    assert line.fixes == ((5, 47.5, -122.25, 20.0),)


@pytest.mark.parametrize("suffix", ["DZX", "DZG"])
def test_a_bad_sidecar_costs_only_a_warning(make, suffix):
    make.file(f"a.{suffix}", "<DZX><unclosed>")
    with pytest.warns(InputWarning, match=suffix):
        assert gpr.read(make.dzt()).shape == (32, 12)


@pytest.mark.parametrize(
    ("name", "sidecar"), [("a.rd3", "A.RAD"), ("A.RD7", "a.Rad"), ("a.b.rd3", "a.B.rad")]
)
def test_mala_in_any_letter_case(make, name, sidecar):
    line = gpr.read(make.mala(name, sidecar=sidecar))
    assert_array_equal(line.data, make.data)
    assert (line.dt_ns, line.dx_m, line.antenna_mhz, line.antenna_offset_m) == (
        1000 / 2000.5,
        0.025,
        500,
        0.18,
    )


def test_32_bit_samples_stay_exact(make):
    make.data = make.data + 2**30 + 1
    assert_array_equal(gpr.read(make.mala("a.rd7")).data, make.data)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\r\n", "\0\r\r\n\0").encode(),
        lambda text: text.replace(".", ",").encode(),
        lambda text: text.lower().encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ("SITE:隧道\n" + text).encode("gbk"),
    ],
    ids=["nul", "decimal comma", "bom and lower case", "utf-16", "gbk"],
)
def test_a_rad_as_people_save_it(make, save):
    line = gpr.read(make.mala(rad=save(make.RAD)))
    assert (line.shape, line.dt_ns, line.dx_m, line.antenna_mhz) == ((32, 12), 1000 / 2000.5, 0.025, 500)


def test_a_time_triggered_mala_line_ignores_a_leftover_spacing(make):
    rad = make.RAD.replace("DISTANCE FLAG:1", "DISTANCE FLAG:0").replace("TIME FLAG:0", "TIME FLAG:1")
    assert gpr.read(make.mala(rad=rad)).dx_m is None


def test_a_mala_array_with_channels_in_turn(make):
    rad = make.RAD.replace("LAST TRACE:12", "LAST TRACE:4") + "NUMBER_OF_CH:3\n"
    assert_array_equal(gpr.read(make.mala(rad=rad), channel=1).data, make.data[:, 1::3])


def test_cor_fixes_past_the_end_are_left_out(make):
    make.file(
        "a.cor", "".join(f"{n}\t2019-07-26\t16:58:43\t75.5\tS\t35.25\tE\t2663.6\tM\t0.8\n" for n in (7, 18))
    )
    assert gpr.open_line(make.mala()).fixes == ((6, -75.5, 35.25, 2663.6),)


def test_naming_the_header_opens_its_data(make):
    assert_array_equal(gpr.read(make.mala().with_suffix(".rad")).data, make.data)


@pytest.mark.parametrize(("bits", "trigger", "dx_m"), [(16, "wheel", 0.018), (32, "time", None)])
def test_impulseradar(make, bits, trigger, dx_m):
    line = gpr.read(make.impulseradar(bits, trigger))
    assert_array_equal(line.data, make.data)
    assert (line.dt_ns, line.dx_m, line.antenna_mhz) == (0.2, dx_m, 800)


def test_a_dt1_with_four_bytes_a_sample_is_float32_and_feet_are_converted(make):
    make.data = make.data / 4
    line = gpr.read(make.dt1("<f4", make.HD.replace("= m", "= ft"), marks=[6]))
    assert_array_equal(line.data, make.data)
    assert (line.dt_ns, line.dx_m, line.antenna_offset_m, line.marks) == (0.4, 0.1524, 0.3048, (6,))


def test_dt1_trace_positions_overrule_the_stated_step(make):
    with pytest.warns(InputWarning, match="step of 0.5 m, but the traces lie 0.25 m apart"):
        assert gpr.read(make.dt1(step=0.25)).dx_m == 0.25


def test_each_line_of_a_gpz_project(make):
    line = gpr.open_line(make.gpz(), channel=1)
    assert (line.channels, line.details["line"], line.header.dx_m) == (2, "Lineset/LINE2.DT1", 0.5)
    assert_array_equal(line.traces(0, 12), -make.data)


def test_a_gpz_without_lines_says_so(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.gpz", "w") as project:
        project.writestr("project.xml", "<p/>")
    with pytest.raises(InputError, match="holds no DT1 line"):
        gpr.read(tmp_path / "a.gpz")


def test_ids(make):
    line = gpr.read(make.ids(events={2: 8, 4: 7, 9: 9}))
    assert (line.dt_ns, line.dx_m, line.antenna_mhz, line.antenna_offset_m) == pytest.approx(
        (0.25, 0.01, 900, 0.2)
    )
    assert line.marks == (2, 9)


@pytest.mark.parametrize(("bits", "integers"), [(16, False), (16, True), (32, False)])
def test_lte_in_both_encodings(make, bits, integers):
    line = gpr.read(make.lte(bits, integers))
    assert_array_equal(line.data[3:], make.data[3:])
    assert (line.dt_ns, line.dx_m, line.antenna_mhz, line.permittivity) == (0.625, 0.02, 400, 7.5)
    assert line.marks == (3, 7)


def test_lte_has_no_spacing_without_its_wheel(make):
    assert gpr.read(make.lte(mode=0)).dx_m is None


def test_oko(make):
    line = gpr.read(make.oko())
    assert (line.dt_ns, line.dx_m, line.antenna_mhz, line.antenna_offset_m, line.marks) == (
        0.5,
        0.02,
        400,
        0.16,
        (5,),
    )


def test_a_gprpy_pickle_is_refused_by_name(make):
    with pytest.raises(InputError, match="GPRPy projects"):
        gpr.read(make.file("a.gpr", pickle.dumps([make.data])))


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", [2, 3, 5, 8])
def test_segy_in_either_byte_order_counts_picoseconds(make, order, code):
    line = gpr.read(make.segy(order, code))
    assert_array_equal(line.data, make.data)
    assert (line.dt_ns, line.dx_m) == (0.1, 0.05)


@pytest.mark.parametrize("revision", [0, 0x0100])
def test_segy_extensions_count_only_from_revision_1(make, revision):
    assert_array_equal(gpr.read(make.segy(revision=revision, extensions=2)).data, make.data)


def test_segy_coordinates(make):
    assert gpr.read(make.segy(unit=2)).dx_m == pytest.approx(0.05 * 0.3048)
    assert gpr.read(make.segy(step=0)).dx_m is None
    # A second of arc on the equator is 30.9 m.
    assert gpr.read(make.segy(step=10, coordinate_unit=2)).dx_m == pytest.approx(0.309, rel=0.01)
    with pytest.warns(InputWarning, match="unit is unknown"):
        assert gpr.read(make.segy(scalar=0)).dx_m is None


def test_us_radar_seg2(make):
    line = gpr.read(make.us_radar())
    assert (line.dt_ns, line.dx_m, line.permittivity) == (0.1, 0.025, 9.0)


def test_gprmax_receivers_fields_and_step(make):
    path = make.folder / "model.out"
    with h5py.File(path, "w") as file:
        file.attrs.update(dt=5e-12, dx_dy_dz=[0.002] * 3, rxsteps=[5, 0, 0])
        for number in (1, 2, 10):
            file[f"rxs/rx{number}/Ez"] = make.data * (number % 10)
            file[f"rxs/rx{number}/Ex"] = make.data + number
    line = gpr.read(path, channel=1)
    assert_array_equal(line.data, 2 * make.data)
    assert (line.dt_ns, line.dx_m) == pytest.approx((0.005, 0.01))
    assert_array_equal(gpr.read(path, component="ex").data, make.data + 1)
    with pytest.warns(InputWarning, match="no signal in Ez, so Ex was read"):
        assert_array_equal(gpr.read(path, channel=2).data, make.data + 10)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("kind", ["<f8", ">i2"])
def test_npy_in_any_order(make, order, kind):
    np.save(make.folder / "a.npy", np.array(make.data, kind, order=order))
    assert_array_equal(gpr.read(make.folder / "a.npy").data, make.data)
    assert_array_equal(gpr.read(make.folder / "a.npy", transpose=True).data, make.data.T)


@pytest.mark.parametrize(
    ("name", "kind", "zero"), [("a.png", "u1", 128), ("a.BMP", "u1", 128), ("a.png", "u2", 32768)]
)
def test_mid_grey_is_zero(make, name, kind, zero):
    Image.fromarray((make.data + zero).astype(kind)).save(make.folder / name)
    line = gpr.read(make.folder / name)
    assert_array_equal(line.data, make.data)
    assert (line.is_image, line.dt_ns, line.dx_m) == (True, None, None)


def test_given_values_replace_the_files(make):
    line = gpr.read(make.dzt(), window_ns=8, dx_m=0.1, antenna_mhz=900, permittivity=9, antenna_offset_m=0)
    assert (line.dt_ns, line.dx_m, line.antenna_mhz, line.permittivity, line.antenna_offset_m) == (
        0.25,
        0.1,
        900,
        9,
        0,
    )


def test_the_tgri_profile_gives_a_frequency_and_invents_no_axis(make):
    line = gpr.read(make.text(), instrument="TGRI")
    assert (line.instrument, line.antenna_mhz, line.dt_ns, line.dx_m) == ("tgri", 200, None, None)
    with pytest.warns(InputWarning, match="it says 400 MHz"):
        gpr.read(make.dzt(), instrument="tgri")


def test_a_sidecar_in_another_case_is_found_in_an_old_folder_and_once_it_is_added(make):
    path = make.mala(sidecar="other.rad")
    os.utime(make.folder, (0, 0))
    with pytest.raises(gpr.InputError, match="missing"):
        gpr.read(path)
    make.file("A.Rad", make.RAD)
    assert gpr.read(path).shape == (32, 12)
    os.utime(make.folder, (10, 10))
    assert gpr.read(path).shape == (32, 12)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_layout_may_be_saved_as_notepad_does(make, encoding):
    text = '# \u96f7\u8fbe\r\nsamples =\xa010\r\nsample_type = "int16"\r\n'
    line = gpr.read(make.file("a.bin", b"\0\1" * 500), layout=make.file("l.toml", text.encode(encoding)))
    assert line.shape == (10, 50)


LAYOUT = """format_version = 1
header_bytes = 10
trace_header_bytes = 3
trace_trailer_bytes = 1
sample_type = "uint16"
byte_order = "big"
samples = { at = 2, type = "uint16" }
time_window_ns = 64
dx_m = { at = 4, type = "uint8", scale = 0.01 }
"""


def test_a_layout_file_reads_raw_records(make):
    body = b"".join(b"abc" + (trace + 32768).astype(">u2").tobytes() + b"z" for trace in make.data.T)
    line = gpr.read(make.file("a.bin", b"XX\0\x20\x05XXXXX" + body), layout=make.file("l.toml", LAYOUT))
    assert_array_equal(line.data, make.data)
    assert (line.dt_ns, line.dx_m) == (2.0, 0.05)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("time_window_ns", "timewindow", "did you mean time_window_ns"),
        ("= 64", "= 64,5", "not TOML.*line 8"),
        ("= 10", "= -10", "header_bytes in the layout l.toml is '-10'"),
        ("= 3", "= 2.5", "a whole number"),
        ('e = "uint16"\n', 'e = "object"\n', "one of int8"),
        ("format_version = 1", "format_version = 2", "format version is 2"),
        ("at = 2", "at = 99999", "ends before byte 99999"),
        ('{ at = 2, type = "uint16" }', "4000000000", "outside the limit"),
    ],
)
def test_mistakes_in_a_layout_are_named(make, old, new, message):
    with pytest.raises(InputError, match=message):
        gpr.read(make.file("a.bin", b"\0\1" * 500), layout=make.file("l.toml", LAYOUT.replace(old, new)))
