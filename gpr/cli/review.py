"""`gpr review`."""

import signal
import socket
import sys
from pathlib import Path

import click

from gpr.errors import InputError, reason

_USUAL_PORT = 8765


@click.command()
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--port", type=click.IntRange(0, 65535), help=f"Default: {_USUAL_PORT}, or any if that one is in use."
)
@click.option("--no-browser", is_flag=True, help="Do not open the page.")
def review(out: Path, port: int | None, no_browser: bool) -> None:
    """Review the findings in an output folder of `gpr detect`, in a browser on this machine."""
    import logging
    import webbrowser

    import waitress

    from gpr.processing.engine.threads import serial_blas
    from gpr.review.folder import OutputFolder
    from gpr.review.report_refresher import ReportRefresher
    from gpr.review.server import make_app
    from gpr.web.guard import LOOPBACK

    try:
        folder = OutputFolder(out)
        if not folder.now().results.files:
            raise InputError(f"no file in {out} could be examined, so there is nothing to review")
    except (InputError, OSError) as error:
        raise click.BadParameter(reason(error, out), param_hint="OUT") from None
    listener = _listen(LOOPBACK, port)
    port = listener.getsockname()[1]
    address, keeper = f"http://{LOOPBACK}:{port}/", ReportRefresher(folder)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a burst of tiles is no fault
    server = waitress.create_server(make_app(folder, keeper, port), sockets=[listener], threads=6)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with keeper, serial_blas():
        click.echo(f"The review is at {address}\nEvery edit is saved at once. Press Ctrl-C to stop.")
        if sys.stdout.isatty() and not no_browser:
            webbrowser.open(address)
        server.run()  # until Ctrl-C
    if keeper.problem:
        raise click.ClickException(
            f"the edits are saved, but the report is out of date ({keeper.problem}); run `gpr report`"
        )


def _listen(host: str, port: int | None) -> socket.socket:
    """Our own socket, since waitress's would share a port that is in use on Windows."""
    try:
        return socket.create_server((host, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(host, 0)
        raise click.ClickException(f"port {port} cannot be used: {error.strerror}; choose another") from None
