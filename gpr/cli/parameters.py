"""Types of option that several commands take."""

import math
from pathlib import Path
from typing import Any

import click

OUT_FOLDER = click.Path(file_okay=False, path_type=Path)


class Between(click.FloatRange):
    """Click's own range lets `nan` through, since it compares false with both ends."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number
