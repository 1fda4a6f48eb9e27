"""From a sample's index to its time and depth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gpr.physics import echo_depth_m


@dataclass(frozen=True)
class Timing:
    """What was measured or assumed of a line's time axis. An image has none."""

    antenna_mhz: float
    antenna_offset_m: float
    dt_ns: float
    #: When the pulse left, after the first sample.
    zero_ns: float
    #: Of the direct wave's main peak, as found or as given: 1 or -1.
    sign: int

    def time_ns(self, sample: ArrayLike) -> np.ndarray:
        return np.multiply(sample, self.dt_ns) - self.zero_ns

    def depth_m(self, sample: ArrayLike, permittivity: float) -> np.ndarray:
        return echo_depth_m(self.time_ns(sample), permittivity, self.antenna_offset_m)
