"""Static INT8 quantisation of a traced network, by ONNX Runtime."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static

from detection.deploy.onnx_file import INPUT_NAME


class _Batches(CalibrationDataReader):
    def __init__(self, batches: Iterable[np.ndarray]) -> None:
        self._feeds = ({INPUT_NAME: batch} for batch in batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def quantise(model: onnx.ModelProto, batches: Iterable[np.ndarray]) -> onnx.ModelProto:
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
                quant_format=QuantFormat.QOperator,
                activation_type=QuantType.QUInt8,
                weight_type=QuantType.QInt8,
                per_channel=True,
                reduce_range=True,  # on an x86 CPU without VNNI, sums of full 8-bit products saturate
                nodes_to_quantize=_hidden_nodes(model.graph),
            )
        finally:
            logging.disable(logging.NOTSET)
        return onnx.load(result)


def _hidden_nodes(graph: onnx.GraphProto) -> list[str]:
    """From the second convolution to just before the last ones.

    On three channels, integers are slower than floats. Boxes and scores need more than 8 bits.
    """
    convolutions: dict[str, int] = {}  # how many lie behind each tensor
    for node in graph.node:
        behind = max((convolutions.get(name, 0) for name in node.input), default=0)
        convolutions |= dict.fromkeys(node.output, behind + (node.op_type == "Conv"))
    to_convolve: set[str] = set()
    hidden = []
    for node in reversed(graph.node):
        is_hidden = bool(to_convolve.intersection(node.output))
        if is_hidden or node.op_type == "Conv":
            to_convolve.update(node.input)
        if is_hidden and convolutions[node.output[0]] > 1:
            hidden.append(node.name)
    return hidden
