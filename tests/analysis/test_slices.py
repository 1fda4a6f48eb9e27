import tracemalloc
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner

import gpr
from gpr.analysis import make_cube, read_cube, write_slices
from gpr.cli import main
from gpr.radargram import Fix

TARGET = 1.0 + 0.6j


def over(scene, places, **header):
    """A line along these places, x + i y, over a patch whose echo comes 10 ns after time zero."""
    patch = np.exp(-(np.abs((places - TARGET) / 0.2) ** 2))
    data = scene.antenna() + 0.3 * patch * scene.pulse(13.5) + scene.noise(len(places), 0.001)
    return scene.line(data, **header)


def write_grid(scene, folder, rows=range(11), zigzag=False, turned=False):
    for row in rows:
        places = 0.02 * np.arange(151)[:: -1 if zigzag and row % 2 else 1] + 0.2j * row
        gpr.write(over(scene, 1j * places.conj() if turned else places), folder / f"line{row}.h5")
    return folder


def brightest(cube):
    time, y, x = np.unravel_index(np.nanargmax(cube.amplitude), cube.amplitude.shape)
    assert cube.time_ns[time] == pytest.approx(10, abs=0.4)
    return cube.x_m[x] + 1j * cube.y_m[y]


def slices(*arguments):
    return CliRunner().invoke(main, ["slices", *map(str, arguments)])


def test_parallel_lines_go_by_name_with_line_2_before_line_10(scene, tmp_path):
    result = slices(
        write_grid(scene, tmp_path), "-o", tmp_path / "out", "--line-spacing-m", 0.2, "--permittivity", 9
    )
    assert result.exit_code == 0, result.output
    cube = read_cube(tmp_path / "out/cube.nc")
    assert brightest(cube) == pytest.approx(TARGET, abs=0.03)
    assert [line.path.name for line in cube.lines[1:3]] == ["line1.h5", "line2.h5"]
    assert np.interp(10, cube.time_ns, cube.depth_m) == pytest.approx(0.493, abs=0.002)
    xarray = pytest.importorskip("xarray")
    with xarray.open_dataset(tmp_path / "out/cube.nc", engine="h5netcdf") as stored:
        assert stored.amplitude.dims == ("time_ns", "y_m", "x_m")
        across = stored.amplitude.sel(time_ns=10, x_m=1, method="nearest").sel(
            y_m=[0.6, 0.7, 0.8], method="nearest"
        )
        assert across.values == pytest.approx([0.3, 0.15 + 0.15 / np.e, 0.3 / np.e], rel=0.15)


def test_zigzag_lines_stop_the_work_until_they_are_declared(scene, tmp_path):
    write_grid(scene, tmp_path, zigzag=True)
    with pytest.raises(gpr.InputError, match="--zigzag"):
        make_cube(tmp_path, line_spacing_m=0.2)
    cube = make_cube(tmp_path, line_spacing_m=0.2, zigzag=True)
    assert brightest(cube) == pytest.approx(TARGET, abs=0.03)
    assert cube.slice(9, 11)[:, cube.x_m > 1.7].max() < 0.02


def test_crossing_lines_share_the_grid(scene, tmp_path):
    write_grid(scene, tmp_path / "x", range(2))
    write_grid(scene, tmp_path / "y", turned=True)
    assert brightest(make_cube(tmp_path / "x", cross=tmp_path / "y", line_spacing_m=0.2)) == pytest.approx(
        TARGET, abs=0.03
    )


