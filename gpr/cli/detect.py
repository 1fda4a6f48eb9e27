"""`gpr detect`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from gpr.cli.output import writing
from gpr.cli.parameters import LANGUAGE, OUT_FOLDER, RULES, Between, reading_options
from gpr.cli.progress import Console
from gpr.options import LEAST_THRESHOLD, POLARITIES, WRAPS, ReadOptions


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option("-o", "--out", type=OUT_FOLDER, required=True, help="Folder for the report and the tables.")
@click.option("--model", default="tunnel", show_default=True, help="tunnel, magnet, or a model file.")
@click.option(
    "--threshold", type=Between(LEAST_THRESHOLD, 1), help="Lowest score reported. Default: the model's."
)
@click.option("--jobs", type=click.IntRange(1), help="CPUs to use. Default: all.")
@click.option("--cluster", metavar="ADDRESS", help="Examine the files on this Dask scheduler's workers.")
@LANGUAGE
@RULES
@click.option(
    "--polarity",
    type=click.Choice(list(POLARITIES), case_sensitive=False),
    help="The sign of the direct wave's main peak, if it is measured wrongly.",
)
@click.option(
    "--wrap",
    type=click.Choice(WRAPS, case_sensitive=False),
    help="The images show a cylinder unrolled along this axis, so a defect across the seam is one.",
)
@reading_options
def detect(inputs: Sequence[str], out: Path, reading: ReadOptions, **options: Any) -> None:
    """Find defects, thickness and steel in radar files, folders or a survey.toml, and write the report.

    If it is interrupted, the same command carries on. Only what has changed is done again.

    With --model magnet, or another model that learnt from image files, each image of a part is passed or
    rejected.
    """
    from gpr import pipeline

    with writing(out):
        report = pipeline.detect(inputs, out, monitor=Console(), **options, **asdict(reading))
        if report.page:
            click.echo(f"{report.summary}. The report is {report.page}")
    if report.errors:
        raise click.exceptions.Exit(1)
