"""What a model costs: parameters, arithmetic and time."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from detection.runtime import Predictor

_ROUNDS = 40


def count_parameters(model: nn.Module) -> int:
    return sum(p.numel() for p in model.parameters())


def count_flops(model: nn.Module, tile_size: Sequence[int]) -> int:
    """Of one tile's convolutions and matrix products. A multiplication with its addition counts as two."""
    was_training = model.training
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        model.eval()(next(model.parameters()).new_zeros(1, 3, *tile_size))
    model.train(was_training)
    return counter.get_total_flops()


def latencies_ms(files: Sequence[Path], tile_size: Sequence[int], threads: int) -> list[float]:
    """Each model file's median time on one tile. They take turns, so that a busy machine slows all alike."""
    predictors = [Predictor(path, threads) for path in files]
    tile = np.random.default_rng(0).integers(0, 256, (1, *tile_size, 3), dtype=np.uint8)
    seconds = np.zeros((_ROUNDS, len(files)))
    for turn, which in np.ndindex(seconds.shape):
        start = time.perf_counter()
        predictors[which].candidates(tile)
        seconds[turn, which] = time.perf_counter() - start
    return (1000 * np.median(seconds, 0)).tolist()
