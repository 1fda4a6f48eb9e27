"""Write the packaged Word templates, one in each language.

usage: python tools/make_templates.py gpr/report/templates
"""

import sys
from datetime import datetime
from pathlib import Path
from typing import Any

from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from gpr.options import LANGUAGES
from gpr.phrases import Translator

NAVY, QUIET = RGBColor(0x16, 0x32, 0x4F), RGBColor(0x5A, 0x66, 0x75)
FACTS = (
    "number", "extent", "client", "contractor", "supervisor", "organisation", "standard", "instrument",
    "serial", "date",
)  # fmt: skip
#: Each paragraph style's size in points, space before and after, colour, and whether it is a heading.
STYLES = {
    "Normal": (10, 0, 6, None, False),
    "Title": (24, 90, 12, NAVY, True),
    "Subtitle": (15, 0, 14, QUIET, False),
    "Heading 1": (14, 16, 6, NAVY, True),
    "Header": (8, 0, 0, QUIET, False),
    "Footer": (8, 0, 0, QUIET, False),
    "List Number": (10, 0, 4, None, False),
    "Report Caption": (9.5, 8, 3, NAVY, True),
    "Report Cell": (7.5, 1.5, 1.5, None, False),
    "Report Note": (8, 3, 4, QUIET, False),
    "Report Figure": (7.5, 0, 0, None, False),
}
TABLE_STYLE = f"""<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ReportTable">
<w:name w:val="Report Table"/><w:basedOn w:val="TableNormal"/><w:tblPr><w:tblBorders>
<w:top w:val="single" w:sz="8" w:color="16324F"/><w:bottom w:val="single" w:sz="8" w:color="16324F"/>
<w:insideH w:val="single" w:sz="4" w:color="DDE2E8"/></w:tblBorders>
<w:tblCellMar><w:left w:w="55" w:type="dxa"/><w:right w:w="55" w:type="dxa"/></w:tblCellMar></w:tblPr>
<w:tblStylePr w:type="firstRow"><w:rPr><w:color w:val="16324F"/></w:rPr>
<w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="E9EEF4"/><w:vAlign w:val="bottom"/></w:tcPr>
</w:tblStylePr></w:style>"""


def set_styles(document: Any, language: str) -> None:
    styles = document.styles
    for style in [
        style for style in styles if style.name not in (*STYLES, "Normal Table", "Default Paragraph Font")
    ]:
        style.delete()
    for unwanted in styles.element.xpath(
        ".//w:rFonts | .//w:pBdr | .//w:link | .//w:lang | .//w:contextualSpacing"
    ):
        unwanted.getparent().remove(unwanted)
    defaults = styles.element.xpath("w:docDefaults/w:rPrDefault/w:rPr")[0]
    fonts = 'w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial" w:eastAsia="SimSun"'
    defaults.insert(0, parse_xml(f"<w:rFonts {nsdecls('w')} {fonts}/>"))
    defaults.append(parse_xml(f'<w:lang {nsdecls("w")} w:val="en-GB" w:eastAsia="zh-CN"/>'))
    for name, (size, before, after, colour, is_heading) in STYLES.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = None if name == "Normal" else styles["Normal"]
        style.font.size, style.font.bold, style.font.italic = Pt(size), is_heading, False
        style.font.color.rgb, style.quick_style = colour, True
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.keep_with_next = Pt(before), Pt(after), is_heading
        spacing.line_spacing = 1.15 if name in ("Normal", "List Number") else 1
        if is_heading and language == "zh":
            style.element.rPr.get_or_add_rFonts().set(qn("w:eastAsia"), "SimHei")
    for name in ("Title", "Subtitle"):
        styles[name].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    styles.element.append(parse_xml(TABLE_STYLE))


def set_page(document: Any) -> None:
    section = document.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = Mm(18)
    section.top_margin = section.bottom_margin = Mm(22)
    section.different_first_page_header_footer = True
    header, footer = section.header.paragraphs[0], section.footer.paragraphs[0]
    document.styles["Header"].paragraph_format.tab_stops.clear_all()
    header.paragraph_format.tab_stops.add_tab_stop(Mm(174), WD_TAB_ALIGNMENT.RIGHT)
    header.add_run("{{ tunnel }}  {{ number }}")
    header.add_run("\t")
    header.add_run("{{ status }}")
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    for name, after in (("PAGE", " / "), ("NUMPAGES", "")):
        field = f'<w:fldSimple {nsdecls("w")} w:instr="{name}"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
        footer._p.append(parse_xml(field))
        footer.add_run(after)


