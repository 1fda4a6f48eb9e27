"""The settings of one distillation loss."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from detection.errors import DetectionError


@dataclass(frozen=True)
class Term:
    """`temperature` is a number, or a (first, last) pair joined by half a cosine over the run."""

    weight: float = 0.0
    temperature: float | Sequence[float] = 1.0

    def __post_init__(self) -> None:
        if self.weight < 0 or len(self._ends) != 2 or min(self._ends) <= 0:
            raise DetectionError(f"{self} needs a weight of 0 or more, and one or two positive temperatures.")

    @property
    def _ends(self) -> Sequence[float]:
        return self.temperature if isinstance(self.temperature, Sequence) else (self.temperature,) * 2

    def temperature_at(self, progress: float) -> float:
        """`progress` runs from 0 at the first iteration to 1 at the last."""
        first, last = self._ends
        return last + (first - last) * (1 + math.cos(math.pi * progress)) / 2
