"""The Word report and the drawing."""

import csv
import io
import shutil
import zipfile

import docx
import ezdxf
import pytest
from click.testing import CliRunner
from PIL import Image

from gpr import detect
from gpr.cli import main
from gpr.cli.demo import SURVEY
from gpr.review import Review

NOTE = "<w:p> & {{ 7*7 }} {_{ \x01 %%d \\P ^J 注"


def run(*arguments):
    return CliRunner().invoke(main, ["report", *map(str, arguments)], catch_exceptions=False)


def text_of(path):
    return "\n".join("".join(p.xpath(".//w:t/text()")) for p in docx.Document(path).element.xpath("//w:p"))


def template(path, *paragraphs):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    document.save(path)
    return path


@pytest.fixture
def out(demo_out, tmp_path):
    return shutil.copytree(demo_out, tmp_path / "out")


def test_the_document_has_every_defect_with_its_radargram_and_keeps_text_as_text(out, hostile):
    review = Review(out)
    review.note(review.findings()[0], NOTE)
    assert run(out, "--to", "docx").exit_code == 0
    text, document = text_of(out / "report.docx"), docx.Document(out / "report.docx")
    with (out / "defects.csv").open(encoding="utf-8") as file:
        defects = list(csv.DictReader(file))
    assert all(f"{row['start']} to {row['end']}" in text for row in defects) and defects
    assert all(
        own in text for own in (hostile, "<r>x</r>", NOTE.replace("\x01", "\ufffd"), "Verdicts by pour")
    )
    assert "{%" not in text and document.core_properties.title == hostile
    names = zipfile.ZipFile(out / "report.docx").namelist()
    assert sum(name.endswith(".jpg") for name in names) == len(defects)
    assert len(set(ids := document.element.xpath("//wp:docPr/@id"))) == len(ids)


def test_a_firm_restyles_the_template_and_its_revisions_keep_it(out, tmp_path):
    assert run(out, "--to", "template", "--language", "zh").exit_code == 0
    document, logo = docx.Document(out / "template.docx"), io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(logo, "PNG")
    document.sections[0].header.paragraphs[0].add_run().add_picture(logo)
    document.add_paragraph("某某检测公司 {{ number }}")
    document.save(own := tmp_path / "公司.docx")
    assert run(out, "--to", "docx", "--template", own).exit_code == 0
    own.unlink()
    assert run(out, "--issue", "--with-unreviewed").exit_code == 0
    issued = out / "issued/revision-1"
    assert all(
        text in text_of(issued / "report.docx") for text in ("某某检测公司 DEMO-1", "第 1 版", "检测结论")
    )
    assert logo.getvalue() in map(
        (archive := zipfile.ZipFile(issued / "report.docx")).read, archive.namelist()
    )
    assert "report.docx" in (issued / "revision.json").read_text() and (issued / "plan.dxf").exists()
    assert run(out, "--to", "docx", "--template", "default").exit_code == 0
    assert "某某" not in text_of(out / "report.docx")


def test_a_template_from_a_blank_document_gets_tables_and_their_styles(out, tmp_path):
    rows = "{% for row in tables.lines.rows %}{{ row[1] }};{% endfor %}"
    own = template(
        tmp_path / "own.docx", "Pours: {{ tables.pours }}", "{{p tables.cores }}", "{{ plan }}", rows
    )
    assert run(out, "--to", "docx", "--template", own).exit_code == 0
    document = docx.Document(out / "report.docx")
    assert [table.cell(0, 0).text for table in document.tables] == ["Pour", "Line", "Pours"]
    assert document.tables[0].style.name == "Report Table"
    assert (document.paragraphs[0].text, document.paragraphs[-1].text) == ("Pours: ", "DK12+380.0;" * 5)


@pytest.mark.parametrize(
    ("field", "told"),
    [
        ("no field at all", "it has no field"),
        ("{{ titel }}", "did you mean title"),
        ("{{ tables.defcts }}", "'defcts', which the report does not have"),
        ("{{ title }", "mistyped (near '{{ title }"),
        ("{% for row in defects %}", "mistyped"),
        ("{{ title.__class__.__mro__ }}", "cannot be filled in"),
        ("{{ title + 1 }}", "cannot be filled in"),
        (b"PK\x03\x04 cut off", "not a Word document"),
        (None, "bad.docx: "),
    ],
)
def test_a_bad_template_is_named_with_its_fault_and_changes_nothing(out, tmp_path, field, told):
    path = tmp_path / "bad.docx"
    if field:
        path.write_bytes(field) if isinstance(field, bytes) else template(path, field)
    result = run(out, "--to", "docx", "--to", "dxf", "--template", path)
    assert result.exit_code == 2 and "bad.docx" in result.output and told in " ".join(result.output.split())
    assert not [*out.rglob("*.docx"), *out.glob("*.dxf")]


def test_the_document_follows_the_review_until_a_person_edits_it(out):
    run(out, "--to", "docx")
    review = Review(out)
    review.note(review.findings()[0], "first note")
    review.write_report()
    assert "first note" in text_of(out / "report.docx")

    edited = template(out / "report.docx", "a day's work").read_bytes()
    run(out)
    assert (out / "report.docx").read_bytes() == edited
    run(out, "--to", "docx")
    assert (out / "report-edited-1.docx").read_bytes() == edited and "first note" in text_of(
        out / "report.docx"
    )


def test_the_drawing_is_to_scale_with_a_layer_for_each_thing(tmp_path):
    survey = shutil.copytree(SURVEY.parent, tmp_path / "demo") / SURVEY.name
    survey.write_text(survey.read_text().replace("DEMO-1", "50%%d \\\\U+00B0 ^J 号"), "utf-8")
    detect(survey, out := tmp_path / "out", jobs=1)
    Review(out).draw("right haunch", "CS", "DK12+396", "DK12+398", 20, 25)
    assert run(out, "--to", "dxf").exit_code == 0
    drawing = ezdxf.readfile(out / "plan.dxf")
    assert not drawing.audit().has_errors and drawing.units == ezdxf.units.M
    assert {"BM", "TK", "KD", "CS", "YBM", "CHAINAGE", "POURS", "UNASSESSED"} <= {
        la.dxf.name for la in drawing.layers
    }

    def boxes(layer):
        outlines = drawing.modelspace().query(f'LWPOLYLINE[layer=="{layer}"]')
        return [(p[0][0], p[2][0], (p[0][1] + p[2][1]) / 2) for p in (o.get_points() for o in outlines)]

    assert pytest.approx((12_396, 12_398, -5.5 * 3.1416 / 4), abs=0.03) in boxes("CS")
    assert pytest.approx((12_412, 12_420, -5.5 * 3.1416 / 2), abs=0.03) in boxes("UNASSESSED")
    assert [start for start, _, _ in boxes("POURS")] == [12_380, 12_392, 12_404, 12_416]
    texts = [text.dxf.text for text in drawing.modelspace().query("TEXT")]
    assert "DK12+400" in texts and "50%%%%%%d \\U+005CU+00B0 ^ J 号" in texts
