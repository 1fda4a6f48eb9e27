"""`gpr compare`."""

from pathlib import Path

import click

from gpr.cli.output import writing
from gpr.cli.parameters import LANGUAGE, OUT_FOLDER

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("before", type=_FOLDER)
@click.argument("after", type=_FOLDER)
@click.option("-o", "--out", type=OUT_FOLDER, required=True, help="Folder for changes.csv and the report.")
@LANGUAGE
def compare(before: Path, after: Path, out: Path, language: str | None) -> None:
    """Say which defects a re-test finds cured. BEFORE and AFTER are output folders of `gpr detect`.

    A defect is cured only if its stretch was assessed again and its echo has gone.
    """
    from gpr import retest

    with writing(out):
        compared = retest.compare(before, after, out, language=language)
        click.echo(f"{compared.summary}. The report is {compared.page}")
