"""`gpr train` and the other commands that work on a config. They are `detection.cli`'s, as in tools/."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import click

from gpr.errors import missing_extra

NAMES = ("train", "test", "export", "stages", "cost", "heatmap")


@contextmanager
def needing_the_extra() -> Iterator[None]:
    """Import the training code by name in here: nothing else that a field laptop runs may depend on it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise click.ClickException(missing_extra("train", error)) from None


def config_command(name: str) -> click.Command:
    @click.command(
        name,
        help=import_module(f"detection.cli.{name}").__doc__,
        add_help_option=False,
        context_settings={"ignore_unknown_options": True},
    )
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def command(arguments: tuple[str, ...]) -> None:
        from gpr.models import CONFIGS, MODELS_DIR

        with needing_the_extra():
            import_module("detection.cli").main(name, arguments, f"gpr {name}", (CONFIGS, MODELS_DIR))

    return command
