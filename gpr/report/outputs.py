"""Everything that the client receives, from an output folder alone."""

import os
from collections.abc import Sequence
from pathlib import Path

from gpr.report import csv_files, documents
from gpr.report.content import Content
from gpr.report.page import write_page
from gpr.report.workbook import write_workbook
from gpr.survey.grading.results import Results
from gpr.web.pages import PAGE

WORKBOOK = "report.xlsx"
#: What is always written.
OUTPUT_NAMES = (PAGE, WORKBOOK, *csv_files.NAMES)


def write_outputs(
    results: Results, out: Path, to: Sequence[str] = (), template: str | os.PathLike[str] | None = None
) -> None:
    """Write the page, the workbook and the CSV tables into an output folder.

    to: `docx`, `dxf` or `template`, to write those as well.
    template: the Word template, which the folder then keeps.
    """
    content = Content(results)
    documents.Documents(content, out, template).write(to)
    _write_always(content, out)


def write_revision(results: Results, out: Path, draft: Path) -> None:
    """Write all of the report of the output folder `out` into the folder `draft`."""
    content = Content(results)
    _write_always(content, draft)
    for kind in ("docx", "dxf"):
        (draft / documents.NAMES[kind]).write_bytes(documents.Documents(content, out).made(kind))


def _write_always(content: Content, out: Path) -> None:
    write_page(content, out / PAGE)
    csv_files.write_csv_files(content, out)
    write_workbook(content, out / WORKBOOK)
