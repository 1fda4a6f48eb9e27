"""An exported detector, ready to run."""

from pathlib import Path

import numpy as np

from detection.errors import DetectionError, ModelFileError
from detection.runtime.card import METADATA_KEY, ModelCard
from detection.runtime.mirrors import AXES, mean_candidates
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

    def run(self, images: np.ndarray) -> np.ndarray:
        return self.outputs(images)[0]

    def outputs(self, images: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, {"pictures": np.ascontiguousarray(images)})


class Predictor:
    """Runs a model file on batches of uint8 images, N x H x W x 3, on `threads` cores (default: all)."""

    def __init__(self, path: str | Path, threads: int | None = None) -> None:
        self._session = Session(path, threads)
        try:
            self.card = ModelCard.from_json(self._session.metadata[METADATA_KEY])
        except DetectionError as error:
            raise ModelFileError(f"{path} cannot be used. {error}") from error
        except (KeyError, TypeError, ValueError) as error:
            raise ModelFileError(f"{path} has no valid model card: make it with `gpr export`.") from error

    def outputs(self, batch: np.ndarray) -> list[np.ndarray]:
        """One pass of the network: the candidates and, from a model of parts, each tile's features."""
        stride = self.card.stride
        if batch.dtype != np.uint8 or batch.ndim != 4 or batch.shape[3] != 3 or not batch.size:
            raise ValueError(f"A batch is uint8, N x H x W x 3, not {batch.dtype} of shape {batch.shape}.")
        if batch.shape[1] % stride or batch.shape[2] % stride:
            raise ValueError(f"Images are {batch.shape[1:3]}: pad both sides to multiples of {stride}.")
        return self._session.outputs(batch)

    def candidates(self, batch: np.ndarray) -> np.ndarray:
        """N x candidates x (x0, y0, x1, y1, objectness, class probabilities), before any threshold."""
        return self._mirrored(batch, self.outputs(batch)[0], self.card.score_threshold)

    def _mirrored(self, batch: np.ndarray, plain: np.ndarray, threshold: float) -> np.ndarray:
        """The doubtful scores always reach well to both sides of the threshold."""
        card = self.card
        if not card.mirrors:
            return plain
        least, most = min(card.doubtful[0], threshold * 0.6), max(card.doubtful[1], threshold + 0.3)
        for n, own in enumerate(plain):
            if least <= card.suppression.scores(own).max() <= most:
                views = [self.outputs(np.flip(batch[n : n + 1], AXES[axes]))[0] for axes in card.mirrors]
                own[:] = mean_candidates(own[None], views, card.mirrors, batch.shape[1:3], card.stride)[0]
        return plain

    def predict(self, batch: np.ndarray, score_threshold: float | None = None) -> list[Detections]:
        """Each image's detections, at the model card's threshold unless another is given.

        Example: ``Predictor("model.onnx").predict(np.zeros((1, 96, 256, 3), np.uint8))[0].boxes``
        """
        return self.select(batch, self.outputs(batch)[0], score_threshold)

    def select(self, batch: np.ndarray, plain: np.ndarray, score_threshold: float | None) -> list[Detections]:
        """The detections among a first pass's candidates, after any further passes that the card asks for."""
        threshold = self.card.score_threshold if score_threshold is None else score_threshold
        found = [
            self.card.suppression.select(c, batch.shape[1:3], threshold)
            for c in self._mirrored(batch, plain, threshold)
        ]
        if self.card.second_look and (again := [n for n, own in enumerate(found) if len(own)]):
            for n, mirrored in zip(again, self.outputs(batch[again, :, ::-1])[0], strict=True):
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
