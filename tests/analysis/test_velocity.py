from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import gpr
from gpr import processing
from gpr.analysis import fit_permittivity

DEMO = Path(gpr.__file__).with_name("demo")
IET, FHWA = "radar/gssi_dzt/iet-gpr/File____001.DZT", "field-files/fhwa/FILE____488.DZT"


def sharpest(line):
    """The permittivity whose migration gathers the upper part's energy into the fewest samples."""

    def sharpness(value):
        image = processing.process(line, [f"migrate:permittivity={value}", "envelope"]).data.astype(float)
        return np.sum(image[: len(image) // 2] ** 4) / np.sum(image[: len(image) // 2] ** 2) ** 2

    return max(np.geomspace(4, 13, 21), key=sharpness)


@pytest.mark.parametrize(("name", "bars"), [(IET, 3), (FHWA, 10)])
def test_a_real_slab_gives_the_value_that_focuses_its_bars(data_dir, name, bars):
    raw = gpr.read(data_dir / name)
    fit = fit_permittivity(raw)
    assert fit.value == pytest.approx(sharpest(processing.process(raw)), rel=0.1)
    assert len(fit.hyperbolas) >= bars
    assert 0 < fit.spread < 0.3 * fit.value


@pytest.mark.parametrize(
    ("name", "apex", "value"), [(IET, (0.82, 0.95), 5.8), (IET, (0.165, 0.95), 5.8), (FHWA, (1.07, 1.3), 8.8)]
)
def test_one_picked_bar_of_a_real_slab(data_dir, name, apex, value):
    line = processing.process(gpr.read(data_dir / name))
    assert processing.fit_hyperbola(line, *apex).permittivity == pytest.approx(value, rel=0.1)


def test_a_simulated_lining_gives_its_permittivity_and_the_step_records_it():
    raw = gpr.read(DEMO / "crown-2.DZT")
    assert fit_permittivity(raw).value == pytest.approx(7.2, rel=0.05)
    line = processing.process(raw, ["default", "permittivity"])
    assert line.history[-1].arguments["value"] == line.permittivity == pytest.approx(7.2, rel=0.05)


def test_the_crossing_flanks_under_a_mesh_are_not_fitted():
    line = processing.resample(gpr.read(DEMO / "left-haunch.DZT"), dx_m=0.02)
    fit = fit_permittivity(gpr.Radargram.of(line.data, replace(line.header, history=())))
    assert max(one.permittivity for one in fit.hyperbolas) < 10


def test_noise_gives_no_permittivity():
    noise = np.random.default_rng(0).normal(size=(256, 400))
    line = gpr.Radargram(noise, dt_ns=0.125, dx_m=0.02, antenna_mhz=400, start_ns=0.0)
    with pytest.raises(gpr.InputError, match="clear hyperbola"):
        fit_permittivity(processing.bandpass(line))
