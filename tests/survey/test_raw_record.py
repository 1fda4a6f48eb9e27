"""What is not a raw record of an antenna on the face is not measured as one. The lines are the demo's."""

import numpy as np
import pytest
from PIL import Image

import gpr
from gpr.cli.demo import SURVEY
from gpr.lining.assessment import Doubt
from gpr.lining.findings import Finding
from gpr.lining.structure import BackQuality, Points, Structure
from gpr.processing import process
from gpr.survey.inference import batch, files, tasks
from gpr.survey.inference.store import Store

pytestmark = pytest.mark.filterwarnings("ignore::gpr.InputWarning")

#: The left sidewall is in the air from 28 to 30.5 m, and its traces are 4 cm apart.
LIFTED, TOUCHING = np.arange(710, 750), np.arange(780, 980)
PEAK = 22


@pytest.fixture(scope="module")
def wall():
    return gpr.read(SURVEY.with_name("left-sidewall.DZT"))


def detect(tmp_path, lines, **options):
    for name, line in lines.items():
        gpr.write(line, tmp_path / name)
    return gpr.detect([tmp_path / name for name in lines], tmp_path / "out", jobs=1, **options)


def spans(line, reason):
    return [(gap.start, gap.end) for gap in line.gaps if gap.reason == reason]


def test_a_lift_off_over_most_of_a_file_is_found_and_leaves_time_zero_alone(wall, tmp_path):
    traces = np.append(TOUCHING, np.resize(LIFTED, 300))
    lines = {
        "most.dzt": wall.replace(data=wall.data[:, traces]),
        "none.dzt": wall.replace(data=wall.data[:, TOUCHING]),
    }
    most, none = detect(tmp_path, lines).lines
    assert spans(most, "lift_off") == [pytest.approx((8, 20), abs=0.5)]
    assert np.isnan(most.thickness.trusted_m[most.thickness.back.at > 8]).all()
    zeros_ns = [file.timing.zero_ns for line in (most, none) for file in line.owned]
    assert zeros_ns[0] == pytest.approx(zeros_ns[1], abs=0.05)


def test_a_file_that_is_all_in_the_air_is_found_by_the_others_and_a_shifted_one_is_not(wall, tmp_path):
    data = {
        name: wall.data[:, TOUCHING[start:]] for name, start in zip("abcd", range(100, 140, 10), strict=True)
    }
    data |= {"shifted": 2 * np.roll(data["a"], -3, axis=0), "inverted": -data["a"]}
    data["air"] = wall.data[:, np.resize(LIFTED, 100)]
    for name, own in data.items():
        gpr.write(wall.replace(data=own), tmp_path / f"{name}.h5")
    (tmp_path / "s.toml").write_text("".join(f'[[files]]\nfile = "{n}.h5"\nposition = "{n}"\n' for n in data))
    report = gpr.detect(tmp_path / "s.toml", tmp_path / "out", jobs=1)
    assert [bool(spans(line, "lift_off")) for line in report.lines] == [False] * 6 + [True]
    assert report.lines[-1].assessed == 0


def test_a_record_without_its_direct_wave_gives_no_depth(wall, tmp_path):
    data = wall.data[:, :400]
    changed = {
        "mean.dzt": data - data.mean(axis=1, keepdims=True),
        "median.dzt": data - np.median(data, axis=1, keepdims=True),
        **{f"cut{past}.dzt": data[PEAK + past :] for past in (0, 4, 12)},
    }
    lines = {name: wall.replace(data=own) for name, own in changed.items()}
    report = detect(tmp_path, lines | {"early.dzt": wall.replace(data=data[PEAK - 11 :])})
    *refused, early = report.lines
    for line in refused:
        assert ([gap.reason for gap in line.gaps], line.assessed) == (["no_time_zero"], 0)
        assert np.isnan([*line.thickness.back.depth_m, *line.thickness.back.time, *line.rebar.depth_m]).all()
        assert all(defect.top_m is defect.top_ns is None for defect in line.defects)
    assert (spans(early, "no_time_zero"), early.shares.measured > 0) == ([], True)


def test_our_own_processed_exports_are_refused(wall, tmp_path):
    processed = process(wall.replace(data=wall.data[:, :200]))
    report = detect(tmp_path, {f"line.{suffix}": processed for suffix in ("sgy", "npy", "csv", "dzt", "h5")})
    assert ["give the raw file" in error for error in report.errors.values()] == [True] * 5


def test_a_stated_frequency_is_held_against_the_spectrum(wall, tmp_path):
    line = wall.replace(data=wall.data[:, :300], antenna_mhz=900)
    with pytest.warns(gpr.InputWarning, match="says 900 MHz, but its spectrum peaks at"):
        (overruled,) = detect(tmp_path, {"a.h5": line}).lines
    assert [file.timing.antenna_mhz for file in overruled.owned] == [pytest.approx(400, rel=0.1)]
    assert (overruled.shares.measured, bool(spans(overruled, "odd_header"))) == (0, True)
    (given,) = detect(tmp_path, {"a.h5": line}, antenna_mhz=900).lines
    assert (given.assessed, bool(spans(given, "odd_spectrum"))) == (0, True)
    (right,) = detect(tmp_path, {"a.h5": line}, antenna_mhz=400).lines
    assert spans(right, "odd_spectrum") == []


