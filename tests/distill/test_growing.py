from pathlib import Path

import pytest
import torch

from detection.engine.loading import build_detector, load_config, load_detector
from detection.errors import DetectionError
from gpr.models import MODELS_DIR

CONFIGS = Path(__file__).parents[2] / "configs/tunnel"
STUDENT = MODELS_DIR / "tunnel.safetensors"
GROWN = {"model.type": "distill.GrownYOLOv5"}


@pytest.mark.parametrize("plain", [{}, {"model.backbone.block": "C3", "model.neck.type": "YOLOv5Neck"}])
def test_a_grown_teacher_starts_with_the_students_outputs_and_its_new_channels_can_learn(plain):
    student = load_detector(load_config(CONFIGS / "student.py"), STUDENT)[0]
    teacher = load_detector(load_config(CONFIGS / "teacher.py", GROWN | plain), STUDENT)[0]
    tiles = torch.randn(2, 3, 96, 128, generator=torch.Generator().manual_seed(0))
    for own, wanted in zip(teacher(tiles), student(tiles), strict=True):
        assert own.allclose(wanted, atol=0.01)

    sum(level.square().sum() for level in teacher(tiles)).backward()
    assert teacher.bbox_head.outputs[0].weight.grad[:, 64:].any()
    build_detector(load_config(CONFIGS / "teacher.py", plain)).load_state_dict(teacher.state_dict())


@pytest.mark.parametrize(
    "change",
    [
        {"model.backbone.scale": (0.33, 0.125)},
        {"model.backbone.scale": "m"},
        {"model.bbox_head.num_classes": 6},
    ],
)
def test_a_wider_or_shallower_start_or_one_with_other_classes_is_refused(change):
    with pytest.raises(DetectionError, match="can be grown"):
        load_detector(load_config(CONFIGS / "teacher.py", GROWN | change), STUDENT)
