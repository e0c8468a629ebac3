"""A PyTorch model or function as MLIR, through `torch.export` and torch-mlir."""

import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr
from importlib import import_module
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import extract_tb
from typing import Any

from mlirnb.execution.arrays import as_numpy, is_array
from mlirnb.execution.trees import Branches, paths, show_path
from mlirnb.frontends import calls, lowering, torch_tracing
from mlirnb.frontends.torch_decompositions import assert_ranges, decomposed
from mlirnb.ir.python_lines import PythonLine, own_line
from mlirnb.module import Module
from mlirnb.support.errors import ExportError

torch: Any = import_module("torch")
pytree: Any = import_module("torch.utils._pytree")
symbolic: Any = import_module("torch.fx.experimental.symbolic_shapes")
ir: Any = import_module("torch_mlir.ir")
fx_importer: Any = import_module("torch_mlir.extras.fx_importer")

SIZE_TYPES = {torch.SymInt: torch.int64, torch.SymFloat: torch.float64, torch.SymBool: torch.bool}


def _branches(node: Any) -> Branches | None:
    if pytree.tree_is_leaf(node):
        return None
    pairs, _ = pytree.tree_flatten_with_path(node, is_leaf=lambda x: x is not node)
    return calls.by_key(pairs)


def _with_plain_dictionaries(tree: Any) -> Any:
    """PyTorch does not look into other mappings, such as a tokenizer's result."""
    return pytree.tree_map(lambda x: _with_plain_dictionaries(dict(x)) if isinstance(x, Mapping) else x, tree)


def _example(array: Any, axes: calls.Axes, *, is_single: bool) -> Any:
    """A tensor of its own, since PyTorch takes two arguments that are one tensor for the same in every call."""
    # It would take a size of 0 or 1 for fixed.
    shape = [max(size, 2) if axis in axes else size for axis, size in enumerate(array.shape)]
    if isinstance(array, torch.Tensor):
        return array.new_zeros(shape)
    dtype = getattr(torch, as_numpy(array).dtype.name)
    return torch.zeros(shape, dtype=torch.float32 if dtype == torch.float64 and is_single else dtype)


def _tie_sizes(tensors: Sequence[Any], axes: Sequence[calls.Axes]) -> None:
    """Tells PyTorch that sizes of one name are equal."""
    first: dict[str, Any] = {}
    for tensor, named in zip(tensors, axes):
        for axis, name in named.items():
            torch._check(tensor.shape[axis] == first.setdefault(name, tensor.shape[axis]))  # noqa: SLF001


def _as_tensor(leaf: Any) -> Any:
    return torch.full((), leaf, dtype=SIZE_TYPES[type(leaf)]) if type(leaf) in SIZE_TYPES else leaf


def _results(returned: Any, tensors: list[Any]) -> calls.Results:
    """A number or a string comes back as it is. Any other object, such as a cache, would hold stale tensors."""
    returned = pytree.tree_map(_as_tensor, _with_plain_dictionaries(returned))
    outliner = calls.Outliner(_branches, torch.is_tensor)
    outline = outliner.outline(returned, tensors, lambda _: None)
    leaves, structure = pytree.tree_flatten(returned)
    kept = [... if torch.is_tensor(x) else x if isinstance(x, int | float | str) else None for x in leaves]

    def build(arrays: Sequence[Any]) -> Any:
        remaining = iter(arrays)
        return structure.unflatten([next(remaining) if x is ... else x for x in kept])

    return calls.Results(outline, f"{structure}{kept}" if outliner.classes else "", build)


class _Locations(fx_importer.ContextCache):
    def get_node_location(self, node: Any) -> Any:
        if (place := torch_tracing.place_of(node)) is None:
            return ir.Location.unknown()
        name, lines = place
        frames = [ir.Location.file(file, line, 0) for file, line in lines]
        chain = ir.Location.callsite(frames[0], frames[1:]) if len(frames) > 1 else next(iter(frames), None)
        return ir.Location.name(name, chain)


