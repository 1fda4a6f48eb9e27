"""The learning rate's course."""

import math
from typing import Any

from mmdet.registry import PARAM_SCHEDULERS
from mmengine.optim import _ParamScheduler

from detection.errors import DetectionError

DECAYS = {"cosine": lambda done: (1 + math.cos(math.pi * done)) / 2, "linear": lambda done: 1 - done}


@PARAM_SCHEDULERS.register_module()
class WarmupDecay(_ParamScheduler):
    """A linear rise over `warmup_iters`, or a tenth of a shorter run, then a fall to `final_ratio`.

    The runner supplies `end`. Only the position is saved, so a resumed run follows its current config.
    """

    def __init__(
        self, optimizer: Any, warmup_iters: int, decay: str = "cosine", final_ratio: float = 0.02, **when: Any
    ) -> None:
        if decay not in DECAYS:
            raise DetectionError(f"Decay '{decay}' is unknown: use one of {', '.join(DECAYS)}.")
        self.warmup_iters, self.decay, self.final_ratio = warmup_iters, decay, final_ratio
        super().__init__(optimizer, "lr", **when)

    def _get_value(self) -> list[float]:
        length, step = self.end - self.begin, self._global_step - self.begin
        warmup = min(self.warmup_iters, length // 10)
        if step < warmup:
            factor = (step + 1) / warmup
        else:
            left = DECAYS[self.decay]((step - warmup) / max(length - warmup - 1, 1))
            factor = self.final_ratio + (1 - self.final_ratio) * left
        return [base * factor for base in self.base_values]

    def state_dict(self) -> dict:
        return {"last_step": self.last_step, "_global_step": self._global_step}
