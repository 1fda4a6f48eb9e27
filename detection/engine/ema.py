"""A moving average of the weights, for MMEngine's `EMAHook`."""

from copy import deepcopy
from itertools import chain

import torch
from mmdet.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class RampedEMA(nn.Module):
    """Averages over about the last `share` of the steps taken so far, and at most 1 / `momentum` steps.

    A window that grows with the run suits short and long schedules alike. Buffers are averaged too, and
    the first update is a copy, which brings in anchors that were fitted after this was built.
    """

    update_buffers = True  # tells the hook to swap buffers as well as parameters
    steps: Tensor

    def __init__(self, model: nn.Module, share: float = 0.05, momentum: float = 0.0005) -> None:
        super().__init__()
        self.module = deepcopy(model).requires_grad_(False)
        self.share, self.momentum = share, momentum
        self.register_buffer("steps", torch.tensor(0))
        self._averages, self._sources = _float_tensors(self.module), _float_tensors(model)

    @torch.no_grad()
    def update_parameters(self, model: nn.Module) -> None:
        weight = max(1 / (1 + self.share * int(self.steps)), self.momentum)
        torch._foreach_lerp_(self._averages, self._sources, weight)
        self.steps += 1


def _float_tensors(model: nn.Module) -> list[Tensor]:
    return [t for t in chain(model.parameters(), model.buffers()) if t.is_floating_point()]
