"""`gpr report`."""

from pathlib import Path
from typing import Any

import click

from gpr.cli.output import writing
from gpr.cli.parameters import LANGUAGE, RULES
from gpr.cli.progress import Console


@click.command()
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@LANGUAGE
@RULES
@click.option("--issue", is_flag=True, help="Also freeze it as the next revision, in OUT/issued.")
@click.option("--with-unreviewed", is_flag=True, help="Issue it although some findings have no verdict.")
def report(out: Path, **options: Any) -> None:
    """Write the report again from an output folder and its review, with no raw file and no model."""
    from gpr.pipeline import rewrite_report

    with writing(out):
        written = rewrite_report(out, monitor=Console(), **options)
        click.echo(f"{written.summary}. The report is {written.page}")
        if written.issued:
            click.echo(f"Issued as {written.issued}")
