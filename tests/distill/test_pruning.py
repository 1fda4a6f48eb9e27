from pathlib import Path

import pytest
import torch
from torch import nn

from detection.compat import read_checkpoint
from detection.deploy.export import export_onnx
from detection.deploy.weights import write_safetensors
from detection.engine.loading import build_detector, load_config, load_detector
from detection.engine.run import train
from detection.errors import DetectionError
from detection.evaluation.cost import count_parameters
from detection.runtime import Predictor
from distill.pruning import prune

HERE = Path(__file__).parent
BASE = HERE.parents[1] / "configs/_base_"
SMALL = {"model.backbone.scale": (0.1, 0.125), "model.backbone.channels": (64, 128, 192, 256, 320)}


@pytest.mark.parametrize("name", ["yolov5", "yolov5_master", "sab_yolov5", "resnet18_yolov5"])
def test_pruning_dead_channels_changes_nothing(name):
    torch.manual_seed(0)
    narrow = {"model.backbone.base_channels": 8, "model.neck.out_channels": (16, 24, 32)}
    model = build_detector(load_config(BASE / f"{name}.py", narrow if "resnet" in name else SMALL))
    layers = [
        m
        for m in (*model.backbone.modules(), *model.neck.modules())
        if isinstance(m, (nn.Conv2d, nn.BatchNorm2d))
    ]
    for layer in layers[2:]:
        width = len(layer.weight)
        dead = torch.randperm(width, generator=torch.Generator().manual_seed(width))[: width // 2]
        for parameter in layer.parameters():
            parameter.data[dead] = 0
    x = torch.randn(4, 3, 64, 96)  # in training mode, batch norms keep every layer's signal alive
    expected, before = model(x), count_parameters(model.neck)
    prune(model, 0.5)
    torch.testing.assert_close(model(x), expected, atol=2e-3, rtol=0)
    assert count_parameters(model.neck) / before == pytest.approx(0.25, abs=0.02)
    assert all(p.requires_grad for p in model.parameters())


def test_three_quarters_of_yolov5s_leave_what_the_paper_reports():
    model = build_detector(load_config(BASE / "yolov5.py", {"model.bbox_head.num_classes": 8}))
    before = count_parameters(model)
    prune(model, 0.75)
    assert 1 - count_parameters(model) / before == pytest.approx(0.935, abs=0.002)


def test_a_pruned_student_distils_resumes_loads_and_exports(tmp_path):
    teacher = HERE.parent / "detection/shapes_yolov5.py"
    whole, weights = build_detector(load_config(teacher)), tmp_path / "whole.safetensors"
    write_safetensors(whole.state_dict(), weights, ("bright", "dark"))
    (tmp_path / "pruned.py").write_text(
        f"_base_ = [{str(teacher)!r}, {str(BASE / 'distill_kl.py')!r}]\n"
        "model = dict(type='distill.PrunedYOLOv5', pruning_rate=0.5, frozen_through='backbone.stages.0')\n"
    )
    options = {
        **dict.fromkeys(["val_cfg", "val_dataloader", "val_evaluator"]),
        **{"distiller.teacher_config": str(teacher), "distiller.teacher_checkpoint": str(weights)},
        **{
            "train_cfg.max_iters": 2,
            "default_hooks.checkpoint.interval": 1,
            "train_dataloader.batch_size": 2,
        },
        **{"work_dir": str(tmp_path), "load_from": str(weights), "log_level": "ERROR"},
    }
    config, last = load_config(tmp_path / "pruned.py", options), tmp_path / "iter_2.pth"
    train(config)
    unbroken = read_checkpoint(last)["state_dict"]
    kernels = whole.backbone.stages[0][0].conv.weight.half().float()
    strongest = kernels.flatten(1).norm(dim=1).topk(8).indices.sort().values
    torch.testing.assert_close(unbroken["backbone.stages.0.0.conv.weight"], kernels[strongest])

    (tmp_path / "last_checkpoint").write_text("iter_1.pth")
    train(config, resume=True)
    torch.testing.assert_close(read_checkpoint(last)["state_dict"], unbroken)
    export_onnx(config, last, tmp_path / "pruned.onnx")
    assert Predictor(tmp_path / "pruned.onnx", 1).card.classes == ("bright", "dark")
    config.model.pruning_rate = 0.25
    with pytest.raises(DetectionError, match="neither unpruned nor pruned"):
        load_detector(config, last)
