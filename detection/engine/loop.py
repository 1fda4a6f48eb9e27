"""The training loop."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from mmdet.registry import LOOPS
from mmengine.dataset import InfiniteSampler
from mmengine.runner import IterBasedTrainLoop, set_random_seed
from mmengine.runner.loops import _InfiniteDataloaderIterator

from detection.errors import DetectionError


@LOOPS.register_module()
class IterationLoop(IterBasedTrainLoop):
    """MMEngine's loop by iterations, but a resumed run does not load every past batch again."""

    def run(self) -> Any:
        runner = self.runner
        runner.call_hook("before_train")
        runner.call_hook("before_train_epoch")
        batches = self._resumed_batches() if self.iter else self.dataloader_iterator
        runner.model.train()
        while self.iter < self.max_iters and not self.stop_training:
            self.run_iter(next(batches))
            if not math.isfinite(runner.message_hub.get_scalar("train/loss").current()):
                # Going on would replace the good checkpoints with ruined ones.
                raise DetectionError(
                    f"The loss is not finite at iteration {self.iter}: lower the learning rate."
                )
            self._decide_current_val_interval()
            due = self.iter % self.val_interval == 0 or self.iter == self.max_iters
            if due and self.iter >= self.val_begin and runner.val_loop is not None:
                runner.val_loop.run()
                runner.model.train()
        runner.call_hook("after_train_epoch")
        runner.call_hook("after_train")
        return runner.model

    def _resumed_batches(self) -> Iterator:
        """Skip the indices already served, and reseed so that augmentations do not repeat the first ones."""
        loader, sampler = self.dataloader, self.dataloader.sampler
        seed = (self.runner.seed + 1009 * self.iter) % 2**31
        set_random_seed(seed, diff_rank_seed=True)
        if isinstance(loader.worker_init_fn, partial) and "seed" in loader.worker_init_fn.keywords:
            loader.worker_init_fn = partial(loader.worker_init_fn, seed=seed)
        if isinstance(sampler, InfiniteSampler):
            sampler.indices = islice(sampler._indices_of_rank(), self.iter * loader.batch_size, None)
        loader._iterator = None  # or persistent workers would keep their old seeds
        self.dataloader_iterator = _InfiniteDataloaderIterator(loader)
        return self.dataloader_iterator
