"""`gpr slices`: grid lines into depth slices."""

import warnings
from pathlib import Path

import click

from gpr.cli.analysis_options import (
    POSITION_OPTIONS,
    STEP_OPTIONS,
    STYLE_OPTIONS,
    check_positions,
    given_steps,
    given_style,
)
from gpr.cli.output import writing
from gpr.cli.parameters import OUT_FOLDER, Between, reading_options
from gpr.errors import InputWarning
from gpr.options import ReadOptions

_METRES = Between(1e-4, 1e4)


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option("-o", "--out", required=True, type=OUT_FOLDER, help="The output folder.")
@click.option(
    "--line-spacing-m",
    type=_METRES,
    help="Lay the files side by side in the order of their names. Default: by their positions.",
)
@click.option("--zigzag/--one-way", default=None, help="Whether every second line ran back.")
@click.option("--cross", multiple=True, help="Files or a folder of lines that run along y. Repeat it.")
@POSITION_OPTIONS
@click.option("--cell-m", type=_METRES, help="Default: about a quarter of the line spacing.")
@click.option(
    "--reach-m", type=_METRES, help="Cells further from any trace stay blank. Default: 0.75 spacings."
)
@STEP_OPTIONS
@STYLE_OPTIONS
@reading_options
def slices(
    inputs: tuple[str, ...],
    out: Path,
    line_spacing_m: float | None,
    zigzag: bool | None,
    cross: tuple[str, ...],
    positions: Path | None,
    crs: str | None,
    cell_m: float | None,
    reach_m: float | None,
    typed: tuple[str, ...],
    recipe: Path | None,
    title: str | None,
    palette: str | None,
    contrast: float | None,
    reading: ReadOptions,
) -> None:
    """Grid a survey's lines into a cube of echo strength, and cut it into depth slices.

    It writes cube.nc, a sheet of slices and, where the lines have coordinates, GeoTIFFs. With no step,
    each line goes through the default chain without its gain.
    """
    from gpr.analysis import make_cube, write_slices

    steps, style = given_steps(typed, recipe), given_style(title=title, palette=palette, contrast=contrast)
    check_positions(positions, crs)
    with writing(out), warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = lambda message, *_: click.echo(f"warning: {message}", err=True)
        cube = make_cube(
            inputs, line_spacing_m=line_spacing_m, zigzag=zigzag, cross=cross, positions=positions, crs=crs,
            steps=steps, cell_m=cell_m, reach_m=reach_m, reading=reading, out=out,
        )  # fmt: skip
        cube_path, sheet, *maps = write_slices(cube, out, **style)
    size = f"{cube.x_m[-1] - cube.x_m[0]:.1f} by {cube.y_m[-1] - cube.y_m[0]:.1f} m"
    click.echo(f"{cube_path} ({len(cube.lines)} lines, {size})\n{sheet}")
    if maps:
        click.echo(f"{maps[0].parent} ({len(maps)} GeoTIFFs)")
