"""Works out the shapes and axes that an ONNX graph computes, which torch-mlir needs as constants. worker.py runs it."""

from importlib import import_module
from math import prod
from typing import Any

import numpy as np

onnx: Any = import_module("onnx")
reference: Any = import_module("onnx.reference")

LONGEST_SHAPE = 64
ON_SHAPES = """Abs Add Cast Concat Constant Div Equal Gather Greater Identity Less Max Min Mod Mul Neg Not Range
    ReduceProd Reshape Size Slice Squeeze Sub Unsqueeze Where""".split()
"""Ops whose results are small if their operands are."""


def _static_shapes(graph: Any) -> dict[str, list[int]]:
    types = {value.name: value.type.tensor_type for value in (*graph.input, *graph.value_info)}
    return {
        name: [size.dim_value for size in type_.shape.dim]
        for name, type_ in types.items()
        if type_.HasField("shape") and all(size.HasField("dim_value") for size in type_.shape.dim)
    }


def _is_shape(array: Any) -> bool:
    return array.dtype.kind in "ib" and array.size <= LONGEST_SHAPE


def fold_shapes(model: Any) -> bool:
    """Turns each op whose result is a known, short list of integers into a constant. Says whether there was one."""
    graph, opsets = model.graph, {entry.domain: entry.version for entry in model.opset_import}
    given = {value.name for value in graph.input}
    small = (x for x in graph.initializer if prod(x.dims) <= LONGEST_SHAPE and x.name not in given)
    known, shapes, has_changed = (
        {x.name: onnx.numpy_helper.to_array(x) for x in small},
        _static_shapes(graph),
        False,
    )
    for node in graph.node:
        if node.op_type in ("Shape", "Size") and node.input[0] in shapes:
            operands = {node.input[0]: np.broadcast_to(0, shapes[node.input[0]])}
        elif node.op_type in ON_SHAPES and all(name in known for name in node.input if name):
            operands = {name: known[name] for name in node.input if name}
        else:
            continue
        result = np.asarray(reference.ReferenceEvaluator(node, opsets=opsets).run(None, operands)[0])
        if _is_shape(result):
            known[node.output[0]] = result
            if node.op_type != "Constant":
                value = onnx.numpy_helper.from_array(result)
                node.CopyFrom(onnx.helper.make_node("Constant", [], node.output, node.name, value=value))
                has_changed = True
    return has_changed
