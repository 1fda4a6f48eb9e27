"""Following a long gap's echo on from the part that the detector has boxed.

A tile in the middle of a long gap shows neither end of it, and the local background takes its echo away.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from detection.runtime.suppression import Detections
from gpr.lining.background import running_median

#: The classes whose echo can be one level band.
LAYERS = ("TK", "KD", "CS")
#: A box is followed only if it is this long. The detector sees a shorter defect whole.
_LEAST_COLUMNS = 64
#: Strengths are compared over this many columns, this far clear of an end and its diffraction.
_SPAN, _CLEAR = 24, 8
#: In grey levels, which are logarithmic. A true end shows at least this fall of the echo.
_LEAST_FALL = 15
#: The gap goes on while its echo has lost less than this part of that fall.
_MOST_LOST = 0.5


def followed(boxes: Detections, classes: Sequence[str], strengths: np.ndarray) -> Detections:
    """Lengthen each box of `LAYERS` if its echo falls at one end and goes on past the other.

    `strengths` is rows x columns, against the direct wave and with the background left in.
    """
    corners = boxes.boxes.copy()
    for box in (corners[n] for n in np.flatnonzero(np.isin(classes, LAYERS)[boxes.labels])):
        if box[2] - box[0] >= _LEAST_COLUMNS:
            left, top, right, bottom = np.rint(box).astype(int).clip(min=0)
            echo = running_median(strengths[top : bottom + 1].max(axis=0).astype(float), _CLEAR // 2)
            right = min(right, len(echo))
            box[0] -= _further(echo[::-1], len(echo) - right, len(echo) - left)
            box[2] += _further(echo, left, right)
    return replace(boxes, boxes=corners)


def _further(echo: np.ndarray, start: int, stop: int) -> int:
    """For how many columns past `stop` the echo that began at `start` goes on."""
    before = echo[max(start - _CLEAR - _SPAN, 0) : max(start - _CLEAR, 0)]
    inside = np.median(echo[start:stop])
    if not len(before) or (fall := inside - np.median(before)) < _LEAST_FALL:
        return 0
    further = int(np.argmax(np.append(echo[stop:] < inside - _MOST_LOST * fall, True)))
    return further if further >= _CLEAR else 0
