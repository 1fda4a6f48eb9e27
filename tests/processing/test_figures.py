import io

import numpy as np
import pytest
from PIL import Image

import gpr
from gpr import plot
from gpr import processing as p


def test_a_radargram_has_axes_and_shows_itself(scene):
    line = scene.line(scene.busy(100), start_ns=-2.0)
    assert (line.time_ns[16], line.distance_m[50], line.depth_m) == (0, 1, None)
    assert gpr.Radargram(line.data).time_ns is gpr.Radargram(line.data).distance_m is None
    assert Image.open(io.BytesIO(line._repr_png_())).format == "PNG"


def test_xarray_names_only_the_axes_that_are_known(scene):
    pytest.importorskip("xarray")
    line = scene.line(scene.busy(100))
    assert line.to_xarray().sel(time_ns=4, distance_m=1).item() == line.data[32, 50]
    assert gpr.Radargram(line.data).to_xarray().dims == ("sample", "trace")


def test_a_figure_names_its_file_and_chain_and_keeps_a_title_as_text(scene):
    line = p.process(scene.line(scene.busy(100), file_name="a_$1$.DZT"), ["dewow", "agc:window_ns=8"])
    figure = line.plot(title=r"$\frac$", palette="seismic")
    figure.savefig(io.BytesIO(), dpi=20)
    assert figure.get_supxlabel() == "a_$1$.DZT:  dewow:window_ns=5  >  agc:window_ns=8"
    assert (figure.get_suptitle(), figure.axes[0].images[0].cmap.name) == (r"$\frac$", "seismic")
    with pytest.raises(gpr.InputError, match="did you mean seismic"):
        line.plot(palette="seismik")


def test_contrast_scales_about_mid_grey(scene, tmp_path):
    greys = []
    for contrast in (1, 2):
        plot.write_png(scene.line(scene.noise(100)), tmp_path / "a.png", contrast=contrast)
        greys.append(np.asarray(Image.open(tmp_path / "a.png"), float) - 127.5)
    assert greys[1] == pytest.approx(np.clip(2 * greys[0], -127.5, 127.5), abs=1.6)
