"""A matrix gives the same samples however it was saved."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpr
from gpr import InputError, InputWarning

pytestmark = pytest.mark.filterwarnings("error::gpr.errors.InputWarning")

DATA = np.random.default_rng(2).integers(-300_000, 300_000, (20, 9)) / 100


def table(separator=",", cell=str, before=lambda row: "", after="", data=DATA):
    return "".join(
        before(i) + separator.join(map(cell, row.tolist())) + after + "\n" for i, row in enumerate(data)
    )


def comma(value):
    return str(value).replace(".", ",")


NAMES = ",".join(f"trace {i}" for i in range(9)) + "\n"
SAVED = {
    "plain": table(),
    "comma and space": table(", "),
    "semicolons": table(";"),
    "tabs": table("\t"),
    "aligned": table(" ", "{:12.5e}".format),
    "decimal commas": table(";", comma),
    "decimal commas and tabs": table("\t", comma),
    "decimal commas and spaces": table("  ", comma),
    "quoted decimal commas": table(",", lambda v: f'"{comma(v)}"'),
    "grouped": table(",", lambda v: f'"{v:,.2f}"' if abs(v) >= 1000 else f"{v:.2f}"),
    "grouped by points": table(";", lambda v: f"{v:_.2f}".replace(".", ",").replace("_", ".")),
    "grouped by spaces": table(";", lambda v: comma(f"{v:_.2f}").replace("_", "\xa0")),
    "typographic minus": table().replace("-", "\N{MINUS SIGN}"),
    "trailing separators": table(after=",,"),
    "leading empty column": table(before=lambda row: ","),
    "titles": "Tunnel 3, crown\n2024-05-06\n2024,,,,,,,,\n\n" + NAMES + table(),
    "empty rows": table().replace("\n", "\r\n,,,,,,,,\r\n\r\n"),
    "comments and a footer": "# 1,2,3\n" + table() + "End of export\n",
    "bom": table().encode("utf-8-sig"),
    "utf-16": table("\t").encode("utf-16"),
    "gbk": ("测线1\n" + ",".join(f"道{i}" for i in range(1, 10)) + "\n" + table()).encode("gbk"),
    "pandas": ",0,1,2,3,4,5,6,7,8\n" + table(before=lambda row: f"{row},"),
    "pandas without an index": "0,1,2,3,4,5,6,7,8\n" + table(),
}


@pytest.mark.parametrize("how", SAVED)
def test_the_same_samples_and_no_invented_axis(make, how):
    line = gpr.read(make.file("a.csv", SAVED[how]))
    assert_array_equal(line.data, DATA)
    assert (line.dt_ns, line.dx_m) == (None, None)


@pytest.mark.parametrize(
    ("heading", "step"),
    [
        ("", 0.25),
        ("", 0.25e-9),
        ("Time (ns)," + NAMES, 0.25),
        ("time_ps," + NAMES, 250),
        ("时间,1,2,3,4,5,6,7,8,9\n", 0.25),
    ],
)
def test_a_time_column_gives_the_interval(make, heading, step):
    line = gpr.read(make.file("a.txt", heading + table(before=lambda row: f"{row * step},")))
    assert_array_equal(line.data, DATA)
    assert line.dt_ns == pytest.approx(0.25)


def test_one_trace_to_a_row(make):
    assert_array_equal(gpr.read(make.file("a.csv", table(data=DATA.T)), transpose=True).data, DATA)


@pytest.mark.parametrize("mark", ",.")
def test_whole_numbers_grouped_in_thousands(make, mark):
    path = make.file("a.csv", f"1{mark}200;-35\n7;-12{mark}345\n")
    assert_array_equal(gpr.read(path).data, [[1200, -35], [7, -12345]])


def test_a_named_axis_may_be_any_column(make):
    line = gpr.read(make.file("a.csv", "a,b,Depth (cm)\n4,-1,0\n-2,7,2\n3,3,4\n"))
    assert_array_equal(line.data, [[4, -1], [-2, 7], [3, 3]])
    assert (line.dz_m, line.dt_ns) == (0.02, None)


def test_a_long_table(make):
    heading = "Number of Samples = 20,,\nTime windows (ns) = 50,,\n"
    heading += "Number of Traces = 9,,\nTrace interval (m) = 0.1,,\n"
    rows = "".join(f"106.{i},31.5,440,{value},8\n" for i, trace in enumerate(DATA.T) for value in trace)
    line = gpr.read(make.file("a.csv", heading + rows))
    assert_array_equal(line.data, DATA)
    assert (line.dt_ns, line.dx_m) == (2.5, 0.1)


def test_an_empty_cell_stays_in_its_place(make):
    with pytest.warns(InputWarning, match="2 of its values are empty"):
        line = gpr.read(make.file("a.csv", "5,1,3\n4,,6\n-7,8,\n2,2,9\n"))
    assert_array_equal(line.data, [[5, 1, 3], [4, np.nan, 6], [-7, 8, np.nan], [2, 2, 9]])


def test_a_cut_off_last_row_is_dropped(make):
    with pytest.warns(InputWarning, match="line 20, the last, is cut off"):
        assert_array_equal(gpr.read(make.file("a.csv", table()[:-30])).data, DATA[:-1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("5,1,3\n4,5x,6\n7,8,9\n", "line 2, column 2 holds '5x'"),
        ("5x,7,3\n4,5,6\n7,8,9\n", "line 1, column 1 holds '5x'"),
        ("5,1,3\n4,5,6\n7,8,9x\n", "line 3, column 3 holds '9x'"),
        ("5,1,3\n\n4,5\n7,8,9\n", "line 3 has 2 values where the others have 3"),
        ("1,5\n-2,25\n0,75\n", "may be two values or one with a decimal comma"),
        ("time,a\n0,1.5\n1,2.5\n2,0.5\n4,1.5\n5,1.5\n", "does not rise in even steps"),
        ("#DIV/0!,7,3\n4,5,6\n7,8,9\n", "line 1, column 1 holds '#DIV/0!'"),
        ("1234,5678,ok\n4321,8765,ok\n", "line 1, column 3 holds 'ok'"),
        ("1.234;-35\n7;-12.345\n", "1.234 may be thousands or a decimal"),
        ("Dear diary\n", "no rows of numbers"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(make, content, message):
    with pytest.raises(InputError, match=message):
        gpr.read(make.file("a.csv", content))
