"""YOLOv5's building blocks."""

from itertools import pairwise

import torch
from mmdet.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional as F

from detection.errors import DetectionError

ACTIVATIONS = {"silu": nn.SiLU, "relu": nn.ReLU}


class Conv(nn.Module):
    """Convolution, batch norm and an activation. The output's size is the input's over the stride."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel: int = 1,
        stride: int = 1,
        dilation: int = 1,
        groups: int = 1,
    ) -> None:
        super().__init__()
        padding = (kernel - 1) // 2 * dilation
        self.conv = nn.Conv2d(
            in_channels, out_channels, kernel, stride, padding, dilation, groups, bias=False
        )
        self.bn: nn.Module = nn.BatchNorm2d(out_channels, eps=1e-3, momentum=0.03)
        self.activation: nn.Module = nn.SiLU()

    def forward(self, x: Tensor) -> Tensor:
        return self.activation(self.bn(self.conv(x)))

    def fold_norms(self) -> None:
        fold_norms(self)


@MODELS.register_module()
class StridedConv(Conv):
    """Halves the map, as YOLOv5 does."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__(in_channels, out_channels, 3, 2)


@MODELS.register_module()
class SPDConv(Conv):
    """Halves the map by space-to-depth and a 3 x 3 convolution of stride 1.

    Space-to-depth stacks each 2 x 2 cell in four times the channels, so the two steps are exactly one 6 x 6
    convolution of stride 2 with the same weights. In that form it copies nothing, and can be pruned.
    """

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__(in_channels, out_channels, 6, 2)


class Bottleneck(nn.Module):
    """A 1 x 1 and a 3 x 3 convolution, with or without a shortcut round them."""

    def __init__(self, channels: int, shortcut: bool) -> None:
        super().__init__()
        self.first = Conv(channels, channels)
        self.second = Conv(channels, channels, 3)
        self.shortcut = shortcut

    def forward(self, x: Tensor) -> Tensor:
        y = self.second(self.first(x))
        return x + y if self.shortcut else y


@MODELS.register_module()
class C3(nn.Module):
    """A cross-stage partial block: half the channels pass through bottlenecks and half go round."""

    def __init__(self, in_channels: int, out_channels: int, repeats: int = 1, shortcut: bool = True) -> None:
        super().__init__()
        half = out_channels // 2
        self.entry = Conv(in_channels, half)
        self.bottlenecks = nn.Sequential(*(Bottleneck(half, shortcut) for _ in range(repeats)))
        self.bypass = Conv(in_channels, half)
        self.merge = Conv(2 * half, out_channels)

    def forward(self, x: Tensor) -> Tensor:
        return self.merge(torch.cat([self.bottlenecks(self.entry(x)), self.bypass(x)], 1))


@MODELS.register_module()
class SPPF(nn.Module):
    """Context at three ranges, from one 5 x 5 max pool applied three times."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__()
        self.entry = Conv(in_channels, in_channels // 2)
        self.merge = Conv(in_channels // 2 * 4, out_channels)

    def forward(self, x: Tensor) -> Tensor:
        maps = [self.entry(x)]
        for _ in range(3):
            maps.append(F.max_pool2d(maps[-1], 5, stride=1, padding=2))
        return self.merge(torch.cat(maps, 1))


def upsample(x: Tensor) -> Tensor:
    """Twice the size, by repeating each cell."""
    return F.interpolate(x, scale_factor=2.0)


def set_activation(model: nn.Module, name: str) -> None:
    """ReLU costs a little accuracy, but ONNX Runtime fuses it into the convolution before it."""
    if name not in ACTIVATIONS:
        raise DetectionError(f"Activation '{name}' is unknown: use {' or '.join(ACTIVATIONS)}.")
    for block in list(model.modules()):
        if isinstance(block, Conv):
            block.activation = ACTIVATIONS[name](inplace=name == "relu")


def freeze_for_inference(model: nn.Module) -> None:
    """Stop all learning, and fold batch norms in the blocks that know how. This cannot be undone."""
    model.eval().requires_grad_(False)
    for block in list(model.modules()):
        if callable(fold := getattr(block, "fold_norms", None)):
            fold()


def fold_norms(block: nn.Module) -> None:
    """For a block in which each batch norm follows the convolution that is declared before it."""
    for (conv_name, conv), (norm_name, norm) in pairwise(list(block.named_children())):
        if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
            block.add_module(conv_name, nn.utils.fuse_conv_bn_eval(conv, norm))
            block.add_module(norm_name, nn.Identity())


def build_block(kind: str | dict, in_channels: int, out_channels: int, **options: object) -> nn.Module:
    """The registered block that a config names, alone or as the `type` of a dict of its settings."""
    settings = {"type": kind} if isinstance(kind, str) else kind
    return MODELS.build(dict(settings, in_channels=in_channels, out_channels=out_channels, **options))
