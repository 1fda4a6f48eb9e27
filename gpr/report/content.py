"""The one model of the report, on which the page, the workbook, the document and the drawing all draw."""

from functools import cached_property

from gpr.acceptance import acceptance_of
from gpr.acceptance.drilling import by_severity
from gpr.report import charts, conclusions, provenance
from gpr.report.acceptance_tables import AcceptanceTables
from gpr.report.naming import Naming
from gpr.report.table import Table
from gpr.report.tables import Tables
from gpr.report.thumbnails import defect_thumbnail
from gpr.survey.grading.results import Results

#: What is read, and not filtered, keeps to these. The workbook has what they leave out.
_MOST_THIN_ROWS, _MOST_ALIKE_GAPS, _MOST_SEVERE = 200, 12, 5


class Content:
    """All that a report says, in the survey's language. Each part is worked out once."""

    def __init__(self, results: Results) -> None:
        self.results, self.naming = results, Naming.of(results)
        self.words = self.naming.words
        self.acceptance = acceptance_of(results)
        self.defects = [(line, defect) for line in results.lines for defect in line.defects]
        self.cover = provenance.cover_facts(results, self.naming)
        self.cautions = provenance.cautions(results, self.naming)
        self.figures = conclusions.headline_figures(results, self.naming)
        self.conclusions = conclusions.conclusions(results, self.acceptance, self.naming)
        self.is_any_assessed = any(line.assessed for line in results.lines)
        self.method = provenance.method_told(results, self.naming)
        self._tables = Tables(results, self.naming)
        self._accepted = AcceptanceTables(self.acceptance, results.record.survey, self.naming)
        self.pours_name = self.words(f"{self._accepted.kind}s")

    @cached_property
    def tables(self) -> dict[str, Table]:
        """By the names that Word templates use."""
        results, naming, found, accepted = self.results, self.naming, self._tables, self._accepted
        by_class = found.by_class()
        return {
            "worst": found.defects(by_severity(results)[:_MOST_SEVERE], "worst").trimmed(),
            "lines": found.lines(),
            "by_class": by_class if self.is_any_assessed else Table(by_class.title, by_class.columns, []),
            "notices": provenance.notices(results, naming.words),
            "advice": found.advice(),
            "pours": accepted.verdicts(),
            "pour_measures": accepted.measures(),
            "defects": found.defects(),
            "bodies": accepted.bodies().trimmed(),
            "grout": accepted.grout().trimmed(),
            "drilling": accepted.drilling(),
            "sections": found.by_section(),
            "thin": found.thin(_MOST_THIN_ROWS),
            "cores": found.cores().trimmed(),
            "rebar": found.steel("rebar"),
            "arches": found.steel("arches"),
            "coverage": found.coverage(_MOST_ALIKE_GAPS).trimmed(),
            "reviewed": found.reviewed(),
            "files": provenance.files(results, naming),
            "method": provenance.method(results, naming),
        }

    @cached_property
    def full_tables(self) -> dict[str, Table]:
        found = self._tables
        return self.tables | {"thin": found.thin(), "coverage": found.coverage(), "points": found.points()}

    @cached_property
    def plan(self) -> list[charts.Sheet]:
        return charts.plan(self.results, self.acceptance, self.naming)

    @cached_property
    def plan_key(self) -> list[charts.KeyEntry]:
        return charts.plan_key(self.plan, self.naming)

    @cached_property
    def thickness_charts(self) -> list[charts.Chart]:
        return charts.thickness_charts(self.results, self.naming)

    @cached_property
    def thickness_key(self) -> list[charts.KeyEntry]:
        return charts.thickness_key(self.thickness_charts, self.naming)

    @cached_property
    def thumbnails(self) -> dict[int, bytes]:
        """JPEGs, by the defects' numbers."""
        return {d.number: defect_thumbnail(d, self.naming.colour(d.label)) for _, d in self.defects}
