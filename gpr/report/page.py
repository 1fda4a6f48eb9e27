"""The report as a page that opens offline."""

import base64
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup, escape

from gpr.report import charts, provenance
from gpr.report.content import Content
from gpr.report.table import PLACE, Cell, Column, Tag, cell_text
from gpr.report.tile_packs import FOLDER, TilePacks
from gpr.report.viewer_data import viewer_data, viewer_phrases
from gpr.web.pages import write_template

#: Each is drawn when the page opens, since printing does not wait.
MOST_PRINTED_LINES = 200


def write_page(content: Content, path: Path) -> None:
    results, naming = content.results, content.naming
    packs, drawn = TilePacks(list(results.files.values())), [line for line in results.lines if line.owned]
    packs.write_outside(path.parent)
    write_template(
        "gpr.report",
        path,
        content=content,
        words=content.words,
        signers=provenance.SIGNERS,
        width=charts.WIDTH,
        height=charts.CHART_HEIGHT,
        colours=charts.COLOURS,
        image=lambda number: base64.b64encode(content.thumbnails[number]).decode(),
        line_names=list(map(naming.line, drawn)),
        scenes=(viewer_data(line, naming) for line in drawn),
        viewer={
            "words": viewer_phrases(naming),
            "folder": FOLDER,
            "pieces": packs.index,
            "printedLines": min(len(drawn), MOST_PRINTED_LINES),
            "lineOf": {defect.number: i for i, line in enumerate(drawn) for defect in line.defects},
        },
        sort_keys=_sort_keys(content),
        packs=packs,
        cells=table_cells,
        path_of=_path,
    )
    packs.remove_outdated(path.parent)


def _sort_keys(content: Content) -> list[list[object]]:
    """For each defect, what each column of its row sorts by."""
    order = {line: index for index, line in enumerate(content.results.lines)}
    return [
        [
            *(d.number, order[line], round(d.start, 2), round(d.end, 2), d.label, d.grade),
            *(
                None if v is None else round(v, 3)
                for v in (d.length_m, d.top_m, d.height_m, d.top_ns, d.score)
            ),
            d.verdict,
        ]
        for line, d in content.defects
    ]


def _path(curves: Sequence[charts.Curve], ending: str = "") -> str:
    return "".join("M" + " ".join(f"{x:g},{y:g}" for x, y in curve.tolist()) + ending for curve in curves)


def table_cells(columns: Sequence[Column], row: Sequence[Cell]) -> Markup:
    """Here and not in the template, which is ten times as slow on a long tunnel's tables."""
    return Markup("".join(_cell(column.digits, value) for column, value in zip(columns, row, strict=True)))


def _cell(digits: int | None, cell: Cell) -> str:
    kind = ' class="words"' if digits is None else ' class="place"' if digits == PLACE else ""
    text, bounds = cell_text(cell, digits)
    if isinstance(cell, Tag):
        swatch = f'<i style="background:{cell.colour}"></i>' if cell.colour else ""
        text = f'<span class="tag {cell.tone}">{swatch}{escape(text)}</span>'
    elif isinstance(cell, str):
        text = escape(text)
    return f"<td{kind}>{text}<small>{bounds}</small></td>" if bounds else f"<td{kind}>{text}</td>"
