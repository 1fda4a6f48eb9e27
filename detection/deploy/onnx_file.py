"""Any torch module as one small, self-contained ONNX file that says nothing of where it was made."""

import io
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from gpr_utils.atomic import atomic_path

INPUT_NAME = "pictures"


def write_onnx(
    module: nn.Module,
    example: Tensor,
    path: Path,
    *,
    output_name: str,
    free_axes: dict[int, str],
    metadata: dict[str, str],
) -> None:
    """Trace `module` on `example` and write it with fp16 kernels. See `trace` and `save` for the arguments.

    To compare the file closely with torch, call `round_kernels` on the module first.
    """
    model = trace(module, example, [output_name], free_axes)
    store_kernels_as_fp16(model)
    save(model, path, metadata)


def round_kernels(module: nn.Module) -> None:
    """Give the module's 2-D kernels the values that the file will hold. Fold its batch norms first."""
    for p in module.parameters():
        if p.ndim == 4:
            p.data = p.data.half().float().contiguous()


def trace(
    module: nn.Module, example: Tensor, output_names: list[str], free_axes: dict[int, str]
) -> onnx.ModelProto:
    """`free_axes` names the input's axes that may have any size. The output's all may."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            (example,),
            file,  # type: ignore[arg-type]
            input_names=[INPUT_NAME],
            output_names=output_names,
            dynamic_axes={INPUT_NAME: free_axes},
            opset_version=18,
            dynamo=False,  # the newer exporter takes over ten times as long, for the same network
        )
    model = onnx.load_from_string(file.getvalue())
    for axis in (axis for output in model.graph.output for axis in output.type.tensor_type.shape.dim):
        axis.Clear()
    return model


def store_kernels_as_fp16(model: onnx.ModelProto) -> None:
    """Halve the file. ONNX Runtime folds the casts as it loads, so the arithmetic stays fp32."""
    graph = model.graph
    kernels = {node.input[1] for node in graph.node if node.op_type == "Conv"}
    for tensor in graph.initializer:
        if (name := tensor.name) in kernels:
            tensor.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(tensor).astype("f2"), f"{name}.fp16")
            )
            graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))


def save(
    model: onnx.ModelProto,
    path: Path,
    metadata: dict[str, str],
) -> None:
    """The file appears whole or not at all."""
    _strip_provenance(model)
    helper.set_model_props(model, metadata)
    with atomic_path(path) as draft:
        onnx.save(model, draft)


def _strip_provenance(model: onnx.ModelProto) -> None:
    """The exporter notes source paths and stack traces on every node."""
    graph = model.graph
    del graph.value_info[:]
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    # The tracer names each node and tensor by its module's path, which is a twentieth of a small file.
    short: dict[str, str] = {value.name: value.name for value in (*graph.input, *graph.output)} | {"": ""}
    for tensor in graph.initializer:
        tensor.name = short.setdefault(tensor.name, f"t{len(short)}")
    for number, node in enumerate(graph.node):
        node.name = f"n{number}"
        for names in (node.input, node.output):
            names[:] = [short.setdefault(name, f"t{len(short)}") for name in names]
    model.ir_version = 8  # all that opset 18 needs; older runtimes refuse a later one
