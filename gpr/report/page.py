"""The report as a page that opens offline."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup, escape

from gpr.report import charts, provenance
from gpr.report.naming import Naming
from gpr.report.table import PLACE, AtLeast, Cell, Column, Tag, per_cent
from gpr.report.tables import Tables
from gpr.report.tile_packs import FOLDER, TilePacks
from gpr.report.viewer_data import viewer_data, viewer_phrases
from gpr.survey.grading.results import Results
from gpr.web.pages import write_template

#: The workbook has what these leave out.
_MOST_THIN_ROWS, _MOST_UNSEEN_ROWS = 200, 12
#: Each is drawn when the page opens, since printing does not wait.
MOST_PRINTED_LINES = 200


def write_page(results: Results, naming: Naming, pictures: Mapping[int, bytes], path: Path) -> None:
    words, tables, packs = naming.words, Tables(results, naming), TilePacks(list(results.files.values()))
    drawn = [line for line in results.lines if line.owned]
    packs.write_outside(path.parent)
    write_template(
        "gpr.report",
        path,
        words=words,
        cover=provenance.cover_facts(results, naming),
        signers=provenance.SIGNERS,
        figures=_figures(results, naming),
        tables=tables,
        thin=tables.thin(_MOST_THIN_ROWS),
        thin_count=sum(len(line.thin) for line in results.lines),
        coverage=tables.coverage(_MOST_UNSEEN_ROWS),
        notices=provenance.notices(results, words),
        settings=(provenance.files(results, naming), provenance.method(results, naming)),
        is_any_assessed=any(line.assessed for line in results.lines),
        cautions=provenance.cautions(results, naming),
        classes=[(naming.label(label), naming.colour(label)) for label in naming.classes],
        is_draft=not results.revision,
        is_any_checked=any(len(line.checked) for line in results.lines),
        is_any_corrected=any(len(line.corrected) for line in results.lines),
        sheets=charts.plan(results, naming),
        charts=charts.thickness_charts(results, naming),
        width=charts.WIDTH,
        height=charts.CHART_HEIGHT,
        picture=lambda number: base64.b64encode(pictures[number]).decode(),
        line_names=list(map(naming.line, drawn)),
        scenes=(viewer_data(line, naming) for line in drawn),
        viewer={
            "words": viewer_phrases(naming),
            "folder": FOLDER,
            "pieces": packs.index,
            "printedLines": min(len(drawn), MOST_PRINTED_LINES),
            "lineOf": {defect.number: i for i, line in enumerate(drawn) for defect in line.defects},
        },
        packs=packs,
        cells=_cells,
    )
    packs.remove_outdated(path.parent)


def _figures(results: Results, naming: Naming) -> list[tuple[str, str]]:
    words, lines = naming.words, results.lines
    measured = [line for line in lines if line.has_metres and line.extent]
    length_m, assessed = sum(line.length for line in measured), sum(line.assessed for line in lines)
    judged = sum(np.count_nonzero(line.thickness.is_judged) for line in lines)
    thin = sum(np.count_nonzero(line.thickness.is_thin) for line in lines)
    count = sum(len(line.defects) for line in lines)
    # A share of what is partly of unknown length would flatter.
    is_partial = 0 < len(measured) < len(lines)
    surveyed = words(
        "surveyed_partly" if is_partial else "surveyed", measured=len(measured), count=len(lines)
    )
    figures = [
        (f"{length_m:,.0f} m" if length_m else None, surveyed),
        (_per_cent(assessed / length_m) if length_m and not is_partial else None, words("assessed_share")),
        (f"{count:,}" if count or assessed else None, words("defects_found")),
        (_per_cent(1 - thin / judged) if judged else None, words("pass_share")),
    ]
    return [(value or "\N{EN DASH}", text) for value, text in figures]


def _per_cent(share: float) -> str:
    return f"{per_cent(share):.1f}%"


def _cells(columns: list[Column], row: list[Cell]) -> Markup:
    """Here and not in the template, which is ten times as slow on a long tunnel's tables."""
    return Markup("".join(_cell(column.digits, value) for column, value in zip(columns, row, strict=True)))


def _cell(digits: int | None, value: Any) -> str:
    kind = ' class="words"' if digits is None else ' class="place"' if digits == PLACE else ""
    if value is None:
        text = "\N{EN DASH}"
    elif isinstance(value, Tag):
        swatch = f'<i style="background:{value.colour}"></i>' if value.colour else ""
        text = f'<span class="tag {value.tone}">{swatch}{escape(value.text)}</span>'
    elif isinstance(value, str):
        text = escape(value)
    else:
        text = f"{'≥ ' * isinstance(value, AtLeast)}{value:z,.{digits}f}"
    return f"<td{kind}>{text}</td>"
