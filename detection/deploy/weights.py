"""Trainable weights as half-precision safetensors."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from detection.errors import DetectionError

FORMAT_VERSION = 1
_METADATA_KEY = "detection_weights"


def write_safetensors(state: Mapping[str, torch.Tensor], path: Path, classes: Sequence[str] = ()) -> None:
    """Store the kernels in fp16. The rest is small, and a batch norm's variance can overflow fp16."""
    tensors = {name: (t.half() if t.ndim == 4 else t).contiguous() for name, t in state.items()}
    header = {"format_version": FORMAT_VERSION, "classes": list(classes)}
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file(tensors, path, metadata={_METADATA_KEY: json.dumps(header)})


def read_safetensors(path: Path) -> dict[str, Any]:
    """Read any safetensors file in the form of an MMEngine checkpoint."""
    try:
        with safe_open(path, framework="pt") as file:
            header = json.loads((file.metadata() or {}).get(_METADATA_KEY, "{}"))
            state = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
    except SafetensorError as error:
        raise DetectionError(f"{path} is not a readable safetensors file: {error}") from error
    if header.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise DetectionError(f"{path} has weights format {header['format_version']}: upgrade to read it.")
    meta = {"dataset_meta": {"classes": tuple(header["classes"])}} if header.get("classes") else {}
    return {"state_dict": state, "meta": meta}
