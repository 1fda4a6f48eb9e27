"""A data preprocessor's arithmetic, for use outside it."""

import torch
from torch import Tensor, nn


class Normalisation(nn.Module):
    """Takes N x 3 x H x W pixel values to a detector's inputs, as its `preprocessor` does.

    With `reverse`, the pixels' channels come in the opposite order to the one that the preprocessor is given.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, preprocessor: nn.Module, reverse: bool = False) -> None:
        super().__init__()
        self.register_buffer("mean", getattr(preprocessor, "mean", torch.tensor(0)).float())
        self.register_buffer("std", getattr(preprocessor, "std", torch.tensor(1)).float())
        probe = preprocessor({"inputs": [torch.tensor([0, 100, 200]).view(3, 1, 1)]})["inputs"][0]
        self.swaps_channels = bool((probe * self.std + self.mean)[0, 0, 0] > 100) != reverse

    def forward(self, pixels: Tensor) -> Tensor:
        return ((pixels.flip(1) if self.swaps_channels else pixels) - self.mean) / self.std

    def undo(self, inputs: Tensor) -> Tensor:
        pixels = inputs * self.std + self.mean
        return pixels.flip(1) if self.swaps_channels else pixels
