import json

import numpy as np
import pytest

import gpr
from gpr import processing as p

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def spoiled(scene, data, fault):
    return {
        "clean": lambda: data,
        "wow": lambda: data + 20 + 3 * np.exp(-scene.times / 15),
        "clipped": lambda: np.clip(data, -0.15, 0.15),
        "gained noise": lambda: (data + scene.noise(data.shape[1], 0.01)) * (1 + (scene.times / 8) ** 3),
        "stronger echo": lambda: data - 3 * scene.pulse(15),
    }[fault]()


FAULTS = ["clean", "wow", "clipped", "gained noise", "stronger echo"]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("fault", FAULTS)
def test_direct_wave_is_the_first_strong_arrival(scene, fault, sign):
    data = sign * spoiled(scene, scene.pulse(4.04) + scene.noise(200, 0.002), fault)
    found = p.find_direct_wave(data, scene.dt_ns, scene.mhz)
    assert found.sign == sign
    assert found.time_ns == pytest.approx(4.04, abs=0.01 if fault == "clean" else 0.06)


def test_a_lobe_that_shallow_bars_swell_is_not_the_direct_wave_s_peak(scene):
    found = p.find_direct_wave(scene.pulse(4) - 1.3 * scene.pulse(5.1), scene.dt_ns, scene.mhz)
    assert found.sign == 1
    assert found.time_ns == pytest.approx(4, abs=0.15)


@pytest.mark.parametrize("mhz", [400, 900])
@pytest.mark.parametrize("fault", FAULTS[:4])
def test_frequency_is_estimated(scene, fault, mhz):
    data = spoiled(scene, scene.pulse(4, mhz) + scene.noise(200, 0.002), fault)
    assert p.estimate_antenna_mhz(scene.line(data)) == pytest.approx(mhz, rel=0.2)


def test_estimated_frequency_is_announced_once_and_recorded(scene):
    with pytest.warns(gpr.InputWarning, match="estimated from the spectrum") as caught:
        result = p.process(scene.line(scene.busy(100), antenna_mhz=None))
    assert len(caught) == 1
    assert result.history[0].step == "antenna"
    assert result.history[0].arguments["mhz"] == pytest.approx(400, rel=0.15)


def test_time_zero_is_the_peak_less_the_offset_over_c(scene):
    data = np.tile(scene.pulse(4.04) + 0.3 * scene.pulse(14.04), 5)
    result = p.time_zero(scene.line(data, antenna_offset_m=0.3))
    assert result.start_ns == 0
    expected = scene.pulse(1.0007) + 0.3 * scene.pulse(11.0007)
    assert np.abs(result.data - expected[: len(result.data)]).max() < 0.02


def test_time_zero_per_trace_undoes_jitter(scene):
    jitter = np.random.default_rng(0).uniform(-0.8, 0.8, 101)
    data = 5 + scene.pulse(4 + jitter) + 0.3 * scene.pulse(14 + jitter)
    result = p.time_zero(scene.line(data, antenna_offset_m=0.3), per_trace=True)
    assert np.ptp(result.data, axis=1).max() < 0.02
    assert result.data[:, 0].argmax() * scene.dt_ns == pytest.approx(1.0, abs=0.13)


@pytest.mark.parametrize(
    ("length_m", "amplitude", "at_ns"), [(10, -0.3, 9), (10, -0.3, 16), (12, 0.08, 12), (12, 0.03, 18)]
)
@pytest.mark.parametrize("method", ["auto", "local"])
def test_background_keeps_a_long_gap_and_an_even_back(scene, method, length_m, amplitude, at_ns):
    echo = amplitude * scene.pulse(at_ns) * (np.arange(600) * scene.dx_m < length_m)
    data = scene.antenna() + echo + scene.noise(600, 0.001)
    result = p.background(scene.line(data), method=method).data
    assert result[round(at_ns / scene.dt_ns), :500].mean() == pytest.approx(amplitude, rel=0.25)
    # The direct wave is gone, and no ghost of the gap appears where there is none.
    assert np.abs(result[:44].mean(axis=1)).max() < 0.005
    if length_m < 12:
        assert np.abs(result[:, 500:].mean(axis=1)).max() < 0.25 * abs(amplitude)


@pytest.mark.parametrize("method", ["auto", "local"])
def test_background_removes_ringing_that_recorded_gain_keeps_up(scene, method):
    data = scene.antenna() * np.exp(scene.times / 5) + scene.noise(300, 0.001)
    assert np.abs(p.background(scene.line(data), method=method).data.mean(axis=1)).max() < 0.005


def pours(scene):
    """Six pours of 10 m, each with a ringing of its own."""
    random, after = np.random.default_rng(3), np.maximum(scene.times - scene.direct_ns, 0)
    strength, ghz = random.uniform(-0.1, 0.1, 6), random.uniform(0.3, 0.42, 6)
    ringing = strength * np.exp(-after / 12) * np.sin(2 * np.pi * ghz * after)
    return scene.antenna() + np.repeat(ringing, 500, axis=1) + scene.noise(3000, 0.001)


def test_local_background_removes_each_pour_s_ringing_up_to_its_joints(scene):
    line = scene.line(pours(scene))
    left = {method: p.background(line, method=method).data.std(axis=0) for method in ("auto", "local")}
    assert np.median(left["auto"]) > 0.01
    assert np.count_nonzero(left["local"] > 0.003) < 30


