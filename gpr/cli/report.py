"""`gpr report`."""

from pathlib import Path
from typing import Any

import click

from gpr.cli.output import writing
from gpr.cli.parameters import LANGUAGE, RULES
from gpr.cli.progress import Console


@click.command()
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--to",
    multiple=True,
    type=click.Choice(("docx", "dxf", "template"), case_sensitive=False),
    help="Also write report.docx, plan.dxf, or template.docx to restyle in Word. It may be repeated.",
)
@click.option("--template", metavar="FILE", help="Your Word template, which OUT then keeps; or `default`.")
@LANGUAGE
@RULES
@click.option("--issue", is_flag=True, help="Also freeze it as the next revision, in OUT/issued.")
@click.option("--with-unreviewed", is_flag=True, help="Issue it although some findings have no verdict.")
def report(out: Path, to: tuple[str, ...], **options: Any) -> None:
    """Write the report again from an output folder and its review, with no raw file and no model.

    A document that you have edited is never written over: it is renamed, as report-edited-1.docx.
    """
    from gpr.pipeline import rewrite_report
    from gpr.report.documents import NAMES

    with writing(out):
        written = rewrite_report(out, to=to, monitor=Console(), **options)
        click.echo(f"{written.summary}. The report is {written.page}")
        for kind in dict.fromkeys(to):
            click.echo(f"Wrote {out / NAMES[kind]}")
        if written.issued:
            click.echo(f"Issued as {written.issued}")
