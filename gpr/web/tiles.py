"""Amplitudes as the viewer takes them: unclipped, so that gain and contrast are applied in the browser."""

import numpy as np
from flask import Response

#: The level that is drawn as white with no gain. An int16 holds 32 times that. So says viewer/tiles.js too.
WHITE = 1024


def amplitude_tile(block: np.ndarray, limits: tuple[float, float]) -> Response:
    """Samples by traces, and the amplitudes that are black and white, for the viewer's `fetchAmplitudes`."""
    black, white = limits
    levels = (block - (black + white) / 2) * (2 * WHITE / ((white - black) or 1))
    rows = levels.clip(-32767, 32767).round().astype("<i2").tobytes("C")
    return Response(rows, mimetype="application/octet-stream")
