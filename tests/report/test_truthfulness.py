"""What the report could misstate, on surveys whose findings are given."""

import csv
import re
from dataclasses import replace

import numpy as np
import pytest
from openpyxl import load_workbook

from gpr.phrases import Notice
from gpr.report.charts import WIDTH
from gpr.report.content import Content
from gpr.report.csv_files import write_csv_files
from gpr.report.page import table_cells
from gpr.report.table import Column, Estimate, Table
from gpr.report.workbook import write_workbook
from gpr.survey.grading.coverage import Gap
from tests.survey.conftest import site

__all__ = ["site"]

CALIBRATED = "[defaults]\npermittivity = 7\n"


def rows(results, folder, name):
    write_csv_files(Content(results), folder)
    with (folder / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_long_chart_keeps_every_thin_stretch_and_every_gap(site):
    def thickness_m(traces):
        return np.select([abs(traces - 40_200) < 20, traces % 400 < 100], [np.nan, 0.3], 0.5)

    site.file("a.dzt", 60_001, thickness_m=thickness_m)
    results = site.results(("a.dzt", 1000, 2200), more=site.design("1000,2200,40,,") + CALIBRATED)
    (chart,) = Content(results).thickness_charts
    assert len(results.lines[0].thin) == 150 <= len(chart.thin)
    assert [x for x, _ in chart.unmeasured] == [pytest.approx(804 / 1200 * WIDTH, abs=1)]


def test_a_pass_rate_never_stands_without_the_share_that_was_measured(site):
    site.file("a.dzt", 1501, thickness_m=lambda traces: np.where(traces < 40, 0.5, np.nan))
    content = Content(site.results(("a.dzt", 1000, 1030), more=site.design("1000,1030,40,,") + CALIBRATED))
    assert [value for value, _ in content.figures[-2:]] == ["3.3%", "\N{EN DASH}"]
    assert "measured on 3.3% of the lines' length. There is no pass rate" in " ".join(content.conclusions)
    assert content.tables["lines"].rows[0][-3:] == (3, None, None)


def test_a_chainage_that_occurs_twice_says_its_side(site):
    site.file("a.dzt", 1501, findings=[("KD", 300, 350, 0.3), ("KD", 800, 850, 0.3)], rebar=[100, 320, 820])
    more = '[[breaks]]\nback = "K1+015"\nahead = "K1+005"\n' + CALIBRATED
    results = site.results(("a.dzt", "K1+000", "K1+020"), more=more)
    assert [row["start"] for row in rows(results, site.folder, "defects")] == [
        "K1+006.0 back",
        "K1+006.0 ahead",
    ]
    assert [row["side"] for row in rows(results, site.folder, "steel")] == ["", "back", "ahead"]
    chinese = replace(
        results, record=replace(results.record, survey=replace(results.record.survey, language="zh"))
    )
    tables = Content(chinese).tables
    assert all(
        re.search("断链[前后]", row[2]) for name in ("defects", "drilling") for row in tables[name].rows
    )


def test_the_csv_tables_mark_open_lengths_uncounted_steel_and_heights(site):
    findings = [("KD", 300, 350, 0.3), ("TK", 1400, 1500, 0.3)]
    site.file("a.dzt", 1501, findings=findings, rebar=[100, 700], quality={"clipped": (600, 800, 1)})
    found = site.found["a.dzt"].assessment.findings
    found[0] = replace(found[0], height_m=0.2, least_height_m=0.15, most_height_m=0.3)
    results = site.results(("a.dzt", 1000, 1030), more=CALIBRATED)
    columns = ("length_is_lower_bound", "height_m", "least_height_m", "most_height_m")
    assert [[row[name] for name in columns] for row in rows(results, site.folder, "defects")] == [
        ["no", "0.200", "0.150", "0.300"],
        ["yes", "", "", ""],
    ]
    assert [row["counted"] for row in rows(results, site.folder, "steel")] == ["yes", "no"]
    assert Estimate(0.2, 0.15, 0.3) in Content(results).tables["defects"].rows[0]


def test_a_doubtful_stretch_is_on_the_plan_with_what_would_help(site):
    site.file("a.dzt", 1501)
    results = site.results(("a.dzt", 1000, 1030), more=CALIBRATED)
    gap = Gap(1015, 1030, "masked", advice=Notice("advice_higher", {"mhz": "400"}))
    content = Content(replace(results, lines=[replace(results.lines[0], gaps=[gap])]))
    bands = content.plan[0].lanes[0].bands
    assert (bands["doubtful"], bands["unassessed"]) == ([(WIDTH / 2, WIDTH / 2)], [])
    ((_, length_m, _, advice),) = content.tables["advice"].rows
    assert length_m == 15 and "higher frequency than 400 MHz" in advice


def test_the_page_and_the_workbook_round_alike(site):
    site.file("a.dzt", 1501)
    content, values = Content(site.results(("a.dzt", 1000, 1030))), [2.025, 2.0249999, 0.125, 1.005]
    table = content.tables["cores"] = Table("Cores", [Column("x", 2)], [[value] for value in values])
    write_workbook(content, site.folder / "a.xlsx")
    stored = [cell.value for cell in load_workbook(site.folder / "a.xlsx")["Cores"]["A"][1:]]
    assert stored == [float(table_cells(table.columns, row).striptags()) for row in table.rows]
