"""A ResNet that starts from what it learnt on ImageNet."""

from pathlib import Path
from typing import Any

from mmdet.models.backbones import ResNet
from mmdet.registry import MODELS

from detection.compat import read_checkpoint
from detection.errors import DetectionError
from detection.models.layers.blocks import fold_norms


@MODELS.register_module()
class PretrainedResNet(ResNet):
    """MMDetection's ResNet at strides 8, 16 and 32, with timm's or torchvision's tensors.

    `weights` is a local file, or a Hugging Face repository. It is read only when a run starts with no other
    weights for this backbone. The backbone learns at `lr_factor` times the rate, to keep what it knows.
    """

    def __init__(
        self, depth: int, weights: str | None, lr_factor: float = 0.1, norm_eval: bool = False, **options: Any
    ) -> None:
        super().__init__(depth, out_indices=(1, 2, 3), norm_eval=norm_eval, **options)
        self.weights, self.lr_factor = weights, lr_factor
        self.neck_defaults = {"in_channels": [self.feat_dim // 4, self.feat_dim // 2, self.feat_dim]}

    def init_weights(self) -> None:
        if not self.weights:
            super().init_weights()
            return
        state = read_checkpoint(_local_file(self.weights))["state_dict"]
        try:
            self.load_state_dict({name: t for name, t in state.items() if not name.startswith("fc.")})
        except RuntimeError as error:
            raise DetectionError(f"{self.weights} does not hold a ResNet of depth {self.depth}.") from error

    def fold_norms(self) -> None:
        for block in list(self.modules()):
            fold_norms(block)


def _local_file(weights: str) -> str:
    if Path(weights).suffix in (".safetensors", ".pth", ".pt"):
        return weights
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(weights, "model.safetensors")
        return cached if isinstance(cached, str) else hf_hub_download(weights, "model.safetensors")
    except Exception as error:  # its errors and its HTTP client's share no base
        raise DetectionError(
            f"{weights} could not be fetched from Hugging Face ({type(error).__name__}). "
            "Download its model.safetensors, and give that file as model.backbone.weights."
        ) from error
