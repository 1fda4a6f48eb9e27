"""Everything that the client receives, from an output folder alone."""

from collections.abc import Callable
from pathlib import Path

from gpr.phrases import Words
from gpr.report import csv_files
from gpr.report.naming import Naming
from gpr.report.page import write_page
from gpr.report.pictures import defect_picture
from gpr.report.workbook import write_workbook
from gpr.survey.examined import Examined
from gpr.survey.results import Results, assemble
from gpr.survey.runs import Run
from gpr.survey.store import Record, Store

PAGE, WORKBOOK = "report.html", "report.xlsx"
NAMES = (PAGE, WORKBOOK, *csv_files.NAMES)


def results_of(
    store: Store, record: Record, edit: Callable[[Run, Examined], Examined] | None = None
) -> Results:
    """`edit` may change what was found in each file before it is placed, merged and graded."""
    examined = {}
    for index, run in enumerate(record.runs):
        if run.opened and not run.error:
            found = store.examined(run.opened)
            examined[index] = edit(run, found) if edit else found
    return assemble(record, examined)


def write_outputs(results: Results, out: Path) -> None:
    survey = results.record.survey
    naming = Naming(Words(survey.language), survey.alignment)
    pictures = {defect.number: defect_picture(defect) for line in results.lines for defect in line.defects}
    write_page(results, naming, pictures, out / PAGE)
    csv_files.write_csv_files(results, out)
    write_workbook(results, naming, pictures, out / WORKBOOK)
