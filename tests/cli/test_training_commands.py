import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from gpr.cli import main

#: Runs `gpr` as it is on a field laptop.
WITHOUT_TORCH = "import sys; sys.modules.update(torch=None, mmengine=None); from gpr.cli import main; main()"


@pytest.fixture
def gpr(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("detection.engine.cpu.tune_process", lambda: None)  # it would outlast the test
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture
def trained(gpr, monkeypatch):
    """The config that `gpr train` would train."""

    def run(*arguments):
        configs = []
        monkeypatch.setattr("detection.engine.run.train", lambda config, *_: configs.append(config))
        assert gpr("train", *arguments).exit_code == 0
        return configs[0]

    return run


def test_a_packaged_config_is_found_by_name_from_any_folder(gpr):
    assert "magnet/student.py\n" in gpr("configs").stdout
    assert json.loads(gpr("cost", "magnet/student.py").stdout)["tile_size"] == [256, 256]


def test_a_file_of_the_users_own_comes_before_a_packaged_one(gpr, trained):
    assert gpr("configs", "-o", "mine").exit_code == 0
    Path("magnet").mkdir()
    Path("magnet/student.py").write_text('_base_ = "../mine/magnet/student.py"\nrandomness = dict(seed=7)')
    config = trained("magnet/student.py")
    assert (config.randomness.seed, config.model.bbox_head.num_classes) == (7, 5)
    assert gpr("configs", "-o", "mine").exit_code == 2


def test_options_keep_a_windows_path_and_find_packaged_weights(trained):
    folder = r"C:\My Pictures\line 3"
    options = f"pictures.folder={folder}", "pictures.tile_size=(64, 96)", "load_from=magnet.safetensors"
    config = trained("magnet/student.py", "--cfg-options", *options, "--work-dir", "here")
    dataset = config.train_dataloader.dataset
    assert (dataset.folder, dataset.pipeline[2].tile_size, config.work_dir) == (folder, (64, 96), "here")
    assert Path(config.load_from).is_file()


@pytest.mark.parametrize("option", ["randomness.seed", "pictures.tile_size=(64,64"])
def test_a_malformed_option_is_wrong_usage(gpr, option):
    result = gpr("train", "magnet/student.py", "--cfg-options", option)
    assert result.exit_code == 2
    assert option in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        (["train", "--help"], 0, "--resume"),
        (["train", "tunnel/student.py"], 1, "gpr-toolkit[train]"),
        (["finetune", ".", "-o", "new.onnx"], 1, "gpr-toolkit[train]"),
    ],
)
def test_without_the_extra_there_is_help_and_a_way_to_get_it(tmp_path, arguments, status, text):
    command = [sys.executable, "-c", WITHOUT_TORCH, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == status
    assert text in result.stdout + result.stderr
    assert "Traceback" not in result.stderr
