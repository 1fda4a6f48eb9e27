from pathlib import Path

import pytest
import torch

from detection.compat import read_checkpoint
from detection.engine.loading import load_config, load_detector
from detection.engine.run import evaluate, train
from detection.errors import DetectionError

HERE = Path(__file__).parent
TERMS = ("output", "feature", "attention", "masked")
NO_VALIDATION = dict.fromkeys(["val_cfg", "val_dataloader", "val_evaluator"])


def config(name, work_dir, options=()):
    return load_config(
        HERE / f"shapes_{name}.py", {"work_dir": str(work_dir), "log_level": "ERROR", **dict(options)}
    )


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    train(config("master", folder, NO_VALIDATION))
    return str(folder / "iter_120.pth")


@pytest.fixture
def student(teacher, tmp_path):
    fixed = {"distiller.teacher_checkpoint": teacher, "train_cfg.max_iters": 1, **NO_VALIDATION}
    return lambda options=(): config("student", tmp_path, fixed | dict(options))


def test_a_student_learns_from_its_teacher_with_no_labels_of_its_own(student, tmp_path):
    settings = student({"distiller.detection_weight": 0.0, "train_cfg.max_iters": 120})
    runner = train(settings)
    assert evaluate(settings, tmp_path / "iter_120.pth")["box/mAP50"] > 0.3
    assert len(runner.train_dataloader.dataset.datasets[1].served) == pytest.approx(120 * 8 / 4, rel=0.2)


def test_the_teacher_is_frozen_unsaved_and_sees_its_own_inputs(student, teacher, tmp_path):
    distiller = train(student()).model
    saved = read_checkpoint(tmp_path / "iter_1.pth")
    assert set(saved["state_dict"]) == set(distiller.student.state_dict())
    assert not [name for name in saved["ema_state_dict"] if "gate" in name or "teacher" in name]
    assert [tuple(a.weight.shape[:2]) for a in distiller.adapters] == [(24, 32), (40, 32), (40, 32)]

    original, _ = load_detector(config("master", tmp_path), teacher)
    pixels = torch.rand(2, 3, 64, 96) * 255
    seen = distiller.teacher.observe((pixels - 128) / 64, [], True)
    torch.testing.assert_close(
        seen.logits, original.bbox_head.flatten(original(pixels / 255)), atol=1e-3, rtol=0
    )
    assert torch.equal(saved["state_dict"]["bbox_head.anchors"], original.bbox_head.anchors)


def test_resuming_restores_student_adapters_average_and_temperature(student, tmp_path):
    settings = student(
        {
            "train_cfg.max_iters": 4,
            "default_hooks.checkpoint.interval": 2,
        }
    )
    train(settings)
    unbroken = read_checkpoint(tmp_path / "iter_4.pth")
    (tmp_path / "last_checkpoint").write_text("iter_2.pth")
    train(settings, resume=True)
    resumed = read_checkpoint(tmp_path / "iter_4.pth")
    for part in ("state_dict", "adapters", "ema_state_dict"):
        torch.testing.assert_close(resumed[part], unbroken[part])


@pytest.mark.parametrize("term", ["output", "masked"])
def test_a_term_works_alone(student, term):
    runner = train(student({f"distiller.{other}.weight": 0 for other in TERMS if other != term}))
    assert [name for name in TERMS if f"train/loss_{name}" in runner.message_hub.log_scalars] == [term]
    assert len(runner.model.adapters) == (0 if term == "output" else 3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"distiller.teacher_checkpoint": None}, "teacher_checkpoint"),
        ({"distiller.student_layers": ["nek"]}, "no layer 'nek'"),
        ({"distiller.student_layers": ["backbone.stem"]}, "1 maps"),
        ({"model.bbox_head.num_classes": 3}, "differ in classes"),
        ({"model.bbox_head.anchors": [[(9, 9)] * 3] * 3}, "anchors differ"),
    ],
)
def test_a_pair_that_cannot_be_distilled_is_refused(student, options, cause):
    with pytest.raises(DetectionError, match=cause):
        train(student(options))


def test_a_stock_detector_is_distilled_by_config_alone(tmp_path):
    train(config("retinanet", tmp_path / "teacher", NO_VALIDATION))
    options = {"distiller.teacher_checkpoint": str(tmp_path / "teacher/iter_4.pth")}
    settings = config("retinanet_student", tmp_path, options)
    logged = train(settings).message_hub.log_scalars
    assert all(logged[f"train/loss_{name}"].max() > 0 for name in (*TERMS, "cls", "bbox"))
    assert "val/box/mAP50" in logged
    assert load_detector(settings, tmp_path / "iter_4.pth")[0].neck.out_channels == 8
