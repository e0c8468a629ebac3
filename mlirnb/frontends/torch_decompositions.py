"""PyTorch ops in terms of others, where torch-mlir's own lowering would differ from PyTorch, or fail."""

import operator
from collections.abc import Sequence
from functools import partial, reduce
from importlib import import_module
from typing import Any

torch: Any = import_module("torch")
usual_table: Any = import_module("torch_mlir.extras.fx_decomp_util").get_decomposition_table
aten = torch.ops.aten

TAKE_BYTES = {"_to_copy.default", "_assert_tensor_metadata.default", "view.dtype", "clone.default"}


def _reciprocal(x: Any) -> Any:
    """torch-mlir asserts that no element is 0."""
    return torch.ones((), dtype=torch.result_type(x, 1.0)) / x


def _maximum(x: Any, y: Any) -> Any:
    """torch-mlir loses a NaN on the left, as it does in `minimum`."""
    return torch.where((x > y) | (x != x), x, y) if x.is_floating_point() else NotImplemented


def _minimum(x: Any, y: Any) -> Any:
    return torch.where((x < y) | (x != x), x, y) if x.is_floating_point() else NotImplemented


def _clamp(x: Any, min: Any = None, max: Any = None) -> Any:
    """torch-mlir turns NaN into a bound."""
    if not x.is_floating_point():
        return NotImplemented
    x = x if min is None else torch.where(x < min, min, x)
    return x if max is None else torch.where(x > max, max, x)


def _hardtanh(x: Any, min_val: Any = -1, max_val: Any = 1) -> Any:
    return _clamp(x, min_val, max_val)


