"""What MMDetection needs to run safely on current Python and torch, with no compiled mmcv.

Import this before `mmdet`. A package's `__init__` is the place: it also runs in data-loader workers.
"""

import importlib.machinery
import importlib.util
import pickle
import pkgutil
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.logging import HistoryBuffer
from mmengine.runner import CheckpointLoader

from detection import roi_align
from detection.deploy.weights import read_safetensors
from detection.errors import DetectionError
from detection.runtime.suppression import nms


def _nms(boxes: torch.Tensor, scores: torch.Tensor, iou_threshold: float, offset: int) -> torch.Tensor:
    corners = boxes.detach().float().cpu().numpy() + np.array([0, 0, offset, offset], np.float32)
    kept = nms(corners, scores.detach().float().cpu().numpy(), iou_threshold)
    return torch.from_numpy(kept).to(boxes.device)


class _CompiledOps(types.ModuleType):
    """Stands in for `mmcv._ext`. mmcv looks up every op on import, though few detectors call any."""

    nms = staticmethod(_nms)
    roi_align_forward = staticmethod(roi_align.forward)
    roi_align_backward = staticmethod(roi_align.backward)

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("__"):
            raise AttributeError(name)

        def unavailable(*args: object, **kwargs: object) -> None:
            raise DetectionError(
                f"This model uses the compiled op '{name}'. Install mmcv in place of mmcv-lite."
            )

        return unavailable


def _history_statistic(owner: object, name: str) -> object:
    """The one use of `getattr` in an MMEngine checkpoint. The real one would let a file run code."""
    if owner is not HistoryBuffer or name not in ("min", "max", "current", "mean"):
        raise pickle.UnpicklingError(f"getattr of {name}")
    return getattr(HistoryBuffer, name)


_PLAIN_DATA: list[Any] = [
    HistoryBuffer,
    (_history_statistic, "builtins.getattr"),
    np.ndarray,
    np.dtype,
    *{type(np.dtype(code)) for code in "?bBhiIlqefd"},
    *(
        (rebuild, f"numpy.{core}.multiarray.{rebuild.__name__}")
        for rebuild in (np._core.multiarray._reconstruct, np._core.multiarray.scalar)  # type: ignore[attr-defined]
        for core in ("core", "_core")  # as NumPy 1 and NumPy 2 name it
    ),
]


def read_checkpoint(filename: str | Path, map_location: Any = "cpu") -> dict[str, Any]:
    """Read a local checkpoint or safetensors file without running anything that it holds."""
    path = Path(filename).expanduser()
    if not path.is_file():
        raise DetectionError(f"{filename}: no such weights file.")
    if path.suffix == ".safetensors":
        return read_safetensors(path)
    try:
        with torch.serialization.safe_globals(_PLAIN_DATA):
            checkpoint = torch.load(path, map_location=map_location, weights_only=True)
    except Exception as error:  # torch has no one type for a damaged file
        raise DetectionError(
            f"{path} is damaged, or holds pickled objects that could run code. "
            "Only plain checkpoints, state dicts and safetensors are loaded."
        ) from error
    if not isinstance(checkpoint, dict):
        raise DetectionError(f"{path} holds a {type(checkpoint).__name__}, not a checkpoint or state dict.")
    if "state_dict" not in checkpoint:  # a bare state dict; hooks expect a checkpoint
        return {"state_dict": checkpoint, "meta": {}}
    # Runner.resume and DetInferencer would execute these texts.
    for holder in (checkpoint.get("meta", {}), checkpoint.get("message_hub", {}).get("runtime_info", {})):
        holder.pop("config", None)
        holder.pop("cfg", None)
    return checkpoint


if not hasattr(pkgutil, "find_loader"):  # gone in Python 3.14; mmengine only compares its result with None
    vars(pkgutil)["find_loader"] = importlib.util.find_spec

if importlib.util.find_spec("mmcv._ext") is None:
    sys.modules["mmcv._ext"] = _CompiledOps("mmcv._ext")
    sys.modules["mmcv._ext"].__spec__ = importlib.machinery.ModuleSpec("mmcv._ext", loader=None)

# Each of MMEngine's own loaders, local or remote, unpickles whatever it is given.
_SCHEMES = [r"(\S+\:)?s3://", r"(\S+\:)?petrel://"] + [
    f"{name}://"
    for name in ("http", "https", "pavi", "modelzoo", "torchvision", "open-mmlab", "openmmlab", "mmcls")
]


@CheckpointLoader.register_scheme(prefixes=["", *_SCHEMES], force=True)
def load_from_local(filename: str, map_location: Any) -> dict[str, Any]:
    """MMEngine's log takes the backend's name from this function's."""
    return read_checkpoint(filename, map_location)
