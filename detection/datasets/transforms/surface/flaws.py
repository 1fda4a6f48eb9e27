"""Five kinds of flaw. Each gives a brush on a random outline, and the surface to lay with it."""

from collections.abc import Callable

import numpy as np

from detection.datasets.transforms.geometric import BoxedImage, covered_shares
from detection.datasets.transforms.surface.brush import Brush
from detection.datasets.transforms.surface.outlines import blob, strip, stroke, to_any_edge, wobble
from detection.runtime.overlap import size
from gpr_utils.sampling import log_uniform

Flaw = tuple[Brush, np.ndarray]

_TRIES = 4
_LEAST_SIDE_PX = 3
#: In deeper shadow than this grey level, a flaw would be labelled but not seen.
_LEAST_LEVEL = 45
#: People draw a mask this far outside a small flaw.
_LABEL_MARGIN_PX = 0.5


def _pit(pixels: np.ndarray, rng: np.random.Generator) -> Flaw:
    """A small dark hole."""
    radius, oblong = log_uniform(rng, 0.009, 0.04), np.exp(rng.normal(0, 0.35))
    outline = blob(rng, (radius * oblong, radius / oblong), rng.uniform(0.02, 0.18), rng.normal(0, 0.35))
    brush = Brush(pixels, outline + rng.uniform(0.01, 0.99, 2), rng.uniform(0.4, 0.9), rng)
    floor = brush.matte(rng.uniform(0.45, 0.82)) * (1 + rng.uniform(0, 0.12) * brush.noise(2.5, 2.5))
    return brush, floor * brush.rim(rng.uniform(0, 0.4))


def _crack(pixels: np.ndarray, rng: np.random.Generator) -> Flaw:
    """A thin dark line, which mostly runs in from the top or the bottom."""
    is_upright = rng.random() < 0.6
    if is_upright:
        length, heading, wander = log_uniform(rng, 0.07, 1.05), rng.normal(0, 0.14), rng.uniform(0.04, 0.3)
    else:
        length, heading, wander = log_uniform(rng, 0.07, 0.4), rng.uniform(-1.3, 1.3), rng.uniform(0.15, 0.6)
    start = rng.uniform(0.04, 0.96), -0.01 if rng.random() < 0.8 else log_uniform(rng, 0.03, 0.5)
    outline = stroke(rng, length, log_uniform(rng, 0.004, 0.022), heading, wander) + start
    brush = Brush(pixels, to_any_edge(rng, outline, 0 if is_upright else 0.25), rng.uniform(0.4, 1), rng)
    if brush.box is not None:
        brush.box += np.array([-1, 0, 1, 0]) * brush.unit_px
    depth = rng.uniform(0.25, 0.6) * (1 + rng.uniform(0, 0.3) * brush.noise(12, 12))
    return brush, brush.under * (1 - depth.clip(0.08, 0.8))


def _chip(pixels: np.ndarray, rng: np.random.Generator) -> Flaw:
    """A piece broken from an edge or a corner."""
    along = log_uniform(rng, 0.015, 0.3)
    inward = np.clip(along * log_uniform(rng, 0.2, 2.2), 0.02, 0.3)
    centre = [rng.uniform(0, 0.06) if rng.random() < 0.3 else rng.random(), inward * rng.uniform(-0.3, 0.4)]
    outline = blob(rng, (along, inward), rng.uniform(0.03, 0.16), rng.normal(0, 0.2)) + centre
    brush = Brush(pixels, to_any_edge(rng, outline, 0.4), rng.uniform(0.4, 0.9), rng)
    surface = brush.matte(rng.uniform(0.5, 0.95 if along * inward > 0.004 else 0.8))
    if rng.random() < 0.5:  # the ripples of a brittle fracture
        size_px = log_uniform(rng, 10, 60)
        surface *= 1 + rng.uniform(0.02, 0.09) * np.sin(rng.uniform(2, 7) * brush.noise(size_px, size_px))
    return brush, surface * brush.rim(rng.uniform(0, 0.4))


