"""Faults in what a user supplied, worded to be shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class DetectionError(Exception):
    """A config, a data set or a weights file cannot be used as it is."""


class ModelFileError(DetectionError):
    """A model file is missing, foreign or newer than this program."""


class ImageError(DetectionError):
    """An image file cannot be decoded."""


class LabelError(DetectionError):
    """Labelled images cannot be used. Each of `faults` names a file and what is wrong with it."""

    def __init__(self, *faults: str) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        heading = [f"{len(self.faults)} faults in the labelled images:"] * (len(self.faults) > 1)
        return "\n  ".join([*heading, *self.faults])


def check_keys(place: str, given: Iterable[str], known: Iterable[str]) -> None:
    """Refuse a key that nothing reads, at the dotted `place` in a config."""
    known = list(known)
    for key in given:
        if key not in known:
            close = get_close_matches(key, known, 1)
            hint = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(known)}."
            raise DetectionError(f"{f'{place}.{key}'.lstrip('.')} has no effect. {hint}")
