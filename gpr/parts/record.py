"""What an output folder keeps of an inspection of parts, so that its report can be written again."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from detection.runtime import Detections
from gpr.errors import InputError
from gpr.parts.batch import InspectedPart
from gpr.parts.judging import PartVerdict
from gpr.parts.thumbnails import Thumbnails
from gpr_utils.atomic import atomic_path

NAME, FORMAT_VERSION = "parts.json", 1


@dataclass(frozen=True)
class PartsRecord:
    #: By the image's name.
    parts: dict[str, InspectedPart]
    model: str
    classes: tuple[str, ...]
    harmless: tuple[str, ...]
    trained_on: str
    threshold: float
    language: str
    date: str
    program: str

    def save(self, out: Path) -> None:
        parts = {name: _plain(part) for name, part in self.parts.items()}
        with atomic_path(out / NAME) as partial:
            partial.write_text(
                json.dumps({"format_version": FORMAT_VERSION, **vars(self), "parts": parts}), "ascii"
            )

    @classmethod
    def load(cls, out: Path) -> "PartsRecord":
        again = "run `gpr detect` on the images again"
        if not (out / NAME).exists():
            raise InputError(f"{out} holds verdicts on parts but no {NAME} to write them from; {again}")
        try:
            fields = json.loads((out / NAME).read_bytes())
            if fields.pop("format_version") > FORMAT_VERSION:
                raise InputError(f"{out / NAME} is from a newer gpr-toolkit; upgrade to read it")
            return cls(**fields | {"parts": {name: _part(**part) for name, part in fields["parts"].items()}})
        except (AttributeError, KeyError, TypeError, json.JSONDecodeError, UnicodeDecodeError):
            raise InputError(f"{out / NAME} is damaged; {again}") from None


def _plain(part: InspectedPart) -> dict[str, Any]:
    found = {name: values.tolist() for name, values in vars(part.judgement.found).items()}
    return vars(part.judgement) | {"found": found, "shown": part.shown and vars(part.shown)}


def _part(found: dict, problem: str, shape: list[int] | None, shown: dict | None) -> InspectedPart:
    boxes = Detections(
        np.reshape(found["boxes"], (-1, 4)), np.array(found["scores"]), np.array(found["labels"], int)
    )
    verdict = PartVerdict(boxes, problem, tuple(shape) if shape else None)
    return InspectedPart(verdict, Thumbnails(**shown) if shown else None)
