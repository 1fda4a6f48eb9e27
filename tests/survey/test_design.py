import numpy as np
import pytest
from openpyxl import Workbook

from gpr.survey.chainage import Alignment
from gpr.survey.design import design_at
from gpr.survey.design_table import read_design

EXPECTED = {"thickness": [0.4, 0.45], "rebar": [0.2, 0], "arch": [0.8, 1.2]}
TABLES = {
    "plain": "from,to,thickness,rebar spacing,arch spacing\n1000,1050,0.4,0.2,0.8\n1050,1100,0.45,0,1.2",
    "no units": "Start,End,Thickness,Rebar,Arches\nDK1+000,DK1+050,400,200,800\nDK1+050,DK1+100,45,-,1.2",
    "snake": "start_m,end_m,thickness_mm,rebar_spacing_cm,arch_spacing_m\n"
    "1000,1050,400,20,.8\n1050,1100,450,0,1.2",
    "european": "Design;;;;\n;;;;\nFrom;To;Thickness [m];Rebar spacing [m];Arch spacing [mm]\n"
    "1000,0;1050,0;0,40;0,20;800\n;;;;\n1050,0;1100,0;0,45;none;1.200\nTotal;;;;\n",
    "grouped": "From;To;Thickness;Rebar spacing;Arch spacing\n1.000;1.050,0;40;20;80\n1.050;1.100;45;-;120",
    "units row": "From\tTo\tThickness\tRebar\tArch\n\t\tcm\tmm\tm\nK1+000\tK1+050\t40\tΦ22@200\t0.8\n"
    "K1+100\tK1+050\t45 cm\t/\t120cm\nNote 1: as built in 2024",
    "chinese": "某隧道衬砌设计表\n"
    "序号,起讫里程,围岩级别,初支厚度(cm),二衬厚度(cm),钢筋间距(mm),保护层厚度(mm),钢架间距(m)\n"
    "1,DK1+000~DK1+050,V,25,40,200,50,0.8\n2,DK1+050-DK1+100,IV,20,45,无,,1.2\n合计,,,,,,,",
    "two rows": "里程,,衬砌厚度,间距(cm),\n起,止,(cm),钢筋,钢架\n"
    "DK1+000,DK1+050,40,20,80\nDK1+050,DK1+100,45,/,120",
}


def read(path, sheet=None):
    mistakes = []
    return read_design(path, sheet, Alignment.unbroken("DK"), mistakes), mistakes


def values(path, position="crown", **options):
    design, mistakes = read(path, **options)
    assert mistakes == []
    return {k: design_at(design.along(position), k, np.array([1020.0, 1080])).tolist() for k in EXPECTED}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("name", TABLES)
def test_tables_as_contractors_save_them(tmp_path, name, encoding):
    (tmp_path / "d.csv").write_bytes(TABLES[name].replace("\n", "\r\n").encode(encoding))
    assert values(tmp_path / "d.csv") == EXPECTED


def test_a_workbook_with_merged_cells_and_the_inverts_own_thickness(tmp_path):
    book = Workbook()
    book.active.append(["Issued for construction"])
    sheet = book.create_sheet("Lining")
    sheet.append(["Lining schedule"])
    sheet.append(["Chainage", None, "Thickness (mm)", None, "Rebar spacing", "Arch spacing"])
    sheet.append(["From", "To", "Lining", "Invert"])
    sheet.append([1000, 1050, 400, 500, 200, 800])
    sheet.append([1050, 1100, 450, None, "-", 1200])
    for cells in ("A1:F1", "A2:B2", "C2:D2", "E2:E3", "F2:F3", "D4:D5"):
        sheet.merge_cells(cells)
    book.save(tmp_path / "d.xlsx")
    assert values(tmp_path / "d.xlsx") == EXPECTED
    assert values(tmp_path / "d.xlsx", "仰拱")["thickness"] == [0.5, 0.5]

    book.copy_worksheet(sheet)
    book.save(tmp_path / "d.xlsx")
    assert "design_sheet" in read(tmp_path / "d.xlsx")[1][0]
    assert values(tmp_path / "d.xlsx", sheet="Lining") == EXPECTED


def test_every_bad_row_is_named(tmp_path):
    rows = [
        "DK1+000,DK1+050,400",
        "DK1+05O,DK1+100,40",
        "DK1+100,,40",
        "DK1+200,DK1+300,40",
        "DK1+250,DK1+350,45",
    ]
    (tmp_path / "d.csv").write_text("\n".join(["from,to,thickness (cm)", *rows]))
    unit, chainage, end, overlap = read(tmp_path / "d.csv")[1]
    assert "row 2" in unit and "check the unit" in unit
    assert "row 3" in chainage and "DK1+05O" in chainage
    assert "row 4" in end
    assert "rows 5 and 6 overlap" in overlap


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no row of headings"),
        (b"1000,1050,40\n", "no row of headings"),
        (b"\xd0\xcf\x11\xe0rest", "save it as xlsx"),
        (b"PK\x03\x04broken", "damaged workbook"),
        (b"from,to,thickness A,thickness B\n0,50,40,45", "not certain"),
        (b"from,to,thickness\n" + b"0,1,40\n" * 30_000, "limit"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_says_why(tmp_path, content, cause):
    (tmp_path / "d.csv").write_bytes(content)
    (mistake,) = read(tmp_path / "d.csv")[1]
    assert cause in mistake
