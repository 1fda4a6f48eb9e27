import csv
import json

import numpy as np
import pytest

import gpr
from gpr import processing as p
from gpr.analysis import Picks, measure, write_picks_csv

LIGHT = 0.299792458
ALONG_M = 0.02 * np.arange(900)
UPPER_NS = 8 + 0.8 * np.sin(ALONG_M)
STEPS = ["time_zero:at_ns=3", "bandpass"]


@pytest.fixture
def raw(scene, tmp_path):
    """An echo from 2 to 14 m, with three dead traces; a level one under it; and a pipe at 16 m."""
    upper = -0.3 * scene.pulse(3 + UPPER_NS) * ((ALONG_M >= 2) & (ALONG_M <= 14))
    pipe = 0.3 * scene.point(900, 16, 0.3, 6, zero_ns=3)
    data = upper + pipe + 0.2 * scene.pulse(3 + 20) + scene.noise(900, 0.04)
    data[:, 300:303] = 0
    gpr.write(scene.line(data, antenna_offset_m=0.0), tmp_path / "测线.h5")
    return gpr.open_line(tmp_path / "测线.h5")


def test_a_reflector_is_tracked_both_ways_until_it_is_lost(raw):
    line, picks = p.process(raw, STEPS), Picks.of(raw)
    picks.track(line, "upper", at=9, time_ns=8.6)
    times = picks.times_ns(line, "upper")
    picked = np.flatnonzero(np.isfinite(times))
    assert (picked[0], picked[-1], len(picked)) == pytest.approx((100, 700, 601), abs=2)
    assert times[101:700] == pytest.approx(UPPER_NS[101:700], abs=0.15)


def test_noise_is_not_tracked_far(raw):
    line, picks = p.process(raw, STEPS), Picks.of(raw)
    for at in range(1, 17, 2):
        picks.track(line, str(at), at, 26)
    assert max(np.isfinite(picks.times_ns(line, name)).sum() for name in picks.layers) < 25


def test_a_correction_by_hand_outlasts_further_tracking(raw):
    line, picks = p.process(raw, STEPS), Picks.of(raw)
    picks.track(line, "upper", 9, 8.6)
    picks.draw(line, "upper", [(4, 10), (5, 11)])
    picks.erase(line, "upper", 5.5, 8)
    assert np.isnan(picks.times_ns(line, "upper")[275:401]).all()
    picks.track(line, "upper", 7, 8.5)
    times = picks.times_ns(line, "upper")
    assert (times[225], times[350]) == pytest.approx((10.5, UPPER_NS[350]), abs=0.1)


def test_layers_give_depths_by_their_own_permittivities(raw, tmp_path):
    line, picks = p.process(raw, STEPS), Picks.of(raw)
    for name, time_ns, value in (("基层", 20, 9), ("=asphalt", 8.6, 4)):
        picks.track(line, name, 9, time_ns)
        picks.set_permittivity(name, value)
    picks.add_target(line, "pipe", 16.05, 5.2)
    write_picks_csv(picks, line, tmp_path / "picks.csv")
    with (tmp_path / "picks.csv").open(encoding="utf-8-sig") as file:
        rows = {(row["name"], row["trace"]): row for row in csv.DictReader(file)}
    upper_m, lower_m = UPPER_NS[450] * LIGHT / 4, (20 - UPPER_NS[450]) * LIGHT / 6
    assert float(rows["'=asphalt", "450"]["thickness_m"]) == pytest.approx(upper_m, abs=0.008)
    lower = rows["基层", "450"]
    assert (float(lower["thickness_m"]), float(lower["depth_m"])) == pytest.approx(
        (lower_m, upper_m + lower_m), abs=0.008
    )
    assert rows["基层", "20"]["depth_m"] == ""  # nothing says how much of the way is asphalt
    assert float(rows["pipe", "800"]["depth_m"]) == pytest.approx(0.3, abs=0.03)


def test_depths_allow_for_the_antenna_offset_through_two_layers(scene, tmp_path):
    gpr.write(scene.line(scene.noise(10), antenna_offset_m=0.3, start_ns=0.0), tmp_path / "a.h5")
    picks = Picks.of(line := gpr.open_line(tmp_path / "a.h5"))
    crossing = np.linspace(0, 0.15, 2000)  # Fermat: the quickest way through 0.2 m of 4 and 0.3 m of 9
    lower_ns = 2 * np.min(2 * np.hypot(crossing, 0.2) + 3 * np.hypot(0.15 - crossing, 0.3)) / LIGHT
    for name, time_ns, value in (("a", 4 * 0.25 / LIGHT, 4), ("b", lower_ns, 9)):
        picks.draw(line, name, [(0, time_ns)])
        picks.set_permittivity(name, value)
    assert [one.thickness_m[0] for one in measure(picks, line)] == pytest.approx([0.2, 0.3], abs=0.001)


def test_no_permittivity_gives_no_depth(raw):
    line, picks = p.process(raw, STEPS), Picks.of(raw)
    picks.draw(line, "a", [(1, 5), (2, 5)])
    assert np.isnan(measure(picks, line)[0].depth_m).all()


def test_picks_stay_on_their_echo_under_another_chain(raw):
    line, picks = p.process(raw, STEPS), Picks.of(raw)
    picks.track(line, "upper", 9, 8.6)
    picks.add_target(line, "pipe", 16, 5)
    picks.save()
    other = p.process(raw, ["crop:from_m=4,from_ns=1", "time_zero:at_ns=0.5", "reverse", "stack:traces=2"])
    again = Picks.of(raw)
    assert again.times_ns(other, "upper")[200] == pytest.approx(UPPER_NS[498] + 1.5, abs=0.1)
    assert again.targets_on(other)[0][1] == pytest.approx((899 - 800) / 2, abs=1)


def test_stored_picks_are_never_overwritten_unseen(raw):
    line, mine, theirs = p.process(raw, STEPS), Picks.of(raw), Picks.of(raw)
    theirs.draw(line, "theirs", [(1, 5)])
    theirs.save()
    with pytest.raises(gpr.InputError, match="changed by someone else"):
        mine.save()
    stored = json.loads(theirs.path.read_bytes())
    for text, cause in (
        ("{", "damaged"),
        (json.dumps(stored | {"format_version": 2}), "version is 2"),
        (json.dumps(stored | {"shape": [256, 5]}), "not this one"),
    ):
        theirs.path.write_text(text)
        with pytest.raises(gpr.InputError, match=cause):
            Picks.of(raw)
