"""The layers of a random sound tunnel: lining, membrane, shotcrete and rock."""

from dataclasses import dataclass

import numpy as np

from gpr.simulate.canvas import AIR, Canvas, Material
from gpr_utils.sampling import log_uniform


@dataclass(frozen=True)
class Lining:
    design_m: float
    #: The depth of its back at each column.
    back_m: np.ndarray
    #: Where one pour meets the next.
    joints_m: np.ndarray


def paint_layers(canvas: Canvas, rng: np.random.Generator, permittivity: float, design_m: float) -> Lining:
    """Paint from the rock inwards."""
    pour_m = rng.uniform(9, 12) if rng.random() < 0.5 else rng.uniform(4, 9)
    joints_m = np.arange(canvas.x_m[0] + rng.uniform(0, pour_m), canvas.x_m[-1], pour_m)
    back_m = _back_m(canvas, rng, design_m)
    rock_m = (
        back_m + rng.uniform(0.1, 0.28) + rng.uniform(0, 0.04) * canvas.wander(rng, log_uniform(rng, 0.3, 4))
    )
    if rng.random() < 0.08:  # cast straight against the rock
        rock_m = back_m

    _paint_rock(canvas, rng)
    # Shotcrete is often so like the lining that the back gives no echo.
    contrast = np.exp(rng.uniform(-0.35, 0.5) if rng.random() < 0.6 else rng.normal(0, 0.08))
    shotcrete = _grainy(canvas, rng, np.clip(permittivity * contrast, 4.5, 14), log_uniform(rng, 0.002, 0.04))
    canvas.paint(canvas.cover(-np.inf, rock_m), shotcrete)
    concrete = _grainy(canvas, rng, permittivity, log_uniform(rng, 0.002, 0.04))
    canvas.paint(canvas.cover(-np.inf, back_m), _damp(canvas, rng, concrete, joints_m, design_m))
    if rng.random() < 0.5:
        is_soaked = rng.random() < 0.15
        membrane = Material(rng.uniform(10, 20) if is_soaked else rng.uniform(2, 3), 0.001)
        canvas.paint(canvas.cover(back_m, back_m + rng.uniform(0.0015, 0.006)), membrane)
    return Lining(design_m, back_m, joints_m)


def _back_m(canvas: Canvas, rng: np.random.Generator, design_m: float) -> np.ndarray:
    """Uneven at two scales, with here and there a stretch where the rock was cut too tight or too wide."""
    unevenness_m = 0.0 if rng.random() < 0.06 else rng.uniform(0.004, 0.05)
    back_m = design_m + unevenness_m * canvas.wander(rng, log_uniform(rng, 1.5, 12))
    back_m += rng.uniform(0, 0.4) * unevenness_m * canvas.wander(rng, rng.uniform(0.3, 1))
    for _ in range(rng.poisson(rng.choice((0, 0.1)) * np.ptp(canvas.x_m))):
        back_m += rng.uniform(-0.3, 0.25) * design_m * _bump(canvas, rng, 0.5, 2)
    return np.maximum(back_m, 0.55 * design_m)


def _bump(canvas: Canvas, rng: np.random.Generator, least_m: float, most_m: float) -> np.ndarray:
    """A bell of height 1 somewhere along the line, whose half width is in this range."""
    away = (canvas.x_m - rng.uniform(*canvas.x_m[[0, -1]])) / rng.uniform(least_m, most_m)
    return np.exp(-(away**2))


def _damp(
    canvas: Canvas, rng: np.random.Generator, concrete: Material, joints_m: np.ndarray, design_m: float
) -> Material:
    """Pours differ in age and so in water, and seepage soaks patches from the face or from the back."""
    water = rng.choice((0, 0.015, 0.04)) * rng.standard_normal(len(joints_m) + 1)
    water = water[np.searchsorted(joints_m, canvas.x_m)][None]
    for _ in range(rng.poisson(rng.choice((0, 0, 0.12)) * np.ptp(canvas.x_m))):
        depths = (canvas.z_m[:, None] / design_m - rng.choice((0, 1))) / rng.uniform(0.25, 1)
        water = water + rng.uniform(0.05, 0.25) * _bump(canvas, rng, 0.3, 1.5) * np.exp(-(depths**2))
    return Material(concrete.permittivity * np.exp(water), concrete.conductivity_s_m * np.exp(4 * water))


def _grainy(
    canvas: Canvas, rng: np.random.Generator, permittivity: float, conductivity_s_m: float
) -> Material:
    """Concrete with aggregate and a slow drift in its mix, or at times with neither."""
    if rng.random() < 0.2:
        return Material(permittivity, conductivity_s_m)
    grain_m = rng.uniform(0.015, 0.06)
    texture = rng.uniform(0, 0.1) * canvas.mottle(rng, grain_m, grain_m)
    texture += rng.uniform(0, 0.03) * canvas.wander(rng, rng.uniform(1, 8))
    return Material(permittivity * np.exp(texture), conductivity_s_m)


def _paint_rock(canvas: Canvas, rng: np.random.Generator) -> None:
    patch_m = log_uniform(rng, 0.05, 0.5)
    texture = rng.uniform(0, 0.2) * canvas.mottle(rng, patch_m, patch_m * log_uniform(rng, 1, 5))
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


def paint_plain_layers(
    canvas: Canvas, rng: np.random.Generator, permittivity: float, design_m: float
) -> Lining:
    """Uniform concrete on uniform rock. With no clutter, the back alone is as striking as any gap."""
    back_m = _back_m(canvas, rng, design_m)
    rock = Material(
        np.clip(permittivity * np.exp(rng.uniform(-0.4, 0.55)), 4.5, 14), log_uniform(rng, 0.001, 0.02)
    )
    canvas.paint(canvas.cover(-np.inf, np.inf), rock)
    canvas.paint(canvas.cover(-np.inf, back_m), Material(permittivity, log_uniform(rng, 0.002, 0.03)))
    canvas.paint(canvas.cover(-np.inf, -canvas.cell_m / 2), AIR)
    return Lining(design_m, back_m, np.zeros(0))


def paint_face(canvas: Canvas, rng: np.random.Generator) -> None:
    """Clear the air in front of the lining.

    The antenna keeps to one row of the grid, so a rough ride or a lift-off is a hollow in the face.
    """
    gap_m = rng.choice((0, 0.0015, 0.004)) * np.abs(canvas.wander(rng, rng.uniform(0.3, 3)))
    for _ in range(rng.poisson(rng.choice((0, 0, 0.08)) * np.ptp(canvas.x_m))):
        gap_m += rng.uniform(0.01, 0.04) * _bump(canvas, rng, 0.15, 0.7)
    canvas.paint(canvas.cover(-np.inf, gap_m - canvas.cell_m / 2), AIR)
