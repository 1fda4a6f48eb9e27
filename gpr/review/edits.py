"""What a review holds. Every edit is in a file's own trace and sample indices, so it stays on its echo
whatever the survey later says of chainage, direction or permittivity, and whichever model is run."""

import secrets
from dataclasses import dataclass, replace
from typing import Literal, Self

from gpr.survey.inference.files import SurveyFile
from gpr.survey.verdicts import Origin, Verdict

#: `back` puts the lining's back through the points, `no_back` hides it, `model_back` restores it.
StrokeKind = Literal["checked", "unchecked", "back", "no_back", "model_back"]


def new_key() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class Source:
    """The data that an edit was made on."""

    #: Of the file's bytes.
    digest: str
    #: All else that decides which sample an index means.
    layout: str
    #: What it was called then, to tell the user by.
    name: str

    @classmethod
    def of(cls, file: SurveyFile, name: str = "") -> Self:
        reading, (samples, traces) = file.reading, file.shape
        layout = f"{reading.channel or 0}/{samples}x{traces}/{reading.transpose:d}/{reading.component or ''}"
        return cls(file.digest, layout, name)

    @property
    def key(self) -> str:
        return f"{self.digest}/{self.layout}"

    def is_earlier(self, present: "Source") -> bool:
        """Whether this may be what the `present` file was before its bytes changed."""
        return (self.name, self.layout) == (present.name, present.layout)


@dataclass(frozen=True)
class Box:
    source: Source
    x0: float
    y0: float
    x1: float
    y1: float
    top: float


@dataclass(frozen=True)
class Judgement:
    """One defect, or one false alarm."""

    label: str
    score: float
    #: One for each file that it crosses.
    boxes: tuple[Box, ...]
    verdict: Verdict = "unreviewed"
    origin: Origin = "model"
    note: str = ""
    #: The model's boxes that it stands for, which differ from its own once it is resized.
    answers: tuple[Box, ...] = ()
    #: Other findings that overlapped it then. They need a verdict of their own.
    spares: tuple[Box, ...] = ()
    kind: Literal["judgement"] = "judgement"

    @property
    def sources(self) -> list[Source]:
        return [box.source for box in self.boxes]

    def moved(self, old: str, new: Source) -> Self:
        def each(boxes: tuple[Box, ...]) -> tuple[Box, ...]:
            return tuple(replace(box, source=new) if box.source.key == old else box for box in boxes)

        return replace(self, boxes=each(self.boxes), answers=each(self.answers), spares=each(self.spares))


@dataclass(frozen=True)
class Stroke:
    """Something said of a stretch of one file. A later stroke replaces earlier ones where they overlap."""

    source: Source
    kind: StrokeKind
    #: Rising, from the stretch's first trace to its last.
    traces: tuple[float, ...]
    samples: tuple[float, ...] = ()

    @property
    def sources(self) -> list[Source]:
        return [self.source]

    def moved(self, old: str, new: Source) -> Self:
        return replace(self, source=new) if self.source.key == old else self


Edit = Judgement | Stroke
