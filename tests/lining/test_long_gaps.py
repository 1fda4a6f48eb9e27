import numpy as np
import pytest

from detection.runtime.suppression import Detections
from gpr.lining.long_gaps import followed

CLASSES = ("BM", "TK")


def ends(box_columns, echo_columns, label=1):
    strengths = np.full((96, 900), 20)
    strengths[25, slice(*echo_columns)] = 70
    left, right = box_columns
    boxes = Detections(np.array([[left, 20.0, right, 32.0]]), np.array([0.6]), np.array([label]))
    return followed(boxes, CLASSES, strengths).boxes[0, ::2].tolist()


@pytest.mark.parametrize("box_columns", [(100, 240), (560, 700), (100, 700)])
def test_a_gap_boxed_from_either_end_reaches_as_far_as_its_echo(box_columns):
    assert ends(box_columns, (100, 700)) == [100, 700]


def test_a_level_band_with_no_end_lengthens_nothing():
    assert ends((100, 240), (0, 900)) == [100, 240]


def test_a_short_box_and_an_incompact_zone_keep_their_length():
    assert ends((100, 140), (100, 700)) == [100, 140]
    assert ends((100, 240), (100, 700), label=0) == [100, 240]
