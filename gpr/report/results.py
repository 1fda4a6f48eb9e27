"""All that the tables and the page say of one input."""

from dataclasses import dataclass

from gpr.radargram import Header
from gpr.report.measured import Assessment
from gpr.report.panels import Panel


@dataclass(frozen=True)
class Examined:
    header: Header
    n_traces: int
    assessment: Assessment
    panels: list[Panel]


@dataclass(frozen=True)
class LineResult:
    """Either `examined` or `error` is set."""

    file: str
    channel: int
    title: str
    examined: Examined | None = None
    error: str | None = None
    warnings: tuple[str, ...] = ()
