"""A model that finds lining defects."""

from dataclasses import dataclass
from pathlib import Path

from detection.runtime.predictor import Predictor
from gpr.errors import InputError
from gpr.lining.bscan import Scale
from gpr.models import load_predictor, model_path


@dataclass(frozen=True)
class Model:
    name: str
    predictor: Predictor
    scale: Scale
    threads: int | None

    @classmethod
    def of(cls, path: Path, predictor: Predictor, threads: int | None) -> "Model":
        try:
            return cls(path.name, predictor, Scale.from_card(predictor.card.preprocessing), threads)
        except InputError as error:
            raise InputError(f"{path} cannot be used: {error}") from None


def load_model(name_or_path: str | Path = "tunnel", threads: int | None = None) -> Model:
    """By its packaged name, or from a file."""
    path = model_path(name_or_path)
    return Model.of(path, load_predictor(path, threads), threads)
