"""Facts about a pipeline as a config lists it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import dropwhile
from typing import Any

from mmcv.transforms import LoadImageFromFile
from mmdet.registry import TRANSFORMS

from detection.datasets.transforms.framing import FrameImage


def is_step(step: Any, kinds: type | tuple[type, ...]) -> bool:
    """Whether a step's settings name a transform of one of these classes."""
    named = step.get("type") if isinstance(step, Mapping) else type(step)
    found = TRANSFORMS.get(named) if isinstance(named, str) else named
    return isinstance(found, type) and issubclass(found, kinds)


def without_file_steps(pipeline: Sequence[Any]) -> list[Any]:
    """For a data set that makes its pixels in memory. MMDetection's inferencers still need those steps."""
    return list(dropwhile(lambda step: is_step(step, (LoadImageFromFile, FrameImage)), pipeline))


def steps_of(settings: Any) -> Iterator[Any]:
    """Each step of each pipeline in a data set's settings, however deeply it is wrapped, innermost first."""
    if isinstance(settings, Mapping):
        for key, part in settings.items():
            if key != "pipeline":
                yield from steps_of(part)
        yield from settings.get("pipeline") or ()
    elif isinstance(settings, list | tuple):
        for part in settings:
            yield from steps_of(part)


def framing_step(settings: Any) -> FrameImage | None:
    """The first `FrameImage` in a data set's settings, built."""
    return next((TRANSFORMS.build(step) for step in steps_of(settings) if is_step(step, FrameImage)), None)


def gives_bgr(settings: Any) -> bool:
    """Whether a data set's items have their channels in reverse, as MMDetection's loader leaves them."""
    if framer := framing_step(settings):
        return framer.channel_step < 0
    return any(is_step(step, LoadImageFromFile) for step in steps_of(settings))
