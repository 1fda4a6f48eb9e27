"""Faults in what a user supplied, worded to be shown without a traceback."""


class DetectionError(Exception):
    """A config, a data set or a weights file cannot be used as it is."""


class ModelFileError(DetectionError):
    """A model file is missing, foreign or newer than this program."""
