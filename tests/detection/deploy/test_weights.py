import os

import pytest
import torch
from safetensors.torch import save_file

from detection.compat import read_checkpoint
from detection.deploy.weights import write_safetensors
from detection.engine.loading import load_detector, load_weights
from detection.errors import DetectionError


class Call:
    """Pickles as a call."""

    def __init__(self, function, *args):
        self.call = (function, args)

    def __reduce__(self):
        return self.call


def test_mmengine_runs_no_code_from_a_checkpoint(tmp_path):
    from mmengine.runner import CheckpointLoader

    path = str(tmp_path / "bad.pth")
    for content in (Call(os.mkdir, str(tmp_path / "ran")), Call(getattr, torch.zeros(1), "numpy")):
        torch.save({"state_dict": content}, path)
        with pytest.raises(DetectionError, match="could run code"):
            CheckpointLoader.load_checkpoint(path)
    assert not (tmp_path / "ran").exists()
    torch.save({"state_dict": {}, "meta": {"config": "text that resuming would execute"}}, path)
    assert CheckpointLoader.load_checkpoint(path)["meta"] == {}


@pytest.mark.parametrize("name", ["cut.pth", "cut.safetensors"])
def test_missing_and_damaged_weights_are_named(tmp_path, name):
    with pytest.raises(DetectionError, match="no such"):
        read_checkpoint(tmp_path / name)
    (tmp_path / name).write_bytes(b"PK\x03\x04")
    with pytest.raises(DetectionError, match=name):
        read_checkpoint(tmp_path / name)


def test_newer_weights_are_refused(tmp_path):
    save_file({}, tmp_path / "w.safetensors", {"detection_weights": '{"format_version": 2}'})
    with pytest.raises(DetectionError, match="upgrade"):
        read_checkpoint(tmp_path / "w.safetensors")


def test_half_precision_weights_give_the_same_detector(trained, tmp_path):
    model, classes = load_detector(*trained)
    write_safetensors(model.state_dict(), tmp_path / "w.safetensors", classes)
    again, classes = load_detector(trained[0], tmp_path / "w.safetensors")
    x = torch.randn(1, 3, 64, 96)
    torch.testing.assert_close(again(x), model(x), atol=0.05, rtol=0)
    assert classes == ("bright", "dark")
    assert (
        read_checkpoint(tmp_path / "w.safetensors")["state_dict"]["neck.down3.conv.weight"].dtype
        == torch.half
    )


def test_weights_of_another_model_are_refused(trained, build):
    with pytest.raises(DetectionError, match="does not fit"):
        load_weights(build(model__bbox_head__num_classes=3), trained[1])


def test_yolov5_names_and_anchors_are_converted(build):
    from detection.models.yolov5_import import from_yolov5

    names = {
        "model.0.conv.weight": "backbone.stem.conv.weight",
        "model.6.m.0.cv2.bn.bias": "backbone.stages.2.1.bottlenecks.0.second.bn.bias",
        "model.9.cv2.conv.weight": "backbone.pooling.merge.conv.weight",
        "model.17.cv2.conv.weight": "neck.out3.bypass.conv.weight",
        "model.24.m.2.bias": "bbox_head.outputs.2.bias",
        "model.24.anchors": "bbox_head.anchors",
    }
    state = dict.fromkeys(names, torch.ones(3, 3, 2))
    with pytest.raises(DetectionError, match="std 255"):
        from_yolov5(state, build())
    model = build(model__data_preprocessor__mean=[0] * 3, model__data_preprocessor__std=[255] * 3)
    converted = from_yolov5(state, model)
    assert list(converted) == list(names.values())
    assert set(converted) <= set(model.state_dict())
    assert converted["bbox_head.anchors"][:, 0, 0].tolist() == [8, 16, 32]


def test_stand_in_ops():
    from mmcv.ops import nms, soft_nms

    boxes = torch.tensor([[0.0, 0, 10, 10], [1, 0, 11, 10], [20, 20, 30, 30]])
    scores = torch.tensor([0.5, 0.9, 0.7])
    assert nms(boxes, scores, 0.5)[1].tolist() == [1, 2]
    with pytest.raises(DetectionError, match="softnms"):
        soft_nms(boxes, scores)
