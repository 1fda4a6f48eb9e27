"""Each step against theory or SciPy."""

from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage, signal

import gpr
from gpr import InputError
from gpr import processing as p
from gpr.radargram import Radargram
from gpr.simulate.solver import Grid, Sweep, solve

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_dc(scene):
    result = p.dc(scene.line(scene.pulse(9) + np.arange(4)))
    assert np.allclose(result.data, scene.pulse(9), atol=1e-5)


def test_dewow_is_a_gaussian_running_mean_subtracted(scene):
    data = scene.noise(5) + 10 * np.exp(-scene.times / 20)
    expected = data - ndimage.gaussian_filter1d(data, 32 / 2.35482, axis=0, truncate=8)
    assert np.allclose(p.dewow(scene.line(data), window_ns=4).data, expected, atol=1e-4)


def test_bandpass_is_butterworth_forwards_and_backwards(scene):
    data = np.random.default_rng(0).normal(size=(2000, 3))
    sections = np.vstack(
        [signal.butter(4, 200, "high", fs=8000, output="sos"), signal.butter(4, 900, fs=8000, output="sos")]
    )
    result = p.bandpass(scene.line(data), low_mhz=200, high_mhz=900, order=4).data
    assert np.allclose(result[300:-300], signal.sosfiltfilt(sections, data, axis=0)[300:-300], atol=1e-4)


def test_bandpass_follows_the_instrument_profile(scene):
    arguments = p.bandpass(scene.line(scene.noise(2), instrument="tgri")).history[0].arguments
    assert (arguments["low_mhz"], arguments["high_mhz"]) == (100, 500)


@pytest.mark.parametrize(("method", "average"), [("mean", np.mean), ("median", np.median)])
def test_plain_backgrounds(scene, method, average):
    data = scene.busy(300)
    expected = data - average(data, axis=1, keepdims=True)
    assert np.allclose(p.background(scene.line(data), method=method).data, expected, atol=1e-5)


def test_running_background(scene):
    data = scene.busy(300)
    result = p.background(scene.line(data), method="running", window_traces=41).data
    assert np.allclose(result[:, 20:-20], (data - ndimage.uniform_filter1d(data, 41))[:, 20:-20], atol=1e-5)


def test_svd_background(scene):
    data = scene.busy(300) * np.linspace(1, 2, 300)
    left, values, right = np.linalg.svd(data, full_matrices=False)
    expected = (left[:, 2:] * values[2:]) @ right[2:]
    assert np.allclose(p.background(scene.line(data), method="svd", components=2).data, expected, atol=1e-4)


@pytest.mark.parametrize("unit", [1e-25, 1, 1e25])
def test_agc_divides_by_the_running_rms_however_weak_the_trace_becomes(scene, unit):
    data = scene.noise(4) * np.exp(-scene.times / 6)
    window = signal.windows.hann(65)
    expected = data / np.sqrt(ndimage.convolve1d(data**2, window / window.sum(), axis=0))
    assert np.allclose(p.agc(scene.line(unit * data), window_ns=4).data[32:-32], expected[32:-32], rtol=0.03)


def test_power_and_exponential_gain(scene):
    line = scene.line(np.cos(scene.times), start_ns=-2.0)
    after_ns = scene.times - 2
    powered = p.gain(line, power=1.5).data
    assert np.isfinite(powered).all()
    assert np.allclose(powered[17:], line.data[17:] * after_ns[17:] ** 1.5)
    assert np.allclose(p.gain(line, db_per_ns=2).data, line.data * 10 ** (np.maximum(after_ns, 0) / 10))


def test_envelope_of_a_tone_burst(scene):
    bell = np.exp(-(((scene.times - 16) / 4) ** 2))
    result = p.envelope(scene.line(bell * np.sin(2 * np.pi * 0.6 * scene.times)))
    assert np.allclose(result.data, bell, atol=1e-4)


def test_deconvolution_removes_a_reverberation(scene):
    primaries = scene.pulse(np.linspace(3, 6, 20))
    data = sum((-0.5) ** bounce * np.roll(primaries, 40 * bounce, axis=0) for bounce in range(5))
    result = p.deconvolve(scene.line(data), gap_ns=4, length_ns=3).data
    assert np.abs(result - primaries).max() < 0.05


def test_spiking_deconvolution_inverts_a_minimum_phase_pulse(scene):
    spikes = np.zeros((256, 1))
    spikes[30] = 1
    data = signal.lfilter([1], [1, -1.6, 0.8], spikes, axis=0)
    result = p.deconvolve(scene.line(data), gap_ns=0, length_ns=1, noise=0).data
    assert np.allclose(result, spikes, atol=1e-3)


def dipping(scene, ns_per_m):
    along_m = scene.dx_m * np.arange(-200, 200)
    return scene.pulse(16 + ns_per_m * along_m) * np.exp(-((along_m / 1.2) ** 2))


