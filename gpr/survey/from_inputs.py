"""The survey that a job's inputs stand for: a survey file, loose files and folders, or both."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gpr.errors import OptionError, blaming
from gpr.inputs import Input, expand
from gpr.monitor import Monitor
from gpr.options import POLARITIES, ReadOptions
from gpr.survey.file_names import readable
from gpr.survey.rules import load_rules
from gpr.survey.survey import Entry, Survey, as_permittivity
from gpr.survey.survey_file import read_survey


def entry_of(item: Input) -> Entry:
    layout = item.reading.layout and item.reading.layout.absolute()
    reading = replace(item.reading, channel=item.channel, layout=layout)
    is_one_of_several = item.channels > 1 and item.reading.channel is None
    return Entry(item.path.absolute(), readable(item.name), reading, is_one_of_several, problem=item.problem)


def survey_of(
    inputs: Sequence[str],
    out: Path,
    reading: ReadOptions,
    classes: tuple[str, ...],
    rules: Path | None,
    language: str | None,
    polarity: str | None,
    monitor: Monitor,
) -> tuple[Survey, list[str]]:
    """The survey among the inputs, if any, with other files as lines of their own; and its mistakes."""
    if reading.permittivity is not None:
        with blaming("permittivity"):
            as_permittivity(reading.permittivity)
    paths = [Path(given) for given in inputs if given.lower().endswith(".toml") and not Path(given).is_dir()]
    if len(paths) > 1:
        raise OptionError("Give one survey at a time, each with an output folder of its own.")
    items = expand((given for given in inputs if Path(given) not in paths), reading, out)
    mistakes: list[str] = []
    if paths:
        layout = reading.layout and reading.layout.absolute()
        survey = read_survey(paths[0], replace(reading, layout=layout), rules, classes, mistakes)
    else:
        survey = Survey((), load_rules(rules, classes, mistakes))
        # Unlike Path's, this test raises nothing for a name that is too long.
        for unused in filter(os.path.isfile, (Path(given, "survey.toml") for given in inputs)):
            monitor.note(f"{unused} is not used unless it is given as the input")
    listed = {entry.path.resolve() for entry in survey.entries}
    entries = survey.entries + tuple(entry_of(item) for item in items if item.path.resolve() not in listed)
    if polarity:
        entries = tuple(replace(entry, sign=POLARITIES[polarity]) for entry in entries)
    return replace(survey, entries=entries, language=language or survey.language), mistakes
