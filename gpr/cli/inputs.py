"""The INPUT arguments that commands share: finding the lines, opening them, and carrying on past bad ones.

@click.command()
@click.argument("inputs", nargs=-1, required=True)
@reading_options
def command(inputs: tuple[str, ...], reading: Reading) -> None:
    outcomes = run_each(expand(inputs, reading), lambda item: item.open().shape)
    exit_if_failed(outcomes)
"""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import click

from gpr.cli.parameters import Between
from gpr.errors import InputError, attempted, reason
from gpr.instruments import INSTRUMENTS
from gpr.options import Reading

if TYPE_CHECKING:
    from gpr.io import FileLine
    from gpr.io.formats.raw import Layout

T = TypeVar("T")


_POSITIVE = Between(min=0, min_open=True)
_OPTIONS: dict[str, tuple[Any, str]] = {
    "--channel": (click.IntRange(min=0), "Only this channel or GPZ line, from 0. Default: every one."),
    "--instrument": (click.Choice(list(INSTRUMENTS), case_sensitive=False), "Apply an instrument's profile."),
    "--layout": (
        click.Path(exists=True, dir_okay=False, path_type=Path),
        "Read raw records by a layout file.",
    ),
    "--dt-ns": (_POSITIVE, "Sample interval, in place of the file's."),
    "--window-ns": (_POSITIVE, "Time window, as another way to give the sample interval."),
    "--dx-m": (_POSITIVE, "Trace spacing, in place of the file's."),
    "--antenna-mhz": (_POSITIVE, "Antenna frequency, in place of the file's."),
    "--antenna-offset-m": (Between(min=0), "Distance from transmitter to receiver."),
    "--permittivity": (Between(1, 100), "Relative permittivity, in place of the file's."),
    "--transpose": (bool, "Text and npy matrices have one trace to a row."),
    "--component": (str, "The field to take from gprMax output. Default: Ez."),
}


def reading_options(command: Callable[..., T]) -> Callable[..., T]:
    """Add the reading options to a command, which receives them as one argument, `reading`."""

    @functools.wraps(command)
    def gathered(*args: Any, **options: Any) -> T:
        reading = Reading(**{f.name: options.pop(f.name) for f in fields(Reading)})
        if reading.dt_ns and reading.window_ns:
            raise click.UsageError("Give --dt-ns or --window-ns, not both.")
        return command(*args, reading=reading, **options)

    decorated: Callable[..., T] = gathered
    for name, (kind, text) in reversed(_OPTIONS.items()):
        how: dict[str, Any] = {"is_flag": True} if kind is bool else {"type": kind}
        decorated = click.option(name, help=text, **how)(decorated)
    return decorated


@dataclass(frozen=True)
class Input:
    """One line to work on: a file, or one channel of a file."""

    path: Path
    #: The path as given, or relative to its folder. Channels of one file share it.
    name: str
    #: For naming outputs. No other input of the run has it, in any letter case.
    stem: str = ""
    channel: int = 0
    channels: int = 1
    reading: Reading = field(default_factory=Reading)
    #: Set where the input is known to fail before it is opened.
    problem: str | None = None
    #: Every file of the run's inputs, resolved.
    protected: frozenset[Path] = field(default=frozenset(), repr=False)

    @property
    def label(self) -> str:
        return self.name if self.channels == 1 else f"{self.name} (channel {self.channel})"

    def open(self) -> "FileLine":
        from gpr.io import open_line

        if self.problem:
            raise InputError(self.problem)
        return open_line(self.path, **asdict(replace(self.reading, channel=self.channel)))

    def output(self, folder: Path, suffix: str) -> Path:
        """Where this input's result goes, which is never on top of an input. `suffix` has its dot."""
        path = folder / (self.stem + suffix)
        if path.resolve() in self.protected or (path.exists() and path.samefile(self.path)):
            raise InputError(f"the output {path} would overwrite an input; choose another output folder")
        return path


