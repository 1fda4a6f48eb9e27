"""`gpr report`."""

from dataclasses import replace
from pathlib import Path

import click

from gpr.cli.output import refuse, writing
from gpr.cli.parameters import LANGUAGE, RULES
from gpr.errors import InputError


@click.command()
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@LANGUAGE
@RULES
@click.option("--issue", "issuing", is_flag=True, help="Also freeze it as the next revision, in OUT/issued.")
@click.option("--with-unreviewed", is_flag=True, help="Issue it although some findings have no verdict.")
def report(out: Path, language: str | None, rules: Path | None, issuing: bool, with_unreviewed: bool) -> None:
    """Write the report again from an output folder and its review, with no raw file and no model."""
    from gpr.cli.tunnel import publish
    from gpr.review.folder import OutputFolder
    from gpr.review.issuing import issue
    from gpr.survey.inference.store import Store
    from gpr.survey.rules import load_rules

    if with_unreviewed and not issuing:
        raise click.UsageError("--with-unreviewed goes with --issue.")
    store, mistakes = Store(out), list[str]()
    try:
        store.load()  # before the lock, which would leave a folder in one that is not ours
    except InputError as error:
        raise click.BadParameter(str(error), param_hint="OUT") from None
    with writing(out), store.locked():
        record = store.load()
        graded = load_rules(rules, record.model.classes, mistakes) if rules else record.survey.rules
        if mistakes:
            refuse(mistakes)
        survey = replace(record.survey, language=language or record.survey.language, rules=graded)
        store.save(record := replace(record, survey=survey))
        publish(folder := OutputFolder(out, record))
        if issuing:
            click.echo(f"Issued as {issue(folder, with_unreviewed)}")
