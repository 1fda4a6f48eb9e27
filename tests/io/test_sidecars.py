"""Marks and satellite fixes that lie beside the samples."""

import os
import zipfile
from functools import reduce
from operator import xor

import pytest

import gpr
from gpr import InputWarning

pytestmark = pytest.mark.filterwarnings("error::gpr.errors.InputWarning")


def nmea(body):
    return f"${body}*{reduce(xor, body.encode()):02X}"


def gga(second, minutes):
    return nmea(f"GPGGA,1200{second:02}.00,30{minutes:07.4f},N,10415.0000,E,4,09,1.0,512.5,M,-43.0,M,,")


@pytest.mark.parametrize(
    ("body", "elevation_m"),
    [
        ("BDGGA,120000.00,3030.0000,S,10415.0000,W,1,09,1.0,-3.5,M,,M,,", -3.5),
        ("GNGNS,120000.00,3030.0000,S,10415.0000,W,RN,13,0.9,25.5,11.2,,", 25.5),
        ("GNRMC,120000.00,A,3030.0000,S,10415.0000,W,0.1,245.1,081011,,,A", None),
        ("GPGLL,3030.0000,S,10415.0000,W,120000.00,A,A", None),
        ("PTNL,GGK,120000.00,051910,3030.0000,S,10415.0000,W,3,09,1.9,EHT150.790,M", None),
    ],
)
def test_any_sentence_that_holds_a_position(make, body, elevation_m):
    void = nmea("GPRMC,115959.00,V,3000.0000,N,10400.0000,E,,,,,,N")
    way_point = nmea("GPWPL,4807.038,N,01131.000,E,HOME")
    make.file("a.DZG", f"$GSSIS,1,-1\n{void}\n{way_point}\n\n$GSSIS,4,-1\r\n{nmea(body)}\r\n")
    assert gpr.read(make.dzt()).fixes == ((4, -30.5, -104.25, elevation_m),)


def test_a_damaged_sentence_among_sound_ones_is_left_out(make):
    make.file("a.DZG", f"$GSSIS,1,-1\n{gga(0, 30)}\n$GSSIS,2,-1\n{gga(1, 30).replace('3030', '3830')}\n")
    with pytest.warns(InputWarning, match="1 fixes with a wrong checksum"):
        assert [fix.trace for fix in gpr.read(make.dzt()).fixes] == [1]


RMC = nmea("GPRMC,115959.00,A,3029.0000,N,10415.0000,E,0.1,245.1,081011,,,A")
TRACKS = {
    "GPS": "".join(
        f"Trace #{trace} at position 0.5\r\n{RMC}\r\n{sentence}\r\n"
        for trace, sentence in ((1, gga(0, 30)), (2, gga(0, 30)), (3, gga(1, 45)))
    ),
    "gp2": f';Ver=1.1.0\ntraces,odo_tick,pos(m),time_elapsed(s),GPS\n1,0,0,0,"{RMC}"\n'
    f'1,0,0,0,"{gga(0, 30)}"\n'
    f'3,55,1.0,0.93,"{gga(1, 45)}"\n',
}


@pytest.mark.parametrize("suffix", TRACKS)
def test_sensors_and_software_tracks_beside_a_line_and_in_a_project(make, suffix):
    files = make.dt1(), make.folder / "a.HD", make.file(f"a.{suffix}", TRACKS[suffix])
    with zipfile.ZipFile(make.folder / "a.gpz", "w") as project:
        for file in files:
            project.write(file, f"Lineset/{file.name}")
    for path in (files[0], make.folder / "a.gpz"):
        assert gpr.read(path).fixes == ((0, 30.5, 104.25, 512.5), (2, 30.75, 104.25, 512.5))


def test_geographic_segy_coordinates_are_fixes(make):
    fixes = gpr.read(make.segy(step=10, coordinate_unit=2)).fixes
    assert fixes[-1] == pytest.approx((11, 0, 0.11 / 3600, None))


@pytest.mark.parametrize("kind", ["mala", "impulseradar"])
def test_mrk_rows_begin_with_their_trace(make, kind):
    make.file("a.MRK", "HEADER VERSION:101\r\n3\t20\t200\tO1\r\n11\t0\t100\tS1\r\n")
    assert gpr.read(getattr(make, kind)()).marks == (2, 10)


@pytest.mark.parametrize(
    ("row", "message"), [("40\t0\t100\tS1", "lie outside its 12 traces"), ("?", "name no trace")]
)
def test_marks_that_cannot_be_placed_are_told(make, row, message):
    make.file("a.mrk", f"HEADER VERSION:101\n3\t0\t100\tS1\n{row}\n")
    with pytest.warns(InputWarning, match=message):
        assert gpr.read(make.mala()).marks == (2,)


def test_dzx_marks_of_every_kind(make):
    kinds = {0: "", 2: "User", 5: "Combo", 8: "Distance"}
    points = "".join(f"<WayPt><scan>{scan}</scan><mark>{kind}</mark></WayPt>" for scan, kind in kinds.items())
    make.file("a.DZX", f"<DZX>{points}</DZX>")
    assert gpr.read(make.dzt()).marks == (2, 5, 8)


@pytest.mark.parametrize(("kind", "name"), [("ids", "a.gec"), ("lte", "a.gps")])
def test_positions_in_an_unknown_layout_are_not_dropped_in_silence(make, kind, name):
    make.file(name, "GPS 1 2 3")
    with pytest.warns(InputWarning, match="were not read"):
        gpr.read(getattr(make, kind)())


def test_a_large_new_folder_is_not_listed_again_for_each_file(make, monkeypatch):
    paths = [make.mala(f"line{n}.rd3", sidecar=f"LINE{n}.Rad") for n in range(150)]
    listings, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: listings.append(folder) or scandir(folder))
    assert all(gpr.open_line(path).shape == (32, 12) for path in paths)
    assert len(listings) < len(paths)  # each file looks for three sidecars, several times
