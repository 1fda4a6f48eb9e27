"""Labelled images: reading the common formats, checking, splitting and writing them. It needs no torch."""

from detection.errors import LabelError
from detection.labels.model import LabelledPicture, LabelSet, Mark
from detection.labels.reading import FORMATS, read_labels
from detection.labels.splitting import split_labels
from detection.labels.writing import write_dataset

__all__ = [
    "FORMATS",
    "LabelError",
    "LabelSet",
    "LabelledPicture",
    "Mark",
    "read_labels",
    "split_labels",
    "write_dataset",
]