@pytest.mark.parametrize(
    ("arguments", "kept", "removed"),
    [
        ({}, 8, 35),
        ({"from_ns_per_m": 3, "to_ns_per_m": 11}, 0, -6.7),
        ({"from_ns_per_m": 3, "dip": "down"}, -7, 7),
        ({"to_ns_per_m": 4, "keep": True}, 1, 9),
    ],
)
def test_fk_separates_slopes(scene, arguments, kept, removed):
    window = np.exp(-(((scene.times - 16) / 9) ** 4))
    wanted, unwanted = window * dipping(scene, kept), window * dipping(scene, removed)
    assert np.linalg.norm(p.fk(scene.line(wanted), **arguments).data - wanted) < 0.1 * np.linalg.norm(wanted)
    assert np.linalg.norm(p.fk(scene.line(unwanted), **arguments).data) < 0.15 * np.linalg.norm(unwanted)


def test_crop_reverse_and_stack_keep_axes_and_marks(scene):
    data = scene.busy(101)
    line = scene.line(data, marks=(5, 30, 99), start_ns=-1.0)
    cropped = p.crop(line, from_ns=2, to_ns=10, from_m=0.2, to_m=1)
    assert np.allclose(cropped.data, data[24:89, 10:51])
    assert (cropped.start_ns, cropped.marks) == (2, (20,))
    turned = p.reverse(line)
    assert np.allclose(turned.data, data[:, ::-1])
    assert turned.marks == (1, 70, 95)
    stacked = p.stack(line, traces=4)
    assert np.allclose(stacked.data[:, :25], data[:, :100].reshape(256, 25, 4).mean(axis=2), atol=1e-6)
    assert np.allclose(stacked.data[:, 25], data[:, 100])
    assert (stacked.dx_m, stacked.marks) == (0.08, (1, 7, 24))


def test_resampling_keeps_the_band_and_does_not_alias(scene):
    def field(times, along_m):
        return np.sin(2 * np.pi * 0.4 * times + 3 * along_m)

    along_m = 0.02 * np.arange(300)
    too_fine = np.sin(2 * np.pi * 3 * scene.times) + np.sin(2 * np.pi * 20 * along_m) * np.cos(scene.times)
    line = scene.line(field(scene.times, along_m) + too_fine, marks=(100,))
    result = p.resample(line, dt_ns=0.3, dx_m=0.05)
    assert (result.shape, result.marks) == ((107, 120), (40,))
    expected = field(0.3 * np.arange(107)[:, None], 0.05 * np.arange(120))
    assert np.abs(result.data - expected)[8:-8, 8:-8].max() < 0.01


def test_distance_from_marks_evens_out_the_pace(scene):
    marks = (10, 110, 240, 330)
    true_m = np.interp(np.arange(350), marks, (0, 5, 10, 15))
    result = p.distance(
        scene.line(scene.pulse(8 + true_m), dx_m=None, marks=marks), mark_spacing_m=5, dx_m=0.05
    )
    assert (result.dx_m, result.marks) == (0.05, (0, 100, 200, 300))
    assert np.abs(result.data - scene.pulse(8 + 0.05 * np.arange(301))).max() < 0.02


@pytest.mark.parametrize(
    ("marks", "cause"),
    [((0, 50, 150, 200, 250), "missed"), ((0, 50, 52, 100, 150), "doubled"), ((3,), "two")],
)
def test_doubtful_marks_give_no_distance(scene, marks, cause):
    with pytest.raises(InputError, match=cause):
        p.distance(scene.line(scene.noise(260), marks=marks), mark_spacing_m=5)


def test_depth_allows_for_the_offset(scene):
    # 0.2 m under antennas 0.3 m apart is a path of 0.5 m: 5.003 ns at a permittivity of 9.
    line = scene.line(scene.pulse(4 + 5.003), start_ns=-4.0, antenna_offset_m=0.3)
    result = p.depth(line, permittivity=9, dz_m=0.002)
    assert (result.dt_ns, result.data.argmax()) == (None, 100)
    assert p.permittivity(line, time_ns=5.003, thickness_m=0.2).permittivity == pytest.approx(9, rel=1e-3)


@pytest.mark.parametrize("step", ["depth", "migrate"])
def test_an_untouched_dial_gives_no_depth(scene, step):
    line = scene.line(scene.noise(20), start_ns=0.0, permittivity=1.0)
    with pytest.raises(InputError, match="not plausible"):
        p.process(line, step)
    assert p.process(line, ["permittivity:value=3.2", step]).permittivity == 3.2


