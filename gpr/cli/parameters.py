"""Types of option that several commands take."""

import math
from pathlib import Path
from typing import Any

import click

from gpr.options import LANGUAGES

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
