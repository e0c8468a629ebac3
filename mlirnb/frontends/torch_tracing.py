"""A PyTorch model or function as a graph of `torch.export`, whose nodes know their layers and their lines."""

import inspect
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from itertools import takewhile
from threading import get_ident
from traceback import walk_stack
from types import FrameType
from typing import Any

torch: Any = import_module("torch")
annotations: Any = import_module("torch.fx.traceback")

Place = tuple[str, tuple[tuple[str, int], ...]]
"""An op's name within its layers, and its files and lines, the innermost first."""


def models_in(function: Any) -> dict[str, Any]:
    """Those that a function refers to, by the name that it has for each."""
    if isinstance(function, torch.nn.Module):
        return {"": function}
    if isinstance(function, partial):
        given = {f"arg{i}": x for i, x in enumerate(function.args)} | function.keywords
        return models_in(function.func) | models_among(given)
    if isinstance(owner := getattr(function, "__self__", None), torch.nn.Module):
        return {"": owner}
    with suppress(TypeError):  # It is not written in Python.
        variables = inspect.getclosurevars(inspect.unwrap(function))
        return models_among({**variables.globals, **variables.nonlocals})
    return {}


def models_among(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if isinstance(value, torch.nn.Module)}


def _snapshot(layer: Any) -> list[tuple[Any, Any]]:
    """Its dictionary of attributes, and each dictionary or list in that, beside a copy."""
    attributes = vars(layer)
    return [(x, x.copy()) for x in (attributes, *attributes.values()) if type(x) in (dict, list)]


@contextmanager
def evaluating(models: Mapping[str, Any]) -> Iterator[None]:
    """These, and any other layer that this thread calls, are in evaluation mode, and afterwards as they were.

    A layer that caches a tensor would be left with one of the trace, which has no numbers. `eval()` itself is
    not called, since some layers override it to change their weights.
    """
    snapshots, thread = {}, get_ident()

    def switch(model: Any, *_: Any) -> None:
        if id(model) not in snapshots and get_ident() == thread:
            for layer in (layer for layer in model.modules() if id(layer) not in snapshots):
                snapshots[id(layer)] = layer, _snapshot(layer)
                layer.training = False

    try:
        for model in models.values():
            switch(model)
        with torch.no_grad(), torch.nn.modules.module.register_module_forward_pre_hook(switch):
            yield
    finally:
        for container, contents in (pair for _, pairs in snapshots.values() for pair in pairs):
            container.clear()
            (container.update if isinstance(container, dict) else container.extend)(contents)


def _is_machinery(frame: FrameType) -> bool:
    """PyTorch's own frames, and decorators, say nothing about a model."""
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    return package in ("torch", "mlirnb") or "wrapper" in frame.f_code.co_name


class Locating(torch.overrides.TorchFunctionMode):
    """PyTorch itself notes only the lines of methods named `forward`, and only layers of the exported model."""

    def __init__(self, models: Mapping[str, Any]) -> None:
        super().__init__()
        self._outermost = sys._getframe(1)  # noqa: SLF001
        self._layers = {
            # An index belongs to its list: `encoder.layer.0` is `encoder/layer.0`.
            id(layer): re.sub(r"\.(?!\d)", "/", path)
            for name, model in models.items()
            for path, layer in model.named_modules(prefix=name)
        }

    def _place(self, op: str) -> Place:
        stack = list(
            takewhile(lambda pair: pair[0] is not self._outermost, walk_stack(inspect.currentframe()))
        )
        owners = (frame.f_locals.get("self") for frame, _ in stack)
        layer = next((self._layers[id(owner)] for owner in owners if id(owner) in self._layers), "")
        lines = [(frame.f_code.co_filename, line) for frame, line in stack if not _is_machinery(frame)]
        inside_torch = [
            (frame.f_code.co_filename, line) for frame, line in stack if frame.f_code.co_name == "forward"
        ]
        return f"{layer}/{op}" if layer else op, tuple(lines or inside_torch[:1])

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if torch.compiler.is_dynamo_compiling():  # inside `torch.cond` and the like
            return function(*args, **(kwargs or {}))
        # A property such as `x.T` arrives as its `__get__`.
        named = function.__self__ if function.__name__ == "__get__" else function
        with annotations.annotate({"place": self._place(getattr(named, "__name__", "op").strip("_"))}):
            return function(*args, **(kwargs or {}))


def place_of(node: Any) -> Place | None:
    return node.meta.get("custom", {}).get("place")


def traced(
    function: Callable[..., Sequence[Any]], models: Mapping[str, Any], tensors: Sequence[Any], shapes: Any
) -> Any:
    """`function` takes and gives flat tensors, and calls `models`."""

    class Flat(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.models = torch.nn.ModuleList(models.values())

        def forward(self, *arguments: Any) -> tuple[Any, ...]:
            copies = [argument.clone() for argument in arguments]  # The model may write to them.
            with Locating(models):
                return tuple(function(*copies))

    with evaluating(models), annotations.preserve_node_meta():
        return torch.export.export(
            Flat(),
            tuple(tensors),
            dynamic_shapes=shapes and (tuple(shapes),),
            strict=False,
            prefer_deferred_runtime_asserts_over_guards=True,
        )
