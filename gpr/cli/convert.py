"""`gpr convert`: process radar files and save them in another format."""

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
from gpr.cli.outcomes import exit_if_failed, run_each
from gpr.cli.parameters import OUT_FOLDER, reading_options
from gpr.inputs import expand
from gpr.options import ReadOptions


def _list_steps(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if not wanted:
        return
    from gpr.processing import DEFAULT_CHAIN, STEPS
    from gpr.processing.chain import step_text

    for _name, step in sorted(STEPS.items()):
        text = click.wrap_text(" ".join(str(step.__doc__).split()), 100, "    ", "    ")
        click.echo(f"{step.usage}\n{text}\n")
    click.echo(f"default\n    {', '.join(map(step_text, DEFAULT_CHAIN))}")
    ctx.exit()


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option("-o", "--out", required=True, type=OUT_FOLDER, help="The output folder.")
@click.option(
    "--to",
    required=True,
    type=click.Choice(["png", "h5", "sgy", "npy", "csv", "dzt", "geojson", "picks"], case_sensitive=False),
    help="The output format. geojson is the track with its marks and picks; picks is their table.",
)
@STEP_OPTIONS
@click.option("--raw", is_flag=True, help="Draw a PNG without the default chain.")
@click.option("--bare", is_flag=True, help="Draw a PNG without axes, one pixel to a sample, for labelling.")
@click.option(
    "--list-steps",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_list_steps,
    help="Show every step with its arguments, and exit.",
)
@STYLE_OPTIONS
@POSITION_OPTIONS
@reading_options
def convert(
    inputs: tuple[str, ...],
    out: Path,
    to: str,
    typed: tuple[str, ...],
    recipe: Path | None,
    raw: bool,
    bare: bool,
    title: str | None,
    palette: str | None,
    contrast: float | None,
    positions: Path | None,
    crs: str | None,
    reading: ReadOptions,
) -> None:
    """Process radar files, or all those in a folder, and save them in another format.

    With no step and no recipe, the samples are saved unchanged, but a PNG of an unprocessed line goes
    through the default chain.
    """
    from gpr.analysis.conversion import Conversion

    steps, style = given_steps(typed, recipe), given_style(title=title, palette=palette, contrast=contrast)
    check_positions(positions, crs)
    if raw and steps:
        raise click.UsageError("--raw means no processing; leave out either it or the steps.")
    if to != "png" and (bare or style):
        raise click.UsageError(f"--{'bare' if bare else next(iter(style))} goes with --to png.")
    if bare and title:
        raise click.UsageError("--bare leaves no room for a --title.")
    uses_points = to in ("geojson", "picks", "h5") or any(
        s.step in ("topography", "distance") for s in steps or ()
    )
    if positions and not uses_points:
        raise click.UsageError(
            "--positions goes with --to geojson, picks or h5, or the step topography or distance."
        )
    conversion = Conversion(out, to, () if raw else steps, bare, style, positions, crs)
    exit_if_failed(run_each(expand(inputs, reading, out), lambda item: click.echo(conversion(item))))
