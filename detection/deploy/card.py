"""A model's card, from its config."""

from typing import Any

from mmengine.config import Config
from torch import nn

from detection.datasets.base import framing_step
from detection.engine.config_keys import CARD_KEYS
from detection.engine.loading import dataset_settings
from detection.errors import DetectionError, check_keys
from detection.models.heads.yolov5 import YOLOv5Head
from detection.runtime import ModelCard
from detection.runtime.framing import Framing

#: For a config that neither gives a threshold nor chooses one.
USUAL_THRESHOLD = 0.25


def make_card(config: Config, head: nn.Module, trained_classes: tuple[str, ...]) -> ModelCard:
    """The config's `model_card`, completed from the weights and from the pipeline that validates them."""
    if not isinstance(head, YOLOv5Head):
        raise DetectionError(f"Only detectors with a YOLOv5Head can be exported, not {type(head).__name__}.")
    given, validated = config.to_dict().get("model_card", {}), _validated_fields(config)
    check_keys("model_card", given, CARD_KEYS)
    fields: dict[str, Any] = {
        "classes": trained_classes,
        "score_threshold": USUAL_THRESHOLD,
        "trained_on": "Not stated.",
    }
    fields |= validated | given
    if "tile_size" not in fields:
        raise DetectionError("Set model_card.tile_size, or put a FrameImage step in the test pipeline.")
    try:
        fields["tile_size"] = tuple(fields["tile_size"])
        if isinstance(fields.get("framing"), dict):
            fields["framing"] = Framing(**fields["framing"])
        card = ModelCard(
            **fields,
            suppression=head.suppression,
            stride=max(head.strides),
            mirrors=config.get("mirrors", ()),
        )
        card.to_json()
    except TypeError as error:
        raise DetectionError(f"The config's model_card is wrong: {error}") from error
    if card.mirrors and head.strides != (card.stride // 4, card.stride // 2, card.stride):
        raise DetectionError(
            f"mirrors needs three levels, each twice as coarse as the last, not {head.strides}."
        )
    for name, value in validated.items():
        if fields[name] != (fields[name] | value if isinstance(value, dict) else value):
            raise DetectionError(f"model_card's {name} is {fields[name]}, but validation's is {value}.")
    if len(card.classes) != head.num_classes:
        raise DetectionError(
            f"model_card names {len(card.classes)} classes; the model has {head.num_classes}."
        )
    if trained_classes and tuple(card.classes) != trained_classes:
        raise DetectionError(f"model_card names {card.classes}, but the weights learned {trained_classes}.")
    return card


def _validated_fields(config: Config) -> dict[str, Any]:
    steps = filter(None, (framing_step(dataset_settings(config, loader)) for loader in ("val", "test")))
    first, *others = [step.card_fields() for step in steps] or [{}]
    if any(other != first for other in others):
        raise DetectionError(
            "The validation and test pipelines frame images differently, and a model has one way."
        )
    return first
