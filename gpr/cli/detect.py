"""`gpr detect`."""

from collections.abc import Sequence
from pathlib import Path

import click

from gpr.cli.inputs import reading_options
from gpr.cli.parameters import LANGUAGE, OUT_FOLDER, RULES, Between
from gpr.errors import InputError
from gpr.options import POLARITIES, Reading


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option("-o", "--out", type=OUT_FOLDER, required=True, help="Folder for the report and the tables.")
@click.option(
    "--model", default="tunnel", show_default=True, help="A packaged model's name, or a model file."
)
@click.option("--threshold", type=Between(0.02, 1), help="Lowest score reported. Default: the model's.")
@click.option("--jobs", type=click.IntRange(1), help="Cores to use. Default: all.")
@click.option("--cluster", metavar="ADDRESS", help="Examine the files on this Dask scheduler's workers.")
@LANGUAGE
@RULES
@click.option(
    "--polarity",
    type=click.Choice(list(POLARITIES), case_sensitive=False),
    help="The sign of the direct wave's main peak, if it is measured wrongly.",
)
@reading_options
def detect(
    inputs: Sequence[str],
    out: Path,
    model: str,
    threshold: float | None,
    jobs: int | None,
    cluster: str | None,
    language: str | None,
    rules: Path | None,
    polarity: str | None,
    reading: Reading,
) -> None:
    """Find defects, thickness and steel in radar files, folders or a survey.toml, and write the report.

    If it is interrupted, the same command carries on. Only what has changed is done again.
    """
    from gpr.cli.tunnel import examine_tunnel, survey_of
    from gpr.lining.model import load_model
    from gpr.survey.runs import model_facts

    try:
        facts = model_facts(model, load_model(model, threads=1), threshold)
    except InputError as error:
        raise click.BadParameter(str(error), param_hint="--model") from None
    survey, mistakes = survey_of(inputs, out, reading, facts.classes, rules, language, polarity)
    examine_tunnel(survey, mistakes, facts, out, jobs, cluster)
