"""The one convention for time and depth, and the usual values of tunnel radar."""

import numpy as np
from numpy.typing import ArrayLike

LIGHT_M_PER_NS = 0.299792458
#: Sets the scale of pictures and grids. It is never used to report a depth.
NOMINAL_PERMITTIVITY = 7.0
#: A header value outside this range is an untouched dial, or is not about concrete.
CONCRETE_PERMITTIVITY = (5.0, 13.0)
#: An air cavity lower than this is a separation (TK), and any other a void (KD).
LEAST_VOID_HEIGHT_M = 0.12
#: A stretch counts as assessed only if an air gap this high at the lining's back would show in it.
REFERENCE_GAP_M = 0.05


def speed_m_per_ns(permittivity: float) -> float:
    return LIGHT_M_PER_NS / permittivity**0.5


def period_ns(antenna_mhz: float) -> float:
    return 1000.0 / antenna_mhz


def wavelength_m(antenna_mhz: float, permittivity: float = NOMINAL_PERMITTIVITY) -> float:
    return speed_m_per_ns(permittivity) * period_ns(antenna_mhz)


def usual_offset_m(antenna_mhz: float) -> float:
    """Distance between transmitter and receiver in a typical shielded antenna."""
    known_mhz, known_m = (25, 200, 400, 900, 3600), (1.5, 0.28, 0.16, 0.08, 0.025)
    return round(float(np.exp(np.interp(np.log(antenna_mhz), np.log(known_mhz), np.log(known_m)))), 3)


def echo_time_ns(depth_m: ArrayLike, permittivity: float, offset_m: float) -> np.ndarray:
    """Time from the pulse leaving to the peak of the echo from this depth."""
    return 2 * np.hypot(depth_m, offset_m / 2) / speed_m_per_ns(permittivity)


def echo_depth_m(time_ns: ArrayLike, permittivity: float, offset_m: float) -> np.ndarray:
    """The inverse of `echo_time_ns`. Times before the surface's own echo give zero."""
    slant_m = np.maximum(time_ns, 0) * speed_m_per_ns(permittivity) / 2
    return np.sqrt(np.maximum(slant_m**2 - (offset_m / 2) ** 2, 0))
