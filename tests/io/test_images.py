"""Images of B-scans, as programs draw them and people save them."""

import imagecodecs
import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal
from PIL import Image, ImageDraw

import gpr
from gpr.inputs import expand
from gpr.io.discovery import is_bscan
from gpr_utils.pixels import stored_pixels

pytestmark = pytest.mark.filterwarnings("error::gpr.errors.InputWarning")


def ricker(periods):
    return (1 - 2 * (np.pi * periods) ** 2) * np.exp(-((np.pi * periods) ** 2))


def section():
    """A direct wave and three hyperbolas, from -1 to 1."""
    row, column = np.mgrid[:160, :240]
    echoes = ricker((row - 18) / 14)
    for at, depth, strength in ((50, 60, -0.9), (130, 90, 0.7), (190, 50, -0.5)):
        arrival = np.hypot(depth, 1.2 * (column - at))
        echoes += strength * (depth / arrival) ** 2 * ricker((row - arrival) / 14)
    return np.clip(1.4 * echoes, -1, 1)


SECTION = section()
MAKERS = {
    name: LinearSegmentedColormap.from_list(name, name.split())
    for name in ("blue gray red", "cyan blue black red yellow", "black purple red orange white")
}


def coloured(palette):
    return (MAKERS.get(palette) or colormaps[palette])(SECTION / 2 + 0.5, bytes=True)[..., :3]


def likeness(data):
    return np.corrcoef(data.ravel(), SECTION.ravel())[0, 1]


def photograph():
    """Shapes of all sizes that hide one another, which gives the spectrum of natural scenes."""
    rng, image = np.random.default_rng(0), Image.new("RGB", (320, 240), "grey")
    for radius in np.sort(6 / rng.uniform(0.001, 1, 600) ** 0.5)[::-1]:
        colour = np.clip(rng.integers(30, 220) + rng.integers(-25, 25, 3), 0, 255)
        x, y = rng.uniform(0, image.size)
        ImageDraw.Draw(image).ellipse((x - radius, y - radius, x + radius, y + radius), tuple(colour))
    return image


@pytest.mark.parametrize(("name", "least"), [("a.png", 0.99), ("a.jpg", 0.97)])
@pytest.mark.parametrize("palette", ["jet", "seismic", "rainbow", "hot", "viridis", *MAKERS])
def test_a_palette_is_undone(tmp_path, palette, name, least):
    Image.fromarray(coloured(palette)).save(tmp_path / name, quality=80)
    assert likeness(gpr.read(tmp_path / name).data) > least
    assert is_bscan(tmp_path / name)


@pytest.mark.parametrize(
    ("palette", "paper", "name"),
    [("jet", "white", "a.jpg"), ("seismic", "white", "a.jpg"), ("hot", "black", "a.png")],
)
def test_axes_and_a_colour_bar_stay_paper_round_the_plot(tmp_path, palette, paper, name):
    figure = Figure((4, 2.5), dpi=100, facecolor=paper)
    axes = figure.add_axes((60 / 400, 50 / 250, 240 / 400, 160 / 250))
    drawn = axes.imshow(SECTION, palette, vmin=-1, vmax=1, aspect="auto", interpolation="nearest")
    axes.tick_params(colors="grey")
    axes.spines[:].set_color("grey")
    figure.colorbar(drawn, figure.add_axes((0.8, 0.2, 0.03, 0.64)))
    figure.savefig(tmp_path / name)
    data = gpr.read(tmp_path / name).data
    assert data.shape == (250, 400)
    assert np.corrcoef(data[43:197, 63:297].ravel(), SECTION[3:-3, 3:-3].ravel())[0, 1] > 0.97
    assert abs(np.median(data[43:197, 63:297])) < 8
    assert np.median(data[:30]) > 120
    assert is_bscan(tmp_path / name)


def test_grid_lines_on_a_palette_are_no_echoes(tmp_path):
    pixels = coloured("jet")
    pixels[20::40] = pixels[:, 20::40] = 255
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert likeness(gpr.read(tmp_path / "a.png").data) > 0.98


def test_grey_with_coloured_notes_keeps_its_levels(tmp_path):
    pixels = coloured("gray")
    pixels[100:106] = (255, 0, 0)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert_array_equal(gpr.read(tmp_path / "a.png").data[:100] + 128, pixels[:100, :, 0])


@pytest.mark.parametrize("encode", [imagecodecs.png_encode, imagecodecs.tiff_encode])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_twelve_bits_in_a_16_bit_file_keep_every_level(tmp_path, encode, channels):
    levels = np.rint(2048 + 2047 * SECTION).astype("u2")
    pixels = np.dstack([levels] * min(channels, 3) + [np.full_like(levels, 65535)] * (channels == 4))
    extra = {"photometric": "rgb"} if encode is imagecodecs.tiff_encode and channels > 1 else {}
    (tmp_path / "a.img").write_bytes(encode(pixels.squeeze(), **extra))
    assert_array_equal(gpr.read(tmp_path / "a.img").data, levels - 2048.0)


def test_a_twelve_bit_palette_is_undone(tmp_path):
    pixels = coloured("jet").astype("u2") * 16 + 7
    (path := tmp_path / "a.png").write_bytes(imagecodecs.png_encode(pixels))
    with Image.open(path) as file:
        assert_array_equal(stored_pixels(file, path), pixels)
    assert likeness(gpr.read(path).data) > 0.99


def test_photographs_documents_and_blanks_are_no_b_scans(tmp_path):
    page = Image.new("L", (300, 400), "white")
    ImageDraw.Draw(page).multiline_text((20, 20), "Lining record, crown, DK12+400 to DK12+440\n" * 24)
    for image in (photograph(), photograph().convert("L"), page, Image.new("L", (64, 64), 128)):
        image.save(tmp_path / "a.jpg")
        assert not is_bscan(tmp_path / "a.jpg")
    photograph().save(tmp_path / "a.jpg")
    with pytest.warns(gpr.InputWarning, match="read by brightness"):
        gpr.read(tmp_path / "a.jpg")


def test_beside_radar_files_images_are_not_lines(make):
    for name in ("a.png", "photos/b.png"):
        (make.folder / name).parent.mkdir(exist_ok=True)
        Image.fromarray(coloured("gray")).save(make.folder / name)
    assert [item.name for item in expand([make.folder])] == ["a.png", "photos/b.png"]
    make.dzt("raw/a.DZT")
    assert [item.name for item in expand([make.folder])] == ["raw/a.DZT"]
    assert len(expand([make.folder, make.folder / "a.png"])) == 2
