"""`gpr demo`."""

from pathlib import Path

import click

from gpr.cli.detect import detect
from gpr.cli.parameters import OUT_FOLDER

SURVEY = Path(__file__).parents[1] / "demo"


@click.command()
@click.option("-o", "--out", type=OUT_FOLDER, default="gpr-demo", show_default=True, help="Output folder.")
@click.pass_context
def demo(context: click.Context, out: Path) -> None:
    """Find the defects in a small simulated survey that the model was not trained on."""
    context.invoke(detect, inputs=(str(SURVEY),), out=out)