def test_an_image_that_is_no_bscan_is_not_assessed(tmp_path):
    patches = np.random.default_rng(0).integers(0, 255, (6, 8, 3), np.uint8)
    Image.fromarray(patches).resize((320, 240), Image.Resampling.BICUBIC).save(tmp_path / "site.png")
    (error,) = gpr.detect(tmp_path / "site.png", tmp_path / "out").errors.values()
    assert "does not look like a B-scan" in error


@pytest.mark.parametrize("is_raw", [True, False])
def test_an_image_with_its_window_length_and_permittivity_gives_distances_and_depths(wall, tmp_path, is_raw):
    data = wall.data[:, TOUCHING] / np.abs(wall.data[:, TOUCHING]).max()
    zero = PEAK - 0.16 / 0.2998 / wall.dt_ns
    if not is_raw:
        data = 10 * (data - data.mean(axis=1, keepdims=True))[round(zero) :]
    image = Image.fromarray(np.clip(128 + 127 * data, 0, 255).astype(np.uint8)).resize((600, 2 * len(data)))
    page = Image.new("L", (700, 2 * len(data) + 90), 255)
    page.paste(image, (70, 40))
    page.save(tmp_path / "a.png")
    keys = f"window_ns = {len(data) * wall.dt_ns}\npermittivity = 9\nantenna_offset_m = 0.16"
    (tmp_path / "s.toml").write_text(f'[[files]]\nfile = "a.png"\nstart = 100\nend = 108\n{keys}')
    (line,) = gpr.detect(tmp_path / "s.toml", tmp_path / "out").lines
    (file,) = line.owned
    row = 40 + 2 * (zero * is_raw + 10 / wall.dt_ns)  # 10 ns after time zero
    assert file.depth_m(row) == pytest.approx(np.sqrt(0.5**2 - 0.08**2), abs=0.015)
    assert file.placement.place([70, 669]) == pytest.approx([100, 108], abs=0.03)


def test_a_file_overwritten_during_a_run_leaves_nothing_under_its_old_name(wall, tmp_path, monkeypatch):
    first, second = (wall.replace(data=wall.data[:, start : start + 150]) for start in (0, 400))
    work = batch.on_this_machine

    def overwriting(*arguments):
        gpr.write(second, tmp_path / "a.dzt")
        return work(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(batch, "on_this_machine", overwriting)
        (error,) = detect(tmp_path, {"a.dzt": first}).errors.values()
    assert "has changed" in error
    assert not list(tmp_path.glob("out/.gpr/pieces/*"))


def test_heights_doubts_and_errors_come_through_chunks_and_an_uneven_pace(wall, tmp_path, monkeypatch):
    assess = tasks.assess_stretch

    def given(bscan, model, threshold, start, stop):
        """In evenly spaced traces, 4 cm apart."""
        at = np.arange(0.0, 251, 5)
        at = at[(at >= start) & (at < stop)]
        back, none = Points(at, np.full(len(at), 60.0)), Points(np.zeros(0), np.zeros(0))
        height_m = 0.3 if start > 0 else 0.1
        finding = Finding("TK", 0.9, max(start, 100) - 5, 50, min(stop, 200), 70, 55, height_m, 0.05, 0.4)
        doubts = (Doubt(25, 50, "masked"),) if start < 0 else (Doubt(225, 240, "masked"),)
        structure = Structure(back, none, none, BackQuality(np.ones(len(at)), at > 210))
        whole = assess(bscan, model, threshold, start, stop)
        return type(whole)([finding], structure, whole.timing, whole.last_sample, doubts)

    monkeypatch.setattr(tasks, "assess_stretch", given)
    monkeypatch.setattr(files, "CHUNK_TRACES", 125)
    gpr.write(wall.replace(data=wall.data[:, :251], dx_m=None), tmp_path / "a.dzt")
    keys = "marks = [0, 5, 10]\nmark_traces = [0, 100, 250]\npermittivity = 7"
    (tmp_path / "s.toml").write_text(f'[[files]]\nfile = "a.dzt"\n{keys}')
    (line,) = gpr.detect(tmp_path / "s.toml", tmp_path / "out", jobs=1).lines
    assert len(Store(tmp_path / "out").load().files[0].chunks) == 2
    assert [(d.label, d.start, d.end, d.height_m) for d in line.defects] == [
        ("KD", pytest.approx(3.8), 8, 0.3)
    ]
    assert spans(line, "masked") == [pytest.approx((1, 2)), pytest.approx((9, 9.6))]
    assert line.thickness.back.at[line.thickness.basis == "arches"].min() == pytest.approx(8.6, abs=0.25)


def test_the_steel_exposes_a_mistyped_lone_core(tmp_path):
    """The crown is 38.2 cm thick at the core, in concrete of permittivity 7.2, and mostly under 40 cm."""
    (tmp_path / "d.csv").write_text("from,to,thickness (cm)\n402,420,40")
    file = (
        f'[[files]]\nfile = "{SURVEY.with_name("crown-2.DZT").as_posix()}"\nstart = 402\nposition = "crown"'
    )
    core = '[[cores]]\nposition = "crown"\nat = 411\nthickness_cm = 45.2\ntime_ns = 6.99'
    (tmp_path / "s.toml").write_text(f'design = "d.csv"\n{file}\n{core}', "utf-8")
    with pytest.warns(gpr.InputWarning, match="conflicts with the .* from the steel's hyperbolas"):
        (line,) = gpr.detect(tmp_path / "s.toml", tmp_path / "out").lines
    (file,) = line.owned
    assert file.permittivity.value < 5.5 < 7 < file.permittivity.most
