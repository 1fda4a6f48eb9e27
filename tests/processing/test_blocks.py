"""Long lines, and lines with bad traces."""

import tracemalloc

import numpy as np
import pytest
from scipy import signal
from threadpoolctl import threadpool_info

from gpr import InputError
from gpr import processing as p
from gpr.io.blocks import blocks
from gpr.radargram import ControlPoint, Header, Radargram

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

STEPS = [
    "default",
    "antenna",
    "time_zero",
    "time_zero:per_trace=true",
    "dc",
    "dewow",
    "bandpass",
    "background",
    "background:method=local",
    "gain:method=quiet",
    "background:method=mean",
    "background:method=median",
    "background:method=running",
    "background:method=svd",
    "gain",
    "gain:power=1.5",
    "agc",
    "deconvolve",
    "envelope",
    "crop:from_trace=7,to_ns=20",
    "reverse",
    "stack:traces=3",
    "resample:dt_ns=0.2,dx_m=0.03",
    "distance:mark_spacing_m=5",
    "permittivity:value=7",
    "depth",
    "topography",
    "distance",
    "fk:from_ns_per_m=5",
    "migrate",
    "migrate:method=kirchhoff",
]
POINTS = (ControlPoint(0, 0, 0, 10.0), ControlPoint(500, 9, 0, 10.3), ControlPoint(1199, 24, 0, 10.1))
KNOWN = {"control_points": POINTS, "start_ns": -3.5, "permittivity": 7.0, "marks": (0, 400, 850, 1199)}


@pytest.fixture(scope="module")
def data(scene):
    return scene.busy(1200)


def test_every_step_is_covered():
    assert {step.partition(":")[0] for step in STEPS} >= set(p.STEPS)


@pytest.mark.parametrize("step", STEPS)
def test_blocks_equal_the_whole_line(scene, data, step):
    source = p.background(scene.line(data, **KNOWN)) if "migrate" in step else scene.line(data, **KNOWN)
    line = p.process(p.lazy(source), step)
    count = line.shape[1]
    whole = line.block(0, count)
    pieces = np.hstack([line.traces(start, start + 173) for start in range(0, count, 173)])
    assert (whole.shape, whole.dtype) == (line.shape, np.float32)
    assert np.abs(pieces - whole).max() < (0.01 if step == "migrate" else 1e-5) * np.abs(whole).max()


@pytest.mark.parametrize("step", STEPS)
def test_bad_traces_do_not_spread(scene, data, step):
    bad = data.copy()
    bad[:, 300], bad[:, 500:502], bad[40, 700] = np.nan, 7.0, np.inf
    bad[:, 900] = np.clip(1000 * data[:, 900], -2, 2)
    clean, result = (p.process(scene.line(samples, **KNOWN), step).data for samples in (data, bad))
    assert np.isfinite(result).all()
    changed = np.abs(result - clean).max(axis=0) > 0.02 * np.abs(clean).max()
    assert changed.sum() <= 5


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (256, 1), (9, 40), "dead"])
@pytest.mark.filterwarnings("ignore::gpr.InputWarning")
def test_tiny_and_dead_lines_give_numbers_or_a_message(scene, data, step, shape):
    samples = np.full((64, 30), np.nan) if shape == "dead" else data[: shape[0], : shape[1]]
    try:
        result = p.process(scene.line(samples, start_ns=0.0, permittivity=7.0), step)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert np.isfinite(result.data).all()


def test_dead_traces_stay_blank(scene, data):
    bad = data.copy()
    bad[:, 100:140] = 2000
    assert not p.process(scene.line(bad), ["default", "agc"]).data[:, 100:140].any()


def test_a_folded_chain_equals_its_steps_one_by_one(scene, data):
    line = stepped = scene.line(np.tile(data, 3))
    for step in p.DEFAULT_CHAIN:
        stepped = p.process(stepped, [step])
    assert np.abs(p.process(line).data - stepped.data).max() < 1e-4 * np.abs(stepped.data).max()


@pytest.mark.parametrize("samples", [200, 512, 517, 1024])
def test_bandpass_is_butterworth_both_ways_over_the_trace_and_its_mirror_images(samples):
    noise = np.random.default_rng(0).normal(size=(samples, 300))
    sections = [
        signal.butter(3, mhz, kind, fs=10_000, output="sos") for mhz, kind in ((100, "high"), (1000, "low"))
    ]
    expected = signal.sosfiltfilt(
        np.vstack(sections), np.pad(noise, ((1500, 1500), (0, 0)), "symmetric"), axis=0
    )
    result = p.bandpass(Radargram(noise, dt_ns=0.1, antenna_mhz=400)).data
    assert np.abs(result - expected[1500:-1500]).max() < 1e-5


@pytest.mark.parametrize("window", [3, 64, 201, 5001])
def test_a_running_mean_is_that_of_the_traces_within_its_window(window):
    noise = 1000 + np.random.default_rng(0).normal(size=(64, 300))
    reach = window // 2
    means = [noise[:, max(at - reach, 0) : at + reach + 1].mean(axis=1) for at in range(300)]
    result = p.background(Radargram(noise), method="running", window_traces=window)
    assert result.data == pytest.approx(noise - np.transpose(means), abs=1e-3)


def test_memory_does_not_grow_with_the_line(data):
    class Endless:
        header, shape = Header(dt_ns=0.125, antenna_mhz=400), (256, 200_000)

        def traces(self, start, stop):
            return data[:, np.arange(start, stop) % 1200]

    tracemalloc.start()
    count = sum(block.shape[1] for _, block in blocks(p.process(Endless(), ["default", "agc"])))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 200_000
    assert peak < 0.4 * 256 * 200_000 * 4


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_target_two_traces_wide_is_not_taken_for_a_bad_trace(scene, noise):
    samples = scene.noise(40, noise)
    samples[:, 20:22] += scene.pulse(10)
    assert p.stack(scene.line(samples)).data[80, 10] == pytest.approx(1, abs=0.03)


def test_steps_that_only_move_or_scale_leave_level_traces_alone(scene):
    result = p.process(scene.line(np.ones((9, 1)) * np.arange(1, 7)), ["reverse", "stack", "gain:power=1"])
    assert result.data[8].tolist() == [5.5, 3.5, 1.5]


@pytest.mark.parametrize("samples", [512, 517, 1024])
@pytest.mark.parametrize("steps", [["dewow", "bandpass"], ["deconvolve"], ["time_zero:at_ns=9", "bandpass"]])
def test_a_long_line_is_filtered_as_a_short_one(scene, samples, steps):
    short = np.random.default_rng(0).normal(5, 1, (samples, 4))
    expected = p.process(scene.line(short), steps).data
    repeated = scene.line(np.repeat(short, 3 * samples, axis=1))
    assert np.abs(p.process(repeated, steps).data[:, :: 3 * samples] - expected).max() < 2e-5


def test_blas_is_serial_for_every_block_and_restored_afterwards(data):
    """The writers read ahead on a thread of their own, whose limit must hold too."""

    def blas_threads():
        return {
            pool["filepath"]: pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"
        }

    class Watched:
        header, shape = Header(dt_ns=0.125, antenna_mhz=400), (256, 10_000)

        def traces(self, start, stop):
            seen.append(min(blas_threads().values(), default=1))
            return data[:, np.arange(start, stop) % 1200]

    seen, before = [], blas_threads()
    assert len(list(blocks(p.process(Watched(), "dewow")))) > 1
    assert set(seen) == {1}
    assert blas_threads() == before
