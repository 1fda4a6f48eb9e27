"""The report as a Word document, filled into a template by docxtpl. docs/word.md lists the fields."""

import io
import re
import zipfile
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from docx import Document
from docx.image.image import Image
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.oxml.shape import CT_Inline
from docx.shared import Twips
from docxtpl import DocxTemplate
from jinja2 import StrictUndefined, TemplateSyntaxError, UndefinedError
from jinja2.sandbox import SandboxedEnvironment
from lxml import etree
from markupsafe import Markup

from gpr.errors import InputError
from gpr.io.user_text import suggestion
from gpr.report import raster
from gpr.report.content import Content
from gpr.report.table import DASH, Table, cell_text
from gpr.report.word_markup import STYLES, Blocks, legal, text_markup
from gpr.survey.survey import COVER_KEYS

MOST_TEMPLATE_BYTES = 100 << 20
#: Stands where a block of paragraphs and tables goes, until docxtpl has done.
_PLACEHOLDER = "w:reportBlock"
#: A paragraph that held only a block's field is removed, unless it holds one of these.
_KEPT = ("w:sectPr", "w:br", "w:drawing")
#: Each fills a chapter, whose heading is its title.
_UNTITLED = ("defects", "coverage")
_DEFECT_FIELDS = (
    "number", "line", "start", "end", "kind", "grade", "length_m", "top_m", "height_m", "top_ns", "score",
    "review", "remark",
)  # fmt: skip


@dataclass
class _Figure:
    """What a template prints as a table or an image. It is made only if the template asks for it."""

    _markup: Callable[[], str]
    title: str = ""
    columns: list[str] = field(default_factory=list)
    _rows: Callable[[], list[list[str]]] = list

    def __html__(self) -> str:
        return self._markup()

    @property
    def rows(self) -> list[list[str]]:
        return self._rows()


