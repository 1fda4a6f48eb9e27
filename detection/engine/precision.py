"""Mixed precision on a CPU, which MMEngine offers only on a GPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmdet.registry import OPTIM_WRAPPERS
from mmengine.device import get_device
from mmengine.optim import AmpOptimWrapper, OptimWrapper
from torch import nn

from detection.errors import DetectionError


class CpuAmpOptimWrapper(OptimWrapper):
    """bfloat16, which needs no loss scaling."""

    def __init__(self, dtype: str | None = None, loss_scale: Any = "dynamic", **options: Any) -> None:
        if dtype not in (None, "bfloat16") or loss_scale != "dynamic":
            raise DetectionError("On a CPU, optim_wrapper's dtype is bfloat16, and loss_scale has no effect.")
        super().__init__(**options)

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        with super().optim_context(model), torch.autocast("cpu", torch.bfloat16):
            yield


@OPTIM_WRAPPERS.register_module("AmpOptimWrapper")
def mixed_precision(**options: Any) -> OptimWrapper:
    return (CpuAmpOptimWrapper if get_device() == "cpu" else AmpOptimWrapper)(**options)


@OPTIM_WRAPPERS.register_module("AutoOptimWrapper")
def fastest_precision(**options: Any) -> OptimWrapper:
    """bfloat16 on a CPU that has instructions for it, and full precision elsewhere."""
    has = torch.cpu.get_capabilities()
    is_fast = get_device() == "cpu" and (has.get("avx512_bf16") or has.get("amx_bf16"))
    return (CpuAmpOptimWrapper if is_fast else OptimWrapper)(**options)
