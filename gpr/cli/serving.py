"""The options of the commands that serve a page."""

import click

PORT = click.option(
    "--port", type=click.IntRange(0, 65535), help="Default: 8765, or any if that one is in use."
)
NO_BROWSER = click.option("--no-browser", is_flag=True, help="Do not open the page.")
