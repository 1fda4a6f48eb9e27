"""Whether an image shows radar echoes, or is a photograph or a document."""

import numpy as np
from PIL import Image

_ROWS, _MOST_COLUMNS = 256, 8192
_LEAST_SIDE = 12
_PAPER = 245
#: Where each band of the spectrum starts, in half cycles down the plot. It is half as wide again.
_BANDS = (6, 9, 13, 20, 30, 45, 68)


def shows_echoes(levels: np.ndarray, is_rendered: bool) -> bool:
    """Whether a plot's grey levels (0 to 255) have any of three textures that photographs lack.

    `is_rendered`: its colours lie on one palette, as those of no colour photograph do.
    """
    from scipy.fft import dct

    rim = np.array(levels.shape) // 50  # the frame and its ticks
    plot = np.asarray(levels[rim[0] : len(levels) - rim[0], rim[1] : levels.shape[1] - rim[1]], np.float32)
    shrink = min(_ROWS / len(plot), 1)
    size = max(round(plot.shape[1] * shrink), 1), min(len(plot), _ROWS)
    plot = np.asarray(Image.fromarray(plot).resize(size, Image.Resampling.BOX))[:, :_MOST_COLUMNS]
    plot = plot[:, (np.median(plot, axis=0) < _PAPER) & (np.ptp(plot, axis=0) > 0)]
    if min(plot.shape) < _LEAST_SIDE:
        return False
    # A pulse has no power at low frequencies, where a photograph has most of its own.
    power = np.quantile(dct(plot - np.median(plot, axis=1, keepdims=True), axis=0) ** 2, 0.6, axis=1)
    rings = max(power[at : at * 3 // 2].mean() for at in _BANDS if at < len(power)) > 2 * power[:3].mean()
    is_layered = np.mean((plot[2:] - plot[:-2]) ** 2) > 4 * np.mean((plot[:, 2:] - plot[:, :-2]) ** 2)
    # Migrated sections neither ring nor lie in layers, but every trace still has the same mean.
    is_level = plot.mean(axis=0).var() < 0.04 * plot.var()
    return bool(rings or is_layered or (is_level and is_rendered))
