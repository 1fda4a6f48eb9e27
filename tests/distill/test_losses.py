from math import log, sqrt

import pytest
import torch

from detection.errors import DetectionError
from distill.losses import attention_loss, feature_loss, masked_loss, output_loss
from distill.term import Term

# The divergence of (1/2, 1/2) from (3/4, 1/4). A logit, or a difference of logits, of log 3 gives 3/4.
KL = 0.75 * log(0.75 / 0.5) + 0.25 * log(0.25 / 0.5)


def maps(*channels):
    """One picture of one row."""
    return torch.tensor(channels, dtype=torch.float32)[None, :, None]


@pytest.mark.parametrize("temperature", [1, 2])
def test_output_loss_worked_by_hand(temperature):
    teacher = torch.tensor([[[log(3), -log(3)], [log(3), 0], [9, 9]]]) * temperature
    loss = output_loss(torch.zeros(1, 3, 2), teacher, torch.tensor([[1, 0.5, 0]]), temperature)
    assert loss == pytest.approx(temperature**2 * (2 * KL + 0.5 * KL) / 1.5, rel=1e-5)


def test_faint_background_gives_a_faint_output_loss():
    loss = output_loss(torch.zeros(1, 1, 1), torch.full((1, 1, 1), log(3)), torch.tensor([[0.01]]), 1)
    assert loss == pytest.approx(0.01 * KL, rel=1e-5)


@pytest.mark.parametrize("temperature", [1, 2])
def test_feature_loss_worked_by_hand(temperature):
    teacher = maps([log(3), 0], [5, 5]) * temperature
    assert feature_loss(maps([1, 1], [0, 0]), teacher, temperature) == pytest.approx(
        temperature**2 * KL / 2, rel=1e-5
    )


def test_attention_loss_worked_by_hand():
    # The teacher's attention is (3, 5) over space and (2, 6) over channels. The student's is 1 throughout.
    loss = attention_loss(maps([1, -1], [1, 1]), maps([1, -3], [5, 7]))
    assert loss == pytest.approx(sqrt((4 + 16) / 2) + sqrt((1 + 25) / 2))


def test_masked_loss_worked_by_hand():
    # The summed attention is (2, 1) along both axes, so at this temperature both masks are (3/2, 1/2).
    student = maps([1, 0], [0, 0]).requires_grad_()
    loss = masked_loss(student, maps([3, 0], [0, 2]), temperature=1 / log(3))
    assert loss.item() == pytest.approx(sqrt((4 * 2.25 + 4 * 0.25) / 4))
    loss.backward()  # with the masks held constant
    torch.testing.assert_close(student.grad, maps([-2 * 2.25, 0], [0, -2 * 0.25]) / (4 * loss.item()))


@pytest.mark.parametrize(
    "loss",
    [
        lambda s, t: output_loss(s[0], t[0], torch.ones(3, 4), 2),
        lambda s, t: feature_loss(s, t, 2),
        attention_loss,
        lambda s, t: masked_loss(s, t, 0.01),
    ],
)
def test_a_perfect_student_has_no_loss_and_no_gradient(loss):
    teacher = torch.randn(1, 3, 4, 5) * 30
    student = teacher.clone().requires_grad_()
    value = loss(student, teacher)
    value.backward()
    assert value.item() == 0
    assert student.grad.abs().max() < 1e-5


def test_temperature_schedule():
    assert [Term(1, (4, 1)).temperature_at(p) for p in (0, 1 / 3, 1)] == pytest.approx([4, 3.25, 1])
    assert Term(1, 1.5).temperature_at(0.4) == 1.5
    with pytest.raises(DetectionError, match="positive"):
        Term(1, (4, 0))
