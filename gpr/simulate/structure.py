"""A random sound tunnel: lining, membrane, shotcrete, rock, steel and all else that is not a defect."""

from itertools import pairwise

import numpy as np

from detection.draws import log_uniform
from gpr.simulate.canvas import AIR, Canvas, Material
from gpr.simulate.truth import Steel


def paint_layers(
    canvas: Canvas, rng: np.random.Generator, permittivity: float, design_m: float
) -> np.ndarray:
    """Paint from the rock inwards, and return the depth of the lining's back at each column."""
    unevenness_m = 0.0 if rng.random() < 0.08 else rng.uniform(0.004, 0.045)
    back_m = design_m + unevenness_m * canvas.wander(rng, log_uniform(rng, 1.5, 12))
    back_m += rng.uniform(0, 0.25) * unevenness_m * canvas.wander(rng, rng.uniform(0.3, 1))
    back_m = np.maximum(back_m, 0.6 * design_m)
    rock_m = (
        back_m + rng.uniform(0.1, 0.28) + rng.uniform(0, 0.035) * canvas.wander(rng, log_uniform(rng, 0.3, 4))
    )
    if rng.random() < 0.12:  # cast straight against the rock
        rock_m = back_m

    _paint_rock(canvas, rng)
    contrast = np.exp(rng.uniform(-0.35, 0.5))
    shotcrete = _grainy(canvas, rng, np.clip(permittivity * contrast, 4.5, 14), log_uniform(rng, 0.002, 0.03))
    canvas.paint(canvas.cover(-np.inf, rock_m), shotcrete)
    lining = _grainy(canvas, rng, permittivity, log_uniform(rng, 0.001, 0.04))
    canvas.paint(canvas.cover(-np.inf, back_m), lining)
    if rng.random() < 0.5:
        is_soaked = rng.random() < 0.15
        membrane = Material(rng.uniform(10, 20) if is_soaked else rng.uniform(2, 3), 0.001)
        canvas.paint(canvas.cover(back_m, back_m + rng.uniform(0.0015, 0.006)), membrane)
    return back_m


def _grainy(
    canvas: Canvas, rng: np.random.Generator, permittivity: float, conductivity_s_m: float
) -> Material:
    """Concrete with aggregate and damp patches, or at times with neither."""
    if rng.random() < 0.3:
        return Material(permittivity, conductivity_s_m)
    grain_m = rng.uniform(0.015, 0.06)
    texture = rng.uniform(0, 0.06) * canvas.mottle(rng, grain_m, grain_m)
    texture += rng.uniform(0, 0.04) * canvas.wander(rng, rng.uniform(1, 8))
    return Material(permittivity * np.exp(texture), conductivity_s_m)


def _paint_rock(canvas: Canvas, rng: np.random.Generator) -> None:
    patch_m = log_uniform(rng, 0.05, 0.5)
    texture = rng.uniform(0, 0.16) * canvas.mottle(rng, patch_m, patch_m * log_uniform(rng, 1, 5))
    rock = Material(
        rng.uniform(5, 13) * np.exp(texture * (rng.random() < 0.8)), log_uniform(rng, 0.001, 0.01)
    )
    canvas.paint(canvas.cover(-np.inf, np.inf), rock)
    for _ in range(rng.poisson(rng.choice((0, 0.15, 0.5)) * np.ptp(canvas.x_m))):
        x_m, length_m = rng.uniform(*canvas.x_m[[0, -1]]), log_uniform(rng, 0.5, 8)
        columns = canvas.columns(x_m - length_m / 2, x_m + length_m / 2)
        top_m = rng.uniform(0.6, 2.2) + rng.normal(0, 0.4) * (canvas.x_m[columns] - x_m)
        if rng.random() < 0.5:  # a tight fissure, dry or filled with clay
            height_m, filling = rng.uniform(0.002, 0.008), rng.choice((2.0, 20.0))
        else:
            height_m, filling = rng.uniform(0.05, 0.5), np.mean(rock.permittivity) * rng.uniform(0.75, 1.35)
        canvas.paint(canvas.cover(top_m, top_m + height_m), Material(filling, 0.008), columns)


