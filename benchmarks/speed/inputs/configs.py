"""Configs of our trainer that match the peer's networks and augmentation."""

import json
from pathlib import Path
from typing import Any

from benchmarks.speed.bench import ROOT
from benchmarks.speed.inputs.parts import CLASSES

#: Like Ultralytics' defaults: a mosaic every time, then scaling, a shift, a flip and a change of colour.
_AUGMENTATIONS = [
    {"type": "RandomTile", "mosaic": 1, "scale": 0.5, "shift": 0.1, "flip_x": 0.5},
    {"type": "RandomExposure", "brightness": 0.4, "colour": 0.1},
]


def yolov5_config(path: Path, width: float, *bases: str, **settings: Any) -> Path:
    """YOLOv5 at the depth of its `n` and `s` scales, with our default schedule."""
    inherited = [str(ROOT / "configs" / "_base_" / f"{name}.py") for name in ("yolov5", "schedule", *bases)]
    model = {"backbone": {"scale": (0.33, width)}, "bbox_head": {"num_classes": len(CLASSES)}}
    settings["model"] = model | settings.get("model", {})
    unused = dict.fromkeys(
        f"{loop}_{part}" for loop in ("val", "test") for part in ("cfg", "dataloader", "evaluator")
    )
    path.write_text(json.dumps({"_base_": inherited, **unused, **settings}), "utf-8")
    return path


def pictures_loader(folder: Path, side_px: int, batch: int) -> dict[str, Any]:
    loading = [
        {"type": "LoadImageFromFile"},
        {"type": "LoadAnnotations"},
        {"type": "FrameImage", "tile_size": (side_px, side_px)},
    ]
    pipeline = [*loading, *_AUGMENTATIONS, {"type": "PackDetInputs"}]
    return {
        "batch_size": batch,
        "dataset": {"type": "Pictures", "folder": str(folder), "split": "train", "pipeline": pipeline},
    }