def expand(
    inputs: Iterable[str | Path], reading: Reading | None = None, out: Path | None = None
) -> list[Input]:
    """The lines in these files and folders, each once. The output folder `out` is not searched."""
    from gpr.io.discovery import count_channels
    from gpr.io.formats.raw import Layout

    reading = reading or Reading()
    try:
        layout = Layout.load(reading.layout) if reading.layout else None
    except InputError as error:
        raise click.BadParameter(str(error), param_hint="--layout") from None
    files: dict[Path, Input] = {}
    for given in inputs:
        for item in _files(str(given), layout, out):
            files.setdefault(item.path.resolve(), item)
    items, protected = [], frozenset(files)
    for item in named_apart(list(files.values())):
        count = 1 if item.problem else count_channels(item.path, layout)
        items += [
            replace(item, channel=channel, channels=count, reading=reading, protected=protected)
            for channel in (range(count) if reading.channel is None else [reading.channel])
        ]
    return [replace(item, stem=stem) for item, stem in zip(items, _stems(items), strict=True)]


def _files(given: str, layout: "Layout | None", out: Path | None) -> list[Input]:
    from gpr.io.catalogue import data_file
    from gpr.io.discovery import files_under, is_line

    path = Path(given)
    try:
        if not path.is_dir():
            data = data_file(path) if path.is_file() and not layout else path
            return [Input(data, given if data == path else str(data))]
        files, errors = files_under(path, out)
    except (InputError, OSError) as error:
        return [Input(path, given, problem=reason(error, path))]
    items = [Input(p, p.relative_to(path).as_posix()) for p in files if is_line(p, layout)]
    items += [Input(Path(e.filename), str(e.filename), problem=reason(e, Path(e.filename))) for e in errors]
    return items or [Input(path, given, problem="there is no radar file, matrix or image in this folder")]


def named_apart(items: list[Input]) -> list[Input]:
    """Two folders may each hold a `FILE001.DZT`. Such files go by their whole path."""
    uses = Counter(item.name for item in items)
    return [item if uses[item.name] == 1 else replace(item, name=item.path.as_posix()) for item in items]


def _stems(items: list[Input]) -> list[str]:
    """The file's stem; where that is shared, its suffix, its folder, both, or at last a number are added."""

    def choices(item: Input) -> list[str]:
        stem = item.path.stem + (f"_ch{item.channel}" if item.channels > 1 else "")
        suffix, folder = item.path.suffix.lstrip("."), item.path.absolute().parent.name
        return [stem, f"{stem}_{suffix}", f"{folder}_{stem}", f"{folder}_{stem}_{suffix}"]

    wishes = [choices(item) for item in items]
    uses = Counter(choice.casefold() for wish in wishes for choice in wish)
    stems = []
    for wish in wishes:
        stem = next((choice for choice in wish if uses[choice.casefold()] == 1), None)
        if stem is None:
            stem = next(c for n in itertools.count(1) if not uses[(c := f"{wish[0]}_{n}").casefold()])
            uses[stem.casefold()] += 1
        stems.append(stem)
    return stems


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """What became of one input. `error` and `warnings` are one line each, without the file's name."""

    item: Input
    value: T | None = None
    error: str | None = None
    warnings: tuple[str, ...] = ()

    def tell(self) -> None:
        for warning in self.warnings:
            click.echo(f"warning: {self.item.label}: {warning}", err=True)
        if self.error:
            click.echo(f"error: {self.item.label}: {self.error}", err=True)


def attempt(item: Input, job: Callable[[Input], T]) -> Outcome[T]:
    """Run the job and print nothing. Warnings are caught process-wide, so run one attempt to a process."""
    return Outcome(item, *attempted(lambda: job(item), item.path))


def run_each(items: Iterable[Input], job: Callable[[Input], T]) -> list[Outcome[T]]:
    """Run the job on each input in turn, printing warnings and failures as they come."""
    outcomes = []
    for item in items:
        outcomes.append(attempt(item, job))
        outcomes[-1].tell()
    return outcomes


def exit_if_failed(outcomes: Sequence[Outcome[Any]]) -> None:
    if any(outcome.error for outcome in outcomes):
        raise click.exceptions.Exit(1)
