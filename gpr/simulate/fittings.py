"""What is built into a sound lining, pour by pour: joints, pipes, meshes and arches."""

from itertools import pairwise

import numpy as np

from gpr.simulate.canvas import AIR, Canvas, Material
from gpr.simulate.layers import Lining
from gpr.simulate.truth import Steel
from gpr_utils.sampling import log_uniform

_DRAIN_WATER = Material(81.0, 0.05)


def paint_fittings(canvas: Canvas, rng: np.random.Generator, lining: Lining) -> list[Steel]:
    """Add joints, pipes and steel, and return where the bars and arches are."""
    start_m, end_m = canvas.x_m[[0, -1]]
    back_m, joints_m = lining.back_m, lining.joints_m
    if rng.random() < 0.75:
        for x_m in joints_m:
            _paint_joint(canvas, rng, x_m, np.interp(x_m, canvas.x_m, back_m))
    for _ in range(rng.poisson(rng.choice((0, 0.05, 0.2)) * (end_m - start_m))):
        x_m = rng.uniform(start_m, end_m)
        _paint_pipe(canvas, rng, x_m, np.interp(x_m, canvas.x_m, back_m))

    steel = []
    # The design changes with the rock's class, at a joint.
    for paint, changes in ((_paint_meshes, 0.75), (_paint_arches, 0.45)):
        for stretch_m in pairwise([start_m, *joints_m[rng.random(len(joints_m)) < changes], end_m]):
            steel += paint(canvas, rng, lining, stretch_m)
    return steel


def _paint_joint(canvas: Canvas, rng: np.random.Generator, x_m: float, back_m: float) -> None:
    opening = min(log_uniform(rng, 0.001, 0.012) / canvas.cell_m, 1)
    canvas.paint(opening * canvas.cover(0, back_m), AIR, canvas.columns(x_m, x_m + canvas.cell_m))
    kind = rng.random()
    if kind < 0.4:  # a rubber waterstop
        waterstop = canvas.cover(back_m / 2, back_m / 2 + 0.01)
        canvas.paint(waterstop, Material(3.0, 0.001), canvas.columns(x_m - 0.15, x_m + 0.15))
    elif kind < 0.65:
        canvas.steel(x_m, back_m / 2, rng.uniform(0.2, 0.35), 0.003)
    if rng.random() < 0.25:  # another, laid against the membrane
        waterstop = canvas.cover(back_m - 0.008, back_m)
        canvas.paint(waterstop, Material(3.0, 0.001), canvas.columns(x_m - 0.15, x_m + 0.15))


def _paint_pipe(canvas: Canvas, rng: np.random.Generator, x_m: float, back_m: float) -> None:
    """A conduit in the lining, or a drain behind it that may run full."""
    radius_m, kind = rng.uniform(0.012, 0.05), rng.random()
    if kind < 0.25:
        canvas.steel(x_m, rng.uniform(0.3, 1.1) * back_m, 1.7 * radius_m, 1.7 * radius_m)
    elif kind < 0.5:
        canvas.disc(x_m, rng.uniform(0.3, 1.1) * back_m, radius_m, AIR)
    else:
        canvas.disc(
            x_m, back_m + rng.uniform(-1, 1.5) * radius_m, radius_m, AIR if kind < 0.8 else _DRAIN_WATER
        )


def _row_m(rng: np.random.Generator, stretch_m: tuple[float, float], spacing_m: float) -> np.ndarray:
    """Places at a spacing, as a crew sets them: not quite even, and now and then one missing."""
    places_m = np.arange(stretch_m[0] + rng.uniform(0, spacing_m), stretch_m[1], spacing_m)
    places_m += rng.choice((0, 0.03, 0.08)) * spacing_m * rng.standard_normal(len(places_m))
    return places_m[rng.random(len(places_m)) >= rng.choice((0, 0, 0.03))]


def _paint_meshes(
    canvas: Canvas, rng: np.random.Generator, lining: Lining, stretch_m: tuple[float, float]
) -> list[Steel]:
    """Two meshes, one, or none but for local patches of bars."""
    cover_m = rng.uniform(0.04, 0.11) + rng.choice((0, 0.005, 0.015)) * canvas.wander(rng, rng.uniform(1, 5))
    cover_m = np.maximum(cover_m, 0.03)
    # The far mesh is tied into a level cage, or is propped off the back.
    cage_m = np.minimum(lining.back_m, lining.design_m) if rng.random() < 0.6 else lining.back_m
    layers_m = (cover_m, cage_m - cover_m - 0.02)[: rng.choice(3, p=(0.35, 0.2, 0.45))]
    spacing_m, diameter_m = rng.uniform(0.14, 0.32), rng.uniform(0.014, 0.025)
    rows = [(_row_m(rng, stretch_m, spacing_m), depth_m) for depth_m in layers_m]
    if len(rows) == 2 and rng.random() < 0.5:  # each far bar straight behind a near one
        rows[1] = rows[0][0], rows[1][1]
    for _ in range(0 if rows else rng.poisson(rng.choice((0, 0.25)) * np.ptp(stretch_m))):
        first_m, step_m = rng.uniform(*stretch_m), rng.uniform(0.08, 0.25)
        patch_m = first_m, min(first_m + rng.integers(3, 14) * step_m, stretch_m[1])
        rows.append((_row_m(rng, patch_m, step_m), cover_m + rng.choice((0, 0.25)) * rng.random() * cage_m))
    bars = [
        Steel("rebar", float(x_m), float(np.interp(x_m, canvas.x_m, depth_m)))
        for places_m, depth_m in rows
        for x_m in places_m
    ]
    # One node conducts like a bar of under half its cell, so thick bars take more nodes than they cover.
    width_m, height_m = diameter_m + rng.choice((0, 0.6), 2, p=(0.6, 0.4)) * canvas.cell_m
    for bar in bars:
        canvas.steel(bar.at_m, bar.depth_m + height_m / 2, width_m, height_m)
    return bars


def _paint_arches(
    canvas: Canvas, rng: np.random.Generator, lining: Lining, stretch_m: tuple[float, float]
) -> list[Steel]:
    if rng.random() < 0.28:
        return []
    behind_m, width_m, height_m = rng.uniform(0.02, 0.06), rng.uniform(0.07, 0.15), rng.uniform(0.1, 0.2)
    is_lattice = rng.random() < 0.3
    arches = [
        Steel("arch", float(x_m), float(np.interp(x_m, canvas.x_m, lining.back_m) + behind_m))
        for x_m in _row_m(rng, stretch_m, rng.uniform(0.5, 1.25))
    ]
    for arch in arches:
        for z_m in (arch.depth_m, arch.depth_m + height_m):
            if is_lattice:
                for side in (-0.5, 0.5):
                    canvas.steel(arch.at_m + side * width_m, z_m, 0.022, 0.022)
            else:
                canvas.steel(arch.at_m, z_m, width_m, 0.01)
        if not is_lattice:
            canvas.steel(arch.at_m, arch.depth_m + height_m / 2, 0.008, height_m)
    return arches
