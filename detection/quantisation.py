"""Static INT8 quantisation of a traced network, by ONNX Runtime."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static

from detection.onnx_file import INPUT_NAME


class _Batches(CalibrationDataReader):
    def __init__(self, batches: Iterable[np.ndarray]) -> None:
        self._feeds = ({INPUT_NAME: batch} for batch in batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def quantise(model: onnx.ModelProto, batches: Iterable[np.ndarray], **options) -> onnx.ModelProto:
    """The model with 8-bit hidden layers, whose ranges are those that these inputs reach."""
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(model, source)
        logging.disable(logging.WARNING)  # its advice to optimise first, which the tracer has done
        try:
            quantize_static(
                source,
                result,
                _Batches(batches),
                **{
                    **dict(
                        quant_format=QuantFormat.QOperator,
                        activation_type=QuantType.QUInt8,
                        weight_type=QuantType.QInt8,
                        per_channel=True,
                        # On an x86 CPU without VNNI, sums of full 8-bit products saturate.
                        reduce_range=True,
                        nodes_to_quantize=_hidden_nodes(model.graph),
                    ),
                    **options,
                },
            )
        finally:
            logging.disable(logging.NOTSET)
        return onnx.load(result)


def _hidden_nodes(graph: onnx.GraphProto) -> list[str]:
    """From the first convolution to just before the last ones: boxes and scores need more than 8 bits."""
    convolved: set[str] = set()
    for node in graph.node:
        if node.op_type == "Conv" or convolved.intersection(node.input):
            convolved.update(node.output)
    to_convolve: set[str] = set()
    hidden = []
    for node in reversed(graph.node):
        is_hidden = bool(to_convolve.intersection(node.output))
        if is_hidden or node.op_type == "Conv":
            to_convolve.update(node.input)
        if is_hidden and convolved.intersection(node.output):
            hidden.append(node.name)
    return hidden
