"""Random defects of the five classes, painted into a sound tunnel."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from gpr.physics import LEAST_VOID_HEIGHT_M
from gpr.simulate.canvas import AIR, Canvas, Material, smooth_noise
from gpr.simulate.layers import Lining
from gpr.simulate.truth import CLASSES
from gpr_utils.sampling import log_uniform

_HEIGHT_M = {
    "BM": (0.12, 0.5),
    "TK": (0.015, LEAST_VOID_HEIGHT_M),
    "KD": (LEAST_VOID_HEIGHT_M, 0.5),
    "CS": (0.02, 0.35),
    "YBM": (0.12, 0.5),
}
_LENGTH_M = {"BM": (0.6, 3.5), "TK": (0.5, 4.0), "KD": (0.3, 3.0), "CS": (0.4, 3.0), "YBM": (0.5, 3.5)}
_SHARES = (0.19, 0.26, 0.22, 0.16, 0.17)
_AIR_SHARE = {"BM": (0.05, 0.15), "YBM": (0.2, 0.4)}
_LONGEST_M = 20.0
#: Of lines that start with a gap over half their length or more, as a crown that was never grouted has.
#: The local background takes such an echo away, so a model must learn it from the other channel.
_LONG_GAP_SHARE = 0.12
_SUBCELLS = 3


@dataclass(frozen=True)
class Body:
    """A defect's outline: its top and bottom at each of its columns."""

    label: str
    columns: slice
    top_m: np.ndarray
    bottom_m: np.ndarray


def paint_defects(
    canvas: Canvas,
    rng: np.random.Generator,
    lining: Lining,
    length_m: float,
    deepest_m: float,
    sound_run_m: float,
) -> list[Body]:
    """Walk along the line, leaving `sound_run_m` between defects on average. No top is below `deepest_m`."""
    bodies: list[Body] = []
    x_m = rng.exponential(sound_run_m) - 0.5
    (own,) = rng.spawn(1)
    if own.random() < _LONG_GAP_SHARE:
        start_m = own.uniform(-0.1, 0.3) * length_m
        columns = canvas.columns(start_m, start_m + own.uniform(0.5, 1) * length_m)
        label = str(own.choice(("TK", "KD", "CS"), p=(0.6, 0.25, 0.15)))
        bodies.append(_outline(canvas, own, label, columns, lining.back_m[columns], deepest_m))
        _fill(canvas, own, bodies[-1])
        x_m = canvas.x_m[columns.stop - 1] + 0.3 + sound_run_m
    while x_m < length_m - 0.3:
        label = str(rng.choice(CLASSES, p=_SHARES))
        extent_m = min(_extent_m(rng, label, canvas.cell_m), 0.7 * length_m)
        # Concrete that falls short leaves a wedge against the stop end, on either side of a joint.
        ahead_m = lining.joints_m[(lining.joints_m > x_m) & (lining.joints_m < length_m - 0.3)] - x_m
        rise = 0
        if len(ahead_m) and ahead_m[0] < 2.5 and rng.random() < 0.45:
            label, extent_m = str(rng.choice(("TK", "KD", "CS"), p=(0.4, 0.5, 0.1))), rng.uniform(0.6, 3)
            rise = 1 if ahead_m[0] > 0.8 else -1
            extent_m = min(extent_m, ahead_m[0]) if rise > 0 else extent_m
            x_m += ahead_m[0] - (extent_m if rise > 0 else 0)
        columns = canvas.columns(x_m, x_m + extent_m)
        if canvas.x_m[columns.stop - 1] > 0.25:
            back_m = lining.back_m[columns]
            if rise:
                bodies.append(_wedge(rng, label, columns, back_m, rise))
            else:
                bodies.append(_outline(canvas, rng, label, columns, back_m, deepest_m))
            _fill(canvas, rng, bodies[-1])
        x_m = canvas.x_m[columns.stop - 1]
        if rng.random() < 0.04:  # the next one touches or overlaps it
            x_m -= rng.choice((0, rng.uniform(0, 0.5))) * np.ptp(canvas.x_m[columns])
        else:
            x_m += 0.3 + rng.gamma(4, sound_run_m / 4)
    return bodies


def _extent_m(rng: np.random.Generator, label: str, cell_m: float) -> float:
    shortest_m, usual_m = _LENGTH_M[label]
    kind = rng.random()
    if kind < 0.05:
        return log_uniform(rng, usual_m, _LONGEST_M)
    if kind < 0.3 and cell_m < 0.01:  # small ones, which only a high frequency is used to look for
        return log_uniform(rng, 0.4 * shortest_m, 1.5 * shortest_m)
    return log_uniform(rng, shortest_m, usual_m)


def _height_m(rng: np.random.Generator, label: str) -> float:
    return rng.uniform(*_HEIGHT_M[label]) if label == "TK" else log_uniform(rng, *_HEIGHT_M[label])


