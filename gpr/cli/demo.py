"""`gpr demo`."""

from pathlib import Path

import click

from gpr.cli.detect import detect
from gpr.cli.parameters import LANGUAGE, OUT_FOLDER

SURVEY = Path(__file__).parents[1] / "demo" / "survey.toml"


@click.command()
@click.option("-o", "--out", type=OUT_FOLDER, default="gpr-demo", show_default=True, help="Output folder.")
@LANGUAGE
@click.pass_context
def demo(context: click.Context, out: Path, language: str | None) -> None:
    """Report on a small simulated tunnel that the models were not trained on."""
    click.echo(f"The survey is {SURVEY}")
    context.invoke(detect, inputs=(str(SURVEY),), out=out, language=language)
