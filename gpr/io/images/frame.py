"""Where the plot lies in an image that has margins, axes or a colour bar round it."""

import numpy as np

#: How far from the margin's colour a pixel must be, in levels of 255, to be more than JPEG noise.
_INK = 24
_LEAST_SHARE = 0.15
_RIM = 12


def margin_colour(pixels: np.ndarray) -> np.ndarray | None:
    """The white, grey or black that the edges of H x W x C pixels largely have; `None` if they vary."""
    edges = np.concatenate(_sides(pixels)).astype(np.int16)
    corners = pixels[[0, 0, -1, -1], [0, -1, 0, -1]].astype(np.int16)
    shares = [np.mean(np.abs(edges - corner).max(axis=1) <= _INK) for corner in corners]
    colour = corners[np.argmax(shares)]
    return colour if max(shares) >= 0.4 and np.ptp(colour) <= _INK else None  # axes may be on two sides only


def find_frame(pixels: np.ndarray) -> tuple[slice, slice]:
    """The rows and columns of the largest outlined or filled rectangle; all of them where there is none.

    Brightness alone cannot tell: in a palette that is white at zero, a quiet plot looks like paper.
    """
    height, width = pixels.shape[:2]
    whole = slice(0, height), slice(0, width)
    margin = margin_colour(pixels)
    if margin is None:
        return whole
    ink = np.zeros((height, width), bool)
    for channel, level in enumerate(margin.tolist()):
        ink |= (pixels[..., channel] < max(level - _INK, 0)) | (pixels[..., channel] > min(level + _INK, 255))
    rows, columns = _largest_patch(ink)
    # Ticks and labels touch the frame, so the patch is cut back to its first and last solid lines.
    solid_rows = np.flatnonzero(ink[rows, columns].mean(axis=1) > 0.7) + rows.start
    solid_columns = np.flatnonzero(ink[rows, columns].mean(axis=0) > 0.7) + columns.start
    if not (len(solid_rows) and len(solid_columns)):
        return whole
    rows, columns = (slice(int(solid[0]), int(solid[-1]) + 1) for solid in (solid_rows, solid_columns))
    plot = ink[rows, columns]
    # Strong echoes also make solid lines, but those of a bare plot reach its sides.
    is_inset = [columns.start > 0, columns.stop < width, rows.start > 0, rows.stop < height]
    is_filled = plot.mean() > 0.9 and any(is_inset[:2]) and _is_cut_off(ink, rows, columns)
    is_outlined = all(is_inset) and min(side.mean() for side in _sides(plot)) > 0.9
    return (rows, columns) if (is_filled or is_outlined) and plot.size >= _LEAST_SHARE * ink.size else whole


def _is_cut_off(ink: np.ndarray, rows: slice, columns: slice) -> bool:
    """Whether the ink ends at these sides but for ticks and labels. Echoes would fade instead."""
    near = ink[
        max(rows.start - _RIM, 0) : rows.stop + _RIM, max(columns.start - _RIM, 0) : columns.stop + _RIM
    ]
    inside = ink[rows, columns]
    return bool(near.sum() - inside.sum() <= 0.3 * (near.size - inside.size))


def _sides(array: np.ndarray) -> tuple[np.ndarray, ...]:
    return array[0], array[-1], array[:, 0], array[:, -1]


def _largest_patch(ink: np.ndarray) -> tuple[slice, slice]:
    """The box round the connected ink that spans the greatest area."""
    from scipy import ndimage

    boxes = ndimage.find_objects(ndimage.label(ink, np.ones((3, 3)))[0])
    return max(
        boxes,
        key=lambda box: (box[0].stop - box[0].start) * (box[1].stop - box[1].start),
        default=(slice(0, ink.shape[0]), slice(0, ink.shape[1])),
    )
