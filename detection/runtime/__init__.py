"""Running an exported detector with NumPy and ONNX Runtime alone."""

from detection.errors import ModelFileError
from detection.runtime.card import ModelCard
from detection.runtime.predictor import Predictor
from detection.runtime.suppression import Detections, Suppression

__all__ = ["Detections", "ModelCard", "ModelFileError", "Predictor", "Suppression"]