def _wedge(rng: np.random.Generator, label: str, columns: slice, back_m: np.ndarray, rise: int) -> Body:
    """Missing concrete under the back, highest at its far end if `rise` is 1, or at its near end."""
    height_m = min(_height_m(rng, label), max(back_m.min() - 0.06, _HEIGHT_M[label][0]))
    profile = np.linspace(rng.uniform(0.02, 0.3), 1, len(back_m)) ** rng.uniform(0.6, 1.4)
    top_m = np.maximum(back_m - height_m * profile[::rise], 0.03)
    return Body(label, columns, top_m, top_m + height_m * profile[::rise])


def _outline(
    canvas: Canvas, rng: np.random.Generator, label: str, columns: slice, back_m: np.ndarray, deepest_m: float
) -> Body:
    height_m = _height_m(rng, label)
    thickness_m = height_m * _profile(rng, len(back_m), canvas.cell_m)
    is_thin = height_m < LEAST_VOID_HEIGHT_M
    # Where its thickest part starts, and how much of the thinning is taken from the top.
    place = rng.random()
    if place < (0.75 if is_thin else 0.55):  # at the lining's back
        top_m = back_m - rng.choice((0, 1, rng.random())) * min(height_m, 0.6 * back_m.min())
    elif place < 0.9:  # inside the lining
        top_m = back_m - rng.uniform(0.05, max(back_m.min() - 0.06, 0.06))
    else:
        top_m = back_m + rng.uniform(0.03, 0.35)
    if rng.random() < 0.3:  # level or dipping, whatever the back does
        top_m = top_m.mean() + rng.choice((0, rng.normal(0, 0.03))) * np.linspace(-1, 1, len(top_m))
    top_m = np.maximum(top_m - max(top_m.max() - deepest_m, 0), 0.04)
    top_m = top_m + rng.choice((0, 0.5, 1)) * (height_m - thickness_m)
    return Body(label, columns, top_m, top_m + thickness_m)


def _profile(rng: np.random.Generator, n_columns: int, cell_m: float) -> np.ndarray:
    """Thickness along a defect, at most 1: a box, a lens, a lens with long flat middle, or a wedge."""
    along = (np.arange(n_columns) + 0.5) / n_columns
    kind = rng.random()
    if kind < 0.25:
        profile = np.ones(n_columns)
    elif kind < 0.85:
        rounded = 0.5 if kind < 0.6 else rng.uniform(0.05, 0.4)
        inward = np.minimum(np.minimum(along, 1 - along) / rounded, 1)
        profile = np.sqrt(1 - (1 - inward) ** 2)
    else:
        profile = np.interp(along, (0, rng.uniform(0.02, 0.98), 1), (0.15, 1, 0.15))
    roughness = rng.choice((0, rng.uniform(0, 0.25)), p=(0.35, 0.65))
    profile *= np.exp(roughness * smooth_noise(rng, (n_columns,), (log_uniform(rng, 0.04, 0.3) / cell_m,)))
    return profile / profile.max()


def _fill(canvas: Canvas, rng: np.random.Generator, body: Body) -> None:
    cover = canvas.cover(body.top_m, body.bottom_m)
    if body.label in _AIR_SHARE:
        cover = cover * _pockets(rng, cover.shape, canvas.cell_m, rng.uniform(*_AIR_SHARE[body.label]))
    water = Material(rng.choice((81, rng.uniform(45, 81))), log_uniform(rng, 0.01, 0.2))
    canvas.paint(cover, water if body.label == "CS" else AIR, body.columns)


def _pockets(rng: np.random.Generator, shape: tuple[int, ...], cell_m: float, share: float) -> np.ndarray:
    """The share of each cell that air pockets take: round bubbles, or a ragged honeycomb."""
    rows, columns = shape[0] * _SUBCELLS, shape[1] * _SUBCELLS
    radius = log_uniform(rng, 0.008, 0.035) / cell_m * _SUBCELLS
    if rng.random() < 0.4:
        air = smooth_noise(rng, (rows, columns), (0.6 * radius, 0.6 * radius * rng.uniform(1, 2))) < ndtri(
            share
        )
    else:
        air = np.zeros((rows, columns), bool)
        for size in radius * np.array((0.65, 1.0, 1.35)):
            reach = int(size) + 1
            down, right = np.nonzero(np.hypot(*np.ogrid[-reach : reach + 1, -reach : reach + 1]) <= size)
            # Bubbles that overlap cover less than their sum.
            count = rng.poisson(-np.log1p(-share) / 3 * air.size / len(down))
            at_row, at_column = rng.integers((rows, columns), size=(count, 2)).T[..., None]
            air[(at_row + down) % rows, (at_column + right) % columns] = True
    return air.reshape(shape[0], _SUBCELLS, shape[1], _SUBCELLS).mean(axis=(1, 3))
