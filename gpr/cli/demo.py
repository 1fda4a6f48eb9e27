"""`gpr demo`."""

import shutil
from pathlib import Path

import click

from gpr.cli.compare import compare
from gpr.cli.detect import detect
from gpr.cli.output import writing
from gpr.cli.parameters import LANGUAGE, OUT_FOLDER
from gpr.cli.report import report

SURVEY = Path(__file__).parents[1] / "demo" / "survey.toml"
RETEST = SURVEY.parents[1] / "demo-retest" / "survey.toml"


@click.command()
@click.option("-o", "--out", type=OUT_FOLDER, default="gpr-demo", show_default=True, help="Output folder.")
@LANGUAGE
@click.pass_context
def demo(context: click.Context, out: Path, language: str | None) -> None:
    """Report on a small simulated tunnel that the models were not trained on, and on its re-test.

    OUT also gets a copy of the survey and its radar files, to try other commands on. The re-test's own report
    goes into OUT/retest, and the comparison into OUT/changes.
    """
    click.echo(f"The survey is {SURVEY}")
    context.invoke(detect, inputs=(str(SURVEY),), out=out, language=language)
    with writing(out):
        for source in (SURVEY, *SURVEY.parent.glob("*.csv"), *SURVEY.parent.glob("*.DZT")):
            if not (out / source.name).exists():  # one that is there may be the user's own
                shutil.copyfile(source, out / source.name)
    context.invoke(report, out=out, to=("docx", "dxf"))
    click.echo(f"After grouting, the re-test is {RETEST}")
    context.invoke(detect, inputs=(str(RETEST),), out=out / "retest", language=language)
    context.invoke(compare, before=out, after=out / "retest", out=out / "changes")
