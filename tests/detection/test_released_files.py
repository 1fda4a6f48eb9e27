"""A model file, weights and a data set that the first release wrote. The expected values are its own."""

from pathlib import Path

import numpy as np
import pytest
import torch

from detection.engine.loading import load_detector
from detection.labels import Mark, read_labels
from detection.runtime import Predictor
from detection.runtime.pictures import read_picture

RELEASED = Path(__file__).parents[1] / "released/detection"
BAR = read_picture(RELEASED / "data/images/0.png")[None]


def test_its_model_file_with_mirrors_inside_finds_the_same_box():
    found = Predictor(RELEASED / "bars.onnx", 1).predict(BAR)[0]
    np.testing.assert_allclose(
        [*found.boxes[0], found.scores[0]], [28.296, 7.016, 61.069, 22.286, 0.6636], atol=2e-3
    )


def test_its_weights_give_the_same_score(example):
    config = example(model__backbone__channels=(64, 64, 128, 128, 128))
    detector, classes = load_detector(config, RELEASED / "bars.safetensors")
    candidates = detector.bbox_head.decode(detector((torch.tensor(BAR).permute(0, 3, 1, 2) - 128.0) / 64))
    assert classes == ("bright", "dark") and candidates[..., 4].max().item() == pytest.approx(
        0.6706, abs=2e-3
    )


def test_its_data_set_keeps_boxes_groups_and_splits():
    read = [(image.marks, image.group, image.split) for image in read_labels(RELEASED / "data").pictures]
    marks = (Mark("bright", (30, 8, 60, 22)),)
    assert read == [(marks, "g0", "train"), (marks, "g1", "val")]
