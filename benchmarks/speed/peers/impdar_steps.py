"""ImpDAR's filters and migrations."""

from typing import Any

import numpy as np

from benchmarks.speed.inputs.axes import DT_NS, DX_M
from benchmarks.speed.peers.arrays import BAND_MHZ, BAND_ORDER, PERIOD_SAMPLES, SPEED_M_PER_NS
from benchmarks.speed.peers.files import load_dzt
from benchmarks.speed.stopwatch import Work


def filter_line(line: Any) -> None:
    line.vertical_band_pass(*BAND_MHZ, order=BAND_ORDER)
    line.hfilt("hfilt", bounds=(0, line.tnum))
    line.agc(window=3 * PERIOD_SAMPLES)


def process(path: str, migration: str | None = None) -> Work:
    """The filters, or else the migration of this name."""
    from impdar.lib.RadarData import RadarData
    from impdar.lib.RadarFlags import RadarFlags

    data = load_dzt(path)

    def work() -> np.ndarray:
        line = RadarData(None)
        line.data, line.flags = data.copy(order="F"), RadarFlags()
        line.snum, line.tnum = data.shape
        line.dt, line.travel_time = DT_NS * 1e-9, DT_NS * 1e-3 * np.arange(line.snum)
        line.trace_int, line.dist = np.full(line.tnum, DX_M), DX_M * 1e-3 * np.arange(line.tnum)
        if migration:
            line.migrate(migration, vel=SPEED_M_PER_NS * 1e9)
        else:
            filter_line(line)
        return line.data

    return work
