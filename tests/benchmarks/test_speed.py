"""The speed benchmark covers every feature, and its measures mean what they say. Nothing here is timed."""

import sys

import numpy as np
import pytest

import gpr
from benchmarks.speed.bench import Bench, ProcessError
from benchmarks.speed.groups import reading, steps, writing
from benchmarks.speed.inputs.lines import radargram
from benchmarks.speed.table import Figure, Row, markdown
from gpr.cli.convert import convert
from gpr.io.catalogue import FORMATS
from gpr.processing import STEPS, check_steps


def test_every_reader_writer_and_step_has_a_row():
    assert set(reading.CASES) >= {known.name for known in FORMATS}
    (to,) = (option for option in convert.params if option.name == "to")
    assert {case.to for case in writing.CASES.values()} == set(to.type.choices)
    assert {one.step for case in steps.CASES for one in check_steps(case.steps.split())} == set(STEPS)


@pytest.mark.parametrize("name", reading.CASES)
@pytest.mark.filterwarnings("error::gpr.InputWarning")
def test_each_input_is_a_sound_file_of_its_format(tmp_path, name):
    case, line = reading.CASES[name], radargram(40)
    case.write(line, path := tmp_path / f"line{case.suffix}")
    opened = gpr.open_line(path, layout=path.with_suffix(".toml") if name == "raw records" else None)
    assert (opened.format, opened.shape) == (name, line.shape)
    assert name == "image" or np.array_equal(opened.traces(0, 40)[2:], line.data[2:])


def test_peak_memory_counts_a_process_that_the_timed_one_starts(tmp_path):
    child = "import time; held = b'x' * 200_000_000; time.sleep(2)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert 200 < Bench("", tmp_path).run(sys.executable, "-c", parent).whole.peak_mb < 300


def test_a_process_that_fails_gives_no_figure(tmp_path):
    with pytest.raises(ProcessError, match="no such file"):
        Bench("", tmp_path).gpr("info", "absent.DZT")


def test_a_table_shows_ratios_growth_and_where_we_trail():
    rows = [
        Row("Work", "Small", 100, "Peer", Figure(0.02, 50), Figure(0.01)),
        Row("Work", "Large", 1000, "Peer", Figure(0.24, 60), Figure(1.2)),
    ]
    assert markdown(rows).splitlines() == [
        "| Work | Input | Peer | Python | Peer's | Ratio | Growth |",
        "|---|---|---|---|---|---|---|",
        "| Work | Small | Peer | 20 ms, 50 MB | 10 ms | **0.50** |  |",
        "|  | Large | Peer | 240 ms, 60 MB | 1.2 s | 5.0 | 12 for 10 |",
    ]
