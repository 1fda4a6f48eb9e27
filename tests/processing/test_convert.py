"""The same steps from the command line, a recipe and Python; and the pictures."""

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from PIL import Image

import gpr
from gpr import plot
from gpr import processing as p
from gpr.cli import main

TYPED = ["dewow", "bandpass:low_mhz=150,high_mhz=900", "background:method=mean", "agc:window_ns=8"]
RECIPES = [
    f"format_version = 1\nsteps = {TYPED}\n",
    """\ufeff# A crew's own recipe\r
[[steps]]\r
name = "Dewow"\r
[[steps]]\r
name = "bandpass"\r
low_mhz = 150\r
high-mhz = "900"\r
[[steps]]\r
name = "background"\r
method = "mean"\r
[[steps]]\r
Name = "agc"\r
window_ns = 8.0\r
""",
]


@pytest.fixture
def file(scene, tmp_path):
    path = tmp_path / "拱顶 1.h5"
    gpr.write(scene.line(scene.busy(120).astype(np.float32), marks=(10, 60)), path)
    return path


def convert(*arguments):
    return CliRunner().invoke(main, ["convert", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("text", RECIPES)
def test_command_recipe_and_python_agree(file, tmp_path, text):
    expected = p.bandpass(p.dewow(gpr.read(file)), low_mhz=150, high_mhz=900)
    expected = p.agc(p.background(expected, method="mean"), window_ns=8)
    (tmp_path / "recipe.toml").write_bytes(text.encode())
    ways = {"typed": [f"--step={step}" for step in TYPED], "recipe": ["--recipe", tmp_path / "recipe.toml"]}
    for name, options in ways.items():
        assert convert(file, "-o", tmp_path / name, "--to", "npy", *options).exit_code == 0
        assert np.allclose(np.load(tmp_path / name / "拱顶 1.npy"), expected.data, atol=1e-3)


def test_history_holds_every_value_and_replays(file, tmp_path):
    steps = ["--step=default", "--step=migrate", "--step=depth", "--permittivity=4"]
    assert convert(file, "-o", tmp_path / "a", "--to", "h5", *steps).exit_code == 0
    first = gpr.read(tmp_path / "a" / file.name)
    values = {applied.step: applied.arguments for applied in first.history}
    assert values["bandpass"] == {"low_mhz": 100, "high_mhz": 1000, "order": 3}
    assert values["time_zero"]["at_ns"] == pytest.approx(4 - 0.16 / 0.2998, abs=0.06)
    assert (
        convert(file, "-o", tmp_path / "b", "--to", "h5", "--recipe", tmp_path / "a" / file.name).exit_code
        == 0
    )
    again = gpr.read(tmp_path / "b" / file.name)
    assert np.allclose(again.data, first.data, atol=1e-6)
    assert (again.history, again.dz_m) == (first.history, first.dz_m)


def test_without_steps_the_samples_are_unchanged(file, tmp_path):
    convert(file, "-o", tmp_path / "out", "--to", "npy")
    assert np.array_equal(np.load(tmp_path / "out/拱顶 1.npy"), gpr.read(file).data)


@pytest.mark.parametrize(
    ("step", "hint"),
    [
        ("dewwow", "did you mean dewow?"),
        ("bandpass:low=100", "did you mean low_mhz?"),
        ("agc:window_ns=2,5", "decimals with a point"),
        ("agc:window_ns=nan", "must be a number"),
        ("stack:traces=2.5", "whole number"),
        ("background:method=avg", "one of auto, local, mean"),
        ("distance:mark_spacing_m=0", "mark_spacing_m is"),
    ],
)
def test_a_mistyped_step_is_wrong_usage(file, tmp_path, step, hint):
    result = convert(file, "-o", tmp_path / "out", "--to", "npy", "--step", step)
    assert result.exit_code == 2
    assert hint in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('format_version = 3\nsteps = ["dc"]', "format_version"),
        ("steps = [dc]", "not TOML"),
        ("", "no steps"),
        ('[[step]]\nname = "dc"', "'step' is unknown"),
        ("[[steps]]\nwindow_ns = 3", "step 1 has no name"),
    ],
)
def test_a_faulty_recipe_names_its_fault(tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(gpr.InputError, match=cause):
        p.read_recipe(tmp_path / "r.toml")


def test_a_file_that_a_step_cannot_use_does_not_stop_the_rest(file, tmp_path):
    np.save(tmp_path / "no axes.npy", np.eye(20))
    result = convert(tmp_path, "-o", tmp_path / "out", "--to", "csv", "--step", "dewow")
    assert result.exit_code == 1
    assert "no axes.npy: dewow: the time between samples is unknown" in result.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["拱顶 1.csv"]


def test_a_png_is_processed_unless_raw(file, tmp_path):
    for name, options in {"raw": ["--raw", "--bare"], "bare": ["--bare"], "axes": []}.items():
        assert convert(file, "-o", tmp_path / name, "--to", "png", *options).exit_code == 0
    raw, bare, axes = (
        np.array(Image.open(tmp_path / name / "拱顶 1.png")) for name in ("raw", "bare", "axes")
    )
    assert raw.shape == (256, 120)
    assert raw[32].min() > 240
    assert bare.shape == (228, 120)
    assert abs(np.median(bare[4]) - 128) < 5
    assert axes.shape[1] > 1000


def test_pixels_keep_sign_and_rest_level():
    assert plot.bscan_pixels(np.array([[-2, -1, 0, np.nan, 9]]), (-2, 2)).tolist() == [[0, 64, 128, 128, 255]]


def test_a_small_target_survives_in_the_picture_of_a_very_long_line(scene, tmp_path):
    data = np.zeros((8, 140_000), np.float32) + np.linspace(-1, 1, 8)[:, None]
    data[0, 70_001] = 50
    with pytest.warns(gpr.InputWarning, match="strongest of 3"):
        plot.write_png(scene.line(data), tmp_path / "long.png")
    assert np.flatnonzero(np.array(Image.open(tmp_path / "long.png"))[0] == 255).tolist() == [70_001 // 3]


def drawn(line):
    ax = Figure().subplots()
    plot.draw_bscan(ax, line)
    return ax


def test_depth_axis_follows_the_convention(scene):
    ax = drawn(scene.line(scene.noise(50), start_ns=0.0, permittivity=9.0, antenna_offset_m=1.5))
    ticks = {label.get_text(): label.get_position()[1] for label in ax.child_axes[0].get_yticklabels()}
    assert ticks["1"] == pytest.approx(2 * 1.25 * 3 / 0.299792458)
    assert "uncalibrated" in ax.child_axes[0].get_ylabel()


def test_no_distance_or_depth_is_invented(scene):
    assert not drawn(scene.line(scene.noise(50), start_ns=0.0, permittivity=1.0)).child_axes
    assert not drawn(scene.line(scene.noise(50), permittivity=7.0)).child_axes
    ax = drawn(gpr.Radargram(scene.noise(50)))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Trace", "Sample")