def add_cover(document: Any, words: Translator) -> None:
    document.add_paragraph("{{ title }}", "Title")
    document.add_paragraph("{{ tunnel }}", "Subtitle")
    status = document.add_paragraph("{{ status }}")
    status.alignment, status.paragraph_format.space_after = WD_ALIGN_PARAGRAPH.CENTER, Pt(40)
    facts = document.add_table(0, 2)
    facts.autofit = False
    for column, width in zip(facts.columns, (50, 124), strict=True):
        column.width = Mm(width)
    for key in FACTS:
        label, value = facts.add_row().cells
        label.paragraphs[0].add_run(words(key)).font.color.rgb = QUIET
        value.text = f"{{{{ {key} }}}}"
    document.add_paragraph().paragraph_format.space_after = Pt(50)
    names, roles = (row.cells for row in document.add_table(2, 3).rows)
    for key, name, role in zip(("inspector", "checker", "approver"), names, roles, strict=True):
        name.text, paragraph = f"{{{{ {key} }}}}", role.paragraphs[0]
        rule = f'<w:pBdr {nsdecls("w")}><w:top w:val="single" w:sz="4" w:color="5A6675"/></w:pBdr>'
        paragraph._p.get_or_add_pPr().append(parse_xml(rule))
        paragraph.add_run(words(key)).font.color.rgb = QUIET


def add_chapters(document: Any, words: Translator) -> None:
    def chapter(key: str, *tables: str) -> Any:
        heading = document.add_heading(words(key), 1)
        add_tables(*tables)
        return heading

    def add_tables(*names: str) -> None:
        for name in names:
            document.add_paragraph(f"{{{{ tables.{name} }}}}")

    def each(name: str, style: str = "Normal") -> None:
        document.add_paragraph(f"{{%p for text in {name} %}}")
        document.add_paragraph("{{ text }}", style)
        document.add_paragraph("{%p endfor %}")

    def only_if(condition: str, text: str, style: str = "Normal") -> None:
        document.add_paragraph(f"{{%p if {condition} %}}")
        document.add_paragraph(text, style)
        document.add_paragraph("{%p endif %}")

    chapter("conclusions").paragraph_format.page_break_before = True
    each("findings", "List Number")
    only_if("conclusions", "{{ conclusions }}")
    each("cautions")
    only_if("notes", words("notes") + words("colon") + "{{ notes }}")
    add_tables("worst", "by_class")
    chapter("method_chapter")
    each("method")
    add_tables("lines", "notices")
    chapter("plan")
    document.add_paragraph("{{ plan }}")
    add_tables("advice")
    only_if("tables.pours.rows or tables.drilling.rows", words("acceptance"), "Heading 1")
    add_tables("pours", "pour_measures", "bodies", "grout", "drilling")
    only_if("defects", words("defects"), "Heading 1")
    add_tables("defects")
    document.add_paragraph("{%p for defect in defects %}")
    place = {key: f"{{{{ defect.{key} }}}}" for key in ("number", "kind", "line", "start", "end")}
    # One paragraph, so that no page break parts a radargram from its caption.
    figure = document.add_paragraph(words("defect_caption", **place), "Report Caption")
    figure.add_run().add_break()
    figure.add_run("{{ defect.radargram }}")
    figure.paragraph_format.keep_together, figure.paragraph_format.keep_with_next = True, False
    document.add_paragraph("{%p endfor %}")
    chapter("thickness")
    document.add_paragraph(words("thickness_help"), "Report Note").paragraph_format.keep_with_next = True
    document.add_paragraph("{{ thickness_charts }}")
    add_tables("sections", "thin", "cores")
    chapter("steel")
    document.add_paragraph(words("steel_help"), "Report Note").paragraph_format.keep_with_next = True
    add_tables("rebar", "arches")
    chapter("coverage")
    only_if("not tables.coverage.rows", words("all_assessed"))
    add_tables("coverage", "reviewed")
    chapter("settings", "files", "method")


def main(folder: Path) -> None:
    for language in LANGUAGES:
        document, words = Document(), Translator(language)
        set_styles(document, language)
        set_page(document)
        add_cover(document, words)
        add_chapters(document, words)
        for rels in (
            document.part.rels,
            document.part.package.rels,
        ):  # what python-docx's own template brings
            for key in [
                k for k, rel in rels.items() if rel.reltype.endswith(("Effects", "thumbnail", "customXml"))
            ]:
                del rels[key]
        properties = document.core_properties
        properties.author = properties.comments = ""
        properties.created = properties.modified = datetime(2000, 1, 1)
        compat = document.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']")
        for setting in compat:
            setting.set(qn("w:val"), "15")
        document.save(str(folder / f"report-{language}.docx"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
