import math
import subprocess
import sys

import numpy as np
import pytest

from detection.errors import DetectionError
from detection.runtime import Suppression
from detection.runtime.overlap import eiou, iou

PICTURE = (100, 100)


def candidates(*rows):
    return np.array(rows, np.float32).reshape(-1, 7)


def test_runtime_loads_no_torch():
    check = "import sys, detection.runtime; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_overlaps_worked_by_hand():
    a, b = np.array([0.0, 0, 4, 2]), np.array([1.0, 0, 3, 4])
    assert iou(a, b) == pytest.approx(4 / 12)
    # The centres are 1 apart, the enclosing box is 4 x 4, and both sides differ by 2.
    assert eiou(a, b) == pytest.approx(1 / 3 - 1 / 32 - 4 / 16 - 4 / 16)


@pytest.mark.parametrize("method", ["nms", "rwnms"])
@pytest.mark.parametrize(("agnostic", "labels"), [(False, [0, 1, 0]), (True, [0, 0])])
def test_one_box_for_each_object(method, agnostic, labels):
    rows = candidates(
        [11, 10, 31, 20, 0.8, 1, 0],
        [10, 10, 30, 20, 0.9, 1, 0],
        [10, 10, 30, 20, 0.7, 0, 1],
        [60, 60, 70, 70, 1.0, 0.5, 0.1],
        [80, 80, 90, 90, 0.4, 0.4, 0.1],
    )
    found = Suppression(method, class_agnostic=agnostic).select(rows, PICTURE, 0.25)
    assert found.labels.tolist() == labels
    assert found.scores[[0, -1]] == pytest.approx([0.9, 0.5])


def test_doubt_between_classes_need_not_hide_an_object():
    rows = candidates([0, 0, 10, 10, 0.8, 0.45, 0.55])
    assert len(Suppression().select(rows, PICTURE, 0.5)) == 0
    found = Suppression(objectness_only=True).select(rows, PICTURE, 0.5)
    assert (found.scores.tolist(), found.labels.tolist()) == (pytest.approx([0.8]), [1])


def test_rwnms_worked_by_hand():
    rows = candidates([0, 0, 10, 10, 0.9, 1, 0], [2, 0, 12, 10, 0.6, 1, 0])
    overlap = 80 / 120 - 4 / (144 + 100)
    found = Suppression("rwnms", sigma=0.5).select(rows, PICTURE, 0.1)
    shift = 2 * 0.6 * overlap / (0.9 + 0.6 * overlap)
    np.testing.assert_allclose(found.boxes, [[shift, 0, 10 + shift, 10], [2, 0, 12, 10]], atol=1e-5)
    assert found.scores == pytest.approx([0.9, 0.6 * math.exp(-(overlap**2) / 0.5)])
    assert len(Suppression("rwnms", sigma=0.5).select(rows, PICTURE, 0.3)) == 1


@pytest.mark.parametrize("method", ["nms", "rwnms"])
def test_boxes_stay_in_the_picture(method):
    rows = candidates([-5, 30, 120, 70, 0.9, 1, 0], [0, 55, 10, 60, 0.9, 1, 0])
    assert Suppression(method).select(rows, (50, 100), 0.1).boxes.tolist() == [[0, 30, 100, 50]]
    assert Suppression(method).select(rows, (50, 100), 0.95).boxes.shape == (0, 4)


def test_unknown_method_is_named():
    with pytest.raises(DetectionError, match="soft"):
        Suppression("soft")