def _patch(pixels: np.ndarray, rng: np.random.Generator) -> Flaw:
    """A hollow that the tool missed: wide and smooth, or small and ragged at an edge."""
    if rng.random() < 0.4:
        radii = log_uniform(rng, 0.04, 0.16), log_uniform(rng, 0.04, 0.13)
        outline = blob(rng, radii, rng.uniform(0.15, 0.3)) * (1 + 0.12 * wobble(rng, 2))[:, None]
        brush = Brush(pixels, to_any_edge(rng, outline + np.array([rng.random(), 0]), 0.2), 0.5, rng)
        return brush, brush.matte(rng.uniform(0.55, 0.85))
    radii = log_uniform(rng, 0.06, 0.35), log_uniform(rng, 0.15, 0.6)
    centre = rng.uniform(0.05, 0.95), rng.uniform(0.1, 0.9)
    outline = blob(rng, radii, rng.uniform(0.02, 0.14), rng.normal(0, 0.1)) + centre
    brush = Brush(pixels, outline, rng.uniform(0.5, 1.6), rng)
    return brush, brush.matte(rng.uniform(0.62, 0.97)) * brush.rim(0.2 * rng.random() ** 2)


def _band(pixels: np.ndarray, rng: np.random.Generator) -> Flaw:
    """A stretch that was tooled differently. It ends in a step across the tool marks."""
    depth, curve = log_uniform(rng, 0.07, 0.55), wobble(rng, 0.3)
    across = np.linspace(-1, 1, len(curve))
    depths = depth + rng.uniform(0, 0.008) * curve + 0.1 * rng.uniform(-1, 1) ** 3 * across
    depths += rng.normal(0, 0.015) * across**2
    kind = rng.random()
    if kind < 0.65:
        outline = strip(depths)
    elif kind < 0.8:
        left = rng.uniform(-0.1, 0.5)
        outline = strip(depths, left, left + rng.uniform(0.35, 0.9))
    elif kind < 0.9:  # a wedge in a corner
        outline = strip(depths * (1 - across) / 2, right=rng.uniform(0.35, 1.1))
    else:  # clear of the edge
        outline = np.r_[strip(depths)[:-2], strip(depths + rng.uniform(0.15, 0.4))[-3::-1]]
    brush = Brush(pixels, to_any_edge(rng, outline, 0), log_uniform(rng, 0.6, 4), rng)
    shading, strength = brush.shading(), log_uniform(rng, 0.3, 1.3)
    gain = 1 + strength * (rng.uniform(-0.04, 0.16) + 0.03 * brush.noise(90, 300))
    marks = strength * rng.uniform(0.025, 0.06) * brush.streaks() * shading**2 / shading.mean()
    kept = brush.under - shading
    if rng.random() < 0.4:  # marks like the old ones, which merely do not line up with them
        kept, marks = np.roll(kept, rng.integers(2, 6), 1), marks * rng.uniform(0.3, 1)
    surface = gain * shading + rng.uniform(0.5, 1.7) * kept + marks
    return brush, surface * brush.rim(0.25 * rng.random() ** 3)


FLAWS: dict[str, Callable[[np.ndarray, np.random.Generator], Flaw]] = {
    "pit": _pit,
    "crack": _crack,
    "chip": _chip,
    "patch": _patch,
    "band": _band,
}


def paint_flaw(scene: BoxedImage, kind: str, label: int, rng: np.random.Generator) -> None:
    """Add one with its box, if it finds a lit place where it hides no other object."""
    for _ in range(_TRIES):
        brush, surface = FLAWS[kind](scene.pixels, rng)
        if (
            brush.box is not None
            and size(brush.box).min() >= _LEAST_SIDE_PX * brush.unit_px
            and np.average(brush.under, weights=brush.opacity) >= _LEAST_LEVEL
            and not covered_shares(scene.boxes, brush.box).any()
        ):
            brush.lay(surface)
            box = brush.box + np.array([-1, -1, 1, 1]) * _LABEL_MARGIN_PX
            scene.add(box.clip(0, scene.pixels.shape[1::-1] * 2), label)
            return
