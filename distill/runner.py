"""Running a distillation so that what it saves is a plain student checkpoint."""

from typing import Any

from mmengine.model import is_model_wrapper
from mmengine.registry import RUNNERS
from mmengine.runner import Runner

from distill.distiller import Distiller

_STUDENT = "student."


@RUNNERS.register_module()
class DistillRunner(Runner):
    """Trains the config's `model` inside the `Distiller` that its `distiller` entry describes.

    A checkpoint's `state_dict` is the student's alone. The adapters lie beside it, for resuming.
    """

    def build_model(self, model: Any) -> Distiller:
        return Distiller(model, **self.cfg.get("distiller", {}))

    def call_hook(self, fn_name: str, **kwargs: Any) -> None:
        # Every hook, the moving average's above all, must see the keys of the model that it runs on.
        distiller: Any = self.model.module if is_model_wrapper(self.model) else self.model
        if fn_name == "after_load_checkpoint":
            _join_adapters(kwargs["checkpoint"], distiller.adapters.state_dict(prefix="adapters."))
        elif fn_name == "before_train":
            distiller.check_ready(getattr(self.train_dataloader.dataset, "metainfo", {}).get("classes", ()))
        super().call_hook(fn_name, **kwargs)
        if fn_name == "before_save_checkpoint":
            _split_adapters(kwargs["checkpoint"])


def _split_adapters(checkpoint: dict) -> None:
    state = checkpoint["state_dict"]
    checkpoint["state_dict"] = {
        k.removeprefix(_STUDENT): v for k, v in state.items() if k.startswith(_STUDENT)
    }
    checkpoint["adapters"] = {k: v for k, v in state.items() if not k.startswith(_STUDENT)}


def _join_adapters(checkpoint: dict, untrained: dict) -> None:
    student = {_STUDENT + k: v for k, v in checkpoint["state_dict"].items()}
    checkpoint["state_dict"] = student | checkpoint.get("adapters", untrained)
