"""The data set of labelled image files."""

import logging
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
from mmcv.transforms import LoadImageFromFile
from mmdet.datasets import BaseDetDataset
from mmdet.datasets.transforms import LoadAnnotations
from mmdet.registry import DATASETS
from mmengine.dataset import Compose
from mmengine.logging import print_log

from detection.datasets.base import is_step
from detection.datasets.supply import ImageSupply
from detection.datasets.transforms import FrameImage, PaintFlaws, RandomTile
from detection.errors import DetectionError
from detection.labels import LabelSet, read_labels, split_labels
from detection.labels.source import folded
from detection.runtime.pictures import read_picture

#: With weights, the lightest image has this many items, so that rounding hardly moves any share.
_LEAST_REPEATS = 8


@DATASETS.register_module()
class Pictures(BaseDetDataset):
    """One `split` of a `folder` that `read_labels` can read, through a `pipeline` of transforms.

    An image is an item, or several in proportion to its weight: its rarest class's count of images to the
    power of -`balance`, with the negatives as a class, or as `negative_share` of all. `classes`, `rename`
    and `drop` are `read_labels`'. What the leading loaders and `FrameImage` make is kept, up to `cache_mb`.

    Example::

        dict(type="Pictures", folder="data", split="val", pipeline=[
            dict(type="LoadImageFromFile"), dict(type="FrameImage", tile_size=(256, 256)),
            dict(type="PackDetInputs")])
    """

    def __init__(
        self,
        folder: str,
        split: str,
        pipeline: Sequence[Any],
        balance: float = 0.0,
        negative_share: float | None = None,
        classes: Sequence[str] = (),
        rename: Mapping[str, str] | None = None,
        drop: Sequence[str] = (),
        cache_mb: float = 2000,
        indices: int | Sequence[int] | None = None,
        test_mode: bool = False,
        lazy_init: bool = False,
    ) -> None:
        if balance < 0 or not 0 <= (negative_share or 0) <= 1:
            raise DetectionError("balance must be 0 or more, and negative_share from 0 to 1.")
        if pipeline and not is_step(pipeline[0], LoadImageFromFile):
            Compose(pipeline)  # a misspelt step is the likelier cause
            raise DetectionError("The pipeline of `Pictures` must begin with LoadImageFromFile.")
        self.folder, self.split, self.balance, self.negative_share = folder, split, balance, negative_share
        self.rename, self.drop, self.cache_mb = rename, drop, cache_mb
        self.label_set = LabelSet(tuple(classes), ())
        super().__init__(
            pipeline=pipeline, indices=indices, test_mode=test_mode, lazy_init=lazy_init, serialize_data=False
        )

    @property
    def metainfo(self) -> dict[str, Any]:
        return {"classes": self.label_set.classes}

    def load_data_list(self) -> list[dict]:
        labels = read_labels(self.folder, classes=self.label_set.classes, rename=self.rename, drop=self.drop)
        if not labels.part("train") and not labels.part("val"):
            labels = split_labels(labels)
            print_log(f"{self.folder} has no split, so it is split as `gpr dataset` would.", "current")
        self.label_set = labels
        if not (images := labels.part(self.split)):
            raise DetectionError(
                f"{self.folder} has no images in the split '{self.split}'. `gpr dataset` makes splits."
            )
        infos = [
            {
                "img_id": number + 1 if image.coco_id is None else image.coco_id,
                "img_path": str(image.path),
                "height": image.height,
                "width": image.width,
                "instances": [
                    {"bbox": list(mark.box), "bbox_label": int(label), "ignore_flag": 0}
                    for mark, label in zip(image.marks, labels.labels(image), strict=True)
                ],
                "number": number,
                "group": image.group or image.name,
            }
            for number, image in enumerate(images)
        ]
        numbers = np.repeat(np.arange(len(images)), self._repeats(labels.presence(images)))
        steps = self.pipeline.transforms
        fixed = list(
            takewhile(lambda s: isinstance(s, LoadImageFromFile | LoadAnnotations | FrameImage), steps)
        )
        self.supply = ImageSupply(labels, images, infos, numbers, _with_own_decoder(fixed), self.cache_mb)
        self._random_steps = Compose(steps[len(fixed) :])
        self._warn_of_unpainted(steps)
        return [infos[number] for number in numbers]

    def get_data_info(self, idx: int) -> dict:
        self.full_init()
        return {**self.data_list[idx], "sample_idx": idx % len(self.data_list)}

    def prepare_data(self, idx: int) -> Any:
        info, steps = self.get_data_info(idx), self._random_steps.transforms
        # RandomTile only reads its image, and a large one takes longer to copy than to train on.
        results = self.supply.results(info["number"], copy=not (steps and isinstance(steps[0], RandomTile)))
        results["sample_idx"] = info["sample_idx"]
        item = self._random_steps(results)
        if item and "data_samples" in item:  # what the metrics need, whatever the pipeline's meta_keys
            known = {
                key: results[key] for key in ("instances", "group", "tiling", "origin") if key in results
            }
            item["data_samples"].set_metainfo({} if "random_tile" in results else known)
        return item

    def _repeats(self, shown: np.ndarray) -> np.ndarray:
        weights = (shown * np.maximum(shown.sum(0), 1.0) ** -self.balance).max(1)
        is_negative = shown[:, -1]
        if self.negative_share is not None and 0 < is_negative.sum() < len(shown):
            weights *= (1 - self.negative_share) / weights[~is_negative].sum()
            weights[is_negative] = self.negative_share / is_negative.sum()
        weights /= weights[weights > 0].min()
        return np.round(weights * (_LEAST_REPEATS if weights.max() > 1 else 1)).astype(int)

    def _warn_of_unpainted(self, steps: Sequence[Any]) -> None:
        own = set(map(folded, self.label_set.classes))
        painted = [name for step in steps if isinstance(step, PaintFlaws) for name, _ in step.flaws]
        if absent := [name for name in painted if folded(name) not in own]:
            print_log(f"The data has no class {', '.join(absent)} to paint.", "current", logging.WARNING)


def _with_own_decoder(steps: list[Any]) -> Compose:
    """A plain `LoadImageFromFile` decodes as the deployed model will. OpenCV turns 12 bits nearly black."""
    is_levelled = any(isinstance(step, FrameImage) and step.framing.levelled for step in steps)
    plain = vars(LoadImageFromFile())
    return Compose([_Decoder(is_levelled) if vars(step) == plain else step for step in steps])


class _Decoder:
    def __init__(self, any_exposure: bool) -> None:
        self.any_exposure = any_exposure

    def __call__(self, results: dict) -> dict:
        bgr = read_picture(results["img_path"], self.any_exposure)[..., ::-1]
        return results | {"img": bgr, "img_shape": bgr.shape[:2], "ori_shape": bgr.shape[:2]}
