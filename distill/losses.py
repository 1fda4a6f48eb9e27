"""The four distillation losses. Feature maps are N x C x H x W, the student's already adapted.

Cross-entropies are given less the teacher's entropy (as KL divergences): the gradient is the same, and
a perfect student scores 0. The factor temperature^2 keeps that gradient's size as the temperature moves.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional as F


def output_loss(student: Tensor, teacher: Tensor, weights: Tensor, temperature: float) -> Tensor:
    """Binary KL of each logit (N x candidates x logits), averaged over candidates by `weights`."""
    student, teacher = student / temperature, teacher / temperature
    divergence = F.softplus(student) - F.softplus(teacher) + teacher.sigmoid() * (teacher - student)
    # The floor keeps a batch of plain background from being magnified into a full-sized loss.
    return temperature**2 * (divergence.sum(-1) * weights).sum() / weights.sum().clamp(min=len(weights))


def feature_loss(student: Tensor, teacher: Tensor, temperature: float) -> Tensor:
    """KL between each channel's distributions over space, averaged over channels and images."""
    log_student, log_teacher = ((x.flatten(2) / temperature).log_softmax(2) for x in (student, teacher))
    return temperature**2 * (log_teacher.exp() * (log_teacher - log_student)).sum(2).mean()


def attention_loss(student: Tensor, teacher: Tensor) -> Tensor:
    """RMS difference of the spatial attention maps, plus that of the channel attention vectors."""
    (space_s, channels_s), (space_t, channels_t) = _attention(student), _attention(teacher)
    return _rms(space_s - space_t) + _rms(channels_s - channels_t)


def masked_loss(student: Tensor, teacher: Tensor, temperature: float) -> Tensor:
    """RMS difference of the maps, weighted towards the places and channels where either is active."""
    with torch.no_grad():
        space, channels = (
            _mask(s + t, temperature) for s, t in zip(_attention(student), _attention(teacher), strict=True)
        )
    return _rms((teacher - student) * (space.sqrt() * channels.sqrt()))


def _attention(features: Tensor) -> tuple[Tensor, Tensor]:
    """The mean magnitude over channels, and over space."""
    magnitude = features.abs()
    return magnitude.mean(1, keepdim=True), magnitude.mean((2, 3), keepdim=True)


def _mask(attention: Tensor, temperature: float) -> Tensor:
    """A softmax for each image, scaled to a mean of 1."""
    flat = attention.flatten(1)
    return (flat.shape[1] * (flat / temperature).softmax(1)).reshape(attention.shape)


def _rms(x: Tensor) -> Tensor:
    return torch.linalg.vector_norm(x) / math.sqrt(x.numel())  # unlike sqrt, it has a gradient at zero
