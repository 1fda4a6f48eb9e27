"""The rule file's `[acceptance]`: what a pour must meet."""

from dataclasses import dataclass, replace
from typing import Any

from gpr.io.user_text import TomlTable, as_choice, as_number, normalise_text


@dataclass(frozen=True)
class Criteria:
    """A least value of 0 asks nothing. The examples are in rules.toml."""

    #: The share of a pour's thickness points that must pass.
    pass_rate: float = 0.0
    #: Its least and its mean thickness, as shares of the design.
    least_ratio: float = 0.0
    mean_ratio: float = 0.0
    least_cover_m: float = 0.0
    #: How much wider than designed the steel may be spaced, as a share.
    spacing_tolerance: float = 10.0
    #: An index into the grades; -1 allows no defect.
    worst_grade: int = 0
    #: What must be known of each line in a pour before it is accepted, as shares of its length.
    least_assessed: float = 1.0
    least_measured: float = 1.0


_RANGES = {
    "pass_rate": (0, 1),
    "least_ratio": (0, 1.5),
    "mean_ratio": (0, 1.5),
    "least_cover_m": (0, 0.3),
    "spacing_tolerance": (0, 10),
    "least_assessed": (0.1, 1),
    "least_measured": (0.1, 1),
}


def read_criteria(table: TomlTable, base: Criteria, grades: tuple[str, ...]) -> Criteria:
    """`base` with the values that the table gives."""
    given: dict[str, Any] = {key: table.get(key, as_number(*limits)) for key, limits in _RANGES.items()}
    indices = {normalise_text(grade).lower(): index for index, grade in enumerate(grades)}
    given["worst_grade"] = table.get("worst_grade", as_choice({"none": -1} | indices))
    table.finish()
    return replace(base, **{key: value for key, value in given.items() if value is not None})
