from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from detection.compat import read_checkpoint
from detection.deploy.export import Deployed
from detection.deploy.weights import write_safetensors
from detection.engine.loading import load_config, load_detector
from detection.engine.run import train
from detection.errors import DetectionError

BASE = Path(__file__).parents[3] / "configs/_base_"
STEP = {
    **dict.fromkeys(["val_cfg", "val_dataloader", "val_evaluator"]),
    "train_cfg__max_iters": 1,
    "train_dataloader__batch_size": 2,
    "train_dataloader__dataset__length": 40,
}


@pytest.mark.parametrize(
    ("old", "kept_rows"),
    [
        (("x", "y", "bright"), {5: 7}),
        (("dark", "x"), {6: 5}),
        (("dark", "x", "bright"), {0: 0, 1: 1, 2: 2, 3: 3, 4: 4, 5: 7, 6: 5}),
    ],
)
def test_a_run_starts_from_weights_of_other_classes(example, build, tmp_path, old, kept_rows):
    source = build(model__bbox_head__num_classes=len(old), model__bbox_head__anchors=[[(500, 500)] * 3] * 3)
    source.bbox_head.outputs[1].bias.data = 100 + torch.arange(3.0 * (5 + len(old)))
    write_safetensors(source.state_dict(), weights := tmp_path / "old.safetensors", old)
    model = train(example(tmp_path, load_from=str(weights), optim_wrapper__optimizer__lr=0.0, **STEP)).model
    rows = model.bbox_head.outputs[1].bias.reshape(3, 7)
    assert {row: int(x) - 100 for row, x in enumerate(rows[0].tolist()) if x >= 100} == kept_rows
    assert all(rows[2, row] == 100 + 2 * (5 + len(old)) + was for row, was in kept_rows.items())
    assert (model.bbox_head.anchors.max() == 500) if 0 in kept_rows else (model.bbox_head.anchors.max() < 48)
    assert torch.equal(model.neck.down3.conv.weight, source.neck.down3.conv.weight.half().float())


def test_frozen_layers_keep_their_weights_and_statistics(trained, example, build, tmp_path):
    train(example(tmp_path, load_from=str(trained[1]), model__frozen_through="backbone.stages.0", **STEP))
    before, after = (read_checkpoint(path)["state_dict"] for path in (trained[1], tmp_path / "iter_1.pth"))
    for name in (name for name in before if name.endswith(("weight", "running_mean"))):
        assert before[name].allclose(after[name]) == name.startswith(
            ("backbone.stem", "backbone.stages.0")
        ), name
    with pytest.raises(DetectionError, match="no layer"):
        build(model__frozen_through="backbone.stage")


def test_a_pretrained_backbone_is_fetched_for_a_new_run_alone(example, tmp_path, monkeypatch):
    from mmdet.models.backbones import ResNet

    source, fetched = ResNet(18, base_channels=16).state_dict(), []
    save_file({**source, "fc.weight": torch.zeros(1)}, hub_file := tmp_path / "hub.safetensors")
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(
        "huggingface_hub.hf_hub_download", lambda name, _: fetched.append(name) or str(hub_file)
    )
    config = example(tmp_path, **STEP)
    small = {
        "model.backbone.base_channels": 16,
        "model.neck.out_channels": (8, 8, 8),
        "model.bbox_head.num_classes": 2,
    }
    config.model = load_config(BASE / "resnet18_yolov5.py", small).model
    runner = train(config)
    torch.testing.assert_close(runner.model.backbone.conv1.weight, source["conv1.weight"], atol=1e-3, rtol=0)
    assert {group["initial_lr"] for group in runner.optim_wrapper.optimizer.param_groups} == {
        0.008,
        0.008 * 0.1,
    }

    config.train_cfg.max_iters = 2
    train(config, resume=True)
    detector, _ = load_detector(config, tmp_path / "iter_2.pth")
    assert fetched == ["timm/resnet18.a1_in1k"]

    pictures = torch.randint(256, (1, 64, 64, 3), dtype=torch.uint8)
    expected = detector.bbox_head.decode(
        detector(detector.data_preprocessor({"inputs": [*pictures.movedim(3, 1)]})["inputs"])
    )
    deployed = Deployed(detector)
    assert not any(isinstance(layer, torch.nn.BatchNorm2d) for layer in deployed.modules())
    torch.testing.assert_close(deployed(pictures), expected, atol=0.05, rtol=0)
