"""Every public file gives the axes and samples that `radar/expected.json` lists."""

import json
import os
import warnings
from pathlib import Path

import numpy as np
import pytest

import gpr

LISTING = Path(os.environ.get("GPR_DATA", "")) / "radar" / "expected.json"
EXPECTED = json.loads(LISTING.read_text(encoding="utf-8")) if LISTING.is_file() else {"none": {}}
STRETCHED = "gssi_dzt/taobao/3333.DZT"
LOOKED_UP_MHZ = {"gssi_dzt/iet-gpr/File____001.DZT": 1600}
CONTRADICTIONS = {
    STRETCHED: "declares 256 samples a trace, but the mark word recurs every 512",
    "mala/impdar/ten_col.rd3": "time window of 422.061 ns",
    "sns_dt1/gprpy-warr/XLINE00.DT1": "starts at 0.6",
    "segy/rgpr/test.sgy": "coordinate scalar",
    "segy/mihaillos/Арматура.seg": "46.875 ps",
}


def read_noting(path):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", gpr.InputWarning)
        return gpr.read(path), [str(w.message) for w in caught if w.category is gpr.InputWarning]


@pytest.mark.parametrize("name", EXPECTED)
def test_listed_values(data_dir, name):
    expected = EXPECTED[name]
    line, notices = read_noting(data_dir / "radar" / name)
    assert line.shape == (expected["n_samples"], expected["n_traces"])
    probe = expected["probe"]
    samples = line.data[probe["first_sample"] : probe["first_sample"] + 5, probe["trace"]]
    np.testing.assert_allclose(samples + expected.get("zero_level", 0), probe["values"], rtol=1e-12)
    if "obspy-seismic" in name:
        return
    assert line.dt_ns == pytest.approx(expected["dt_ns"])
    assert line.dx_m == pytest.approx(expected["dx_m"])
    assert line.antenna_mhz == LOOKED_UP_MHZ.get(name, expected["antenna_mhz"])
    assert list(line.marks) == (expected["mark_traces"] or [])
    assert len(notices) == (name in CONTRADICTIONS)
    assert all(CONTRADICTIONS[name] in notice for notice in notices)


def test_each_trace_of_the_stretched_dzt_has_one_direct_wave(data_dir):
    """Its mark words suggest 22 traces of 512 samples, but each of those would hold two direct waves."""
    line, _ = read_noting(data_dir / "radar" / STRETCHED)
    peaks_ns = np.abs(line.data).argmax(axis=0) * line.dt_ns
    time_zero_ns = -EXPECTED[STRETCHED]["position_ns"]
    assert np.all((peaks_ns > time_zero_ns) & (peaks_ns < time_zero_ns + 50))
