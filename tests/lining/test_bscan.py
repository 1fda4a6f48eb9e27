import numpy as np
import pytest
from scipy.signal import hilbert

from gpr.errors import InputError
from gpr.lining.bscan import RECIPES, Scale
from gpr.lining.image_bscan import ImageBScan, plot_area
from gpr.lining.radar_bscan import RadarBScan
from gpr.lining.stored_bscan import open_bscan, save_bscan
from gpr.radargram import Radargram
from gpr.simulate.solver import ricker

SCALE = Scale("lining-2")


def line_with_a_gap(dt_ns=0.1, dx_m=0.02, delay_ns=4.0, gap_m=(1, 11)):
    """12 m with a direct wave, and 10 ns later a level echo of the opposite sign."""
    time_ns, x_m = np.arange(0, 50, dt_ns)[:, None] - delay_ns, np.arange(0, 12, dx_m) + dx_m / 2
    data = ricker(time_ns, 400) - 0.2 * ricker(time_ns - 10, 400) * ((x_m > gap_m[0]) & (x_m < gap_m[1]))
    return Radargram(1000 * data, dt_ns=dt_ns, dx_m=dx_m, antenna_mhz=400)


def pixels(line):
    bscan = RadarBScan(line, SCALE)
    return bscan.pixels(0, bscan.width).astype(int)


def test_a_gap_under_most_of_the_line_keeps_its_place_and_sign():
    bscan = RadarBScan(line_with_a_gap(), SCALE)
    middle = bscan.pixels(0, bscan.width)[:, bscan.width // 2, 1]
    darkest = 20 + middle[20:].argmin()
    assert bscan.down.index_at(darkest + 0.5) * 0.1 == pytest.approx(14, abs=bscan.row_ns)
    assert middle[darkest] < 70
    assert bscan.timing.zero_ns == pytest.approx(4 - 0.16 / 0.2998, abs=0.05)


def test_the_b_scan_does_not_depend_on_the_instrument_s_sign_scale_delay_or_sampling():
    other = line_with_a_gap(dt_ns=0.043, dx_m=0.01, delay_ns=7.3, gap_m=(4, 7))
    difference = pixels(other.replace(data=5000 - 37 * other.data)) - pixels(line_with_a_gap(gap_m=(4, 7)))
    assert np.abs(difference).mean() < 0.5


@pytest.mark.parametrize("degrees", [45, 90, 200])
def test_an_echo_is_drawn_alike_whatever_the_wavelet_s_phase(degrees):
    line = line_with_a_gap(gap_m=(4, 7))
    turned = line.replace(data=(hilbert(line.data, axis=0) * np.exp(1j * np.radians(degrees))).real)
    a, b = (pixels(each)[20:50, 150, 1] - 128 for each in (line, turned))
    assert np.corrcoef(a, b)[0, 1] > 0.95


def test_ringing_that_changes_at_a_joint_does_not_bury_a_weaker_echo():
    line = line_with_a_gap(gap_m=(2, 3))
    time_ns = np.arange(500)[:, None] * 0.1
    ringing = 500 * np.sin(2 * np.pi * time_ns / 2.9) * (time_ns > 6) * np.exp(-time_ns / 40)
    noise = np.random.default_rng(0).normal(0, 3, (500, 1800))
    data = np.hstack([line.data + ringing, np.tile(line.data[:, :1], 1200) - ringing]) + noise
    echoes = np.abs(pixels(line.replace(data=data))[28:38, :, 0] - 128)
    assert echoes[:, 60:80].mean() > 3 * echoes[:, 120:280].mean()


def test_a_b_scan_stored_by_the_first_recipe_is_drawn_again_by_the_second(tmp_path):
    line = line_with_a_gap(gap_m=(4, 7))
    first = RadarBScan(line, Scale(RECIPES[0]))
    save_bscan(first.pixels(0, first.width), tmp_path / "a.png", RECIPES[0])
    again = open_bscan(tmp_path / "a.png", SCALE)
    assert again.width == pytest.approx(first.width, abs=1)
    redrawn, direct = again.pixels(0, 300), pixels(line)[:, :300]
    assert np.corrcoef(redrawn[15:60, :, 1].ravel(), direct[15:60, :, 1].ravel())[0, 1] > 0.9
    assert again.down.position_of(32) == pytest.approx(32.5, abs=0.5)  # so its boxes stay on their echoes


def test_dead_traces_show_nothing_whatever_value_they_rest_at():
    def with_dead_traces(value):
        data = line_with_a_gap().data.copy()
        data[:, 20:30] = value
        return pixels(line_with_a_gap().replace(data=data))

    np.testing.assert_array_equal(with_dead_traces(-32768), with_dead_traces(0))


@pytest.mark.parametrize("recipe", RECIPES)
def test_stretches_equal_the_whole(recipe):
    data = np.tile(line_with_a_gap().data, 4) + np.random.default_rng(0).normal(0, 20, (500, 2400))
    bscan = RadarBScan(line_with_a_gap().replace(data=data), Scale(recipe))
    parts = np.hstack([bscan.pixels(0, 31), bscan.pixels(31, 651), bscan.pixels(651, bscan.width)])
    assert np.abs(parts - bscan.pixels(0, bscan.width).astype(int)).max() <= 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"dx_m": 50.0}, "too sparse"), ({"dt_ns": None}, "dt-ns"), ({"data": np.zeros((500, 9))}, "no signal")],
)
def test_a_line_that_cannot_be_drawn_is_refused_with_the_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        RadarBScan(line_with_a_gap().replace(**change), SCALE)


def test_a_given_sign_turns_the_b_scan_over():
    usual, turned = (RadarBScan(line_with_a_gap(), SCALE, sign).pixels(0, 50) for sign in (None, -1))
    assert np.abs(usual[..., :2].astype(int) + turned[..., :2] - 256).max() <= 1


def plot_on_paper():
    """A 120 x 600 plot with a white band, inside margins with axes and a caption."""
    rng = np.random.default_rng(0)
    page = np.full((180, 800), 255.0)
    page[25:145, 90:690] = rng.normal(128, 35, (120, 600)).clip(0, 255)
    page[25:145, 300:304] = 255
    page[20:150, 40] = page[15, 40:760] = page[165:172, 300:380:2] = 0
    return page


def test_an_image_s_axes_and_margins_are_left_out_and_its_pixels_keep_their_places():
    assert plot_area(plot_on_paper()) == (slice(25, 145), slice(90, 690))
    bscan = ImageBScan(plot_on_paper(), SCALE)
    assert bscan.along.index_at([0, bscan.drawn_columns]) == pytest.approx([89.5, 689.5])
    assert bscan.down.index_at([0, 96]) == pytest.approx([24.5, 144.5])
    bare = ImageBScan(plot_on_paper()[25:145, 90:690], SCALE)
    np.testing.assert_array_equal(bscan.pixels(0, 640), bare.pixels(0, 640))


def test_an_image_looks_the_same_in_8_and_in_16_bits():
    eight = plot_on_paper().round()
    a, b = (ImageBScan(grey, SCALE).pixels(0, 640).astype(int) for grey in (eight - 128, 257 * eight))
    assert np.abs(a - b).max() <= 1


def test_a_tiny_image_is_refused():
    with pytest.raises(InputError, match="no B-scan"):
        ImageBScan(np.zeros((8, 300)), SCALE)
