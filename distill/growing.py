"""Starting a wide detector from a narrow one's weights, so that it begins with all that the other knows."""

import re
from collections.abc import Iterator

import torch
from mmdet.registry import MODELS
from torch import Tensor

from detection.errors import DetectionError
from detection.models.detector import YOLOv5

State = dict[str, Tensor]

#: The layers whose maps each node of the neck joins, in order. MDFPN adds a third after them.
_JOINED = {
    "top_down4": ("neck.reduce5", "backbone.stages.2.1.merge"),
    "out3": ("neck.reduce4", "backbone.stages.1.1.merge"),
    "out4": ("neck.down3", "neck.reduce4"),
    "out5": ("neck.down4", "neck.reduce5"),
}
#: What C3CSFM multiplies a map by while its three gates are half open.
_IDLE_GATES = (1 + 1 / 2) * (1 + 1 / 4)
#: The tensors that C3CSFM and MDFPN add to a plain YOLOv5.
_ADDED = re.compile(r"_gate\.|\.weights$")


@MODELS.register_module()
class GrownYOLOv5(YOLOv5):
    """Also loads a plain YOLOv5 of the same depth and classes that is nowhere wider.

    Its channels become the first of each layer, and take nothing from the new ones at first. With ReLU in
    both, the outputs are then the same, even if this one has C3CSFM and MDFPN. The weights fit `YOLOv5`.
    """

    def convert_weights(self, state: State) -> State:
        wide = {name: t.detach().cpu().clone() for name, t in self.state_dict().items()}
        if wide.keys() == state.keys() and all(t.shape == state[name].shape for name, t in wide.items()):
            return state
        # MDFPN wraps each node's block, which is all that the plain neck has there.
        by_plain_name = {name.replace(".block.", "."): t for name, t in wide.items()}
        _check(state, by_plain_name)
        for name, tensor in state.items():
            _embed(name, tensor, state, by_plain_name)
        for name, tensor in wide.items():
            if re.search(r"gate\.(mlp\.2|rows|columns)\.", name):
                tensor.zero_()
            elif re.search(r"merge\.bn\.(weight|bias)", name) and _is_gated(name.split(".merge")[0], wide):
                tensor /= _IDLE_GATES
            elif match := re.fullmatch(r"(.*)\.block\.(entry|bypass)\.conv\.weight", name):
                tensor *= len(wide[f"{match[1]}.weights"])  # a fusion gives each map an equal share
        return wide


def _is_gated(block: str, state: State) -> bool:
    return f"{block}.spatial_gate.rows.weight" in state


def _check(narrow: State, wide: State) -> None:
    added = [name for name in wide if name not in narrow and not _ADDED.search(name)]
    misfits = [
        name
        for name, t in narrow.items()
        if name not in wide
        or _ADDED.search(name)
        or any(own > room for own, room in zip(t.shape, wide[name].shape, strict=True))
        or t.shape[2:] != wide[name].shape[2:]
        or (name.startswith("bbox_head.") and len(t) != len(wide[name]))
    ]
    if misfits + added:
        raise DetectionError(
            "Only a plain YOLOv5 of the same depth and classes, and nowhere wider, can be grown. "
            f"These weights differ at {(misfits + added)[0]}."
        )


def _embed(name: str, tensor: Tensor, narrow: State, wide: State) -> None:
    if tensor.ndim != 4:
        wide[name][tuple(map(slice, tensor.shape))] = tensor
        return
    columns, start = [], 0
    for source in _sources(name):
        columns.append(start + torch.arange(len(narrow[f"{source}.conv.weight"])))
        start += len(wide[f"{source}.conv.weight"])
    rows = wide[name][: len(tensor)].zero_()
    rows[:, torch.cat(columns) if columns else slice(tensor.shape[1])] = tensor.float()


def _sources(name: str) -> Iterator[str]:
    """The layers whose maps this kernel reads side by side. None if it reads a single map."""
    if name == "backbone.pooling.merge.conv.weight":
        yield from ["backbone.pooling.entry"] * 4
    elif match := re.fullmatch(r"(.*)\.merge\.conv\.weight", name):
        yield from (f"{match[1]}.entry", f"{match[1]}.bypass")
    elif match := re.fullmatch(r"neck\.(\w+)\.(entry|bypass)\.conv\.weight", name):
        yield from _JOINED[match[1]]
