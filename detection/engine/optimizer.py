"""Building the optimiser: parameter groups."""

import inspect

from mmdet.registry import OPTIM_WRAPPER_CONSTRUCTORS, OPTIM_WRAPPERS, OPTIMIZERS
from mmengine.model import is_model_wrapper
from mmengine.optim import OptimWrapper
from torch import nn

from detection.errors import DetectionError
from detection.models.heads.yolov5 import YOLOv5Head


def parameter_groups(model: nn.Module, lr: float) -> list[dict]:
    """Three groups for each learning rate. A module that has an `lr_factor` learns at its own."""
    in_heads = {p for m in model.modules() if isinstance(m, YOLOv5Head) for p in m.parameters()}
    factors = {
        p: vars(m)["lr_factor"] for m in model.modules() if "lr_factor" in vars(m) for p in m.parameters()
    }
    by_factor: dict[float, list[nn.Parameter]] = {1: []}
    for p in model.parameters():
        if p.requires_grad:
            by_factor.setdefault(factors.get(p, 1), []).append(p)
    return [
        {**group, "lr": lr * f}
        for f, parameters in by_factor.items()
        for group in _by_kind(parameters, in_heads)
    ]


def _by_kind(parameters: list[nn.Parameter], in_heads: set[nn.Parameter]) -> list[dict]:
    """Hidden kernels, the other kernels (on pixels, depthwise or output), and undecayed biases and norms."""
    hidden, outer, vectors = [], [], []
    for p in parameters:
        if p.ndim < 2:
            vectors.append(p)
        elif p.ndim == 4 and p.shape[1] > 3 and p not in in_heads:
            hidden.append(p)
        else:
            outer.append(p)
    return [{"params": hidden, "hidden": True}, {"params": outer}, {"params": vectors, "weight_decay": 0.0}]


@OPTIM_WRAPPER_CONSTRUCTORS.register_module()
class GroupedOptimizer:
    """Builds any registered optimiser on three parameter groups, fused where it can be.

    MMEngine's `paramwise_cfg` makes a group of every tensor, which defeats the fused kernels.
    """

    def __init__(self, optim_wrapper_cfg: dict, paramwise_cfg: dict | None = None) -> None:
        if paramwise_cfg:
            raise DetectionError("paramwise_cfg needs constructor='DefaultOptimWrapperConstructor'.")
        self.options = optim_wrapper_cfg

    def __call__(self, model: nn.Module) -> OptimWrapper:
        options = dict(self.options)
        settings = dict(options.pop("optimizer"))
        name = settings.pop("type")
        if (kind := OPTIMIZERS.get(name)) is None:
            raise DetectionError(f"Optimiser '{name}' is unknown: try MuonAdamW, AdamW or SGD.")
        if "fused" in inspect.signature(kind).parameters:
            settings.setdefault("fused", True)
        groups = parameter_groups(model.module if is_model_wrapper(model) else model, settings["lr"])  # type: ignore[arg-type]
        options.setdefault("type", "OptimWrapper")
        return OPTIM_WRAPPERS.build(options, default_args={"optimizer": kind(groups, **settings)})
