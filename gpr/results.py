"""What `gpr.detect` returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gpr.parts.judging import PartVerdict
    from gpr.survey.grading.defects import Defect
    from gpr.survey.grading.results import LineResult


@dataclass(frozen=True)
class Report:
    """The outcome of a job. If every input failed, an earlier report stays, and only `errors` is set."""

    #: Why each file that failed did so, by its name.
    errors: dict[str, str]
    #: One sentence.
    summary: str = ""
    page: Path | None = None
    #: The CSV files, such as `defects` and `thickness`, as `pandas.read_csv` takes them.
    tables: dict[str, Path] = field(default_factory=dict, repr=False)
    #: Of a tunnel: each line's defects, thickness, steel and gaps.
    lines: "list[LineResult]" = field(default_factory=list, repr=False)
    #: Of images of parts, by name.
    parts: "dict[str, PartVerdict]" = field(default_factory=dict, repr=False)
    #: The folder of the revision, if one was issued.
    issued: Path | None = field(default=None, repr=False)

    @property
    def defects(self) -> "list[Defect]":
        """Those of all the tunnel's lines, in the report's order."""
        return [defect for line in self.lines for defect in line.defects]
