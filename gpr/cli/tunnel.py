"""`gpr detect` on radar lines: from the command line's inputs to a survey, and from that to the report."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import click

from gpr.cli.output import refuse, tell, writing
from gpr.cli.progress import Progress
from gpr.inputs import Input, expand
from gpr.options import POLARITIES, ReadOptions
from gpr.phrases import Translator
from gpr.report.outputs import OUTPUT_NAMES
from gpr.review.folder import OutputFolder
from gpr.survey.inference.batch import Batch
from gpr.survey.inference.files import ModelInfo, open_runs
from gpr.survey.inference.store import Record, Store
from gpr.survey.inference.workers import on_cluster, on_this_machine
from gpr.survey.rules import load_rules
from gpr.survey.survey import Entry, Survey
from gpr.survey.survey_file import read_survey
from gpr.web.pages import PAGE
from gpr_utils.cpus import cpu_count


def entry_of(item: Input) -> Entry:
    layout = item.reading.layout and item.reading.layout.absolute()
    reading = replace(item.reading, channel=item.channel, layout=layout)
    is_one_of_several = item.channels > 1 and item.reading.channel is None
    return Entry(item.path.absolute(), item.name, reading, is_one_of_several, problem=item.problem)


def survey_of(
    inputs: Sequence[str],
    out: Path,
    reading: ReadOptions,
    classes: tuple[str, ...],
    rules: Path | None,
    language: str | None,
    polarity: str | None,
) -> tuple[Survey, list[str]]:
    """The survey among the inputs, if any, with other files as lines of their own; and its mistakes."""
    paths = [Path(given) for given in inputs if given.lower().endswith(".toml") and not Path(given).is_dir()]
    if len(paths) > 1:
        raise click.UsageError("Give one survey at a time, each with an output folder of its own.")
    items = expand((given for given in inputs if Path(given) not in paths), reading, out)
    mistakes: list[str] = []
    if paths:
        layout = reading.layout and reading.layout.absolute()
        survey = read_survey(paths[0], replace(reading, layout=layout), rules, classes, mistakes)
    else:
        survey = Survey((), load_rules(rules, classes, mistakes))
        # Unlike Path's, this test raises nothing for a name that is too long.
        for unused in filter(os.path.isfile, (Path(given, "survey.toml") for given in inputs)):
            click.echo(f"note: {unused} is not used unless it is given as the input", err=True)
    listed = {entry.path.resolve() for entry in survey.entries}
    entries = survey.entries + tuple(entry_of(item) for item in items if item.path.resolve() not in listed)
    if polarity:
        entries = tuple(replace(entry, sign=POLARITIES[polarity]) for entry in entries)
    read = listed | {path.resolve() for path in (*survey.sources, *(entry.path for entry in entries))}
    clashes = (out / name for name in OUTPUT_NAMES if (out / name).resolve() in read)
    mistakes += [
        f"the output {path} would overwrite an input; choose another output folder" for path in clashes
    ]
    return replace(survey, entries=entries, language=language or survey.language), mistakes


def examine_tunnel(
    survey: Survey, mistakes: list[str], model: ModelInfo, out: Path, jobs: int | None, cluster: str | None
) -> None:
    jobs = jobs or cpu_count()
    runs = open_runs(survey, model, jobs)
    for run in runs:
        notices = [notice.told(Translator()) for notice in run.opened.placement.notices] if run.opened else []
        tell(run.entry.label, (*run.warnings, *notices), run.error)
    if mistakes:
        refuse(mistakes)
    store = Store(out)
    with writing(out), store.locked():
        batch = Batch(runs, store)
        tasks = batch.tasks
        work = on_cluster(tasks, cluster, click.echo) if cluster and tasks else on_this_machine(tasks, jobs)
        with Progress(batch) as progress, closing(work):
            for done in work:
                progress.advance(done[0], batch.take(done))
        record = Record(survey, tuple(batch.runs), model, version("gpr-toolkit"), out.absolute())
        for before, run in zip(runs, record.runs, strict=True):
            tell(run.entry.label, error=None if before.error else run.error)
        # A mistyped name must not replace an earlier report with an empty one.
        if not all(run.error for run in record.runs) or not any(
            (out / name).exists() for name in OUTPUT_NAMES
        ):
            store.save(record)
            folder = OutputFolder(out, record)
            for one in folder.now().results.passes.values():
                tell(one.run.entry.label, [w for w in one.examined.warnings if w not in one.run.warnings])
            publish(folder)
            store.tidy(record)
    if any(run.error for run in record.runs):
        raise click.exceptions.Exit(1)


def publish(folder: OutputFolder) -> None:
    results = folder.now().results
    words, written = Translator(), results.record.survey.alignment.written
    for result in results.cores:
        if result.remark:
            tell(f"the core at {written(result.core.at_m)}", [words(result.remark)])
    for file, notice in results.notices:
        tell(file, [notice.told(words)])
    folder.write_report()
    count = sum(len(line.defects) for line in results.lines)
    blind_m = sum(line.length - line.assessed for line in results.lines if line.has_metres)
    unassessed = f"; {blind_m:,.1f} m were not assessed" if blind_m >= 0.05 else ""
    unreviewed = f", {results.verdicts['unreviewed']:,} of them unreviewed" * bool(
        folder.now().snapshot.edits
    )
    found = f"{count:,} finding{'s' * (count != 1)}{unreviewed}{unassessed}"
    click.echo(f"{found if results.passes else 'Nothing was assessed'}. The report is {folder.out / PAGE}")
