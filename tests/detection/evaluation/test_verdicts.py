import numpy as np
import pytest

from detection.engine import Verdicts
from detection.errors import DetectionError
from detection.runtime import Detections

HERE, THERE = (0, 0, 10, 10), (50, 50, 60, 60)
CLASSES = ("pit", "chip")


def boxes(*rows):
    """Each row is a box, a label and a score."""
    places, labels, scores = zip(*rows, strict=True) if rows else ((), (), ())
    return Detections(
        np.reshape(places, (-1, 4)).astype(float), np.array(scores, float), np.array(labels, int)
    )


PICTURES = [
    (boxes((HERE, 0, 1)), boxes((HERE, 0, 0.9), (HERE, 0, 0.7))),  # found, and found again
    (boxes((HERE, 0, 1)), boxes((HERE, 1, 0.8))),  # the wrong class
    (boxes((HERE, 1, 1)), boxes((THERE, 1, 0.6))),  # the wrong place
    (boxes((HERE, 1, 1)), boxes((HERE, 1, 0.2))),
    (boxes(), boxes((HERE, 0, 0.65))),
    (boxes(), boxes((HERE, 0, 0.3))),
    (boxes(), boxes()),
]


def test_a_case_worked_by_hand():
    scores = Verdicts(threshold=0.5).score(PICTURES, CLASSES)
    assert scores.pop("confusion") == {
        "pit": {"pit": 1, "chip": 1, "(nothing)": 0},
        "chip": {"pit": 0, "chip": 0, "(nothing)": 2},
        "(nothing)": {"pit": 2, "chip": 1, "(nothing)": 0},
    }
    expected = dict(
        threshold=0.5, A_D=3 / 4, precision=1 / 5, recall=1 / 4, sound_rejected=1 / 3, A_D_at_5pc=2 / 4
    )
    assert scores == pytest.approx(expected)


@pytest.mark.parametrize(
    ("wanted", "threshold", "waste"), [(0.5, 0.8, 0), (0.7, 0.6, 1 / 3), (1, 0.2, 2 / 3)]
)
def test_the_threshold_is_the_highest_that_gives_the_wanted_share(wanted, threshold, waste):
    scores = Verdicts(wanted).score(PICTURES, CLASSES)
    assert (scores["threshold"], scores["sound_rejected"]) == pytest.approx((threshold, waste))
    assert scores["A_D"] >= wanted


def test_a_picture_with_no_box_is_never_rejected():
    scores = Verdicts(1).score([(boxes((HERE, 0, 1)), boxes()), (boxes(), boxes())], CLASSES)
    assert (scores["A_D"], scores["sound_rejected"]) == (0, 0)


def test_a_harmless_class_neither_spoils_nor_rejects_a_part():
    scores = Verdicts(threshold=0.5, harmless=["pit"]).score(PICTURES, CLASSES)
    assert (scores["A_D"], scores["sound_rejected"]) == pytest.approx((1 / 2, 1 / 5))


def test_per_cent_for_a_share_is_refused():
    with pytest.raises(DetectionError, match="share"):
        Verdicts(90)
