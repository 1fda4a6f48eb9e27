"""`gpr detect`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from gpr.cli.parameters import LANGUAGE, OUT_FOLDER, RULES, Between, reading_options
from gpr.errors import InputError
from gpr.options import POLARITIES, ReadOptions


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option("-o", "--out", type=OUT_FOLDER, required=True, help="Folder for the report and the tables.")
@click.option("--model", default="tunnel", show_default=True, help="tunnel, magnet, or a model file.")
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
@click.option(
    "--wrap",
    type=click.Choice(["x", "y"], case_sensitive=False),
    help="The pictures show a cylinder unrolled along this axis, so a defect across the seam is one.",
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
    wrap: str | None,
    reading: ReadOptions,
) -> None:
    """Find defects, thickness and steel in radar files, folders or a survey.toml, and write the report.

    If it is interrupted, the same command carries on. Only what has changed is done again.

    With --model magnet, or another model that learnt from picture files, each picture of a part is passed or
    rejected.
    """
    from gpr.models import load_predictor, model_path

    with _blaming_the_model():
        path = model_path(model)
        predictor = load_predictor(path, threads=1)
    if predictor.card.framing and "recipe" not in predictor.card.preprocessing:
        from gpr.cli.parts import inspect_parts
        from gpr.parts.judging import Inspector

        if cluster or rules or polarity or reading != ReadOptions():
            raise click.UsageError("Pictures of parts take only --threshold, --jobs, --language and --wrap.")
        with _blaming_the_model():
            inspector = Inspector.of(path, predictor, threshold, wrap)
        inspect_parts(inputs, inspector, out, jobs, language)
    else:
        from gpr.cli.tunnel import examine_tunnel, survey_of
        from gpr.lining.model import Model
        from gpr.survey.inference.files import model_info

        if wrap:
            raise click.UsageError("--wrap is for a model that inspects pictures of parts.")
        with _blaming_the_model():
            facts = model_info(model, Model.of(path, predictor, 1), threshold)
        survey, mistakes = survey_of(inputs, out, reading, facts.classes, rules, language, polarity)
        examine_tunnel(survey, mistakes, facts, out, jobs, cluster)


@contextmanager
def _blaming_the_model() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise click.BadParameter(str(error), param_hint="--model") from None