def _place_of(extreme: Any, x: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    """torch-mlir passes over NaN in `argmax` and `argmin`. PyTorch gives the place of the first."""
    if not x.is_floating_point():
        return NotImplemented
    best = extreme(x, [] if dim is None else [dim], True)
    return aten.argmax(((x == best) | (x != x)).to(torch.int32), dim, keepdim)


def _with_place(extreme: Any, x: Any, dim: int, keepdim: bool = False) -> Any:
    place = _place_of(extreme, x, dim, keepdim)
    return place if place is NotImplemented else (extreme(x, [dim], keepdim), place)


def _sort(x: Any, dim: int = -1, descending: bool = False) -> Any:
    """In PyTorch, NaN is greater than any number. So sort keys in which it takes the place of infinity."""
    wide = x.double()
    keys = torch.where(x != x, torch.inf, torch.where(wide == torch.inf, torch.finfo(wide.dtype).max, wide))
    _, places = aten.sort.default(keys, dim, descending)
    return x.gather(dim, places), places


def _top_k(x: Any, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    return tuple(part.narrow(dim, 0, k).clone() for part in _sort(x, dim, largest))


def _index_put(x: Any, indices: Sequence[Any], values: Any, accumulate: bool = False) -> Any:
    """torch-mlir takes a negative index for one that is out of bounds."""
    if not any(i is not None and i.dtype == torch.bool for i in indices):
        indices = [i if i is None else torch.where(i < 0, i + size, i) for i, size in zip(indices, x.shape)]
    return aten.index_put.default(x, indices, values, accumulate)


def _power(x: Any, exponent: Any) -> Any:
    """torch-mlir has no powers of integers."""
    if x.is_floating_point() or not isinstance(exponent, int) or not 0 < exponent < 64:
        return NotImplemented
    return reduce(torch.mul, [x] * (exponent - 1), x.clone())


def _pad(x: Any, widths: Sequence[int], value: Any = 0) -> Any:
    """A negative width crops, which `tensor.pad` cannot do."""
    if not all(isinstance(width, int) for width in widths) or min(widths, default=0) >= 0:
        return NotImplemented
    for axis, (low, high) in enumerate(zip(widths[::2], widths[1::2]), 1):
        x = x.narrow(-axis, max(-low, 0), x.shape[-axis] + min(low, 0) + min(high, 0))
    return aten.constant_pad_nd(x, [max(width, 0) for width in widths], value)


OWN = {
    aten.argmax.default: partial(_place_of, aten.amax),
    aten.argmin.default: partial(_place_of, aten.amin),
    aten.max.dim: partial(_with_place, aten.amax),
    aten.min.dim: partial(_with_place, aten.amin),
    aten.hardtanh.default: _hardtanh,
    aten.pow.Tensor_Scalar: _power,
    aten.constant_pad_nd.default: _pad,
    aten.reciprocal.default: _reciprocal,
    aten.maximum.default: _maximum,
    aten.minimum.default: _minimum,
    aten.clamp.default: _clamp,
}


AROUND = {aten.sort.default: _sort, aten.topk.default: _top_k, aten.index_put.default: _index_put}
"""These call the op that they stand for, so they are put in once, and not in a table that is applied again."""


def _holds_bytes(node: Any) -> bool:
    return getattr(node.meta.get("val"), "dtype", None) == torch.uint8


def _converted(node: Any, dtype: Any, like: Any) -> Any:
    cast = node.graph.call_function(aten.to.dtype, (node, dtype))
    cast.meta["custom"] = like.meta.get("custom", {})
    return cast


def _widen_bytes(graph: Any) -> None:
    """torch-mlir takes `uint8` for signed in some ops, and crashes in others. It converts them rightly."""
    for node in [node for node in graph.nodes if node.op == "call_function"]:
        if getattr(node.target, "__name__", "") in TAKE_BYTES:
            continue
        for operand in filter(_holds_bytes, node.all_input_nodes):
            with graph.inserting_before(node):
                node.replace_input_with(operand, _converted(operand, torch.int32, node))
        if _holds_bytes(node):
            with graph.inserting_after(node):
                narrowed = _converted(node, torch.uint8, node)
            node.replace_all_uses_with(narrowed, lambda user, narrowed=narrowed: user is not narrowed)
            narrowed.meta["val"] = node.meta["val"]


def _needs_wrapping(node: Any) -> bool:
    if node.target not in AROUND:
        return False
    return node.target == aten.index_put.default or node.args[0].meta["val"].is_floating_point()


def _retarget(graph: Any, old: Any, new: Any) -> None:
    for node in graph.find_nodes(op="call_function", target=old):
        node.target = new


def _again(program: Any) -> Any:
    # PyTorch cannot trace this view again, although its own decompositions make it.
    _retarget(program.graph, torch.ops.prims.squeeze.default, aten.squeeze.dims)
    program.graph_module.recompile()
    return program.run_decompositions(usual_table() | OWN)


def decomposed(program: Any) -> Any:
    # Once attention is spelt out, its result has other strides, of which a view may be impossible.
    _retarget(program.graph, aten.view.default, aten.reshape.default)
    program = _again(program)
    if nodes := list(filter(_needs_wrapping, program.graph.nodes)):
        for node in nodes:
            node.target = AROUND[node.target]
        program = _again(program)
    if any(map(_holds_bytes, program.graph.nodes)):
        results = program.graph.output_node().args[0]
        _widen_bytes(program.graph)
        for old, new in zip(results, program.graph.output_node().args[0]):
            program.graph_signature.replace_all_uses(old.name, new.name)
        program = _again(program)
    _retarget(program.graph, operator.mod, aten.remainder.int)
    return program


def assert_ranges(program: Any, names: Sequence[str]) -> None:
    """PyTorch may have traced only for some dynamic sizes, as on one side of an `if`. It leaves those unchecked."""
    graph = program.graph
    placeholders = graph.find_nodes(op="placeholder")
    arguments = [node for node in placeholders if node.name in program.graph_signature.user_inputs]

    def call(target: Any, *operands: Any, example: Any = None) -> Any:
        node = graph.call_function(target, operands)
        node.meta["val"] = example  # The importer takes a result's type from it.
        return node

    with graph.inserting_before(placeholders[-1].next if placeholders else None):
        for argument, name in zip(arguments, names, strict=True):
            for axis, size in enumerate(argument.meta["val"].shape):
                if not isinstance(size, torch.SymInt):
                    continue
                bounds = size.node.shape_env.bound_sympy(size.node.expr)
                # Every range starts at 2 or above, though the code holds for 0 and 1 as a rule.
                limits = [(aten.ge.int, "least", bounds.lower)] if bounds.lower > 2 else []
                limits += [(aten.le.int, "most", bounds.upper)] if bounds.upper < 2**62 else []
                for compare, word, bound in limits:
                    actual = call(aten.sym_size.int, argument, axis, example=size)
                    holds = call(compare, actual, int(bound), example=True)
                    message = (
                        f"the export holds only if axis {axis} of {name} has a size of at {word} {bound}"
                    )
                    call(aten._assert_scalar.default, holds, message)  # noqa: SLF001
