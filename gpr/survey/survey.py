"""What the crew did and what the contractor promised. Positions are metres along the route."""

from dataclasses import dataclass, field
from pathlib import Path

from gpr.errors import InputError
from gpr.io.user_text import as_number
from gpr.options import ReadOptions
from gpr.phrases import Translator
from gpr.survey.chainage import Alignment
from gpr.survey.design import Design
from gpr.survey.rules import Rules
from gpr.survey.tunnel import Tunnel

COVER_KEYS = (
    "title", "tunnel", "number", "client", "contractor", "organisation", "instrument", "serial", "date",
    "inspector", "checker", "approver", "supervisor", "standard", "conclusions", "notes",
)  # fmt: skip
#: What a user or a core may say of a lining, from dry concrete to soaked. A header is believed for less.
POSSIBLE_PERMITTIVITY = (4.0, 16.0)


def as_permittivity(value: object) -> float:
    try:
        return as_number(*POSSIBLE_PERMITTIVITY)(value)
    except InputError as error:
        raise InputError(f"{error}, as a concrete's permittivity is; calibrate it, or give a core") from None


@dataclass(frozen=True)
class Entry:
    """One channel of one file."""

    #: Absolute.
    path: Path
    #: The path as the user gave it, or relative to its folder.
    name: str
    reading: ReadOptions = field(default_factory=ReadOptions)
    #: Whether the file's other channels are in the survey at the same position.
    is_one_of_several: bool = False
    position: str = ""
    #: Where the run began and where it ended.
    start_m: float | None = None
    end_m: float | None = None
    is_reversed: bool = False
    mark_spacing_m: float | None = None
    #: Where each of the file's marks was made, if the user says so. `None` leaves one out.
    marks_m: tuple[float | None, ...] = ()
    sign: int | None = None
    #: Set where it is known to fail before it is opened.
    problem: str | None = None
    #: The traces of its marks, where the user gives them in place of the file's.
    mark_traces: tuple[int, ...] = ()
    #: Whether it `replaces` the other files of its line where it runs over them, or `adds` to them.
    overlap: str | None = None

    @property
    def label(self) -> str:
        return self.told(Translator())

    def told(self, words: Translator) -> str:
        if not self.is_one_of_several:
            return self.name
        return words("file_channel", name=self.name, channel=self.reading.channel)

    @property
    def has_chainage(self) -> bool:
        return self.start_m is not None


@dataclass(frozen=True)
class Core:
    position: str
    at_m: float
    thickness_m: float
    #: The echo of the lining's back there, after time zero, where the user picked it.
    time_ns: float | None = None


@dataclass(frozen=True)
class Survey:
    entries: tuple[Entry, ...]
    rules: Rules
    #: The survey file, if there is one, and the other files that it names.
    sources: tuple[Path, ...] = ()
    alignment: Alignment = field(default_factory=Alignment)
    design: Design = field(default_factory=Design)
    cores: tuple[Core, ...] = ()
    #: For files with none of their own, where no core gives one.
    permittivity: float | None = None
    #: The stretch and the positions that were ordered. What the files leave of them was not surveyed.
    extent_m: tuple[float, float] | None = None
    positions: tuple[str, ...] = ()
    cover: dict[str, str] = field(default_factory=dict)
    language: str = "en"
    tunnel: Tunnel = field(default_factory=Tunnel)
