"""How commands tell of what is wrong, and stop when they must."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from gpr.errors import InputError, MistakesError, OptionError

_MOST_MISTAKES = 100


def tell(file: str, warnings: Iterable[str] = (), error: str | None = None) -> None:
    for warning in warnings:
        click.echo(f"warning: {file}: {warning}", err=True)
    if error:
        click.echo(f"error: {file}: {error}", err=True)


@contextmanager
def usage_errors() -> Iterator[None]:
    """Faults in what the user gave end the command with status 2."""
    try:
        yield
    except OptionError as error:
        if not error.option:
            raise click.UsageError(str(error)) from None
        hint = "OUT" if error.option == "out" else "--" + error.option.replace("_", "-")
        raise click.BadParameter(str(error), param_hint=hint) from None
    except MistakesError as error:
        for mistake in error.mistakes[:_MOST_MISTAKES]:
            click.echo(f"error: {mistake}", err=True)
        count = len(error.mistakes)
        click.echo(f"Nothing was done, because of {count:,} mistake{'s' * (count > 1)}.", err=True)
        raise click.exceptions.Exit(2) from None


@contextmanager
def writing(out: Path) -> Iterator[None]:
    """Say in one line what stopped the work."""
    try:
        with usage_errors():
            yield
    except InputError as error:
        raise click.ClickException(str(error)) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        remedy = "close it if it is open" if isinstance(error, PermissionError) else "put that right"
        cause = f"cannot write to {error.filename2 or error.filename or out}: {error.strerror or error}"
        raise click.ClickException(f"{cause}; {remedy}, and the same command carries on") from None
    except KeyboardInterrupt:
        click.echo("Stopped. The same command carries on.", err=True)
        raise click.exceptions.Exit(130) from None
