"""Pruning whole channels, so that the network really is smaller and faster."""

import warnings
from typing import Any

import torch
from mmdet.registry import MODELS
from torch import Tensor, nn

from detection.errors import DetectionError
from detection.models.detector import YOLOv5

_PROBE_SIDE_PX = 64


@MODELS.register_module()
class PrunedYOLOv5(YOLOv5):
    """The detector that the other arguments describe, less `pruning_rate` of its channels.

    The rate alone fixes every shape, so a config and plain tensors are all that a pruned model needs.
    Weights of the unpruned detector are pruned as they are loaded.
    """

    def __init__(self, pruning_rate: float, frozen_through: str | None = None, **detector: Any) -> None:
        super().__init__(**detector)
        self.pruning_rate, self._unpruned = pruning_rate, detector
        prune(self, pruning_rate)
        self.freeze_through(frozen_through)

    def convert_weights(self, state: dict[str, Tensor]) -> dict[str, Tensor]:
        if _fits(self, state):
            return state
        head = dict(self._unpruned["bbox_head"])
        if (bias := state.get("bbox_head.outputs.0.bias")) is not None:  # it may have learnt other classes
            head["num_classes"] = len(bias) // self.bbox_head.anchors.shape[1] - 5
        with torch.random.fork_rng(devices=[]):
            whole = YOLOv5(**{**self._unpruned, "bbox_head": head})
        if not _fits(whole, state):
            raise DetectionError(
                f"The weights fit this model neither unpruned nor pruned at the rate {self.pruning_rate}."
            )
        whole.load_state_dict(state)
        prune(whole, self.pruning_rate)
        return whole.state_dict()


def _fits(model: nn.Module, state: dict[str, Tensor]) -> bool:
    """Whatever the number of classes."""
    body = {name: t.shape for name, t in model.state_dict().items() if not name.startswith("bbox_head.")}
    return all(name in state and state[name].shape == shape for name, shape in body.items())


def prune(detector: Any, rate: float) -> None:
    """Remove `rate` of each layer's output channels, bar the first layer's and the head's.

    Those whose kernels have the least L2 norm go. Layers that are added or multiplied lose the same channels.
    """
    import torch_pruning  # late: only pruned models need it

    if not 0 <= rate < 1:
        raise DetectionError(f"The pruning rate is {rate}, but must be at least 0 and under 1.")
    first = next(m for m in detector.modules() if isinstance(m, nn.Conv2d))
    kept = [first, *(m for m in detector.bbox_head.modules() if isinstance(m, nn.Conv2d))]
    was_training = detector.training
    # The graph is read from autograd. A fusion's weights, one for each map, must not pass for channels.
    for module in detector.modules():
        for parameter in module.parameters(recurse=False):
            parameter.requires_grad_(isinstance(module, (nn.Conv2d, nn.BatchNorm2d)))
    with torch.enable_grad(), warnings.catch_warnings(action="ignore"):
        graph = torch_pruning.DependencyGraph().build_dependency(
            detector, first.weight.new_zeros(1, 3, _PROBE_SIDE_PX, _PROBE_SIDE_PX), verbose=False
        )
    # Every choice is made first, since a cut changes the norms of the layers after it.
    cuts = [(group[0].dep, _weakest(graph, group, rate)) for group in graph.get_all_groups(kept)]
    for root, channels in cuts:
        if channels:
            graph.get_pruning_group(root.target.module, root.handler, channels).prune()
    detector.requires_grad_(True).train(was_training)
    detector.to(memory_format=torch.channels_last)


def _weakest(graph: Any, group: Any, rate: float) -> list[int]:
    """Of the channels that a group of coupled layers shares."""
    squares = torch.zeros(len(group[0].idxs))
    least = 2  # torch-pruning takes a layer of one channel for a depthwise one
    for member in group:
        layer = member.dep.target.module
        if isinstance(layer, nn.Conv2d) and layer.kernel_size == (1, 1) and layer.stride != (1, 1):
            least = 8  # with fewer inputs, torch 2.13 corrupts memory in this layer's backward pass on a CPU
        if isinstance(layer, nn.Conv2d) and graph.is_out_channel_pruning_fn(member.dep.handler):
            kernels = layer.weight.detach()[member.idxs].flatten(1).cpu()
            squares.index_add_(0, torch.tensor(member.root_idxs), kernels.square().sum(1))
    count = min(round(rate * len(squares)), max(len(squares) - least, 0))
    return sorted(squares.argsort(stable=True)[:count].tolist())
