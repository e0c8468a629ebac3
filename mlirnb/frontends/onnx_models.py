"""An ONNX model as MLIR. This is the side of the user's process; onnx_graphs.py is that of the worker."""

import os
from collections.abc import Mapping, Sequence
from importlib import import_module
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from mlirnb.frontends import calls, lowering
from mlirnb.module import Module
from mlirnb.support.errors import ExportError, suggestion

onnx: Any = import_module("onnx")
DecodeError: Any = import_module("google.protobuf.message").DecodeError

Shapes = dict[str, list[int | str]]
"""Of each input. A size that is not fixed is its name, or empty."""


def _declared_shapes(graph: Any) -> Shapes:
    weights = {tensor.name for tensor in graph.initializer}
    shapes: Shapes = {}
    for value in (value for value in graph.input if value.name not in weights):
        if not value.type.HasField("tensor_type"):
            raise ExportError(f"the input {value.name} is no tensor, but a {value.type.WhichOneof('value')}")
        sizes = value.type.tensor_type.shape.dim
        shapes[value.name] = [
            x.dim_value if x.HasField("dim_value") and x.dim_value >= 0 else x.dim_param for x in sizes
        ]
    return shapes


def _examples(names: Sequence[str], args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    if len(args) == 1 and isinstance(args[0], Mapping):
        args, kwargs = (), {**args[0], **kwargs}
    if len(args) > len(names):
        raise ExportError(f"the model takes ({', '.join(names)}), but was given {len(args)} examples")
    for name in kwargs.keys() - names:
        raise ExportError(f"the model takes ({', '.join(names)}), and no {name}{suggestion(name, names)}")
    return dict(zip(names, args)) | dict(kwargs)


def _shapes(graph: Any, args: Sequence[Any], kwargs: Mapping[str, Any], sizes: Mapping[str, int]) -> Shapes:
    shapes = _declared_shapes(graph)
    symbols = sorted({size for shape in shapes.values() for size in shape if size and isinstance(size, str)})
    for symbol, size in sizes.items():
        if symbol not in symbols:
            raise ExportError(
                f"the inputs have no size {symbol}; they have {', '.join(symbols) or 'none by name'}"
            )
        if not isinstance(size, int | np.integer) or size < 0:
            raise ValueError(f"the size {symbol} must be a whole number from 0 on, not {size!r}")
    known = {symbol: int(size) for symbol, size in sizes.items()}
    unranked = {value.name for value in graph.input if not value.type.tensor_type.HasField("shape")}
    for name, example in _examples(list(shapes), args, kwargs).items():
        declared, shape = shapes[name], list(np.shape(example))
        wanted = [
            size if own == "" else known.setdefault(own, size) if isinstance(own, str) else own
            for own, size in zip(declared, shape)
        ]
        if name not in unranked and (len(declared) != len(shape) or wanted != shape):
            expected = [known.get(own, own or "?") if isinstance(own, str) else own for own in declared]
            raise ExportError(f"the input {name} has the shape {expected}, but its example has {shape}")
        shapes[name] = shape
        unranked.discard(name)
    for name in unranked & shapes.keys():
        raise ExportError(f"the model does not say what shape {name} has; give from_onnx an example of it")
    return {
        name: [known.get(x, x) if isinstance(x, str) else x for x in shape] for name, shape in shapes.items()
    }


def _without_weights(path: Path) -> Any:
    try:
        model = onnx.load(path, load_external_data=False)
    except DecodeError:
        raise ExportError(f"{path} is not an ONNX model") from None
    if not model.HasField("graph"):
        raise ExportError(f"{path} is not an ONNX model: it holds no graph")
    return model


def export(
    source: Any, args: Sequence[Any], kwargs: Mapping[str, Any], sizes: Mapping[str, int], dialect: str
) -> Module:
    pipeline = lowering.pipeline_to(dialect)
    with TemporaryDirectory() as folder:
        if isinstance(source, onnx.ModelProto):
            model, path, name = source, Path(folder, "model.onnx"), source.graph.name or "the model"
            path.write_bytes(model.SerializeToString())
        elif isinstance(source, str | os.PathLike):
            model, path, name = _without_weights(Path(source)), Path(source), Path(source).name
        else:
            raise TypeError(f"from_onnx takes a path or an onnx.ModelProto, not a {type(source).__name__}")
        shapes = _shapes(model.graph, args, kwargs, sizes)
        weights = sum(8 * prod(tensor.dims) for tensor in model.graph.initializer)
        module = lowering.lower(
            name,
            Path(folder),
            {"onnx": str(path), "shapes": shapes, "pipeline": pipeline},
            path.stat().st_size + weights,
        )
    return calls.as_module(module, dict.fromkeys(shapes, ...))
