"""From a LabelImg folder of B-scan images to a student that `gpr detect` takes as a radar model."""

import numpy as np
from click.testing import CliRunner
from PIL import Image

from detection.compat import read_checkpoint
from detection.engine.loading import load_config
from gpr.cli import main
from gpr.cli.demo import SURVEY
from gpr.lining.model import load_model
from gpr.models import CONFIGS

VOC = """<annotation><object><name>{}</name><bndbox>
<xmin>40</xmin><ymin>40</ymin><xmax>90</xmax><ymax>70</ymax></bndbox></object></annotation>"""


def gpr(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_one_command_gives_teacher_student_control_table_and_plots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("detection.engine.cpu.tune_process", lambda: None)  # it would outlast the test
    (data := tmp_path / "labelled").mkdir()
    for n in range(10):
        grey = np.random.default_rng(n).normal(128, 5, (128, 160))
        grey[40:70, 40:90] += 90 * np.sin(np.arange(30) / (1 + n % 2))[:, None]
        Image.fromarray(grey.astype(np.uint8)).save(data / f"{n}.png")
        (data / f"{n}.xml").write_text(VOC.format(("空洞", "$gap")[n % 2]), "utf-8")
    student = load_config(CONFIGS / "tunnel/student.py").model
    backbone = {key: student.backbone[key] for key in ("scale", "channels")}
    narrow = dict(backbone=backbone, neck=dict(out_channels=student.neck.out_channels))
    options = {"train_cfg.max_iters": 2, "train_dataloader.batch_size": 2, "custom_hooks.0.samples": 8}
    stages = {name: dict(options={"default_hooks.plots": None}) for name in ("teacher", "student")}
    stages["teacher"]["options"]["model"] = narrow
    base = (CONFIGS / "bscans/stages.py").as_posix()
    (tmp_path / "quick.py").write_text(f"_base_ = {base!r}\noptions = {options}\nstages = {stages}")
    table = gpr("stages", "quick.py", "--data", data, "--work-dir", "mine")
    rows = [line.split(" | ")[:2] for line in table.splitlines() if line.startswith("| ")][2:]
    assert rows == [[f"| {name}", "2"] for name in ("start", "teacher", "student", "student-control")]
    taught, control = (
        read_checkpoint(f"mine/{name}/training/iter_2.pth")["message_hub"]["log_scalars"]
        for name in ("student", "student-control")
    )
    assert "train/loss_output" in taught and "train/loss_output" not in control
    assert taught["train/loss_box"].data[0][0] == control["train/loss_box"].data[0][0]  # same start and tiles
    plots = {path.stem for path in (tmp_path / "mine/start/training/plots").iterdir()}
    assert plots == {"losses", "map", "precision_recall", "confusion", "predictions"}

    assert set(load_model("mine/student/model.onnx").predictor.card.classes) == {"空洞", "$gap"}
    inputs = SURVEY.with_name("crown-1.DZT"), data / "0.png"
    assert "finding" in gpr(
        "detect", *inputs, "--model", "mine/student/model.onnx", "--threshold", 0.9, "-o", "out"
    )
    assert (tmp_path / "out/thickness.csv").exists()
