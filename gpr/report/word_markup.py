"""Tables and figures as WordprocessingML. How they look is left to the template's styles."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from markupsafe import Markup, escape

from gpr.report import raster
from gpr.report.charts import WIDTH, Chart, KeyEntry, Sheet, Ticks
from gpr.report.naming import Naming
from gpr.report.table import FILLS, PLACE, Cell, Column, Table, Tag, cell_text, text_width

#: The styles that these blocks name. A template that lacks one gets the default template's.
STYLES = ("ReportTable", "ReportCell", "ReportNote", "ReportFigure", "ReportCaption")
#: What XML cannot hold.
_ILLEGAL = re.compile("[^\t\n\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_SIGNS = {"unassessed": "▨", "core": "○", "measured": "━", "design": "━"}
#: The part of the text's width that the plan's names take.
_NAME_SHARE = 0.14
#: Text wraps past this many Latin letters.
_WIDEST = 42
_MOST_UNBROKEN_ROWS = 10
_QUIET = "#5a6675"

#: From an image's bytes and its width in twentieths of a point to a run's content.
Drawing = Callable[[bytes, int], str]


def legal(text: str) -> str:
    return _ILLEGAL.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r\n", "\n"))


def _run(text: str, look: str = "") -> str:
    content = str(escape(legal(text))).replace("\n", '</w:t><w:br/><w:t xml:space="preserve">')
    return f'<w:r>{look and f"<w:rPr>{look}</w:rPr>"}<w:t xml:space="preserve">{content}</w:t></w:r>'


def _paragraph(style: str, runs: str, look: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{look}</w:pPr>{runs}</w:p>'


def _coloured(text: str, colour: str) -> str:
    return _run(text, f'<w:color w:val="{colour[1:]}"/>')


def _grid(widths: Sequence[int], rows: str, look: str) -> str:
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return f"<w:tbl><w:tblPr>{look}</w:tblPr><w:tblGrid>{columns}</w:tblGrid>{rows}</w:tbl>"


class Blocks:
    """Each method gives paragraphs and tables that fill the text's `width`, in twentieths of a point."""

    def __init__(self, naming: Naming, width: int, drawing: Drawing) -> None:
        self._words, self._width, self._drawing = naming.words, width, drawing

    def table(self, table: Table, is_titled: bool) -> str:
        """With its note. A table with no rows is left out."""
        if not table.rows:
            return ""
        columns = table.columns[: -1 if table.has_remarks else None]
        widths = (self._width * _shares(columns, table.rows)).round().astype(int).tolist()

        is_short = len(table.rows) <= _MOST_UNBROKEN_ROWS

        def row(cells: Sequence[Cell], is_heading: bool = False) -> str:
            remark = cells[-1] if table.has_remarks and not is_heading else ""
            made = "".join(
                _cell(*one, is_heading or bool(remark) or (is_short and cells is not table.rows[-1]))
                for one in zip(columns, widths, cells, strict=False)
            )
            made = f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * is_heading}</w:trPr>{made}</w:tr>"
            if not remark:
                return made
            borders = '<w:tcBorders><w:top w:val="nil"/></w:tcBorders>'
            wide = f'<w:tcPr><w:gridSpan w:val="{len(columns)}"/>{borders}</w:tcPr>'
            text = _paragraph("ReportCell", _coloured(str(remark), _QUIET), f'<w:ind w:left="{widths[0]}"/>')
            return f"{made}<w:tr><w:tc>{wide}{text}</w:tc></w:tr>"

        look = (
            '<w:tblStyle w:val="ReportTable"/><w:tblW w:w="5000" w:type="pct"/><w:tblLayout w:type="fixed"/>'
            '<w:tblLook w:val="0620" w:firstRow="1" w:noHBand="1" w:noVBand="1"/>'
        )
        return (
            _paragraph("ReportCaption", _run(table.title)) * is_titled
            + _paragraph("ReportNote", _run(table.note), "<w:keepNext/>") * bool(table.note)
            + _grid(
                widths, row([column.title for column in columns], True) + "".join(map(row, table.rows)), look
            )
            + _paragraph("ReportFigure", "")
        )

    def plan(self, sheets: Sequence[Sheet], key: Sequence[KeyEntry], pours_name: str) -> str:
        widths = [left := round(_NAME_SHARE * self._width), self._width - left]
        look = (
            f'<w:tblW w:w="{self._width}" w:type="dxa"/><w:tblLayout w:type="fixed"/>'
            '<w:tblCellMar><w:left w:w="0" w:type="dxa"/><w:right w:w="0" w:type="dxa"/></w:tblCellMar>'
        )

        def row(name: str, content: str) -> str:
            label = _paragraph("ReportFigure", _run(name), '<w:keepNext/><w:jc w:val="right"/>' * bool(name))
            centred = '<w:tcPr><w:vAlign w:val="center"/></w:tcPr>'
            cells = f"<w:tc>{centred}{label}</w:tc><w:tc>{content}</w:tc>"
            return f"<w:tr><w:trPr><w:cantSplit/></w:trPr>{cells}</w:tr>"

        blocks = [self._key(key)] * bool(sheets)
        for sheet in sheets:
            images = [(pours_name, raster.pours_image(sheet.pours))] if sheet.pours else []
            images += [(lane.name, raster.lane_image(lane, sheet.ticks)) for lane in sheet.lanes]
            rows = [row(name, self._figure(image, widths[1])) for name, image in images]
            rows.append(row("", self._axis(sheet.ticks, sheet.unit, widths[1])))
            blocks += [_grid(widths, "".join(rows), look), _paragraph("ReportNote", "")]
        return "".join(blocks)

    def charts(self, charts: Sequence[Chart], key: Sequence[KeyEntry]) -> str:
        return self._key(key) * bool(charts) + "".join(
            _paragraph("ReportCaption", _run(chart.name))
            + self._figure(raster.chart_image(chart), self._width)
            + self._axis(chart.ticks, chart.unit, self._width)
            for chart in charts
        )

    def _figure(self, image: bytes, width: int) -> str:
        return _paragraph("ReportFigure", f"<w:r>{self._drawing(image, width)}</w:r>", "<w:keepNext/>")

    def _axis(self, along: Ticks, unit: str, width: int) -> str:
        """As text at tab stops, since a chainage may be written in Chinese."""
        places = (round((x + raster.MARGIN) / (WIDTH + 2 * raster.MARGIN) * width) for x, _ in along)
        stops = "".join(f'<w:tab w:val="center" w:pos="{place}"/>' for place in places)
        runs = "".join(f"<w:r><w:tab/></w:r>{_run(text)}" for _, text in along)
        title = _paragraph("ReportFigure", _run(self._words(f"axis_{unit}")), '<w:jc w:val="center"/>')
        return _paragraph("ReportFigure", runs, stops and f"<w:tabs>{stops}</w:tabs>") + title * (
            unit != "chainage"
        )

    def _key(self, key: Sequence[KeyEntry]) -> str:
        runs = (
            _coloured(_SIGNS.get(entry.kind, "■"), entry.colour)
            + _run(f" {entry.text}".replace(" ", "\xa0") + "    ")
            for entry in key
        )
        return _paragraph("ReportNote", "".join(runs), "<w:keepNext/>")