def paint_fittings(canvas: Canvas, rng: np.random.Generator, back_m: np.ndarray) -> list[Steel]:
    """Add joints, pipes and steel, pour by pour, and return where the bars and arches are."""
    start_m, end_m = canvas.x_m[[0, -1]]
    pour_m = rng.uniform(9, 12)
    joints_m = np.arange(start_m + rng.uniform(0, pour_m), end_m, pour_m)
    if rng.random() < 0.6:
        for x_m in joints_m:
            _paint_joint(canvas, rng, x_m, np.interp(x_m, canvas.x_m, back_m))
    for _ in range(rng.poisson(rng.choice((0, 0.03, 0.15)) * (end_m - start_m))):
        x_m = rng.uniform(start_m, end_m)
        _paint_pipe(canvas, rng, x_m, rng.uniform(0.3, 1.1) * np.interp(x_m, canvas.x_m, back_m))

    # The design changes with the rock's class, at a joint.
    edges_m = [start_m, *joints_m[rng.random(len(joints_m)) < 0.35], end_m]
    return [
        piece
        for stretch_m in pairwise(edges_m)
        for paint in (_paint_rebar, _paint_arches)
        for piece in paint(canvas, rng, back_m, stretch_m)
    ]


def _paint_joint(canvas: Canvas, rng: np.random.Generator, x_m: float, back_m: float) -> None:
    opening = min(log_uniform(rng, 0.001, 0.012) / canvas.cell_m, 1)
    canvas.paint(opening * canvas.cover(0, back_m), AIR, canvas.columns(x_m, x_m + canvas.cell_m))
    kind = rng.random()
    if kind < 0.4:  # a rubber waterstop
        waterstop = canvas.cover(back_m / 2, back_m / 2 + 0.01)
        canvas.paint(waterstop, Material(3.0, 0.001), canvas.columns(x_m - 0.15, x_m + 0.15))
    elif kind < 0.55:
        canvas.steel(x_m, back_m / 2, 0.25, 0.003)


def _paint_pipe(canvas: Canvas, rng: np.random.Generator, x_m: float, z_m: float) -> None:
    radius_m = rng.uniform(0.012, 0.045)
    if rng.random() < 0.4:
        canvas.steel(x_m, z_m, 1.7 * radius_m, 1.7 * radius_m)
    else:
        canvas.disc(x_m, z_m, radius_m, AIR)


def _row_m(rng: np.random.Generator, stretch_m: tuple[float, float], spacing_m: float) -> np.ndarray:
    """Places at a spacing, as a crew sets them: not quite even, and now and then one missing."""
    places_m = np.arange(stretch_m[0] + rng.uniform(0, spacing_m), stretch_m[1], spacing_m)
    places_m += rng.choice((0, 0.03, 0.08)) * spacing_m * rng.standard_normal(len(places_m))
    return places_m[rng.random(len(places_m)) >= rng.choice((0, 0, 0.03))]


def _paint_rebar(
    canvas: Canvas, rng: np.random.Generator, back_m: np.ndarray, stretch_m: tuple[float, float]
) -> list[Steel]:
    cover_m = rng.uniform(0.045, 0.11) + rng.choice((0, 0.005, 0.015)) * canvas.wander(rng, rng.uniform(1, 5))
    cover_m = np.maximum(cover_m, 0.03)
    layers_m = (cover_m, np.minimum(back_m, np.median(back_m)) - cover_m)[
        : rng.choice(3, p=(0.4, 0.45, 0.15))
    ]
    spacing_m, diameter_m = rng.uniform(0.15, 0.32), rng.uniform(0.014, 0.025)
    bars = [
        Steel("rebar", float(x_m), float(np.interp(x_m, canvas.x_m, depth_m)))
        for depth_m in layers_m
        for x_m in _row_m(rng, stretch_m, spacing_m)
    ]
    for bar in bars:
        canvas.steel(bar.at_m, bar.depth_m + diameter_m / 2, diameter_m, diameter_m)
    return bars


def _paint_arches(
    canvas: Canvas, rng: np.random.Generator, back_m: np.ndarray, stretch_m: tuple[float, float]
) -> list[Steel]:
    if rng.random() < 0.4:
        return []
    behind_m, width_m, height_m = rng.uniform(0.02, 0.07), rng.uniform(0.07, 0.15), rng.uniform(0.1, 0.2)
    is_lattice = rng.random() < 0.3
    arches = [
        Steel("arch", float(x_m), float(np.interp(x_m, canvas.x_m, back_m) + behind_m))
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


def paint_face(canvas: Canvas, rng: np.random.Generator) -> None:
    """Clear the air in front of the lining.

    The antenna keeps to one row of the grid, so a rough ride or a lift-off is a hollow in the face.
    """
    gap_m = rng.choice((0, 0.0015, 0.004)) * np.abs(canvas.wander(rng, rng.uniform(0.3, 3)))
    for _ in range(rng.poisson(rng.choice((0, 0, 0.08)) * np.ptp(canvas.x_m))):
        away = (canvas.x_m - rng.uniform(*canvas.x_m[[0, -1]])) / rng.uniform(0.15, 0.7)
        gap_m += rng.uniform(0.01, 0.04) * np.exp(-(away**2))
    canvas.paint(canvas.cover(-np.inf, gap_m - canvas.cell_m / 2), AIR)
