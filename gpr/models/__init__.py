"""The models and configs that come with the toolkit, and a detector by its name or from a file."""

from pathlib import Path

from detection.errors import DetectionError
from detection.runtime.predictor import Predictor
from gpr.errors import InputError

MODELS_DIR = Path(__file__).parent
DETECTORS = ("tunnel", "magnet")
#: A wheel holds the configs inside the package, and a checkout beside it.
CONFIGS = next(place for up in Path(__file__).parents if (place := up / "configs").is_dir())


def model_path(name_or_path: str | Path) -> Path:
    name = str(name_or_path).lower()
    path = MODELS_DIR / f"{name}.onnx" if name in DETECTORS else Path(name_or_path)
    if not path.is_file():
        raise InputError(f"{name_or_path} is neither a file nor a packaged model ({', '.join(DETECTORS)})")
    return path


def load_predictor(path: Path, threads: int | None) -> Predictor:
    try:
        return Predictor(path, threads)
    except DetectionError as error:
        raise InputError(str(error)) from None
