"""An exported detector, ready to run."""

from pathlib import Path

import numpy as np

from detection.errors import DetectionError, ModelFileError
from detection.runtime.card import METADATA_KEY, ModelCard
from detection.runtime.overlap import iou
from detection.runtime.suppression import Detections

#: At a second look, a candidate that overlaps a box this much is an opinion of the same thing.
_SAME_THING_IOU = 0.3


class Session:
    """An ONNX file that takes `pictures`, run on the CPU. Threads may share it."""

    def __init__(self, path: str | Path, threads: int | None = None) -> None:
        import onnxruntime  # late: training needs this package's suppression, but not this

        onnxruntime.disable_telemetry_events()  # its Windows builds may ignore the environment
        if not Path(path).is_file():
            raise ModelFileError(f"{path}: no such model file.")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or 0
        options.log_severity_level = 4  # errors arrive as exceptions
        # Threads that spin between batches would take the cores from whatever prepares the next one.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ModelFileError(
                f"{path} is not an ONNX model that ONNX Runtime {onnxruntime.__version__} can load."
            ) from error
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def run(self, pictures: np.ndarray) -> np.ndarray:
        return self._session.run(None, {"pictures": np.ascontiguousarray(pictures)})[0]


class Predictor:
    """Runs a model file on batches of uint8 pictures, N x H x W x 3, on `threads` cores (default: all)."""

    def __init__(self, path: str | Path, threads: int | None = None) -> None:
        self._session = Session(path, threads)
        try:
            self.card = ModelCard.from_json(self._session.metadata[METADATA_KEY])
        except DetectionError as error:
            raise ModelFileError(f"{path} cannot be used. {error}") from error
        except (KeyError, TypeError, ValueError) as error:
            raise ModelFileError(f"{path} has no valid model card: make it with `gpr export`.") from error

    def candidates(self, batch: np.ndarray) -> np.ndarray:
        """N x candidates x (x0, y0, x1, y1, objectness, class probabilities), before any threshold."""
        stride = self.card.stride
        if batch.dtype != np.uint8 or batch.ndim != 4 or batch.shape[3] != 3 or not batch.size:
            raise ValueError(f"A batch is uint8, N x H x W x 3, not {batch.dtype} of shape {batch.shape}.")
        if batch.shape[1] % stride or batch.shape[2] % stride:
            raise ValueError(f"Pictures are {batch.shape[1:3]}: pad both sides to multiples of {stride}.")
        return self._session.run(batch)

    def predict(self, batch: np.ndarray, score_threshold: float | None = None) -> list[Detections]:
        """Each picture's detections, at the model card's threshold unless another is given."""
        threshold = self.card.score_threshold if score_threshold is None else score_threshold
        found = [self.card.suppression.select(c, batch.shape[1:3], threshold) for c in self.candidates(batch)]
        if self.card.second_look and (again := [n for n, own in enumerate(found) if len(own)]):
            for n, mirrored in zip(again, self.candidates(batch[again, :, ::-1]), strict=True):
                found[n] = self._rescored(found[n], mirrored, batch.shape[2], threshold)
        return found

    def _rescored(self, found: Detections, mirrored: np.ndarray, width: int, threshold: float) -> Detections:
        """A false alarm is often a quirk of one view, and a defect looks the same from both ends."""
        boxes = mirrored[:, [2, 1, 0, 3]]
        boxes[:, ::2] = (width - boxes[:, ::2]).clip(0, width)
        agrees = iou(found.boxes[:, None], boxes[None]) > _SAME_THING_IOU
        scores = (found.scores + (agrees * self.card.suppression.scores(mirrored)).max(1)) / 2
        order = np.argsort(-scores, kind="stable")
        return Detections(found.boxes, scores, found.labels)[order[scores[order] >= threshold]]
