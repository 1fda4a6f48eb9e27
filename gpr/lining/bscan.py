"""The B-scan that the models see, whether it is drawn from radar samples or from an image of them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpr.errors import InputError

#: The ways to draw a B-scan, as a model's card names them. A model is only right on the one it learnt from.
RECIPES = ("lining-1", "lining-2")


@dataclass(frozen=True)
class Scale:
    """How a model wants its B-scans drawn: the `preprocessing` of its card. The defaults never change."""

    recipe: str = RECIPES[0]
    rows: int = 96
    #: At 400 MHz. Other antennas get `zoom` times as many.
    pixels_per_period: float = 6.5
    pixels_per_wavelength: float = 8.0
    zoom_exponent: float = 0.35
    #: Shown above the direct wave's main peak.
    lead_periods: float = 1.0
    #: A box reaches this far above the echo of a defect's top, and below that of its bottom.
    margin_periods: float = 0.7
    #: An image is widened by this, since plots are usually squeezed along the line.
    image_stretch: float = 4 / 3
    #: An image's scores are raised to this. A score is an expected overlap, and people draw loose boxes.
    image_score_power: float = field(default=1.0, compare=False)

    def zoom(self, antenna_mhz: float) -> float:
        return (400 / min(max(antenna_mhz, 200), 900)) ** self.zoom_exponent

    @classmethod
    def from_card(cls, preprocessing: dict[str, Any]) -> "Scale":
        if preprocessing.get("recipe") not in RECIPES or preprocessing.keys() - cls.__dataclass_fields__:
            raise InputError(f"it was not trained on B-scans of the recipe {' or '.join(RECIPES)}")
        return cls(**preprocessing)


@dataclass(frozen=True)
class Axis:
    """Ties positions in the B-scan, whose edge is 0, to the input's indices with their fractions."""

    first_index: float
    indices_per_pixel: float

    def index_at(self, position: ArrayLike) -> np.ndarray:
        return self.first_index + np.multiply(position, self.indices_per_pixel)

    def position_of(self, index: ArrayLike) -> np.ndarray:
        return np.subtract(index, self.first_index) / self.indices_per_pixel


class BScan(ABC):
    """A line of any length as `scale.rows` x `width` pixels, made a stretch at a time."""

    scale: Scale
    width: int
    #: The columns after these are blank.
    drawn_columns: int
    #: The input's samples and traces.
    shape: tuple[int, int]
    #: From rows to samples, and from columns to traces.
    down: Axis
    along: Axis
    #: The rows below these are past the end of the record.
    recorded_rows: int
    rows_per_period: float
    #: What the model's scores are raised to, so that one threshold suits every kind of input.
    score_power = 1.0
    #: The row of time zero. In an image it is taken to be the top.
    zero_row = 0.0

    @abstractmethod
    def pixels(self, start: int, stop: int) -> np.ndarray:
        """These columns, as uint8 rows x columns x 3."""

    @abstractmethod
    def redrawn(self, scale: Scale) -> "BScan":
        """The same input, as another model wants it."""
