"""A model that finds lining defects, by its packaged name or from a file."""

from dataclasses import dataclass
from pathlib import Path

from detection.errors import DetectionError
from detection.runtime.predictor import Predictor
from gpr.errors import InputError
from gpr.lining.picture import Scale

PACKAGED = Path(__file__).parents[1] / "models"


@dataclass(frozen=True)
class Model:
    name: str
    predictor: Predictor
    scale: Scale
    threads: int | None


def load_model(name_or_path: str | Path = "tunnel", threads: int | None = None) -> Model:
    packaged = {path.stem: path for path in PACKAGED.glob("*.onnx")}
    path = packaged.get(str(name_or_path).lower(), Path(name_or_path))
    if not path.is_file():
        raise InputError(
            f"{name_or_path} is neither a file nor a packaged model ({', '.join(sorted(packaged))})"
        )
    try:
        predictor = Predictor(path, threads)
    except DetectionError as error:
        raise InputError(str(error)) from None
    try:
        return Model(path.name, predictor, Scale.from_card(predictor.card.preprocessing), threads)
    except InputError as error:
        raise InputError(f"{path} cannot be used: {error}") from None
