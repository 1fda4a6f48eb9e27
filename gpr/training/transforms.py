"""Augmentations of a solved line, for `line_pipeline`. Each is something that a survey could really meet.

They take and return a dictionary of `solution`, `as_image` and the view's random generator, `rng`.
"""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from mmcv.transforms import BaseTransform
from mmdet.registry import TRANSFORMS
from scipy.ndimage import gaussian_filter1d

from gpr.lining.long_gaps import LAYERS
from gpr.physics import period_ns, wavelength_m
from gpr.simulate.store import Solution
from gpr.simulate.twins import defect_groups, spliced
from gpr.training.clutter import Clutter
from gpr.training.route import back_and_forth, rerouted
from gpr.training.warp import warped
from gpr_utils.sampling import log_uniform

#: A tile is at most about this many of the simulator's traces wide.
_TILE_TRACES = 320
_LEAST_PASS_TRACES = 16


class LineTransform(BaseTransform):
    """Applied to `prob` of the views."""

    def __init__(self, prob: float = 1.0) -> None:
        self.prob = prob

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        (rng,) = results["rng"].spawn(1)  # one transform's draws do not shift another's, or the instrument's
        return results | self.changes(results["solution"], rng) if rng.random() < self.prob else results

    @abstractmethod
    def changes(self, solution: Solution, rng: np.random.Generator) -> dict[str, Any]: ...


@TRANSFORMS.register_module()
class RandomSplice(LineTransform):
    """Puts the sound twin in the place of some defects, or of all of them in `sound_share` of the views.

    Half of the others are weakened, down to `least_strength`, as a defect that is narrow across the line is.
    """

    def __init__(self, prob: float = 1.0, sound_share: float = 0.2, least_strength: float = 0.6) -> None:
        super().__init__(prob)
        self.sound_share, self.least_strength = sound_share, least_strength

    def changes(self, solution: Solution, rng: np.random.Generator) -> dict[str, Any]:
        if solution.sound_v_m is None:  # format version 1
            return {}
        count = len(np.unique(defect_groups(solution.truth)))
        kept_share = 0 if rng.random() < self.sound_share else rng.uniform(0.4, 1.2)
        strengths = self.least_strength ** rng.uniform(-1, 1, count).clip(min=0)
        return {"solution": spliced(solution, strengths * (rng.random(count) < kept_share))}


@TRANSFORMS.register_module()
class LengthenGap(LineTransform):
    """Goes back and forth over the middle of a gap, until it is longer than a tile.

    Put it before `RandomSplice`, so that sound lining is seen to repeat itself too.
    """

    def changes(self, solution: Solution, rng: np.random.Generator) -> dict[str, Any]:
        truth, n_traces = solution.truth, solution.field_v_m.shape[1]
        spans = [np.divide((d.start_m, d.end_m), truth.dx_m) for d in truth.defects if d.label in LAYERS]
        if not (spans := [span for span in spans if np.ptp(span) >= 1.5 * _LEAST_PASS_TRACES]):
            return {}
        start, end = spans[rng.integers(len(spans))]
        first, last = (start + rng.uniform((0.05, 0.75), (0.25, 0.95)) * (end - start)).astype(int)
        passes = 2 * int(rng.uniform(0.4, 1.1) * _TILE_TRACES / (last - first) / 2) + 1
        before, after = max(first - _TILE_TRACES // 3, 0), min(last + _TILE_TRACES // 3, n_traces)
        traces = np.r_[before:first, back_and_forth(first, last, passes), last + 1 : after]
        return {"solution": rerouted(solution, traces)}


@TRANSFORMS.register_module()
class ShortLine(LineTransform):
    """Keeps a short stretch, and fills a tile with its mirror images, as detection does with a short file."""

    def changes(self, solution: Solution, rng: np.random.Generator) -> dict[str, Any]:
        n_traces = solution.field_v_m.shape[1]
        span = min(round(log_uniform(rng, _LEAST_PASS_TRACES, 0.4 * _TILE_TRACES)), n_traces - 1)
        first = int(rng.integers(n_traces - span))
        traces = back_and_forth(first, first + span, _TILE_TRACES // span + 1)
        return {"solution": rerouted(solution, traces[:_TILE_TRACES])}


@TRANSFORMS.register_module()
class RandomWarp(LineTransform):
    """Makes the lining more uneven."""

    def changes(self, solution: Solution, rng: np.random.Generator) -> dict[str, Any]:
        return {"solution": warped(solution, rng)}


@TRANSFORMS.register_module()
class RandomFootprint(LineTransform):
    """Gives the antenna a width. It then hears less from the side than the solver's line source does."""

    def changes(self, solution: Solution, rng: np.random.Generator) -> dict[str, Any]:
        spread = rng.uniform(0.08, 0.25) * wavelength_m(solution.truth.antenna_mhz) / solution.truth.dx_m
        return {"solution": solution.mapped(lambda field_v_m: gaussian_filter1d(field_v_m, spread))}


@TRANSFORMS.register_module()
class AddClutter(LineTransform):
    """Lays the line over real ground or concrete. `root` and `shares` are those of `Clutter`."""

    def __init__(self, root: str, shares: Mapping[str, float], prob: float = 1.0) -> None:
        super().__init__(prob)
        self.root, self.shares = root, shares

    @cached_property
    def clutter(self) -> Clutter:
        """Read when first needed: a run on cached views never does."""
        return Clutter(self.root, self.shares)

    def changes(self, solution: Solution, rng: np.random.Generator) -> dict[str, Any]:
        added = np.zeros_like(solution.field_v_m)
        period = period_ns(solution.truth.antenna_mhz) / solution.dt_ns
        first = round(-solution.start_ns / solution.dt_ns + rng.uniform(0, 1.5) * period)
        # Soil and loose rock scatter as strongly as a faint defect does, but all along the line.
        strength = log_uniform(rng, 0.01, 0.1 if solution.truth.defects else 0.3)
        fade = (1 + np.arange(len(added) - first) / period / 2) ** -rng.uniform(0.4, 1.3)
        fade *= strength * np.abs(solution.field_v_m[:, 0]).max()
        added[first:] = fade[:, None] * self.clutter.draw((len(fade), added.shape[1]), period, rng)
        return {"solution": solution.mapped(added.__add__)}


@TRANSFORMS.register_module()
class PlotAsImage(LineTransform):
    """Has the recording processed and saved as an image, as radar software would."""

    def changes(self, solution: Solution, rng: np.random.Generator) -> dict[str, Any]:
        return {"as_image": True}
