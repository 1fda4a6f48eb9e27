"""A file's stated antenna frequency, held against its spectrum."""

from gpr.errors import InputError
from gpr.io import FileLine
from gpr.processing.steps.spectrum import estimate_antenna_mhz

#: The dominant frequency over the stated one. Concrete lowers it, and ground can halve it.
USUAL_RATIOS, POSSIBLE_RATIOS = (0.6, 1.5), (0.47, 1.8)


def spectrum_mhz(line: FileLine) -> float | None:
    """The dominant frequency of a radar line that states one."""
    if line.header.is_image or not line.header.antenna_mhz:
        return None
    try:
        return estimate_antenna_mhz(line)
    except InputError:  # the inference says what it lacks
        return None


def fits(stated_mhz: float | None, measured_mhz: float | None, ratios: tuple[float, float]) -> bool:
    return not (stated_mhz and measured_mhz) or ratios[0] <= measured_mhz / stated_mhz <= ratios[1]
