# ruff: noqa: RUF001
import numpy as np
import pytest
from openpyxl import Workbook

from gpr.phrases import Translator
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


def read(path, sheet=None, **named):
    mistakes = []
    return read_design(path, sheet, Alignment.unbroken("DK"), mistakes, named), mistakes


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


def table(tmp_path, heading, first, second, title=""):
    """Of two stretches, 50 m each."""
    text = f"{title}\n起点,终点,{heading}\nDK1+000,DK1+050,{first}\nDK1+050,DK1+100,{second}\n"
    (tmp_path / "d.csv").write_text(text, "utf-8")
    return tmp_path / "d.csv"


@pytest.mark.parametrize(
    ("heading", "first", "second", "expected"),
    [
        ("拱墙(cm),底板厚度(cm)", "40,30", "45,30", {}),
        ("C25砼厚度(cm),二衬(cm)", "23,40", "25,45", {}),
        ("设计厚度(cm),实测厚度(cm)", "40,33", "45,35", {}),
        ("Arch thickness (mm),Invert thickness (mm)", "400,550", "450,550", {}),
        ("Lining,Thickness (mm),Rebar size", "IVa,400,22", "Vb,450,25", {}),
        ("衬 砌 厚 度(cm),钢 筋 间 距(cm)", "40,25", "45,20", {"rebar": [0.25, 0.2]}),
        ("衬砌厚度(cm),钢筋间距(cm)", "40,Φ22@100", "45,2Φ22@20", {"rebar": [0.1, 0.2]}),
        ("衬砌厚度(cm),钢架数量(榀)", "40,100", "45,40", {"arch": [0.5, 1.25]}),
        ("衬砌厚度(cm),钢架(榀/m)", "40,2", "45,1.25", {"arch": [0.5, 0.8]}),
        ("衬砌厚度(cm),钢架间距", "40,1.0m/榀", "45,2榀/m", {"arch": [1.0, 0.5]}),
        (
            "Thickness (cm),Bars per m,No. of arches",
            "40,5,50",
            "45,4,100",
            {"rebar": [0.2, 0.25], "arch": [1, 0.5]},
        ),
    ],
)
def test_the_lining_and_its_steel_are_told_from_what_stands_beside_them(
    tmp_path, heading, first, second, expected
):
    found = values(table(tmp_path, heading, first, second))
    assert {kind: own for kind, own in found.items() if not np.isnan(own).all()} == {
        "thickness": [0.4, 0.45]
    } | expected


@pytest.mark.parametrize(
    ("heading", "cells", "key", "title"),
    [
        ("设计值(cm),检测厚度(cm)", "40,33", "thickness", ""),
        ("厚度(cm),设计要求(cm)", "33,40", "thickness", ""),
        ("C25砼厚度(cm)", "23", "thickness", ""),
        ("Blinding thickness (cm)", "20", "thickness", ""),
        ("厚度(cm)", "23", "thickness", "初期支护参数表"),
        ("t (cm),Rebar spacing (cm)", "40,20", "thickness", ""),
        ("Thickness (cm),Rebar", "40,22", "rebar_spacing", ""),
        ("Thickness (cm),Arches", "40,34", "arch_spacing", ""),
        ("Wall (cm),Arch (cm)", "50,40", "arch_spacing", ""),
    ],
)
def test_a_column_that_is_not_certain_is_asked_for(tmp_path, heading, cells, key, title):
    design, (mistake,) = read(table(tmp_path, heading, cells, cells, title))
    assert design.values == ()
    assert f"[design_columns] {key}" in mistake
    assert all(name in mistake for name in heading.split(","))


def test_a_group_of_columns_is_not_mistaken_for_the_lining(tmp_path):
    (tmp_path / "d.csv").write_text(",,喷射混凝土\n起点,终点,厚度(cm)\nDK1+000,DK1+100,23", "utf-8")
    assert "not certain" in read(tmp_path / "d.csv")[1][0]


def test_the_survey_names_a_column_and_the_user_is_told_what_was_read(site):
    table(site.folder, "设计值（cm）,检测厚度(cm),Rebar", "40,33,22", "45,35,22")
    text = 'design = "d.csv"\n[[files]]\nfile = "a"\nstart = "DK1+000"\n'
    text += '[design_columns]\nrebar_spacing = "none"\n'
    for name in ("设计值（cm）", "c"):
        survey, mistakes = site.read(f'{text}thickness = "{name}"')
        assert (mistakes, [value.value_m for value in survey.design.values]) == ([], [0.4, 0.45])
    (column,) = survey.design.columns
    assert (
        column.told(Translator("zh")) == "衬砌厚度（全部部位）：40\u201345 cm，取自“设计值(cm)”列（共 2 行）"
    )
    assert "no such columns" in site.read(f'{text}thickness = "设计"')[1][0]


def test_a_row_for_fewer_positions_comes_before_one_for_more(tmp_path):
    rows = {"左边墙": 65, "边墙": 60, "拱墙": 45, "": 55, "拱顶、右拱腰": 40}
    text = "".join(f"DK1+000~100,{part},{cm}\n" for part, cm in rows.items())
    (tmp_path / "d.csv").write_text(f"起讫里程,部位,厚度(cm)\n{text}编制:甲,复核:乙,日期:2024.5.1", "utf-8")
    positions = "left sidewall", "left haunch", "crown", "right haunch", "right sidewall", "invert"
    found = [values(tmp_path / "d.csv", position)["thickness"][1] for position in positions]
    assert found == [0.65, 0.45, 0.4, 0.4, 0.6, 0.55]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("DK1+980~020,,40,20", "write it in full"),
        ("DK1+000~050,拱脚,40,20", "neither a usual position"),
        ("DK1+000~050,,40,100", "unusual in the title's cm"),
        ("DK1+000~050,,40,Φ22@200+Φ14@250", "not one number"),
    ],
)
def test_a_cell_that_can_be_read_in_two_ways_is_a_mistake(tmp_path, row, cause):
    (tmp_path / "d.csv").write_text(f"单位：cm\n起讫里程,部位,厚度,钢筋间距\n{row}", "utf-8")
    assert cause in read(tmp_path / "d.csv")[1][0]
