"""A data preprocessor's arithmetic, for use outside it."""

import torch
from torch import Tensor, nn


class Normalisation(nn.Module):
    """Takes N x 3 x H x W pixel values to a detector's inputs, as its `preprocessor` does."""

    mean: Tensor
    std: Tensor

    def __init__(self, preprocessor: nn.Module) -> None:
        super().__init__()
        self.swaps_channels = getattr(preprocessor, "_channel_conversion", False)
        self.register_buffer("mean", getattr(preprocessor, "mean", torch.tensor(0)).float())
        self.register_buffer("std", getattr(preprocessor, "std", torch.tensor(1)).float())

    def forward(self, pixels: Tensor) -> Tensor:
        return ((pixels.flip(1) if self.swaps_channels else pixels) - self.mean) / self.std

    def undo(self, inputs: Tensor) -> Tensor:
        pixels = inputs * self.std + self.mean
        return pixels.flip(1) if self.swaps_channels else pixels
