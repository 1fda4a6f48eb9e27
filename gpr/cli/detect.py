"""`gpr detect`."""

from collections.abc import Sequence
from pathlib import Path

import click

from gpr.cli.inputs import Input, Reading, exit_if_failed, expand, reading_options, run_each
from gpr.cli.parameters import OUT_FOLDER, Between
from gpr.errors import InputError


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option("-o", "--out", type=OUT_FOLDER, required=True, help="Folder for report.html and defects.csv.")
@click.option(
    "--model", default="tunnel", show_default=True, help="A packaged model's name, or a model file."
)
@click.option("--threshold", type=Between(0.02, 1), help="Lowest score reported. Default: the model's.")
@click.option("--jobs", type=click.IntRange(1), help="Cores for the model. Default: all.")
@reading_options
def detect(
    inputs: Sequence[str], out: Path, model: str, threshold: float | None, jobs: int | None, reading: Reading
) -> None:
    """Find lining defects in radar files or folders, and write the report."""
    from gpr.lining.model import load_model
    from gpr.report.measured import find_defects
    from gpr.report.page import write_page
    from gpr.report.panels import draw_panels
    from gpr.report.results import Examined, LineResult
    from gpr.report.tables import write_defects

    try:
        loaded = load_model(model, jobs)
    except InputError as error:
        raise click.BadParameter(str(error), param_hint="--model") from None
    threshold = threshold or loaded.predictor.card.score_threshold
    table, page = out / "defects.csv", out / "report.html"
    items = expand(inputs, reading, out)

    def examine(item: Input) -> Examined:
        line = item.open()
        found = find_defects(line, loaded, threshold=threshold, permittivity=reading.permittivity)
        click.echo(f"{item.label}: {len(found.findings)} finding{'' if len(found.findings) == 1 else 's'}")
        return Examined(line.header, line.shape[1], found, draw_panels(line, found))

    try:
        out.mkdir(parents=True, exist_ok=True)  # before the work, so that a bad folder costs no wait
        outcomes = run_each(items, examine)
        results = [
            LineResult(o.item.name, o.item.channel, o.item.label, o.value, o.error, o.warnings)
            for o in outcomes
        ]
        # A mistyped name must not replace an earlier report with an empty one.
        if any(result.examined for result in results) or not (table.exists() or page.exists()):
            write_defects(results, table)
            write_page(results, loaded, threshold, reading.permittivity is not None, page)
            click.echo(f"Wrote {page} and {table}")
    except OSError as error:
        raise click.ClickException(f"cannot write to {out}: {error.strerror}") from None
    exit_if_failed(outcomes)
