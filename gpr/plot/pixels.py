"""From amplitudes to grey levels."""

import numpy as np

from gpr.errors import OptionError
from gpr.processing.engine.blocks import LazyLine
from gpr.processing.engine.threads import in_parallel

#: The amplitudes drawn as black and as white.
Limits = tuple[float, float]

_UNSATURATED = 0.99


def grey_limits(data: np.ndarray) -> Limits:
    """Limits that saturate a hundredth of the samples. Signed data keep their rest level mid-grey."""
    values = np.asarray(data[:, :: max(data.shape[1] // 256, 1)], np.float32)
    values = values[np.isfinite(values)]
    if not values.size or np.ptp(values) == 0:
        return -1.0, 1.0
    if values.min() >= 0:
        return float(values.min()), float(np.quantile(values, _UNSATURATED) or values.max())
    centre = float(np.median(values))
    swing = np.abs(values - centre)
    # In a clean record with one small target, the quantile alone would be rounding error.
    reach = max(float(np.quantile(swing, _UNSATURATED)), float(swing.max()) / 100)
    return centre - reach, centre + reach


def bscan_pixels(data: np.ndarray, limits: Limits | None = None) -> np.ndarray:
    """Samples x traces as grey uint8. Give the same `limits` to pieces of one line."""
    black, white = limits or grey_limits(data)
    grey = np.subtract(data, black, dtype=np.float32)
    grey *= np.float32(255 / ((white - black) or 1))
    grey += 0.5
    grey[np.isnan(grey)] = 128
    return grey.clip(0, 255, out=grey).astype(np.uint8)


def line_limits(line: LazyLine, contrast: float = 1.0) -> Limits:
    is_as_saved = line.header.is_image and not line.header.is_processed
    if is_as_saved:  # its levels lie about mid-grey, in 8 bits or more
        peak = max(-float(line.usual_spread.min()), float(line.usual_spread.max()) + 1, 128)
        black = -(2 ** float(np.ceil(np.log2(peak))))
        white = -black - 1
    else:
        black, white = grey_limits(line.sample)
    if not 0 < contrast < np.inf:
        raise OptionError(f"contrast is {contrast:g}, but must be over 0", "contrast")
    rest = black if black >= 0 and not is_as_saved else (black + white) / 2
    return rest + (black - rest) / contrast, rest + (white - rest) / contrast


def strongest(traces: np.ndarray, group: int) -> np.ndarray:
    """One column for each `group` traces: the strongest of them, where a mean would cancel small targets."""
    if group == 1:
        return traces
    count = traces.shape[1]
    energy = np.pad(traces.var(axis=0, dtype=np.float32), (0, -count % group), constant_values=-1)
    return traces[:, energy.reshape(-1, group).argmax(axis=1) + np.arange(0, count, group)]


def line_pixels(line: LazyLine, start: int, stop: int, group: int, limits: Limits) -> np.ndarray:
    def columns(low: int, high: int) -> np.ndarray:
        return bscan_pixels(strongest(line.block(low, high), group), limits)

    width = max(line.block_traces // group, 1) * group
    spans = [(low, min(low + width, stop)) for low in range(start, stop, width)]
    return np.concatenate(list(in_parallel(columns, spans)), axis=1)
