"""The training loop."""

import math
import warnings
from bisect import bisect
from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from typing import Any

from mmdet.registry import LOOPS
from mmengine.dataset import InfiniteSampler
from mmengine.hooks import Hook
from mmengine.runner import IterBasedTrainLoop, Runner, set_random_seed
from torch.utils.data import DataLoader

from detection.errors import DetectionError


@LOOPS.register_module()
class IterationLoop(IterBasedTrainLoop):
    """MMEngine's loop by iterations, but a resumed run does not load every past batch again."""

    def __init__(self, runner: Runner, *args: Any, **kwargs: Any) -> None:
        super().__init__(runner, *args, **kwargs)
        runner.register_hook(_FollowConfiguredSchedule())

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
            self.val_interval = self.dynamic_intervals[bisect(self.dynamic_milestones, self.iter + 1) - 1]
            due = self.iter % self.val_interval == 0 or self.iter == self.max_iters
            if due and self.iter >= self.val_begin and runner.val_loop is not None:
                runner.val_loop.run()
                runner.model.train()
        runner.call_hook("after_train_epoch")
        runner.call_hook("after_train")
        return runner.model

    def _resumed_batches(self) -> Iterator:
        """Skip the indices already served, and reseed so that augmentations do not repeat the first ones."""
        old, sampler, seed_worker = self.dataloader, self.dataloader.sampler, self.dataloader.worker_init_fn
        del self.dataloader_iterator  # with its workers
        seed = (self.runner.seed + 1009 * self.iter) % 2**31
        set_random_seed(seed, diff_rank_seed=True)
        if isinstance(seed_worker, partial) and "seed" in seed_worker.keywords:
            seed_worker = partial(seed_worker, seed=seed)
        if isinstance(sampler, InfiniteSampler):
            anew = InfiniteSampler(sampler.dataset, sampler.shuffle, sampler.seed)
            sampler.indices = islice(anew.indices, self.iter * old.batch_size, None)
        shared = ("batch_sampler", "num_workers", "collate_fn", "pin_memory", "multiprocessing_context")
        loader = DataLoader(old.dataset, worker_init_fn=seed_worker, **{k: getattr(old, k) for k in shared})
        for epoch in count(self.iter):
            if hasattr(sampler, "set_epoch"):
                sampler.set_epoch(epoch)
            yield from loader


class _FollowConfiguredSchedule(Hook):
    """A scheduler's saved state holds the old run's length. Stepping the new ones lets `max_iters` change."""

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        if not runner.cfg.get("resume") or not checkpoint.pop("param_schedulers", None):
            return
        with warnings.catch_warnings(action="ignore"):  # that the optimiser has taken no step
            for scheduler in (s for _ in range(checkpoint["meta"]["iter"]) for s in runner.param_schedulers):
                if not scheduler.by_epoch:
                    scheduler.step()
        saved, fresh = checkpoint["optimizer"], runner.optim_wrapper.state_dict()
        saved.update({key: fresh[key] for key in ("param_groups", "base_param_settings") if key in fresh})
