import numpy as np
import pytest

from gpr.errors import InputError
from gpr.lining.bscan import Scale
from gpr.lining.image_bscan import ImageBScan, plot_area
from gpr.lining.radar_bscan import RadarBScan
from gpr.radargram import Radargram
from gpr.simulate.solver import ricker


def line_with_a_gap(dt_ns=0.1, dx_m=0.02, delay_ns=4.0, gap_m=(1, 11)):
    """12 m with a direct wave, and 10 ns later a level echo of the opposite sign."""
    time_ns, x_m = np.arange(0, 50, dt_ns)[:, None] - delay_ns, np.arange(0, 12, dx_m) + dx_m / 2
    data = ricker(time_ns, 400) - 0.2 * ricker(time_ns - 10, 400) * ((x_m > gap_m[0]) & (x_m < gap_m[1]))
    return Radargram(1000 * data, dt_ns=dt_ns, dx_m=dx_m, antenna_mhz=400)


def pixels(line):
    picture = RadarBScan(line, Scale())
    return picture.pixels(0, picture.width).astype(int)


def test_a_gap_under_most_of_the_line_keeps_its_place_and_sign():
    picture = RadarBScan(line_with_a_gap(), Scale())
    middle = picture.pixels(0, picture.width)[:, picture.width // 2, 1]
    darkest = 20 + middle[20:].argmin()
    assert picture.down.index_at(darkest + 0.5) * 0.1 == pytest.approx(14, abs=picture.row_ns)
    assert middle[darkest] < 70
    assert picture.timing.zero_ns == pytest.approx(4 - 0.16 / 0.2998, abs=0.05)


def test_the_picture_does_not_depend_on_the_instrument_s_sign_scale_delay_or_sampling():
    other = line_with_a_gap(dt_ns=0.043, dx_m=0.01, delay_ns=7.3, gap_m=(4, 7))
    difference = pixels(other.replace(data=5000 - 37 * other.data)) - pixels(line_with_a_gap(gap_m=(4, 7)))
    assert np.abs(difference).mean() < 0.5


def test_dead_traces_show_nothing_whatever_value_they_rest_at():
    def with_dead_traces(value):
        data = line_with_a_gap().data.copy()
        data[:, 20:30] = value
        return pixels(line_with_a_gap().replace(data=data))

    np.testing.assert_array_equal(with_dead_traces(-32768), with_dead_traces(0))


def test_stretches_equal_the_whole():
    picture = RadarBScan(line_with_a_gap(), Scale())
    parts = np.hstack([picture.pixels(0, 31), picture.pixels(31, picture.width)])
    assert np.abs(parts - pixels(line_with_a_gap())).max() <= 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"dx_m": 50.0}, "too sparse"), ({"dt_ns": None}, "dt-ns"), ({"data": np.zeros((500, 9))}, "no signal")],
)
def test_a_line_that_cannot_be_pictured_is_refused_with_the_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        RadarBScan(line_with_a_gap().replace(**change), Scale())


def test_a_given_sign_turns_the_picture_over():
    usual, turned = (RadarBScan(line_with_a_gap(), Scale(), sign).pixels(0, 50) for sign in (None, -1))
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
    picture = ImageBScan(plot_on_paper(), Scale())
    assert picture.along.index_at([0, picture.drawn_columns]) == pytest.approx([89.5, 689.5])
    assert picture.down.index_at([0, 96]) == pytest.approx([24.5, 144.5])
    bare = ImageBScan(plot_on_paper()[25:145, 90:690], Scale())
    np.testing.assert_array_equal(picture.pixels(0, 640), bare.pixels(0, 640))


def test_an_image_looks_the_same_in_8_and_in_16_bits():
    eight = plot_on_paper().round()
    a, b = (ImageBScan(grey, Scale()).pixels(0, 640).astype(int) for grey in (eight - 128, 257 * eight))
    assert np.abs(a - b).max() <= 1


def test_a_tiny_image_is_refused():
    with pytest.raises(InputError, match="no B-scan"):
        ImageBScan(np.zeros((8, 300)), Scale())
