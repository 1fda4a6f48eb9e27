"""Random outlines, as polygons in a square whose side is 1."""

import numpy as np

from gpr_utils.sampling import log_uniform

_POINTS = 48


def wobble(rng: np.random.Generator, roughness: float = 1.0) -> np.ndarray:
    """A closed random curve of about unit size. Its nth harmonic has the strength n^(`roughness` - 2)."""
    harmonics = np.arange(1, _POINTS // 2 + 1)
    spectrum = rng.standard_normal(2 * len(harmonics)).view(complex) * harmonics ** (roughness - 2.0)
    curve = np.fft.irfft(np.r_[0, spectrum], _POINTS)
    return curve / curve.std()


def blob(
    rng: np.random.Generator, radii: tuple[float, float], ragged: float, turn: float = 0.0
) -> np.ndarray:
    """An oval round (0, 0), anything from a diamond to a rounded box, turned by `turn` radians."""
    angle = np.linspace(0, 2 * np.pi, _POINTS, endpoint=False)
    power = log_uniform(rng, 1.3, 3)
    radius = (np.abs(np.cos(angle)) ** power + np.abs(np.sin(angle)) ** power) ** (-1 / power)
    radius *= np.exp(ragged * wobble(rng, rng.uniform(0.6, 1.4)))
    points = np.c_[np.cos(angle), np.sin(angle)] * radius[:, None] * radii
    return points @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]


def stroke(
    rng: np.random.Generator, length: float, width: float, heading: float, wander: float, tapered: bool = True
) -> np.ndarray:
    """A line from (0, 0). Its `heading` is 0 straight down, and strays by about `wander` radians."""
    headings = heading + wander * wobble(rng, rng.uniform(0.8, 1.7))
    steps = np.c_[np.sin(headings), np.cos(headings)]
    middle = np.cumsum(steps, 0) * length / _POINTS
    half = width / 2 * np.exp(0.3 * wobble(rng, 1.5))
    if tapered:
        half *= np.linspace(1, 0.1, _POINTS) ** rng.uniform(0.1, 0.6)
    across = steps[:, ::-1] * (1, -1) * half[:, None]
    return np.r_[middle + across, (middle - across)[::-1]]


def strip(depths: np.ndarray, left: float = -0.1, right: float = 1.1) -> np.ndarray:
    """From beyond the top edge down to `depths`, which are spread from `left` to `right`."""
    return np.r_[np.c_[np.linspace(left, right, len(depths)), depths], [[right, -0.1], [left, -0.1]]]


def to_any_edge(rng: np.random.Generator, points: np.ndarray, side_share: float) -> np.ndarray:
    """Move what lies at the top edge to the top or the bottom, or with `side_share` to the left or right."""
    points = np.where(rng.random(2) < 0.5, 1 - points, points)
    return points[:, ::-1] if rng.random() < side_share else points
