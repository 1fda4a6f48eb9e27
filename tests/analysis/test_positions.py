import json
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import gpr
from gpr import processing as p
from gpr.analysis import Picks, track, with_points
from gpr.cli import main
from gpr.radargram import ControlPoint, Fix

pyproj = pytest.importorskip("pyproj")
GEOD = pyproj.Geod(ellps="WGS84")


def fixes_at(traces, along_m, azimuth_deg=60):
    count = len(traces)
    longitude, latitude, _ = GEOD.fwd([114.0] * count, [30.0] * count, [azimuth_deg] * count, along_m)
    return [
        Fix(int(t), y, x, 50 + 0.01 * m)
        for t, y, x, m in zip(traces, latitude, longitude, along_m, strict=True)
    ]


def tracked(scene, **header):
    """1,000 traces over 20 m, with a fix at every 20th."""
    traces = np.arange(0, 1000, 20)
    data = scene.antenna() + 0.2 * scene.pulse(12) + scene.noise(1000, 0.001)
    return scene.line(data, **{"fixes": tuple(fixes_at(traces, 0.02 * traces))} | header)


def from_start_m(line):
    found = track(line, "EPSG:4326")
    return GEOD.inv(np.full(len(found.x), 114.0), np.full(len(found.x), 30.0), found.x, found.y)[2]


def test_every_trace_gets_coordinates_in_any_system(scene):
    line = tracked(scene)
    assert from_start_m(line) == pytest.approx(0.02 * np.arange(1000), abs=1e-3)
    assert track(line).crs == "EPSG:32650"
    # On the central meridian of this Gauss-Kruger zone, the meridian's arc to 30 degrees is 3,320,113 m.
    found = track(line, "EPSG:4547")
    assert (found.x[0], found.y[0]) == pytest.approx((500_000, 3_320_113.4), abs=1)


def test_bad_fixes_are_left_out_and_counted(scene):
    fixes = list(tracked(scene).fixes)
    for index, degrees in ((0, 1e-3), (20, 1e-4), (30, 0.5), (31, 0.5), (32, 0.5)):
        fixes[index] = fixes[index]._replace(latitude_deg=fixes[index].latitude_deg + degrees)
    fixes[40] = Fix(800, 0.0, 0.0)
    with pytest.warns(gpr.InputWarning, match="6 of its 50 satellite fixes"):
        assert from_start_m(tracked(scene, fixes=tuple(fixes))) == pytest.approx(
            0.02 * np.arange(1000), abs=1e-3
        )


def test_traces_far_past_the_last_fix_get_no_coordinates(scene):
    line = tracked(scene, fixes=tracked(scene).fixes[:26])
    with pytest.warns(gpr.InputWarning, match="459 traces"):
        assert np.isnan(track(line).x).tolist() == [False] * 541 + [True] * 459


@pytest.mark.parametrize(
    ("step", "first_m", "pace_m"),
    [
        ("crop:from_m=3.1,to_m=3.3", 3.1, 0.02),
        ("reverse", 19.98, -0.02),
        ("stack:traces=5", 0.04, 0.1),
        ("resample:dx_m=0.05", 0, 0.05),
    ],
)
def test_positions_move_with_their_traces(scene, step, first_m, pace_m):
    line = p.process(tracked(scene), step)
    assert from_start_m(line) == pytest.approx(first_m + pace_m * np.arange(line.shape[1]), abs=0.01)


def test_an_array_s_channel_lies_to_the_right(scene):
    north = tuple(fixes_at([0, 500, 999], [0, 10, 19.98], azimuth_deg=0))
    found = track(tracked(scene, fixes=north, cross_offset_m=0.5), "EPSG:4547")
    assert found.x == pytest.approx(500_000.5, abs=0.01)


def test_spacing_comes_from_the_track_through_jitter_and_a_halt(scene):
    along_m = np.r_[np.linspace(0, 10, 400), np.full(600, 10.0), np.linspace(10, 30, 500)]
    data = scene.pulse(4) + scene.pulse(5 + along_m / 2)
    jitter = np.random.default_rng(0).normal(0, 2e-7, (150, 2))  # 2 cm
    fixes = [
        Fix(fix.trace, fix.latitude_deg + north, fix.longitude_deg + east)
        for fix, (north, east) in zip(fixes_at(np.arange(0, 1500, 10), along_m[::10]), jitter, strict=True)
    ]
    line = p.distance(scene.line(data, dx_m=None, fixes=tuple(fixes)), dx_m=0.05)
    assert line.distance_m[-1] == pytest.approx(along_m[1490], abs=0.15)
    assert line.time_ns[56 + line.data[56:, 120:].argmax(axis=0)] == pytest.approx(
        5 + line.distance_m[120:] / 2, abs=0.15
    )


