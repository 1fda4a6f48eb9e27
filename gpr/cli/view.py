"""`gpr view`."""

from pathlib import Path

import click

from gpr.cli.analysis_options import POSITION_OPTIONS, STEP_OPTIONS, check_positions, given_steps
from gpr.cli.parameters import OUT_FOLDER, reading_options
from gpr.cli.serving import NO_BROWSER, PORT
from gpr.errors import InputError, OptionError, reason
from gpr.options import ReadOptions


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@PORT
@NO_BROWSER
@click.option("-o", "--out", type=OUT_FOLDER, help="For what you save. Default: PATH-processed, beside PATH.")
@STEP_OPTIONS
@POSITION_OPTIONS
@reading_options
def view(
    path: Path,
    port: int | None,
    no_browser: bool,
    out: Path | None,
    typed: tuple[str, ...],
    recipe: Path | None,
    positions: Path | None,
    crs: str | None,
    reading: ReadOptions,
) -> None:
    """Look at a radar file, a folder of them or depth slices in a browser: process, pick and export."""
    from gpr.processing.engine.threads import serial_blas
    from gpr.view.server import view_app
    from gpr.view.workbench import Workbench
    from gpr.web.serving import serve

    def announce(address: str) -> None:
        click.echo(
            f"The view is at {address}\nPicks are saved at once, beside their file. Press Ctrl-C to stop."
        )

    steps = given_steps(typed, recipe)
    check_positions(positions, crs)
    try:
        bench = Workbench.open(path, out, steps, reading, positions, crs)
        if len(bench.items) == 1 and not bench.cube:
            bench.stage(0, ())
    except OptionError:
        raise
    except (InputError, OSError) as error:
        raise click.BadParameter(reason(error, path), param_hint="PATH") from None
    with serial_blas():
        serve(lambda port: view_app(bench, port), port, not no_browser, announce)