def _require_exportable(program: Any, name: str) -> None:
    signature = program.graph_signature
    for state in (*signature.buffers_to_mutate.values(), *signature.parameters_to_mutate.values()):
        raise ExportError(
            f"cannot export {name}: it changes {state.split('.', 2)[-1]}, and a Module has no state; "
            "pass that in as an argument, and return its new value"
        )
    for node in program.graph.nodes:
        layer, _ = torch_tracing.place_of(node) or (node.name, ())
        if torch.is_tensor(value := node.meta.get("val")) and symbolic.free_unbacked_symbols(value):
            raise ExportError(
                f"cannot export {name}: it makes a shape that depends on values, in {layer}; "
                "keep the shape, and mask with torch.where"
            )
        if torch.Tag.nondeterministic_seeded in getattr(node.target, "tags", ()):
            raise ExportError(
                f"cannot export {name}: it draws random numbers in {layer}; pass them in as an argument"
            )


def _write_torch_dialect(program: Any, path: Path) -> None:
    with ir.Context() as context, path.open("wb") as file:
        import_module("torch_mlir.dialects.torch").register_dialect(context)
        importer = fx_importer.FxImporter(context=context)
        importer._cc = _Locations(context)  # noqa: SLF001 (it has no hook for locations)
        importer.import_program(program)
        importer.module.operation.write_bytecode(file)


@contextmanager
def _quietly() -> Iterator[None]:
    """PyTorch warns about its own insides, and logs a traceback or its whole graph before it raises an error."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(StringIO()):
            yield
    finally:
        logging.disable(before)


def export(
    model: Any, args: Sequence[Any], kwargs: Mapping[str, Any], dynamic: calls.Dynamic, dialect: str
) -> Module:
    pipeline = lowering.pipeline_to(dialect)
    if isinstance(model, torch.export.ExportedProgram):
        args, kwargs = (args, kwargs) if args or kwargs else model.example_inputs
        model = model.module()
    if isinstance(model, torch.jit.ScriptModule | torch.jit.ScriptFunction):
        raise ExportError("PyTorch cannot export TorchScript; pass the model that it was made from")
    name = calls.name_of_callable(model)
    named = calls.by_name(model.forward if isinstance(model, torch.nn.Module) else model, args, kwargs)
    named = _with_plain_dictionaries(named)
    arrays: list[Any] = []
    outline = calls.Outliner(_branches, is_array).outline(named, arrays)
    axes = calls.dynamic_axes(dynamic, outline, [x.shape for x in arrays])
    shapes = (
        [dict.fromkeys(named_axes, torch.export.Dim.DYNAMIC) for named_axes in axes] if any(axes) else None
    )
    results: list[calls.Results] = []

    def flat(*tensors: Any) -> list[Any]:
        _tie_sizes(tensors, axes)
        remaining, returned = iter(tensors), []
        values = list(pytree.tree_map(lambda x: next(remaining) if is_array(x) else x, named).values())
        results.append(
            _results(model(*values[: len(args)], **dict(zip(kwargs, values[len(args) :]))), returned)
        )
        return returned

    models = torch_tracing.models_in(model) | torch_tracing.models_among(named)
    # NumPy makes float64 unasked, which a model in single precision would refuse.
    is_single = {x.dtype for model in models.values() for x in model.parameters()} == {torch.float32}
    with TemporaryDirectory() as folder:
        path = Path(folder, "torch.mlirbc")
        try:
            with _quietly():
                examples = [_example(*pair, is_single=is_single) for pair in zip(arrays, axes)]
                program = torch_tracing.traced(flat, models, examples, shapes)
                program = decomposed(program)
                _require_exportable(program, name)
                assert_ranges(program, list(map(show_path, paths(outline))))
                _write_torch_dialect(program, path)
        except ExportError:
            raise
        except symbolic.GuardOnDataDependentSymNode as error:
            line = own_line(
                PythonLine(x.filename, x.lineno or 0) for x in reversed(extract_tb(error.__traceback__)[1:])
            )
            raise ExportError(
                f"cannot export {name}: what Python does depends on a tensor's values; use torch.where\n"
                f"  {line} | {line and line.text}"
            ) from None
        except Exception as error:
            raise calls.failure("PyTorch", name, error) from error
        module = lowering.lower(
            name, Path(folder), {"torch": str(path), "pipeline": pipeline}, path.stat().st_size
        )
    return calls.as_module(module, outline, results[-1])
