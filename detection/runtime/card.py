"""The model card: all that the use of a model needs, stored as JSON inside its ONNX file."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from detection.errors import DetectionError
from detection.runtime.familiarity import Familiarity
from detection.runtime.framing import Framing
from detection.runtime.mirrors import AXES
from detection.runtime.suppression import Suppression

#: 2 added `mirrors`, `doubtful` and `familiarity`. A file of version 1 holds any mirrors in its network.
FORMAT_VERSION = 2
METADATA_KEY = "model_card"


@dataclass(frozen=True)
class ModelCard:
    """`tile_size` is the (height, width) trained on, and an image's sides are multiples of `stride`.

    `preprocessing` belongs to the application: it says how that makes images for this model.
    `framing` says how an image file becomes tiles, if the model learnt from such files.
    `harmless` are the classes that are no reason to reject a part, such as the part itself.
    With `second_look`, a tile with a box is seen again mirrored, and the two scores are averaged.
    A tile whose best score is `doubtful` (from, to) is averaged with its `mirrors`: "x", "y" or "xy".
    `familiarity` says which images are like those that the model learnt from.
    """

    classes: tuple[str, ...]
    tile_size: tuple[int, int]
    score_threshold: float
    trained_on: str
    preprocessing: dict[str, Any] = field(default_factory=dict)
    suppression: Suppression = field(default_factory=Suppression)
    stride: int = 32
    framing: Framing | None = None
    harmless: tuple[str, ...] = ()
    second_look: bool = False
    mirrors: tuple[str, ...] = ()
    doubtful: tuple[float, float] = (0.0, 1.0)
    familiarity: Familiarity | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if len(self.tile_size) != 2 or any(side <= 0 or side % self.stride for side in self.tile_size):
            raise DetectionError(
                f"tile_size is {self.tile_size}, but must be (height, width) in multiples of {self.stride}."
            )
        if unknown := set(self.harmless) - set(self.classes):
            raise DetectionError(f"harmless names {min(unknown)}, but the classes are {self.classes}.")
        if isinstance(self.mirrors, str) or not set(self.mirrors) <= set(AXES):
            raise DetectionError(f"mirrors is {self.mirrors}, but must list some of {', '.join(AXES)}.")
        if not self.mirrors and tuple(self.doubtful) != ModelCard.doubtful:
            raise DetectionError("model_card.doubtful has no effect without mirrors.")
        if not 0 <= self.score_threshold <= 1:
            raise DetectionError(f"score_threshold is {self.score_threshold}, but must lie from 0 to 1.")

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "ModelCard":
        fields = json.loads(text)
        if (version := fields["format_version"]) > FORMAT_VERSION:
            raise DetectionError(
                f"It has model format {version} and this program reads {FORMAT_VERSION}: upgrade the program."
            )
        del fields["format_version"]
        fields |= {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
        fields["suppression"] = Suppression(**fields["suppression"])
        fields["framing"] = Framing(**fields["framing"]) if fields.get("framing") else None
        fields["familiarity"] = Familiarity(**fields["familiarity"]) if fields.get("familiarity") else None
        return cls(**fields)