def test_tracked_lines_lie_on_the_map_and_a_gap_stays_blank(scene, tmp_path):
    pyproj, rasterio = pytest.importorskip("pyproj"), pytest.importorskip("rasterio")
    degrees = pyproj.Transformer.from_crs(32650, 4326, always_xy=True).transform

    def on_map(places):
        return 400_000 + 3_300_000j + places.conj() * np.exp(2j)  # with y to the right

    for row in [*range(7), 15, 16]:
        places = 0.02 * np.arange(151)[:: -1 if row % 2 else 1] + 0.2j * row
        longitude, latitude = degrees(on_map(places).real, on_map(places).imag)
        fixes = tuple(Fix(trace, latitude[trace], longitude[trace]) for trace in range(0, 151, 10))
        gpr.write(over(scene, places, fixes=fixes), tmp_path / f"{row:02}.h5")
    gpr.write(over(scene, places), tmp_path / "no fix.h5")
    with pytest.warns(gpr.InputWarning, match="no fix.h5: left out"):
        cube = make_cube(tmp_path)
    assert brightest(cube) == pytest.approx(TARGET, abs=0.04)
    assert np.isnan(cube.amplitude[:, (cube.y_m > 1.4) & (cube.y_m < 2.8)]).all()
    assert np.isfinite(cube.amplitude[:, cube.y_m < 1.2]).all()
    (path,) = (path for path in write_slices(cube, tmp_path / "out") if "_10.0-" in path.name)
    with rasterio.open(path) as file:
        band = file.read(1)
        east, north = file.xy(*np.unravel_index(np.nanargmax(band), band.shape))
        assert file.crs.to_epsg() == 32650
    assert abs(east + 1j * north - on_map(np.array(TARGET))) < 0.08


def test_an_array_s_channels_lie_at_their_offsets(scene, tmp_path):
    for row in range(2):
        lines = [
            over(scene, 0.02 * np.arange(151) + 1j * (0.4 * row + 0.1 * channel)) for channel in range(4)
        ]
        swath = (10_000 * np.stack([line.data.T for line in lines], axis=1)).astype("<i2")
        (tmp_path / "array").mkdir(exist_ok=True)
        swath.tofile(tmp_path / f"array/{row}.rd3")
        (tmp_path / f"array/{row}.rad").write_text(
            "SAMPLES:256\nFREQUENCY:8000\nDISTANCE FLAG:1\nDISTANCE INTERVAL:0.02\nANTENNAS:400 MHz\n"
            "ANTENNA SEPARATION:0.16\nNUMBER_OF_CH:4\nCH_X_OFFSETS:0 0.1 0.2 0.3\nCH_Y_OFFSETS:0 0 0 0\n"
        )
    assert brightest(make_cube(tmp_path / "array", line_spacing_m=0.4)) == pytest.approx(TARGET, abs=0.03)
    assert make_cube(tmp_path / "array/0.rd3").y_m[-1] == pytest.approx(0.3)


def test_a_project_file_s_lines_lie_side_by_side(data_dir, tmp_path):
    with zipfile.ZipFile(tmp_path / "grid.gpz", "w") as project:
        for path in data_dir.glob("grids/gps/XLINE04[678].[HD][DT]*"):
            project.write(path, path.name)
    assert make_cube(tmp_path / "grid.gpz", line_spacing_m=0.5, zigzag=False).y_m[-1] == pytest.approx(1)


def test_lines_with_no_layout_are_asked_about(scene, tmp_path):
    result = slices(write_grid(scene, tmp_path, range(2)), "-o", tmp_path / "out")
    assert (result.exit_code, "--line-spacing-m" in result.output) == (2, True)
    assert not (tmp_path / "out").exists()


def test_memory_follows_the_cube(scene, tmp_path):
    line = over(scene, 0.002 * np.arange(1500) + 0.6j, dx_m=0.002)
    for row in range(30):
        gpr.write(line.replace(data=line.data.astype(np.float32)), tmp_path / f"{row}.h5")
    tracemalloc.start()
    make_cube(tmp_path, line_spacing_m=0.2, zigzag=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.5 * 30 * 1500 * 256 * 4


def test_a_real_grid_shows_its_two_linear_features(data_dir):
    cube = make_cube(data_dir / "grids/tape", line_spacing_m=0.2)
    assert (cube.x_m[-1], cube.y_m[-1], cube.depth_m) == (pytest.approx(9), pytest.approx(9), None)
    plane = cube.slice(7, 14)
    # Places read off the slices of this grid by a model.
    assert cube.y_m[plane[:, (cube.x_m > 2) & (cube.x_m < 5)].mean(axis=1).argmax()] == pytest.approx(
        5.1, abs=0.5
    )
    assert cube.x_m[plane[(cube.y_m > 2) & (cube.y_m < 5)].mean(axis=0).argmax()] == pytest.approx(
        7.5, abs=0.5
    )
