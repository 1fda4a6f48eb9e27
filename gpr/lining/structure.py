"""The lining's back, its bars and its arches, read from the picture by a small network of their own."""

from dataclasses import dataclass

import numpy as np

from gpr.lining.picture import Picture


@dataclass(frozen=True)
class Points:
    """Places in the input, in order along the line, as trace and sample indices with their fractions."""

    traces: np.ndarray
    samples: np.ndarray


@dataclass(frozen=True)
class Structure:
    #: At even steps of half a wavelength or so. A sample is NaN where the back cannot be seen.
    back: Points
    #: The echoes of the steel's near side. A second layer of bars is among them where it can be seen.
    rebar: Points
    arches: Points


class StructureReader:
    """Takes a picture's strips from left to right, and keeps only what it finds in them."""

    def __init__(self, picture: Picture, threads: int | None = None) -> None:
        self._picture = picture

    def read(self, start: int, pixels: np.ndarray) -> None:
        """A strip may overlap the one before it."""

    def result(self) -> Structure:
        nothing = Points(np.zeros(0), np.zeros(0))
        return Structure(nothing, nothing, nothing)
