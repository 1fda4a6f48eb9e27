"""Labelled B-scans from real images, varied enough that a few dozen can be learnt from."""

from collections.abc import Sequence

import cv2
import numpy as np

from gpr.lining.bscan import Scale
from gpr.lining.image_bscan import BLANK, image_pixels
from gpr.lining.structure import STEEL_COLUMNS
from gpr.simulate.canvas import smooth_noise
from gpr.simulate.truth import CLASSES
from gpr.training.public import Plot
from gpr.training.view import STRUCTURE_LABELS, Outline, View
from gpr.training.warp import read_at
from gpr_utils.sampling import log_uniform

#: A cavity with less of its box in view is not drawn again.
_LEAST_IN_VIEW = 0.45


def real_view(plot: Plot, others: Sequence[Plot], scale: Scale, rng: np.random.Generator) -> View:
    """A random look at `plot`, at times mixed with one of `others`, which hold no defect.

    Contrast, zoom and tick marks are drawn at random, since in field-voids they give the class away.
    """
    rows, height = scale.rows, 2 * scale.rows
    width = round(height * np.clip(plot.grey.shape[1] / len(plot.grey), 1, 2) * log_uniform(rng, 0.85, 1.15))
    grey, cavities, back_rows, bars = _reframed(plot, (height, width), rng)
    if others and rng.random() < 0.6:
        other = _reframed(others[int(rng.integers(len(others)))], grey.shape, rng)[0]
        other *= log_uniform(rng, 0.15, 0.9) * np.ptp(grey) / max(np.ptp(other), 60)
        grey = _pasted(grey, cavities, other, rng) if len(cavities) and rng.random() < 0.5 else grey + other
    grey = _exposed(grey, rng)

    columns = round(scale.image_stretch * rows * width / height)
    outlines = [
        Outline.of_box(CLASSES.index("KD"), x0, x1, y0, y1)
        for x0, y0, x1, y1 in cavities * np.tile((columns / width, rows / height), 2)
    ]
    structure = np.zeros((len(STRUCTURE_LABELS), 2, columns), np.float32)
    if back_rows is not None:
        back_rows = back_rows[np.linspace(0, width - 1, columns).round().astype(int)] * rows / height
        structure[0] = (back_rows > 0) & (back_rows < rows), np.nan_to_num(back_rows)
    if len(bars):
        away = np.abs(np.arange(columns)[:, None] + 0.5 - bars[:, 0] * columns / width)
        nearness = np.exp(-((away.min(1) / STEEL_COLUMNS["rebar"]) ** 2) / 2)
        structure[STRUCTURE_LABELS.index("rebar")] = nearness, bars[away.argmin(1), 1] * rows / height
    return View(image_pixels(grey, rows, columns), outlines, structure)


def side_by_side(views: Sequence[View], gap: int) -> View:
    """One B-scan, with blank columns after each part as after an image in use."""
    pixels, outlines, structures, left = [], [], [], 0
    for view in views:
        assert view.structure is not None
        pixels += [view.pixels, np.full((len(view.pixels), gap, 3), BLANK, np.uint8)]
        structures += [view.structure, np.zeros((len(STRUCTURE_LABELS), 2, gap), np.float32)]
        outlines += [Outline(o.label, o.columns + left, o.top_rows, o.bottom_rows) for o in view.outlines]
        left += view.pixels.shape[1] + gap
    return View(np.hstack(pixels), outlines, np.concatenate(structures, axis=2))


def _reframed(
    plot: Plot, shape: tuple[int, int], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None, np.ndarray]:
    """Zoom, shift, mirror and bend the plot. Returns its grey levels, cavities, back and bars."""
    size, old_size = np.array(shape[::-1]), np.array(plot.grey.shape[::-1])
    widest = 0.3 if plot.back_rows is None else 0.12
    while True:
        zoom = (
            shape[0] / len(plot.grey) * np.exp(rng.uniform(-1, 1.3) * widest + rng.normal(0, widest / 2, 2))
        )
        spare = size - zoom * old_size
        shift = rng.random(2) * spare + rng.normal(0, 0.05, 2) * size
        if plot.back_rows is not None:
            shift[1] = 0  # a lining starts at the top
        whole = plot.cavities * np.tile(zoom, 2) + np.tile(shift, 2)
        boxes = np.clip(whole, 0, np.tile(size, 2))
        in_view = np.prod(boxes[:, 2:] - boxes[:, :2], 1) / np.prod(whole[:, 2:] - whole[:, :2], 1)
        if (in_view > _LEAST_IN_VIEW).all():
            break
    x, y = ((np.arange(n) + 0.5 - s) / z - 0.5 for n, s, z in zip(size, shift, zoom, strict=True))
    bend = rng.uniform(0, 0.025) * len(plot.grey) * smooth_noise(rng, (len(x),), (log_uniform(rng, 15, 60),))
    grey = read_at(plot.grey, x, y[:, None] + bend)
    for box in boxes:
        box[1::2] = np.clip(box[1::2] - zoom[1] * bend[int(box[0]) : int(box[2]) + 1].mean(), 0, shape[0])
    bars = plot.bars * zoom + shift
    bars[:, 1] -= zoom[1] * np.interp(bars[:, 0], np.arange(len(bend)), bend)
    bars = bars[((bars > 0) & (bars < size)).all(axis=1)]
    back_rows = None
    if plot.back_rows is not None:
        back_rows = np.interp(x, np.arange(old_size[0]), plot.back_rows, np.nan, np.nan)
        back_rows = (back_rows - bend) * zoom[1]
    if rng.random() < 0.5:
        grey, boxes[:, ::2] = grey[:, ::-1], size[0] - boxes[:, [2, 0]]
        back_rows = None if back_rows is None else back_rows[::-1]
        bars[:, 0] = size[0] - bars[:, 0]
    return rng.choice((-1.0, 1.0)).astype(np.float32) * grey, boxes, back_rows, bars


def _pasted(grey: np.ndarray, boxes: np.ndarray, ground: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The cavities alone, faded into other ground."""
    mask = np.zeros_like(grey)
    for x0, y0, x1, y1 in (boxes + rng.uniform(2, 12) * np.array((-1, -1, 1, 1))).clip(min=0).astype(int):
        mask[y0:y1, x0:x1] = 1
    mask = cv2.blur(mask, (17, 17))
    return mask * grey + (1 - 0.7 * mask) * ground


def _exposed(grey: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Another gain, contrast and noise, and at times an instrument's tick marks."""
    height = len(grey)
    gain = np.exp(rng.normal(0, 0.5) * np.linspace(-1, 1, height, dtype=np.float32))[:, None]
    is_faint = np.abs(grey[::4, ::4]).mean() < 6
    grey = grey * gain * (log_uniform(rng, 0.8, 5) if is_faint else log_uniform(rng, 0.45, 1.7))
    if rng.random() < 0.3:
        grey += rng.uniform(0, 8) * rng.standard_normal(grey.shape, np.float32)
    if rng.random() < 0.35:
        grey[: round(rng.uniform(0.08, 0.22) * height), rng.integers(60) :: rng.integers(35, 100)] = 127
    return np.clip(grey, -127, 127)
