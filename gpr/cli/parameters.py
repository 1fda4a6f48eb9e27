"""Options that several commands take."""

import functools
import math
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import click

from gpr.cli.output import usage_errors
from gpr.instruments import INSTRUMENTS
from gpr.options import LANGUAGES, ReadOptions

T = TypeVar("T")

OUT_FOLDER = click.Path(file_okay=False, path_type=Path)


class Between(click.FloatRange):
    """Click's own range lets `nan` through, since it compares false with both ends."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


LANGUAGE = click.option(
    "--language",
    type=click.Choice(LANGUAGES, case_sensitive=False),
    help="Of the report. Default: the survey's, or en.",
)
RULES = click.option(
    "--rules",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A rule file for the grades, in place of the survey's.",
)

_POSITIVE = Between(min=0, min_open=True)
_OPTIONS: dict[str, tuple[Any, str]] = {
    "--channel": (click.IntRange(min=0), "Only this channel or GPZ line, from 0. Default: every one."),
    "--instrument": (click.Choice(list(INSTRUMENTS), case_sensitive=False), "Apply an instrument's profile."),
    "--layout": (
        click.Path(exists=True, dir_okay=False, path_type=Path),
        "Read raw records by a layout file.",
    ),
    "--dt-ns": (_POSITIVE, "Sample interval, in place of the file's."),
    "--window-ns": (_POSITIVE, "Time window, as another way to give the sample interval."),
    "--dx-m": (_POSITIVE, "Trace spacing, in place of the file's."),
    "--antenna-mhz": (_POSITIVE, "Antenna frequency, in place of the file's."),
    "--antenna-offset-m": (Between(min=0), "Distance from transmitter to receiver."),
    "--permittivity": (Between(1, 100), "Relative permittivity, in place of the file's."),
    "--transpose": (bool, "Text, npy and MATLAB matrices have one trace to a row."),
    "--component": (str, "A MATLAB variable, or the field of gprMax output. Default: Ez."),
}


def reading_options(command: Callable[..., T]) -> Callable[..., T]:
    """Add the reading options to a command, which receives them as one argument, `reading`."""

    @functools.wraps(command)
    def gathered(*args: Any, **options: Any) -> T:
        reading = ReadOptions(**{f.name: options.pop(f.name) for f in fields(ReadOptions)})
        if reading.dt_ns and reading.window_ns:
            raise click.UsageError("Give --dt-ns or --window-ns, not both.")
        with usage_errors():
            return command(*args, reading=reading, **options)

    decorated: Callable[..., T] = gathered
    for name, (kind, text) in reversed(_OPTIONS.items()):
        how: dict[str, Any] = {"is_flag": True} if kind is bool else {"type": kind}
        decorated = click.option(name, help=text, **how)(decorated)
    return decorated