def word_report(content: Content, template: bytes, default: Path) -> bytes:
    """The document's bytes. The packaged template, `default`, lends any style that `template` lacks."""
    document = _opened(template)
    fields = _Fields(content, document)
    environment = SandboxedEnvironment(undefined=StrictUndefined, finalize=text_markup)
    try:
        _check_names(document.get_undeclared_template_variables(environment), fields.values)
        document.render(fields.values, environment, autoescape=True)
    except InputError:
        raise
    except TemplateSyntaxError as error:
        line = (error.source or "").split("\n")[error.lineno - 1 :][:1]
        tags = re.findall(r"\{[{%].{0,40}", re.sub("<[^>]*>", "", "".join(line)))
        near = f" (near {tags[0]!r})" if tags else ""
        raise InputError(f"a field is mistyped{near}: {error.message}") from None
    except UndefinedError as error:
        name = re.sub(r".* has no (attribute|element) ", "", str(error))
        raise InputError(f"it asks for {name}, which the report does not have") from None
    except Exception as error:  # a template is a small program, and may fail in any way
        raise InputError(f"it cannot be filled in: {error or type(error).__name__}") from None
    fields.place_blocks()
    _lend_styles(document.docx, default)
    document.docx.core_properties.title = legal(fields.values["title"])[:255]
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def _opened(template: bytes) -> DocxTemplate:
    try:
        with zipfile.ZipFile(io.BytesIO(template)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= MOST_TEMPLATE_BYTES:
            (document := DocxTemplate(io.BytesIO(template))).init_docx()
            return document
    except Exception:  # zipfile, lxml and python-docx each have errors of their own
        raise InputError("it is not a Word document, or is damaged; save it from Word as .docx") from None
    raise InputError(f"unpacked, it is over the limit of {MOST_TEMPLATE_BYTES >> 20} MB")


def _check_names(asked: set[str], known: dict[str, Any]) -> None:
    if not asked:
        raise InputError(
            "it has no field such as {{ tables.defects }}, so the report would be empty; "
            "`gpr report OUT --to template` writes one to start from"
        )
    for name in sorted(asked - known.keys()):
        raise InputError(f"it asks for {name!r}, which the report does not have; {suggestion(name, known)}")


def _lend_styles(document: Any, default: Path) -> None:
    own = document.styles.element
    if missing := [name for name in STYLES if own.get_by_id(name) is None]:
        lent = Document(str(default)).styles.element
        own.extend(deepcopy(lent.get_by_id(name)) for name in missing)


class _Fields:
    """What a template may ask for: plain text and figures, through which it can reach nothing else."""

    def __init__(self, content: Content, document: DocxTemplate) -> None:
        self._document, self._numbers, self._blocks = document, count(100_000), list[str]()
        words, cover = content.words, content.cover
        sections = [
            s for s in document.docx.sections if None not in (s.page_width, s.left_margin, s.right_margin)
        ]
        width = min(
            (s.page_width.twips - s.left_margin.twips - s.right_margin.twips for s in sections), default=9000
        )
        blocks = Blocks(content.naming, width, self._drawing)

        def table(name: str, own: Table) -> _Figure:
            return _Figure(
                lambda: self._block(blocks.table(own, name not in _UNTITLED)),
                own.title,
                [column.title for column in own.columns],
                lambda: _texts(own),
            )

        def image(line: Any, defect: Any) -> _Figure:
            def markup() -> str:
                drawing = self._drawing(raster.defect_image(line, defect, content.naming), round(0.8 * width))
                return f'</w:t></w:r><w:r>{drawing}</w:r><w:r><w:t xml:space="preserve">'

            return _Figure(markup)

        facts = {key: cover.get(key, "") for key in (*COVER_KEYS, "extent", "status")}
        self.values: dict[str, Any] = facts | {
            "title": cover.get("title", words("title")),
            "findings": content.conclusions,
            "cautions": content.cautions,
            "method": content.method,
            "tables": {name: table(name, own) for name, own in content.tables.items()},
            "plan": _Figure(
                lambda: self._block(blocks.plan(content.plan, content.plan_key, content.pours_name))
            ),
            "thickness_charts": _Figure(
                lambda: self._block(blocks.charts(content.thickness_charts, content.thickness_key))
            ),
            "defects": [
                {name: "" if text == DASH else text for name, text in zip(_DEFECT_FIELDS, row, strict=True)}
                | {"radargram": image(*pair)}
                for row, pair in zip(_texts(content.tables["defects"]), content.defects, strict=True)
            ],
        }

    def _block(self, markup: str) -> str:
        self._check_in_body()
        self._blocks.append(markup)
        return Markup(f'<{_PLACEHOLDER} index="{len(self._blocks) - 1}"/>')

    def _check_in_body(self) -> None:
        if self._document.current_rendering_part is not self._document.docx.part:
            raise InputError(
                "tables and figures can stand only in its body, not in a header, footer or footnote"
            )

    def _drawing(self, data: bytes, width: int) -> str:
        """python-docx's own way hashes every earlier image again, which takes minutes on a long tunnel."""
        self._check_in_body()
        number = next(self._numbers)  # Word wants each shape's to differ, and docxtpl counts from 1,000
        image, part, name = Image.from_blob(data), self._document.docx.part, f"report{number}"
        while f"rId{name}" in part.rels:  # a finished report may have been made a template
            name += "x"
        stored = Part(PackURI(f"/word/media/{name}.{image.ext}"), image.content_type, data, part.package)
        part.rels.add_relationship(RELATIONSHIP_TYPE.IMAGE, stored, f"rId{name}")
        size = Twips(width), Twips(round(width * image.px_height / image.px_width))
        inline = CT_Inline.new_pic_inline(number, f"rId{name}", name, *size)
        return f"<w:drawing>{etree.tostring(inline, encoding='unicode')}</w:drawing>"

    def place_blocks(self) -> None:
        """As text: docxtpl's passes over a long table are slow, and lxml's moving of one is far slower."""
        document = self._document.docx
        body = document.element.body
        for mark in reversed(list(body.iter(qn(_PLACEHOLDER)))):
            paragraph = next(mark.iterancestors(qn("w:p")), mark)
            paragraph.addnext(etree.Comment(f"{_PLACEHOLDER} {mark.get('index')}"))
            is_bare = not paragraph.xpath("normalize-space()") and not list(paragraph.iter(*map(qn, _KEPT)))
            if is_bare and next(paragraph.iter(qn(_PLACEHOLDER))) is mark and paragraph.getparent() is body:
                body.remove(paragraph)
        etree.strip_elements(body, qn(_PLACEHOLDER), with_tail=False)
        text = etree.tostring(document.element, encoding="unicode")
        text = re.sub(f"<!--{_PLACEHOLDER} ([0-9]+)-->", lambda found: self._blocks[int(found[1])], text)
        document.part._element = parse_xml(text.encode())


def _texts(table: Table) -> list[list[str]]:
    cells = (
        (cell_text(cell, column.digits) for cell, column in zip(row, table.columns, strict=True))
        for row in table.rows
    )
    return [[f"{text} ({bounds})" if bounds else text for text, bounds in row] for row in cells]
