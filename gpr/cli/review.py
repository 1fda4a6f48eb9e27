"""`gpr review`."""

import warnings
from pathlib import Path

import click

from gpr.cli.output import usage_errors
from gpr.cli.serving import NO_BROWSER, PORT
from gpr.errors import InputError, InputWarning, reason


@click.command()
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@PORT
@NO_BROWSER
def review(out: Path, port: int | None, no_browser: bool) -> None:
    """Review the findings in an output folder of `gpr detect`, in a browser on this machine."""
    from gpr.processing.engine.threads import serial_blas
    from gpr.review.folder import OutputFolder
    from gpr.review.report_refresher import ReportRefresher
    from gpr.review.server import review_app
    from gpr.web.serving import serve

    def announce(address: str) -> None:
        click.echo(f"The review is at {address}\nEvery edit is saved at once. Press Ctrl-C to stop.")

    try:
        folder = OutputFolder(out)
        if not folder.now().results.files:
            raise InputError(f"no file in {out} could be examined, so there is nothing to review")
    except (InputError, OSError) as error:
        raise click.BadParameter(reason(error, out), param_hint="OUT") from None
    warnings.simplefilter("ignore", InputWarning)  # of the raw files, which `gpr detect` has told of
    with usage_errors(), ReportRefresher(folder) as refresher, serial_blas():
        serve(lambda port: review_app(folder, refresher, port), port, not no_browser, announce)
    if refresher.problem:
        raise click.ClickException(
            f"the edits are saved, but the report is out of date ({refresher.problem}); run `gpr report`"
        )
