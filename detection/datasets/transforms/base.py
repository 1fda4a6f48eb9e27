"""What our augmentations share: MMDetection's results as pixels and boxes, and their settings' ranges."""

from abc import abstractmethod
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from mmdet.structures.bbox import HorizontalBoxes

from detection.datasets.samples import item_rng
from detection.datasets.transforms.geometric import BoxedImage
from detection.errors import DetectionError


@dataclass(frozen=True)
class Augmentation:
    """A random step whose numeric settings lie from 0 to 1, bar the `unbounded` ones."""

    unbounded: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            is_free = name in self.unbounded
            if name != "flaws" and (np.min(value) < 0 or (np.max(value) > 1 and not is_free)):
                rule = "0 or more" if is_free else "from 0 to 1"
                raise DetectionError(f"{type(self).__name__}'s {name} is {value}, but must be {rule}.")

    @abstractmethod
    def apply(self, image: BoxedImage, results: dict, rng: np.random.Generator) -> BoxedImage | None:
        """The changed image, or None to leave it as it is."""

    def __call__(self, results: dict) -> dict:
        if "gt_bboxes" not in results or "gt_masks" in results or results["img"].dtype != np.uint8:
            raise DetectionError(
                f"{type(self).__name__} needs 8-bit pixels and boxes, with no masks: "
                "put it after LoadImageFromFile and LoadAnnotations."
            )
        if changed := self.apply(boxed_image(results), results, item_rng()):
            results.update(
                img=changed.pixels,
                img_shape=changed.pixels.shape[:2],
                gt_bboxes=HorizontalBoxes(torch.from_numpy(changed.boxes.astype(np.float32)), clone=False),
                gt_bboxes_labels=changed.labels,
                gt_ignore_flags=np.zeros(len(changed.labels), bool),
            )
        return results

    def supply(self, results: dict) -> Any:
        """The data set's other images."""
        if "supply" not in results:
            raise DetectionError(f"{type(self).__name__} takes other images from a `Pictures` data set.")
        return results["supply"]


def boxed_image(results: dict) -> BoxedImage:
    """The pixels, which are not copied, with the boxes that are not flagged as ignored."""
    boxes, labels = results["gt_bboxes"], results["gt_bboxes_labels"]
    boxes = boxes if isinstance(boxes, np.ndarray) else boxes.tensor.numpy()
    kept = ~np.asarray(results.get("gt_ignore_flags", np.zeros(len(labels))), bool)
    return BoxedImage(np.ascontiguousarray(results["img"]), boxes[kept], labels[kept])


def random_factor(spread: float, rng: np.random.Generator) -> float:
    """Multiplies or divides by up to 1 + `spread`."""
    return (1 + spread) ** rng.uniform(-1, 1)
