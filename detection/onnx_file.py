"""Any torch module as one small, self-contained ONNX file that says nothing of where it was made."""

import logging
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

INPUT_NAME = "pictures"


def write_onnx(
    module: nn.Module,
    example: Tensor,
    path: Path,
    *,
    output_name: str,
    dynamic_shapes: Any,
    metadata: dict[str, str],
    check: Callable[[Path], object] | None = None,
) -> None:
    """Trace `module` on `example` and write it with fp16 kernels. See `trace` and `save` for the arguments.

    To compare the file closely with torch, call `round_kernels` on the module first.
    """
    model = trace(module, example, output_name, dynamic_shapes)
    store_kernels_as_fp16(model)
    save(model, path, metadata, check)


def round_kernels(module: nn.Module) -> None:
    """Give the module's 2-D kernels the values that the file will hold. Fold its batch norms first."""
    for p in module.parameters():
        if p.ndim == 4:
            p.data = p.data.half().float().contiguous()


def trace(module: nn.Module, example: Tensor, output_name: str, dynamic_shapes: Any) -> onnx.ModelProto:
    """`dynamic_shapes` is torch.export's, such as `({0: Dim("batch")},)`. It takes a size of 1 as fixed."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it warns that torchvision is absent
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            (example,),
            input_names=[INPUT_NAME],
            output_names=[output_name],
            dynamic_shapes=dynamic_shapes,
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    return program.model_proto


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
    check: Callable[[Path], object] | None = None,
) -> None:
    """`check` is given a draft of the file. If it raises, `path` stays as it was."""
    _strip_provenance(model)
    helper.set_model_props(model, metadata)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        onnx.save(model, draft)
        if check:
            check(draft)
        draft.replace(path)


def _strip_provenance(model: onnx.ModelProto) -> None:
    """The exporter notes source paths and stack traces on every node."""
    graph = model.graph
    del graph.value_info[:]
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    model.ir_version = 8  # all that opset 18 needs; older runtimes refuse a later one