def _cell(column: Column, width: int, cell: Cell, goes_on: bool) -> str:
    text, bounds = cell_text(cell, column.digits)
    runs, fill = _run(text), ""
    if bounds:
        runs += _coloured(f"\n{bounds}", _QUIET)
    elif isinstance(cell, Tag) and cell.colour:
        runs = _coloured("■\xa0", cell.colour) + runs
    elif isinstance(cell, Tag):
        fill = f'<w:shd w:val="clear" w:color="auto" w:fill="{FILLS[cell.tone][1:]}"/>'
    look = "<w:keepNext/>" * goes_on + '<w:jc w:val="right"/>' * (column.digits not in (None, PLACE))
    paragraph = _paragraph("ReportCell", runs, look)
    return f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{fill}</w:tcPr>{paragraph}</w:tc>'


def _shares(columns: Sequence[Column], rows: Sequence[Sequence[Cell]], room: int = 112) -> np.ndarray:
    """Of the width. Each column gets its longest word, and text shares the rest of the `room`, in letters."""
    least, most = [], []
    for index, (title, digits) in enumerate(columns):
        cells = [row[index] for row in (*rows[:100], *rows[-100:])]
        texts = [text for cell in cells for text in cell_text(cell, digits)]
        words = " ".join(texts).split(" ") if digits is None else texts
        longest = min(max(map(text_width, words)), 12 if digits is None else _WIDEST)
        heading = max(text_width(word) if word.isascii() else 4 for word in title.split(" "))
        least.append(
            max(longest, heading) + 2 + 2 * any(isinstance(cell, Tag) and cell.colour for cell in cells)
        )
        most.append(
            max(min(max(map(text_width, texts)), 3 * _WIDEST) + 3, min(text_width(title), 14), least[-1])
        )
    wanted = np.subtract(most, least)
    widths = least + wanted * min(max(room - sum(least), 0) / max(wanted.sum(), 1), 1)
    return widths / widths.sum()


def text_markup(value: object) -> object:
    """For a template's fields. docxtpl would take `{_{` and its like in a text for escapes of its own."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return Markup(str(escape(legal(value))).replace("_", "&#95;"))
    return value
