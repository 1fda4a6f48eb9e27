"""Options that `convert`, `slices` and `view` share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from gpr.cli.parameters import Between
from gpr.errors import InputError, OptionError

if TYPE_CHECKING:
    from gpr.radargram import Applied

F = TypeVar("F", bound=Callable[..., Any])


def _together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def add(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return add


STEP_OPTIONS = _together(
    click.option(
        "--step",
        "typed",
        multiple=True,
        metavar="NAME[:key=value,...]",
        help="A processing step. Repeat it; steps run in order, after the recipe's.",
    ),
    click.option(
        "--recipe",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="A TOML file of steps, or an earlier output whose history is replayed.",
    ),
)
POSITION_OPTIONS = _together(
    click.option(
        "--positions",
        type=click.Path(exists=True, path_type=Path),
        help="A table of surveyed points, or a folder with one named after each line.",
    ),
    click.option("--crs", help="The points' coordinate system, such as EPSG:4547. Default: a local grid."),
)
STYLE_OPTIONS = _together(
    click.option("--title", help="Written over the figure."),
    click.option("--palette", help="A Matplotlib colour map, such as gray, seismic or viridis."),
    click.option(
        "--contrast", type=Between(0.01, 100), help="2 saturates at half the amplitude. Default: 1."
    ),
)


def given_steps(typed: tuple[str, ...], recipe: Path | None) -> "tuple[Applied, ...] | None":
    from gpr.processing import check_steps, read_recipe

    try:
        return check_steps([*(read_recipe(recipe) if recipe else ()), *typed]) or None
    except InputError as error:
        raise OptionError(str(error)) from None


def given_style(**style: Any) -> dict[str, Any]:
    if style["palette"]:
        from gpr.plot.style import colour_map

        colour_map(style["palette"])
    return {name: value for name, value in style.items() if value is not None}


def check_positions(positions: Path | None, crs: str | None) -> None:
    if crs and not positions:
        raise OptionError("--crs says which system the points of --positions are in; give both.")
    if crs:
        from gpr.analysis.maps import coordinate_system
        from gpr.errors import blaming

        with blaming("crs"):
            coordinate_system(crs)
