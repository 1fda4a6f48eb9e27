"""What a model costs: parameters, arithmetic and time."""

import time
from collections.abc import Callable, Sequence
from functools import partial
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


def latencies_ms(files: Sequence[Path], tile_size: Sequence[int] | None, threads: int) -> list[float]:
    """Each model file's median time for one pass on a tile: of that size, or else of its own."""
    rng, predictors = np.random.default_rng(0), [Predictor(path, threads) for path in files]
    tiles = [rng.integers(0, 256, (1, *(tile_size or p.card.tile_size), 3), np.uint8) for p in predictors]
    return median_times_ms([partial(p.outputs, tile) for p, tile in zip(predictors, tiles, strict=True)])


def median_times_ms(jobs: Sequence[Callable[[], object]]) -> list[float]:
    """They take turns, so that a busy machine slows all alike."""
    seconds = np.zeros((_ROUNDS, len(jobs)))
    for turn, which in np.ndindex(seconds.shape):
        start = time.perf_counter()
        jobs[which]()
        seconds[turn, which] = time.perf_counter() - start
    return (1000 * np.median(seconds, 0)).tolist()
