"""Folders, names and failures, as every command sees them, and `gpr info`."""

import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import gpr
from gpr.cli import main
from gpr.inputs import ReadOptions, expand


def info(*arguments):
    return CliRunner().invoke(main, ["info", *map(str, arguments)], catch_exceptions=False)


def test_a_folder_gives_its_lines_and_passes_over_the_rest(make):
    make.dzt("左 边墙/1.dzt")
    make.dzt("out/earlier.dzt")
    make.mala()
    make.text()
    make.file("broken.DZT", "not radar")
    make.file("._a.rd3", "a resource fork")
    make.file("notes.txt", "Crown first, 2 runs\n")
    make.file(
        "design.csv", "from,to,thickness\n" + "".join(f"{i * 10},{i * 10 + 10},0.4\n" for i in range(80))
    )
    make.file("job.out", "solver log\n")
    make.file("survey.toml", "")
    names = [item.name for item in expand([make.folder], out=make.folder / "out")]
    assert names == ["a.csv", "a.rd3", "broken.DZT", "左 边墙/1.dzt"]


def test_a_file_named_twice_or_by_its_header_is_done_once(make):
    path = make.mala()
    assert [item.path for item in expand([path, path.with_suffix(".rad"), make.folder])] == [path]


def test_stems_and_names_are_never_shared(make):
    for name in ("x/a.DZT", "y/A.dzt", "x/a.dat", "x/b.DZT", "y/b.DZT", "x/x/b.DZT", "x/b_1.DZT"):
        make.dzt(name)
    items = expand([make.folder / "x", make.folder / "y"])
    assert (
        len(items) == len({item.stem.casefold() for item in items}) == len({item.name for item in items}) == 7
    )


def test_no_channel_or_project_line_is_lost(make):
    paths = [make.dzt("dual.DZT", antennas=[b"300/800D", b"none"], ranges=[32, 8]), make.gpz()]
    assert [item.stem for item in expand(paths)] == ["dual_ch0", "dual_ch1", "a_ch0", "a_ch1"]
    assert [item.open().header.antenna_mhz for item in expand(paths[:1], ReadOptions(channel=1))] == [800]


def test_an_output_never_lands_on_an_input(make):
    (item,) = expand([make.npy()])
    assert item.output(make.folder, ".csv") == make.folder / "a.csv"
    with pytest.raises(gpr.InputError, match="would overwrite an input"):
        item.output(make.folder / "." / "", ".npy")


def test_a_layout_takes_the_files_with_its_suffix(make):
    layout = make.file("l.toml", 'suffix = ".raw"\nsamples = 10\nsample_type = "int16"')
    make.file("a.RAW", bytes(100))
    make.file("readme.md", "hello")
    make.dzt()
    assert [item.open().shape for item in expand([make.folder], ReadOptions(layout=layout))] == [
        (32, 12),
        (10, 5),
    ]
    assert info(make.folder, "--layout", make.file("l.toml", "sample = 10")).exit_code == 2


def test_bad_files_get_a_line_each_and_the_rest_are_done(make):
    make.file("1 empty.DZT", "")
    make.file("2 alone.rd3", bytes(64))
    cut = make.dzt("3 cut.DZT", marks=[2])
    cut.write_bytes(cut.read_bytes()[:-3])
    result = info(make.folder, make.folder / "4 absent.DZT", "--json")
    assert result.exit_code == 1
    assert result.stderr.splitlines() == [
        "error: 1 empty.DZT: the file is empty",
        "error: 2 alone.rd3: its header file 2 alone.rad is missing; copy it into the same folder",
        "warning: 3 cut.DZT: the last trace is cut off and was dropped; 11 whole traces remain",
        f"error: {make.folder / '4 absent.DZT'}: there is no such file",
    ]
    facts = json.loads(result.stdout)[2]
    assert [facts[key] for key in ("n_traces", "dt_ns", "dx_m", "antenna_mhz", "marks")] == [
        11,
        0.5,
        0.02,
        400,
        [2],
    ]


def test_a_folder_with_no_lines_is_a_failure(tmp_path):
    result = info(tmp_path)
    assert (result.exit_code, "there is no radar file" in result.stderr) == (1, True)


def test_info_says_that_a_frequency_is_an_estimate(tmp_path):
    phase = (np.pi * 0.6 * (np.arange(256) * 0.1 - 5)) ** 2  # a Ricker pulse of 600 MHz
    np.save(tmp_path / "a.npy", np.tile(((1 - 2 * phase) * np.exp(-phase))[:, None], 20))
    assert "estimated from the spectrum" in info(tmp_path / "a.npy", "--dt-ns", 0.1).stdout
    (facts,) = json.loads(info(tmp_path / "a.npy", "--dt-ns", 0.1, "--json").stdout)
    assert (facts["antenna_mhz"], facts["estimated_antenna_mhz"]) == (None, pytest.approx(600, rel=0.15))


def test_text_from_a_header_cannot_steer_the_terminal(make):
    assert "?[2J" in info(make.dzt(antennas=[b"\x1b[2J"])).stdout


def test_help_does_not_import_numpy():
    code = "import sys, gpr.cli.info; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
