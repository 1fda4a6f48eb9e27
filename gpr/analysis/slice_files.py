"""What `gpr slices` writes: the cube, a sheet of slices, and GeoTIFFs."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gpr.analysis.cube import CUBE_FILE, Cube, write_cube
from gpr.analysis.maps import map_library
from gpr.plot.figures import captioned_figure, save_figure
from gpr.plot.style import colour_map
from gpr_utils.atomic import atomic_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHEET_FILE, MAPS_FOLDER, PALETTE = "slices.png", "geotiff", "viridis"
_MAP_NAMES = "slice-[0-9][0-9]_*ns.tif"
_SHEET_INCHES = 15


def slice_limits(plane: np.ndarray, contrast: float = 1.0) -> tuple[float, float]:
    """Each slice has a scale of its own, since echoes fade with depth."""
    low, high = np.quantile(plane[np.isfinite(plane)], (0.02, 0.995)).tolist()
    return low, low + ((high - low) or 1) / contrast


def slices_figure(
    cube: Cube, *, title: str | None = None, palette: str = PALETTE, contrast: float = 1.0
) -> "Figure":
    """All of a cube's slices on one sheet. The options are those of `gpr.plot.bscan_figure`.

    >>> slices_figure(cube, title="Car park").savefig("slices.pdf")
    """
    ranges, (rows, columns) = cube.ranges_ns(), cube.amplitude.shape[1:]
    shape = float(np.clip(rows / columns, 0.1, 3))
    across = int(np.clip(round(np.sqrt(1.3 * len(ranges) * shape)), 1, len(ranges)))
    down, width = -(-len(ranges) // across), (_SHEET_INCHES - 0.7) / across
    names = [line.path.name for line in cube.lines]
    source = f"{len(names)} lines, {names[0]} to {names[-1]}" if len(names) > 1 else names[0]
    inches = _SHEET_INCHES, down * (0.93 * width * shape + 0.33) + 1.2
    figure = captioned_figure(inches, title, f"{source}; each slice on its own scale", cube.steps)
    # Laying out two dozen axes by constraints would take longer than all the rest.
    figure.set_layout_engine("none")
    margins = {"left": 0.045, "right": 0.99, "bottom": 0.85 / inches[1], "top": 1 - 0.6 / inches[1]}
    grid = figure.add_gridspec(down, across, wspace=0.07, hspace=0.33 / (width * shape), **margins)
    half_m = cube.cell_m / 2
    extent = (cube.x_m[0] - half_m, cube.x_m[-1] + half_m, cube.y_m[0] - half_m, cube.y_m[-1] + half_m)
    for index, span in enumerate(ranges):
        ax, plane = figure.add_subplot(grid[index]), cube.slice(*span)
        low, high = slice_limits(plane, contrast)
        ax.imshow(
            plane,
            colour_map(palette),
            vmin=low,
            vmax=high,
            origin="lower",
            extent=extent,
            aspect=1 if shape == rows / columns else "auto",
        )
        ax.set_title(cube.label(*span), fontsize=9, pad=3, y=1)
        for axis, name, is_outer in (
            (ax.xaxis, "x", index + across >= len(ranges)),
            (ax.yaxis, "y", index % across == 0),
        ):
            if is_outer:
                axis.set_label_text(f"{name} (m)")
            else:
                axis.set_ticks([])
    return figure


def write_slices(
    cube: Cube,
    out: str | os.PathLike[str],
    *,
    title: str | None = None,
    palette: str = PALETTE,
    contrast: float = 1.0,
) -> list[Path]:
    """Write the cube, its sheet and, where it has a coordinate system, a GeoTIFF of each slice.

    >>> write_slices(make_cube("grid/", line_spacing_m=0.2), "slices")
    """
    out = Path(out)
    figure = slices_figure(cube, title=title, palette=palette, contrast=contrast)
    maps = _write_maps(cube, out / MAPS_FOLDER) if cube.frame and cube.frame.crs else []
    for stale in set((out / MAPS_FOLDER).glob(_MAP_NAMES)) - set(maps):
        stale.unlink()
    write_cube(cube, out / CUBE_FILE)
    save_figure(figure, out / SHEET_FILE)
    return [out / CUBE_FILE, out / SHEET_FILE, *maps]


def _write_maps(cube: Cube, folder: Path) -> list[Path]:
    """North up, since many programs ignore a raster's rotation. Each pixel takes the nearest cell."""
    assert cube.frame
    rasterio, (rows, columns) = map_library("rasterio"), cube.amplitude.shape[1:]
    cell_m = cube.cell_m
    corners = cube.frame.on_map(cube.x_m[[0, -1, 0, -1]], cube.y_m[[0, 0, -1, -1]])
    west, north = corners.real.min() - cell_m, corners.imag.max() + cell_m
    width, height = (int(np.ptp(side) / cell_m) + 3 for side in (corners.real, corners.imag))
    pixels = west + 1j * north + cell_m * (np.arange(0.5, width) - 1j * np.arange(0.5, height)[:, None])
    cells = (cube.frame.in_plan(pixels) - complex(cube.x_m[0], cube.y_m[0])) / cell_m
    row, column = cells.imag.round().astype(int), cells.real.round().astype(int)
    inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
    profile = {"driver": "GTiff", "width": width, "height": height, "count": 1, "dtype": "float32"}
    profile |= {"nodata": np.nan, "compress": "deflate", "crs": cube.frame.crs}
    profile["transform"] = rasterio.Affine(cell_m, 0, west, 0, -cell_m, north)
    paths = []
    for number, span in enumerate(cube.ranges_ns(), 1):
        band = np.full((height, width), np.nan, np.float32)
        band[inside] = cube.slice(*span)[row[inside], column[inside]]
        paths.append(folder / f"slice-{number:02}_{span[0]:.1f}-{span[1]:.1f}ns.tif")
        with atomic_path(paths[-1]) as partial, rasterio.open(partial, "w", **profile) as file:
            file.write(band, 1)
            file.set_band_description(1, cube.label(*span))
    return paths
