import numpy as np
import pytest

from detection.engine import Verdicts
from detection.errors import DetectionError
from detection.evaluation.thresholds import cross_validated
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


def test_cross_validation_judges_each_part_at_the_others_threshold():
    # Without the faint part c, the others choose 0.6, and miss both of its images.
    scores = np.array([0.9, 0.8, 0.7, 0.6, 0.3, 0.2, 0.25, 0.1, 0.1, 0.0])
    figures = cross_validated(scores, np.arange(10) < 6, np.array(list("aabbccddee")), 1.0)
    assert (figures["cv_A_D"], figures["cv_sound_rejected"]) == pytest.approx((4 / 6, 1 / 4))
    assert figures["AUC"] == pytest.approx(23 / 24)
    assert figures["cv_A_D_low"] < 4 / 6 < figures["cv_A_D_high"] == 1


def test_further_images_of_the_same_parts_do_not_narrow_the_interval():
    is_defective = np.arange(60) < 30
    scores = np.random.default_rng(0).normal(0.35 + 0.2 * is_defective, 0.1)

    def width(copies, grouped):
        groups = np.tile(np.arange(60), copies) if grouped else np.arange(60 * copies)
        figures = cross_validated(np.tile(scores, copies), np.tile(is_defective, copies), groups, 0.9)
        return figures["AUC_high"] - figures["AUC_low"]

    assert width(4, True) == pytest.approx(width(1, True))
    assert width(4, False) == pytest.approx(width(1, True) / 2, rel=0.2)
