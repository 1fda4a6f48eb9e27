"""Everything that the client receives, from an output folder alone."""

import os
from collections.abc import Sequence
from pathlib import Path

from gpr.report import csv_files
from gpr.report.naming import Naming
from gpr.report.page import write_page
from gpr.report.thumbnails import defect_thumbnail
from gpr.report.workbook import write_workbook
from gpr.survey.grading.results import Results
from gpr.web.pages import PAGE

WORKBOOK = "report.xlsx"
OUTPUT_NAMES = (PAGE, WORKBOOK, *csv_files.NAMES)


def write_outputs(
    results: Results, out: Path, to: Sequence[str] = (), template: str | os.PathLike[str] | None = None
) -> None:
    naming = Naming.of(results)
    defects = (defect for line in results.lines for defect in line.defects)
    pictures = {defect.number: defect_thumbnail(defect, naming.colour(defect.label)) for defect in defects}
    write_page(results, naming, pictures, out / PAGE)
    csv_files.write_csv_files(results, out)
    write_workbook(results, naming, pictures, out / WORKBOOK)


def write_revision(results: Results, out: Path, draft: Path) -> None:
    write_outputs(results, draft)
