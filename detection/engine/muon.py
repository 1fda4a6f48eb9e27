"""Muon for convolution kernels, with AdamW for the other parameters."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from mmdet.registry import OPTIMIZERS
from torch import Tensor
from torch.optim.adamw import adamw


def orthogonalise(matrices: Tensor, steps: int = 5) -> Tensor:
    """Bring the singular values of a stack of matrices near 1, by Jordan's quintic Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT, steps).mT
    x = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-12)
    # Each step multiplies x by a polynomial in its Gram matrix. Kernels are wide, so it is cheaper to
    # carry the small Gram matrix forward and apply the product of the factors once.
    gram, product = x @ x.mT, x
    for step in range(steps):
        factor = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        factor.diagonal(dim1=1, dim2=2).add_(3.4445)
        product = factor @ product if step else factor
        if step < steps - 1:
            gram = factor @ gram @ factor
    return product @ x


@OPTIMIZERS.register_module()
class MuonAdamW(torch.optim.Optimizer):
    """Groups marked `hidden` step along their orthogonalised Nesterov momentum; the rest use AdamW.

    Muon's step is scaled to AdamW's usual RMS of 0.2, so one learning rate and weight decay serve both.
    """

    def __init__(
        self,
        params: Iterable,
        lr: float,
        weight_decay: float = 0.0,
        momentum: float = 0.9,
        betas: tuple[float, float] = (0.9, 0.99),
    ) -> None:
        defaults = {"lr": lr, "weight_decay": weight_decay, "momentum": momentum, "betas": betas}
        super().__init__(params, {**defaults, "hidden": False})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            if params := [p for p in group["params"] if p.grad is not None]:
                (self._muon if group["hidden"] else self._adamw)(params, group)

    def _kept(self, name: str, params: list[Any], scalar: bool = False) -> list[Tensor]:
        """Each parameter's state of that name, which starts at zero. A scalar stays on the CPU."""
        for p in params:
            if name not in self.state[p]:
                self.state[p][name] = torch.zeros(()) if scalar else torch.zeros_like(p)
        return [self.state[p][name] for p in params]

    def _muon(self, params: list[Any], group: dict[str, Any]) -> None:
        grads, momenta = [p.grad for p in params], self._kept("momentum", params)
        torch._foreach_lerp_(momenta, grads, 1 - group["momentum"])
        directions = torch._foreach_lerp(grads, momenta, group["momentum"])
        torch._foreach_mul_(params, 1 - group["lr"] * group["weight_decay"])
        by_shape = defaultdict(list)
        for p, direction in zip(params, directions, strict=True):
            # Input channels go last, as they lie in memory; the order of columns does not matter.
            by_shape[p.shape].append((p.movedim(1, -1), direction.movedim(1, -1).flatten(1)))
        for pairs in by_shape.values():
            updates = orthogonalise(torch.stack([direction for _, direction in pairs]))
            rate = group["lr"] * 0.2 * math.sqrt(max(updates.shape[1:]))
            for (p, _), update in zip(pairs, updates, strict=True):
                p.sub_(update.reshape(p.shape), alpha=rate)

    def _adamw(self, params: list[Any], group: dict[str, Any]) -> None:
        adamw(
            params,
            [p.grad for p in params],
            self._kept("exp_avg", params),
            self._kept("exp_avg_sq", params),
            [],
            self._kept("step", params, scalar=True),
            foreach=True,
            amsgrad=False,
            beta1=group["betas"][0],
            beta2=group["betas"][1],
            lr=group["lr"],
            weight_decay=group["weight_decay"],
            eps=1e-8,
            maximize=False,
        )
