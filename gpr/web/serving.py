"""Serving a page to the browser of this machine."""

import logging
import signal
import socket
import sys
import webbrowser
from collections.abc import Callable

from flask import Flask
from waitress import create_server

from gpr.errors import OptionError
from gpr.web.guard import LOOPBACK

USUAL_PORT = 8765


def serve(
    build: Callable[[int], Flask], port: int | None, open_browser: bool, announce: Callable[[str], None]
) -> None:
    """Serve `build(port)` until Ctrl-C. `announce` is given the address once it answers.

    With no `port`, the usual one is taken, or any if that is in use. The browser opens only from a terminal.
    """
    listener = _listen(port)
    port = listener.getsockname()[1]
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a burst of tiles is no fault
    server = create_server(build(port), sockets=[listener], threads=6)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    announce(address := f"http://{LOOPBACK}:{port}/")
    if open_browser and sys.stdout.isatty():
        webbrowser.open(address)
    server.run()


def _listen(port: int | None) -> socket.socket:
    """Our own socket, since waitress's would share a port that is in use on Windows."""
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise OptionError(f"port {port} cannot be used: {error.strerror}; choose another", "port") from None
