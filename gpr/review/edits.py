"""What a review holds. Every edit is in a file's own trace and sample indices, so it stays on its echo
whatever the survey later says of chainage, direction or permittivity, and whichever model is run."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal, Self

from gpr.survey.grading.defects import box_key
from gpr.survey.inference.files import SurveyFile
from gpr.survey.verdicts import Origin, Verdict

#: `back` puts the lining's back through the points, `no_back` hides it, `model_back` restores it.
StrokeKind = Literal["checked", "unchecked", "back", "no_back", "model_back"]
SteelKind = Literal["rebar", "arches"]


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

    @property
    def channel(self) -> int:
        return int(self.layout.partition("/")[0])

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
    #: The model's height of a gap or void: its estimate, the least and the most.
    heights_m: tuple[float | None, float | None, float | None] = (None, None, None)

    @property
    def key(self) -> str:
        return box_key(self.source.digest, self.source.channel, self.x0, self.y0, self.x1, self.y1)


@dataclass(frozen=True)
class Judgement:
    """One finding as a person has left it: a defect, a false alarm, or still open but with a note."""

    label: str
    score: float
    #: One for each file that it crosses.
    boxes: tuple[Box, ...]
    verdict: Verdict = "unreviewed"
    origin: Origin = "model"
    note: str = ""
    #: The model's boxes that it stands for, which differ from its own once it is resized.
    answers: tuple[Box, ...] = ()
    #: Other findings that overlapped it then. It never stands for those.
    spares: tuple[Box, ...] = ()
    kind: Literal["judgement"] = "judgement"

    @property
    def sources(self) -> list[Source]:
        return [box.source for box in self.boxes]

    @property
    def claims(self) -> tuple[Box, ...]:
        """Where it speaks for what a later model finds. A box that was drawn and rejected says nothing."""
        return self.answers if self.verdict == "rejected" else self.boxes + self.answers

    def without(self, sources: Collection[str]) -> Self:
        """Its part in the other files."""
        boxes, answers = (
            tuple(box for box in own if box.source.key not in sources) for own in (self.boxes, self.answers)
        )
        return replace(self, boxes=boxes, answers=answers)

    def moved(self, old: str, new: Source) -> Self:
        def each(boxes: tuple[Box, ...]) -> tuple[Box, ...]:
            return tuple(replace(box, source=new) if box.source.key == old else box for box in boxes)

        return replace(self, boxes=each(self.boxes), answers=each(self.answers), spares=each(self.spares))


@dataclass(frozen=True)
class _OnStretch:
    """Something said of a stretch of one file. A later edit replaces earlier ones where they overlap."""

    source: Source
    #: Rising, from the stretch's first trace to its last.
    traces: tuple[float, ...]

    @property
    def sources(self) -> list[Source]:
        return [self.source]

    def moved(self, old: str, new: Source) -> Self:
        return replace(self, source=new) if self.source.key == old else self


@dataclass(frozen=True)
class Stroke(_OnStretch):
    kind: StrokeKind
    samples: tuple[float, ...] = ()


@dataclass(frozen=True)
class SteelEdit(_OnStretch):
    kind: SteelKind
    #: The trace and the sample of every piece in the stretch. `None` gives it back to the model.
    pieces: tuple[tuple[float, float], ...] | None


Edit = Judgement | Stroke | SteelEdit