@pytest.mark.parametrize("offset_m", [0, 0.16])
@pytest.mark.parametrize("method", ["stolt", "kirchhoff"])
def test_a_point_migrates_to_a_point(scene, method, offset_m):
    data = scene.point(301, 3.0, 0.6, 7, offset_m, zero_ns=2)
    line = scene.line(data, start_ns=-2.0, antenna_offset_m=offset_m)
    result = p.process(line, [f"migrate:method={method},permittivity=7", "depth:dz_m=0.005", "envelope"]).data
    row, column = np.unravel_index(result.argmax(), result.shape)
    assert column == 150
    assert row * 0.005 == pytest.approx(0.6, abs=0.011)
    energy = result**2
    assert energy[:, 140:161].sum() > 0.97 * energy.sum()
    assert (data[:, 140:161] ** 2).sum() < 0.5 * (data**2).sum()


@pytest.mark.parametrize("method", ["stolt", "kirchhoff"])
@pytest.mark.parametrize("degrees", [0, 25])
def test_migration_steepens_a_plane_from_sine_to_tangent(scene, method, degrees):
    along_m, angle, ns_per_m = 0.02 * np.arange(-200, 201), np.radians(degrees), 2 * 3 / 0.299792458
    recorded = scene.pulse(ns_per_m * (0.7 * np.cos(angle) + along_m * np.sin(angle)))
    line = scene.line(recorded, start_ns=0.0, antenna_offset_m=0.0)
    result = p.migrate(line, method=method, permittivity=9).data
    expected = scene.pulse(ns_per_m * (0.7 + along_m * np.tan(angle)), mhz=400 * np.cos(angle))
    assert np.abs(result - expected)[60:170, 190:211].max() < 0.08


@pytest.mark.parametrize(("value", "depth_m"), [(4, 0.5), (7, 0.3), (12, 0.6)])
def test_permittivity_from_a_hyperbola(scene, value, depth_m):
    echo = -0.2 * scene.point(300, 3.013, depth_m, value, 0.16, zero_ns=4 - 0.16 / 0.299792458)
    line = p.process(scene.line(scene.antenna() + echo + scene.noise(300, 0.02)))
    rough_ns = 0.5 + 2 * np.hypot(depth_m, 0.08) * value**0.5 / 0.3
    fit = p.fit_hyperbola(line, 3.08, rough_ns, paths="straight")
    assert fit.permittivity == pytest.approx(value, rel=0.03)
    assert (fit.at_m, fit.depth_m) == pytest.approx((3.013, depth_m), abs=0.015)


def test_a_clean_textbook_hyperbola_is_recognised(scene):
    line = scene.line(scene.point(300, 3, 0.5, 6, zero_ns=2), start_ns=-2.0, antenna_offset_m=0.0)
    assert p.permittivity(line, at_m=3, time_ns=8).permittivity == pytest.approx(6, rel=0.01)


@pytest.mark.parametrize(("value", "depth_m"), [(6, 0.25), (10, 0.5)])
def test_a_full_wave_point_gives_its_permittivity_and_migrates_to_a_point(value, depth_m):
    ground, steel = np.ones((90, 400)), np.zeros((90, 400), bool)
    ground[10:], steel[10 + round(depth_m / 0.01), 200] = value, True
    grid = Grid(0.01, ground, np.zeros(ground.shape), steel)
    sweep = Sweep(
        400, 24, row=9, first_column=32, n_traces=81, step_cells=4, offset_cells=16, reach_cells=100
    )
    raw = Radargram(solve(grid, sweep), dt_ns=grid.step_ns, dx_m=0.04, antenna_mhz=400, antenna_offset_m=0.16)
    apex = f"at_m=1.55,time_ns={2 * np.hypot(depth_m, 0.08) * value**0.5 / 0.3 + 0.4}"
    line = p.process(raw, ["resample:dt_ns=0.1", "default", f"permittivity:{apex}"])
    assert line.permittivity == pytest.approx(value, rel=0.03)
    image = p.process(line, ["migrate", "depth:dz_m=0.01", "envelope"]).data
    assert np.unravel_index(image.argmax(), image.shape) == pytest.approx((100 * depth_m, 40), abs=2)
    assert np.count_nonzero(image.max(axis=0) > image.max() / 2) <= 5


@pytest.mark.parametrize("flat", [0, 1])
def test_noise_and_flat_echoes_are_no_hyperbola(scene, flat):
    line = p.bandpass(scene.line(scene.noise(300, 0.05) + flat * scene.pulse(10), start_ns=0.0))
    with pytest.raises(InputError, match="no clear hyperbola"):
        p.fit_hyperbola(line, 3, 10)


def test_the_crossing_tails_of_a_row_of_bars_are_no_hyperbola():
    raw = gpr.read(Path(gpr.__file__).with_name("demo") / "crown-1.DZT")
    line = p.process(raw, ["time_zero", "dewow", "background"])
    assert p.fit_hyperbola(line, 7.67, 9.2).permittivity == pytest.approx(7.2, rel=0.06)
    for tail in ((6.78, 4.8), (9.66, 4.0)):  # these would fit as 62 and 15
        with pytest.raises(InputError, match="no clear hyperbola"):
            p.fit_hyperbola(line, *tail)