def test_topography_levels_a_level_reflector_under_a_hill(scene):
    surface_m = 100 + 0.4 * np.sin(np.linspace(0, np.pi, 201))
    data = scene.pulse(2 * (surface_m - 99.5) * 2 / 0.299792458)
    points = tuple(ControlPoint(trace, 0.02 * trace, 0, surface_m[trace]) for trace in range(0, 201, 5))
    line = p.topography(
        p.permittivity(scene.line(data, start_ns=0.0, antenna_offset_m=0.0, control_points=points), value=4)
    )
    assert line.datum_m == pytest.approx(100.4)
    assert line.datum_m - line.depth_m[line.data.argmax(axis=0)] == pytest.approx(99.5, abs=0.01)
    assert line.plot().axes[0].get_ylabel().startswith("Elevation")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("trace,east,north,elevation\n0,500100,3320000,10\n999,500112,3320016,12\n", "utf-8"),
        (
            "Trace;Easting (m);N;Z\r\n1;500100,0;3320000;10\r\n1000;500112,0;3320016,0;12,0\r\n;;;\r\n",
            "utf-8-sig",
        ),
        ("点号,X坐标,Y坐标,高程\nA,3320000,500100,10\nB,3320016,500112,12\n", "gbk"),
        ("# survey\nN  E  Z\n3320000  500100  10\n3320016  500112  12\n", "utf-16"),
        (
            "file,distance_m,x,y,height_cm\nb,0,1,1,1\nA,0,500100,3320000,1000\na.h5,19.98,500112,3320016,1200\n",
            "ascii",
        ),
    ],
)
def test_a_table_of_points_as_surveyors_save_it(scene, tmp_path, text, encoding):
    (tmp_path / "points.csv").write_bytes(text.encode(encoding))
    found = track(with_points(tracked(scene, file_name="a.h5"), tmp_path / "points.csv", "EPSG:4547"))
    assert (found.x[333], found.y[333], found.elevation_m[333]) == pytest.approx(
        (500104, 3320005.333, 10.667), abs=0.002
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3\n4,5,6", "no row of headings"),
        ("trace,east,north\n0,500100,3320000\n1500,500112,3320016", "trace numbers run to 1500"),
        ("trace,east,north\n0,500100,3320000\n9,500l12,3320016", "row 3: '500l12'"),
        ("east,north\n500100,3320000\n500190,3320016", "add a column headed trace"),
        ("trace,east,north\n0,3320000,500100\n9,3320016,500112", "outside the area"),
    ],
)
def test_a_faulty_table_names_its_fault(scene, tmp_path, text, cause):
    (tmp_path / "points.csv").write_text(text)
    with pytest.raises(gpr.InputError, match=cause):
        with_points(tracked(scene), tmp_path / "points.csv", "EPSG:4547")


def test_geojson_holds_the_track_its_marks_and_its_picks(scene, tmp_path):
    gpr.write(tracked(scene, marks=(500,)), tmp_path / "a.h5")
    gpr.write(tracked(scene, fixes=()), tmp_path / "b.h5")
    raw = gpr.open_line(tmp_path / "a.h5")
    picks = Picks.of(raw)
    picks.draw(p.process(raw), "back", [(2, 8), (4, 8)])
    picks.set_permittivity("back", 9)
    picks.save()
    result = CliRunner().invoke(
        main, ["convert", str(tmp_path), "-o", str(tmp_path / "out"), "--to", "geojson"]
    )
    assert (result.exit_code, "b.h5: the line has no track" in result.output) == (1, True)
    line, mark, layer = json.loads((tmp_path / "out/a.geojson").read_text())["features"]
    assert (line["geometry"]["type"], line["geometry"]["coordinates"][0]) == ("LineString", [114, 30, 50])
    assert GEOD.inv(114, 30, *mark["geometry"]["coordinates"][:2])[2] == pytest.approx(10, abs=0.01)
    assert len(layer["geometry"]["coordinates"]) == 101
    assert layer["properties"]["depth_m"] == pytest.approx(np.sqrt(0.3997**2 - 0.08**2), abs=0.001)


def test_a_missing_map_library_names_its_extra(scene, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyproj", None)
    with pytest.raises(gpr.InputError, match=r"gpr-toolkit\[maps\]"):
        track(tracked(scene))
