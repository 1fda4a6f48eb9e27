"""The design: thickness and the spacing of steel, by chainage and position."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpr.phrases import Translator
from gpr.survey.design_headings import MEASURES
from gpr.survey.positions import breadth, position_title


@dataclass(frozen=True)
class DesignValue:
    kind: str
    from_m: float
    to_m: float
    #: A spacing of 0 says that the design has no such steel.
    value_m: float
    #: The key of a position, or of a part such as the walls. It is empty for all lines.
    position: str = ""


@dataclass(frozen=True)
class ColumnRead:
    """What was taken from one column of the table, for the user to check."""

    kind: str
    heading: str
    position: str
    #: Of its values but for a spacing of 0, unless all are that.
    least_m: float
    most_m: float
    rows: int

    def told(self, words: Translator) -> str:
        ends = dict.fromkeys(f"{100 * value_m:.4g}" for value_m in (self.least_m, self.most_m))
        return words(
            "design_read",
            kind=words(f"design_kind_{self.kind}"),
            position=position_title(self.position, words.language) or words("design_all"),
            values=words("design_cm_values", ends="\N{EN DASH}".join(ends))
            if self.most_m
            else words("design_no_steel"),
            heading=self.heading,
            rows=self.rows,
        )


@dataclass(frozen=True)
class Design:
    name: str = ""
    values: tuple[DesignValue, ...] = ()
    columns: tuple[ColumnRead, ...] = ()

    def along(self, position: str) -> list[DesignValue]:
        """The values that hold for a line, with its own after those for more lines."""
        widths = {key: breadth(key, position) or 0 for key in {value.position for value in self.values}}
        own = [value for value in self.values if widths[value.position]]
        return sorted(own, key=lambda value: (-widths[value.position], value.from_m))


def design_at(values: Sequence[DesignValue], kind: str, at_m: np.ndarray) -> np.ndarray:
    """At places in rising order; NaN where the table says nothing. Later values replace earlier ones."""
    found = np.full(len(at_m), np.nan)
    for value in values:
        if value.kind == kind:
            found[at_m.searchsorted(value.from_m) : at_m.searchsorted(value.to_m, "right")] = value.value_m
    return found


class DesignProfile:
    """A line's design as steps, to be asked often."""

    def __init__(self, values: Sequence[DesignValue] = ()) -> None:
        self.edges_m = np.unique([end_m for value in values for end_m in (value.from_m, value.to_m)])
        middles_m = (self.edges_m[1:] + self.edges_m[:-1]) / 2
        self._steps = {k: np.array([np.nan, *design_at(values, k, middles_m), np.nan]) for k in MEASURES}

    def greatest(self, kind: str, from_m: float, to_m: float) -> float | None:
        """Of what is designed in a stretch, or at one place."""
        first = self.edges_m.searchsorted(from_m, "right")
        steps = self._steps[kind][first : max(self.edges_m.searchsorted(to_m), first) + 1]
        return max(steps[np.isfinite(steps)].tolist(), default=None)
