"""What sound parts show too. Without it, a model that learns from painted flaws rejects every mark."""

import cv2
import numpy as np

from detection.datasets.transforms.surface.brush import Brush
from detection.datasets.transforms.surface.outlines import blob, strip, stroke, to_any_edge
from gpr_utils.sampling import log_uniform

_MOST_MARKS = 7


def paint_stains(pixels: np.ndarray, rng: np.random.Generator) -> None:
    """Add a few harmless marks. The tool marks show through them, as they do not through a flaw."""
    for _ in range(rng.integers(_MOST_MARKS) + 1):
        outline, soft_px, strength = _MARKS[rng.integers(len(_MARKS))](rng)
        brush = Brush(pixels, outline, soft_px, rng)
        size_px = log_uniform(rng, 3, 40)
        brush.lay(brush.under * np.exp(strength * (1 + rng.uniform(0, 0.4) * brush.noise(size_px, size_px))))
    if rng.random() < 0.25:  # glare, which brings out the tool marks and fades gradually
        outline = blob(rng, (rng.uniform(0.05, 0.3), rng.uniform(0.2, 0.8)), 0.1) + rng.random(2)
        brush = Brush(pixels, outline, rng.uniform(10, 18), rng)
        brush.lay(brush.under * (rng.uniform(1, 1.3) + rng.uniform(0.01, 0.08) * brush.streaks()))


def blend(pixels: np.ndarray, other: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A new surface, with some of the light and the marks of another image of the same size."""
    share = rng.uniform(0.2, 0.7)
    own, others = (
        cv2.LUT(p, (np.arange(256, dtype=np.float32) / (p[::4, ::4].mean() + 1)) ** power)
        for p, power in ((pixels, np.sqrt(1 - share**2)), (other, share))
    )
    return cv2.multiply(own, others, scale=float(pixels[::4, ::4].mean()), dtype=cv2.CV_8U)


# Each gives an outline, the softness of its edge in pixels, and the logarithm of its brightness.
Mark = tuple[np.ndarray, float, float]


def _smudge(rng: np.random.Generator) -> Mark:
    radius = log_uniform(rng, 0.008, 0.12)
    outline = blob(rng, (radius, radius * log_uniform(rng, 0.4, 2.5)), 0.3, rng.uniform(0, np.pi))
    return outline + rng.random(2), rng.uniform(1.2, 2.5) + 25 * radius, rng.uniform(-0.25, 0.08)


def _speck(rng: np.random.Generator) -> Mark:
    radius = rng.uniform(0.001, 0.004)
    return blob(rng, (radius, radius), 0.2) + rng.random(2), rng.uniform(0.5, 1), rng.uniform(-0.4, 0.3)


def _tide_line(rng: np.random.Generator) -> Mark:
    """Where a drop of coolant dried."""
    length, width = log_uniform(rng, 0.04, 0.8), log_uniform(rng, 0.002, 0.01)
    outline = stroke(rng, length, width, rng.uniform(0, 2 * np.pi), rng.uniform(0.5, 1.8), tapered=False)
    return outline + rng.random(2), rng.uniform(0.7, 1.5), rng.uniform(-0.2, -0.04)


def _scuff(rng: np.random.Generator) -> Mark:
    outline = stroke(rng, log_uniform(rng, 0.03, 0.5), 0.003, rng.uniform(0, 2 * np.pi), rng.uniform(0, 0.3))
    return outline + rng.random(2), rng.uniform(0.4, 0.9), rng.uniform(-0.18, 0.25)


def _margin(rng: np.random.Generator) -> Mark:
    """The bench or a bevel, along a whole edge."""
    across = np.linspace(-1, 1, 16)
    depths = rng.uniform(0, 0.025) + rng.normal(0, 0.01) * across + rng.normal(0, 0.012) * across**2
    return to_any_edge(rng, strip(depths), 0.5), rng.uniform(0.5, 1.2), rng.uniform(-0.9, -0.25)


def _ring(rng: np.random.Generator) -> Mark:
    """Where a drop dried whole."""
    radius = log_uniform(rng, 0.015, 0.08)
    outer = blob(rng, (radius * log_uniform(rng, 0.6, 1.4), radius), 0.1)
    inner = outer * (1 - rng.uniform(0.003, 0.008) / radius) + rng.normal(0, 0.002, 2)
    outline = np.r_[outer, outer[:1], inner[:1], inner[::-1]]
    return outline + rng.random(2), rng.uniform(0.5, 1.1), rng.uniform(-0.3, -0.08)


def _chamfers(rng: np.random.Generator) -> Mark:
    """Both corners of an edge, cut alike, which is how they differ from a chip."""
    start, width, depth = 0.07 * rng.random() ** 2, rng.uniform(0.03, 0.09), rng.uniform(0.012, 0.045)
    heights = [-0.2, *(rng.uniform(low, 1) for low in (0.3, 0.8, 0.4)), -0.2]
    left = np.c_[start + width * np.array([-0.3, 0.05, 0.35, 0.7, 1]), depth * np.array(heights)]
    right = (left * (-1, rng.uniform(0.4, 1.3)) + (1 + rng.normal(0, 0.01), 0))[::-1]
    outline = np.r_[left, right, [[1.1, -0.1], [-0.1, -0.1]]]
    return to_any_edge(rng, outline, 0), rng.uniform(0.4, 1), rng.uniform(-0.7, -0.25)


_MARKS = (_smudge, _speck, _tide_line, _scuff, _margin, _ring, _chamfers)
