"""`gpr report`."""

from dataclasses import replace
from pathlib import Path

import click

from gpr.cli.parameters import LANGUAGE, RULES
from gpr.errors import InputError


@click.command()
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@LANGUAGE
@RULES
def report(out: Path, language: str | None, rules: Path | None) -> None:
    """Write the report again from an output folder alone, with no raw file and no model."""
    from gpr.cli.tunnel import publish, refuse, writing
    from gpr.report.outputs import results_of
    from gpr.survey.rules import load_rules
    from gpr.survey.store import Store

    store, mistakes = Store(out), list[str]()
    try:
        store.load()  # before the lock, which would leave a folder in one that is not ours
    except InputError as error:
        raise click.BadParameter(str(error), param_hint="OUT") from None
    with writing(store):
        record = store.load()
        graded = load_rules(rules, record.model.classes, mistakes) if rules else record.survey.rules
        if mistakes:
            refuse(mistakes)
        survey = replace(record.survey, language=language or record.survey.language, rules=graded)
        store.save(record := replace(record, survey=survey))
        publish(results_of(store, record), out)
