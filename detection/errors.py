"""Faults in what a user supplied, worded to be shown without a traceback."""


class DetectionError(Exception):
    """A config, a data set or a weights file cannot be used as it is."""


class ModelFileError(DetectionError):
    """A model file is missing, foreign or newer than this program."""


class ImageError(DetectionError):
    """A picture file cannot be decoded."""


class LabelError(DetectionError):
    """Labelled pictures cannot be used. Each of `faults` names a file and what is wrong with it."""

    def __init__(self, *faults: str) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        heading = [f"{len(self.faults)} faults in the labelled pictures:"] * (len(self.faults) > 1)
        return "\n  ".join([*heading, *self.faults])
