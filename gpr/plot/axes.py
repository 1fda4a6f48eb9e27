"""Round values for an axis."""

import math


def round_step(length: float, most: int) -> float:
    """The least of 1, 2 or 5 times a power of ten that covers `length` in at most `most` steps."""
    decade = 10.0 ** math.floor(math.log10(length / most))
    return next((decade * size for size in (1, 2, 5) if length / (decade * size) <= most), decade * 10)


def ticks(low: float, high: float, most: int) -> list[float]:
    if not high > low:
        return []
    step = round_step(high - low, most)
    return [round(step * n, 9) for n in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]
