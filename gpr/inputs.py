"""The inputs of a job: the files that they name, and the lines in those."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from gpr.errors import InputError, blaming, reason
from gpr.options import ReadOptions

if TYPE_CHECKING:
    from gpr.io import FileLine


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
    reading: ReadOptions = field(default_factory=ReadOptions)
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
    inputs: Iterable[str | Path], reading: ReadOptions | None = None, out: Path | None = None
) -> list[Input]:
    """The lines in these files and folders, each once. The output folder `out` is not searched."""
    from gpr.io.catalogue import data_file
    from gpr.io.discovery import count_channels, lines_among
    from gpr.io.formats.raw import Layout

    reading = reading or ReadOptions()
    with blaming("layout"):
        layout = Layout.load(reading.layout) if reading.layout else None
    files = find_files(
        inputs,
        out,
        named=lambda path: data_file(path) if path.is_file() and not layout else path,
        chosen=lambda paths: lines_among(paths, layout),
        kind="radar file, matrix or image",
    )
    items, protected = [], frozenset(item.path.resolve() for item in files)
    for item in files:
        count = 1 if item.problem else count_channels(item.path, layout)
        items += [
            replace(item, channel=channel, channels=count, reading=reading, protected=protected)
            for channel in (range(count) if reading.channel is None else [reading.channel])
        ]
    return [replace(item, stem=stem) for item, stem in zip(items, _stems(items), strict=True)]


def find_files(
    inputs: Iterable[str | Path],
    out: Path | None,
    named: Callable[[Path], Path],
    chosen: Callable[[list[Path]], list[Path]],
    kind: str,
) -> list[Input]:
    """Each file once, under a name of its own.

    `named` gives the file that a path stands for, and `chosen` those of a folder's files that are of `kind`.
    """
    from gpr.io.discovery import files_under

    def failed(path: Path, name: str, error: Exception) -> Input:
        return Input(path, name, problem=reason(error, path))

    def found_in(given: str) -> list[Input]:
        path = Path(given)
        try:
            if not path.is_dir():
                file = named(path)
                return [Input(file, given if file == path else str(file))]
            files, errors = files_under(path, out)
        except (InputError, OSError) as error:
            return [failed(path, given, error)]
        items = [Input(file, file.relative_to(path).as_posix()) for file in chosen(files)]
        items += [failed(Path(error.filename), str(error.filename), error) for error in errors]
        return items or [Input(path, given, problem=f"there is no {kind} in this folder")]

    unique: dict[Path, Input] = {}
    for item in (item for given in inputs for item in found_in(str(given))):
        unique.setdefault(item.path.resolve(), item)
    # Two folders may each hold a FILE001.DZT. Such files go by their whole path.
    uses = Counter(item.name for item in unique.values())
    return [i if uses[i.name] == 1 else replace(i, name=i.path.as_posix()) for i in unique.values()]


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