@pytest.mark.parametrize("at_ns", [9, 14, 22])
def test_local_background_keeps_a_20_m_gap_across_pours(scene, at_ns):
    data = pours(scene)
    data[:, 700:1700] -= 0.3 * scene.pulse(at_ns)
    row = p.background(scene.line(data), method="local").data[round(at_ns / scene.dt_ns)]
    assert row[700:1700] == pytest.approx(-0.3, abs=0.1)
    assert np.quantile(np.abs(np.r_[row[:700], row[1700:]]), 0.9) < 0.03


def test_local_background_keeps_a_long_gap_that_is_weaker_than_the_ringing(scene):
    data = scene.antenna() + scene.noise(3000, 0.001)
    data[:, 700:1700] += 0.015 * scene.pulse(10)
    result = p.background(scene.line(data), method="local").data
    assert result[80, 700:1700].mean() == pytest.approx(0.015, rel=0.15)


def test_local_background_keeps_a_long_gap_of_water_that_rings_on(scene):
    data = scene.antenna() + scene.noise(3000, 0.001)
    water = sum(0.3 * (-0.75) ** bounce * scene.pulse(10 + 2.8 * bounce) for bounce in range(8))
    data[:, 700:1700] += water
    result = p.background(scene.line(data), method="local").data
    assert result[:, 700:1700].mean(axis=1) == pytest.approx(water[:, 0], abs=0.02)


def test_the_default_chain_leaves_no_flat_stripes_on_a_real_line(data_dir):
    result = p.process(gpr.read(data_dir / "radar/mala/matgpr/DAT_0097.rd3"))
    rows = slice(round(55 / result.dt_ns), round(110 / result.dt_ns))
    assert np.abs(result.data[rows].mean(axis=1)).max() < 0.7 * result.data[rows].std()


def test_the_default_chain_leaves_a_long_tail_of_noise_faint(data_dir):
    result = p.process(gpr.read(data_dir / "radar/sns_dt1/gprpy-comoffs/XLINE00.DT1")).data
    assert result[750:].std() < 0.12 * result[50:250].std()


def clutter(scene, traces):
    pulses = scene.pulse(scene.times.T)
    return pulses @ scene.noise(traces) / np.linalg.norm(pulses[128])


def test_gain_undoes_a_decay_and_ignores_a_long_reflector(scene):
    decay = np.exp(-scene.times / 8)
    data = clutter(scene, 400) * decay
    gain = p.decay_gain(data, scene.dt_ns, scene.mhz)
    assert gain[120] / gain[40] == pytest.approx(np.exp(10 / 8), rel=0.25)
    uneven = 10 * decay[96] * scene.pulse(12 + 0.5 * np.sin(np.arange(400) / 30))
    with_reflector = p.decay_gain(data + uneven, scene.dt_ns, scene.mhz)
    assert with_reflector[96] / with_reflector[40] == pytest.approx(gain[96] / gain[40], rel=0.25)


def test_gain_leaves_the_noise_floor_under_the_echoes(scene):
    data = clutter(scene, 400) * np.exp(-scene.times / 3) + scene.noise(400, 0.01)
    result = p.gain(scene.line(data)).data
    assert result[200:].std() < 0.5 * result[10:60].std()
    assert np.array_equal(np.sign(result), np.sign(data))


def test_the_resampling_matrix_is_the_step(scene):
    line = scene.line(scene.busy(20))
    matrix = p.resample_matrix(256, 0.125, 0.25 * np.arange(128))
    assert np.allclose(matrix @ line.data, p.resample(line, dt_ns=0.25).data, atol=1e-5)


def test_sample_is_spread_finite_and_live(scene):
    data = scene.pulse(4) + np.arange(5000)
    data[:, :1000], data[:, 2000:2500], data[7] = 3, np.nan, np.inf
    sample = p.sample_traces(scene.line(data), 100)
    assert sample.dtype == np.float32
    assert np.isfinite(sample).all()
    assert 60 < sample.shape[1] < 80
    assert 1000 <= sample[-1].min() < 1500
    assert sample[-1].max() == 4999


@pytest.mark.filterwarnings("ignore::gpr.InputWarning")
def test_real_profiles(data_dir):
    """The pulse is near or under the nominal frequency, and the direct wave is gone from the result."""
    expected = json.loads((data_dir / "radar/expected.json").read_text(encoding="utf-8"))
    # These two hold no survey with the antenna named in their headers; the third is a WARR sounding.
    odd = ("DZXDEMO", "3333", "warr")
    names = [n for n in expected if n.startswith(("gssi", "mala", "sns")) and not any(o in n for o in odd)]
    assert len(names) >= 10
    for name in names:
        line = gpr.read(data_dir / "radar" / name)
        if nominal := expected[name].get("antenna_mhz"):
            assert 0.45 < p.estimate_antenna_mhz(line) / nominal < 1.15, name
        result = p.process(line)
        assert np.isfinite(result.data).all(), name
        common = np.abs(np.median(result.data[:4], axis=1)).max()
        assert common < 0.02 * np.ptp(np.median(line.data, axis=1)), name
