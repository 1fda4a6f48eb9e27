"""From the files that a user names to a config and a trained detector."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from pprint import pformat
from typing import Any

import numpy as np
from mmdet.registry import DATASETS, MODELS
from mmengine.config import Config
from mmengine.registry import init_default_scope
from torch import nn

from detection.compat import read_checkpoint
from detection.datasets.base import framing_step, gives_bgr, is_step, steps_of
from detection.datasets.transforms import FrameImage
from detection.engine.config_keys import check_config
from detection.errors import DetectionError
from detection.labels import LabelledPicture
from detection.models.yolov5_import import from_yolov5, is_yolov5


class PlainConfig(Config):
    """MMEngine formats a config with yapf at each log, dump and checkpoint, which takes seconds a run."""

    @classmethod
    def of(cls, config: Config) -> "PlainConfig":
        """A copy that shares nothing with it."""
        return cls(config.to_dict(), cfg_text=config.text, filename=config.filename)

    @property
    def pretty_text(self) -> str:
        return "".join(
            f"{key} = {pformat(value, width=110, sort_dicts=False)}\n"
            for key, value in self.to_dict().items()
        )


def load_config(path: str | Path, options: Mapping[str, Any] | None = None) -> Config:
    """Read a config and apply `options` (dotted keys). `work_dir` defaults to work_dirs/FOLDER/NAME.

    The entries of `pictures`, such as a folder or a tile size, go to every `Pictures` data set.
    An entry that would have no effect is an error.

    Example: ``load_config("configs/magnet/student.py", {"pictures.folder": "data"})``
    """
    path = Path(path)
    if not path.is_file():
        raise DetectionError(f"{path}: no such config file.")
    try:
        config = Config.fromfile(path)
        config.merge_from_dict(dict(options or {}))
    except Exception as error:  # a config is a program, and can raise anything
        cause = " ".join(str(error.__context__ or error).split())
        raise DetectionError(f"{path} cannot be read as a config: {cause}") from error
    check_config(config, path, options or {})
    config.setdefault("work_dir", str(Path("work_dirs", path.resolve().parent.name, path.stem)))
    if shared := config.get("pictures"):
        _share(
            shared, list(image_datasets([config.get(f"{n}_dataloader") for n in ("train", "val", "test")]))
        )
    return config


def _share(settings: Mapping[str, Any], datasets: list[Any]) -> None:
    """`tile_size` and `framing` belong to the data sets' framing steps, and the rest to themselves."""
    own = {key: value for key, value in settings.items() if key not in ("tile_size", "framing")}
    framing = {
        **settings.get("framing", {}),
        **{key: settings[key] for key in {"tile_size"} & settings.keys()},
    }
    framers = [step for step in steps_of(datasets) if is_step(step, FrameImage)]
    if not datasets or (framing and not framers):
        raise DetectionError(
            f"pictures.{next(iter(settings))} has no effect: this config does not frame a folder of images. "
            "For labelled B-scans, use bscans/stages.py."
        )
    for dataset in datasets:
        dataset.update(own)
    for step in framers:
        step.update(framing)


def image_datasets(settings: Any) -> Iterator[Any]:
    """The settings of each `Pictures` data set in a part of a config, however deeply it is wrapped."""
    if isinstance(settings, Mapping) and settings.get("type") == "Pictures":
        yield settings
    elif isinstance(settings, Mapping | list | tuple):
        for part in settings.values() if isinstance(settings, Mapping) else settings:
            yield from image_datasets(part)


def load_weights(model: nn.Module, path: str | Path) -> tuple[str, ...]:
    """Load weights that must fit `model` exactly, and return the class names saved with them, if any.

    A training checkpoint gives its averaged weights. A `yolov5` state dict is converted, and so is
    whatever the model's own `convert_weights` knows.
    """
    checkpoint = read_checkpoint(path)
    state = checkpoint["state_dict"]
    if is_yolov5(state):
        state = from_yolov5(state, model)
    if callable(convert := getattr(model, "convert_weights", None)):
        state = convert(state)
    wanted = model.state_dict()
    misfits = [name for name, t in wanted.items() if getattr(state.get(name), "shape", None) != t.shape]
    if misfits := misfits + [name for name in state if name not in wanted]:
        raise DetectionError(
            f"{path} does not fit the config's model: {len(misfits)} tensors differ, first {misfits[0]}."
        )
    model.load_state_dict(state)
    return tuple(checkpoint.get("meta", {}).get("dataset_meta", {}).get("classes", ()))


def build_detector(config: Config) -> Any:
    """The config's model, untrained."""
    init_default_scope("mmdet")
    return MODELS.build(config.model)


def build_dataset(config: Config, loader: str, **options: Any) -> Any:
    """The data set of the config's `loader`: "train", "val" or "test"."""
    init_default_scope("mmdet")
    if not (settings := dataset_settings(config, loader)):
        raise DetectionError(f"The config has no {loader}_dataloader.dataset.")
    return DATASETS.build({**settings, **options})


def dataset_settings(config: Config, loader: str) -> dict[str, Any]:
    return (config.to_dict().get(f"{loader}_dataloader") or {}).get("dataset") or {}


def padding_colour(config: Config) -> Any:
    """The data preprocessor pads with zeros after it has subtracted the mean."""
    return config.model.get("data_preprocessor", {}).get("mean") or 0


def load_detector(config: Config, path: str | Path) -> tuple[Any, tuple[str, ...]]:
    """The config's model with these weights, in evaluation mode, and the saved class names."""
    model = build_detector(config)
    classes = load_weights(model, path)
    return model.eval(), classes


def scored_settings(config: Config) -> dict[str, Any]:
    """The data set whose pipeline says how a file is to reach the model."""
    return next(filter(None, (dataset_settings(config, loader) for loader in ("test", "val", "train"))), {})


def displayed(config: Config, pixels: np.ndarray) -> np.ndarray:
    """An item's pixels as RGB. An application's own channels are no colours, so the first is grey."""
    framer = framing_step(settings := scored_settings(config))
    if (framer and framer.card_fields().get("preprocessing")) or config.get("model_card", {}).get(
        "preprocessing"
    ):
        return pixels[..., :1].repeat(3, 2)
    return pixels[..., ::-1] if gives_bgr(settings) else pixels


def located(path: Path, packaged: Sequence[Path]) -> Path:
    """The file, or else the one of that name in the first of the folders `packaged` that has one."""
    for folder in () if path.exists() else packaged:
        if (folder / path).is_file():
            print(f"Using the packaged {folder / path}", file=sys.stderr)
            return folder / path
    return path


def training_images(config: Config) -> list[LabelledPicture]:
    """The image files of every `Pictures` data set that the config trains on, if its folder is here."""
    init_default_scope("mmdet")
    datasets = [
        DATASETS.build(d)
        for d in image_datasets(dataset_settings(config, "train"))
        if Path(d["folder"]).is_dir()
    ]
    return [image for dataset in datasets for image in dataset.label_set.part(dataset.split)]
