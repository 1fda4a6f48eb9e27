"""The peers' side of `processing.py`. Needs SciPy, and ImpDAR for all but the job `scipy`.

usage: python processing_peers.py scipy LINE.DZT OUT.npy
       python processing_peers.py chain|stolt|kirchhoff LINE.npy     (prints ImpDAR's seconds last)
"""

import sys
import time

import numpy as np

SAMPLES, DT_NS, DX_M, PERMITTIVITY = 512, 0.1, 0.02, 7.0
BAND_MHZ, ORDER = (100, 1000), 3
DEWOW_SAMPLES, AGC_SAMPLES = 51, 125


def plain_scipy(source: str, target: str) -> None:
    """What a user would write: float32 throughout, along contiguous traces, in place where that is easy."""
    from scipy import ndimage, signal

    data = np.fromfile(source, "<u2", offset=1024).reshape(-1, SAMPLES).astype(np.float32)
    data -= 32768
    data[:, :2] = data[:, 2:3]
    data -= ndimage.uniform_filter1d(data, DEWOW_SAMPLES, axis=1)
    sections = signal.butter(ORDER, BAND_MHZ, "bandpass", fs=1000 / DT_NS, output="sos").astype(np.float32)
    data = signal.sosfiltfilt(sections, data, axis=1)
    data -= data.mean(axis=0)
    power = ndimage.uniform_filter1d(np.square(data), AGC_SAMPLES, axis=1)
    data /= np.sqrt(np.maximum(power, 1e-12, out=power), out=power)
    np.save(target, data.T)


def impdar_seconds(job: str, source: str) -> float:
    from impdar.lib.RadarData import RadarData
    from impdar.lib.RadarFlags import RadarFlags

    line = RadarData(None)
    line.data, line.flags = np.load(source), RadarFlags()
    line.snum, line.tnum = line.data.shape
    line.dt, line.travel_time = DT_NS * 1e-9, DT_NS * 1e-3 * np.arange(line.snum)
    line.trace_int, line.dist = np.full(line.tnum, DX_M), DX_M * 1e-3 * np.arange(line.tnum)
    began = time.perf_counter()
    if job == "chain":
        line.vertical_band_pass(*BAND_MHZ, order=ORDER)
        line.hfilt("hfilt", bounds=(0, line.tnum))
        line.agc(window=AGC_SAMPLES)
    else:
        line.migrate({"stolt": "stolt", "kirchhoff": "kirch"}[job], vel=299792458 / PERMITTIVITY**0.5)
    return time.perf_counter() - began


def impdar_kirchhoff_is_compiled() -> bool:
    from impdar.lib.migrationlib import migrationKirchhoff

    return "cython" in migrationKirchhoff.__module__


if __name__ == "__main__":
    job, *paths = sys.argv[1:]
    if job == "scipy":
        plain_scipy(*paths)
    else:
        print(f"\n{impdar_seconds(job, paths[0])} {impdar_kirchhoff_is_compiled()}")
