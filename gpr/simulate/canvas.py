"""A section along the tunnel, on which materials are painted in metres."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from gpr.simulate.solver import Grid

AIR_ROWS = 5


@dataclass(frozen=True)
class Material:
    """Each value is a number, or an array that broadcasts over the painted area."""

    permittivity: float | np.ndarray
    conductivity_s_m: float | np.ndarray


AIR = Material(1.0, 0.0)


class Canvas:
    """Nodes at `x_m` along the line and `z_m` below the lining's face.

    A node takes the area-weighted mean of what covers its cell. That is the right mixing rule for a
    field parallel to every boundary, so a gap thinner than a cell still gives its true echo.
    """

    def __init__(self, cell_m: float, start_m: float, end_m: float, depth_m: float) -> None:
        self.cell_m = cell_m
        self.x_m = np.arange(round(start_m / cell_m), round(end_m / cell_m) + 1) * cell_m
        self.z_m = np.arange(-AIR_ROWS, round(depth_m / cell_m)) * cell_m
        shape = len(self.z_m), len(self.x_m)
        self.grid = Grid(cell_m, np.ones(shape), np.zeros(shape), np.zeros(shape, bool))

    def columns(self, start_m: float, end_m: float) -> slice:
        return slice(*np.searchsorted(self.x_m, (start_m, end_m)))

    def cover(self, top_m: np.ndarray | float, bottom_m: np.ndarray | float) -> np.ndarray:
        """The share of each cell that lies between two depths, given for each column."""
        z_m, half = self.z_m[:, None], self.cell_m / 2
        return np.clip((np.minimum(bottom_m, z_m + half) - np.maximum(top_m, z_m - half)) / self.cell_m, 0, 1)

    def paint(self, cover: np.ndarray, material: Material, columns: slice = slice(None)) -> None:
        for values, new in (
            (self.grid.permittivity[:, columns], material.permittivity),
            (self.grid.conductivity_s_m[:, columns], material.conductivity_s_m),
        ):
            values += cover * (new - values)

    def disc(self, x_m: float, z_m: float, radius_m: float, material: Material) -> None:
        columns = self.columns(x_m - radius_m, x_m + radius_m)
        half_m = np.sqrt(np.maximum(radius_m**2 - (self.x_m[columns] - x_m) ** 2, 0))
        self.paint(self.cover(z_m - half_m, z_m + half_m), material, columns)

    def steel(self, x_m: float, z_m: float, width_m: float, height_m: float) -> None:
        """A conducting rectangle about a centre, at least one node in size."""

        def nodes(axis_m: np.ndarray, centre_m: float, size_m: float) -> slice:
            count = max(round(size_m / self.cell_m), 1)
            first = round((centre_m - axis_m[0]) / self.cell_m - (count - 1) / 2)
            return slice(max(first, 0), max(first + count, 0))

        self.grid.steel[nodes(self.z_m, z_m, height_m), nodes(self.x_m, x_m, width_m)] = True

    def wander(self, rng: np.random.Generator, length_m: float) -> np.ndarray:
        """A random curve along the line, with unit spread, that changes over about `length_m`."""
        return smooth_noise(rng, (len(self.x_m),), (length_m / self.cell_m / 3,))

    def mottle(self, rng: np.random.Generator, height_m: float, length_m: float) -> np.ndarray:
        """A random field over the whole section, with unit spread and patches of about this size."""
        return smooth_noise(
            rng, self.grid.steel.shape, (height_m / self.cell_m / 3, length_m / self.cell_m / 3)
        )


def smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], sigma: tuple[float, ...]) -> np.ndarray:
    noise = gaussian_filter(rng.standard_normal(shape, np.float32), sigma, mode="wrap", truncate=3)
    return noise / np.sqrt(np.mean(noise**2))
