"""Views, allocations and the arithmetic on their sizes, as plain NumPy and Python for the driver."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects import bufferization, memref
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineSymExpr

from mlirnb.analysis.aliasing import is_bridge
from mlirnb.dialects.arith import predicate_of
from mlirnb.dialects.common.shapes import reassociation
from mlirnb.dialects.common.subviews import kept_dimensions, mixed_lists
from mlirnb.ir.affine_expressions import Binary, BinaryKind, Constant
from mlirnb.ir.elements import constant_int, integers, mixed, with_dynamic
from mlirnb.ir.types import (
    DYNAMIC,
    dtype_of,
    element_of,
    has_identity_layout,
    index,
    is_static,
    is_unranked,
    is_vector,
    shape_of,
    strides_of,
)
from mlirnb.reference.allocation import UNCHECKED_BYTES, require_room
from mlirnb.reference.semantics import Undefined, Unsupported

ALIGNMENT = 64
LARGEST_UNALIGNED = 2**14
"""In elements. Up to here, a buffer is aligned only if its op asks for that."""


AFFINE_OPS = ("affine.apply", "affine.min", "affine.max")
AFFINE_OPERATORS = {
    BinaryKind.Add: "{} + {}",
    BinaryKind.Mul: "{} * {}",
    BinaryKind.Mod: "{} % {}",
    BinaryKind.FloorDiv: "{} // {}",
    BinaryKind.CeilDiv: "-(-{} // {})",
}
ARITH_OPERATORS = {"arith.addi": "+", "arith.subi": "-", "arith.muli": "*"}
MOST_OPERATORS = 50
"""Python limits how deep parentheses nest."""


class Names(NamedTuple):
    use: Callable[[SSAValue], str]
    """Gives the name of a value in the driver."""
    number: Callable[[SSAValue | int], str]
    """Gives an index as one of Python's integers, which do not overflow."""


class Plain(NamedTuple):
    expression: str
    """Empty for an op with no result."""
    condition: str = ""
    """Unless this holds, the op may fail, and is left to the interpreter."""


def _dtype_text(value: SSAValue) -> str:
    dtype: Any = dtype_of(value)
    return f"{'np' if dtype.kind in 'biuf' and hasattr(np, dtype.name) else 'ml_dtypes'}.{dtype.name}"


def holds_plain_numbers(value: SSAValue) -> bool:
    is_ranked = not is_unranked(value) and has_identity_layout(value)
    return is_ranked and dtype_of(value) is not None and not is_vector(element_of(value))


def is_plain(*values: SSAValue) -> bool:
    return all(is_static(value) and holds_plain_numbers(value) for value in values)


def is_small(shape: Sequence[int]) -> bool:
    """Then an allocation of this shape cannot fail."""
    return min(shape, default=0) >= 0 and 8 * prod(filter(None, shape)) < UNCHECKED_BYTES


def has_room(shape: Sequence[int], dtype: Any) -> bool:
    try:
        require_room(shape, np.dtype(dtype).itemsize)
    except (MemoryError, Undefined, Unsupported):
        return False
    return True


def wrapped(number: int) -> int:
    """As an index."""
    return (number + 2**63) % 2**64 - 2**63


def _slice_text(start: str, size: str, step: int) -> str:
    length = size if step == 1 else f"{size} * {step}"
    if start.isdigit() and size.isdigit():
        stop = str(int(start) + int(size) * step)
    else:
        stop = length if start == "0" else f"{start} + {length}"
    return f"{start}:{stop}" if step == 1 else f"{start}:{stop}:{step}"


def _subview(op: memref.SubviewOp, names: Names) -> Plain | None:
    """The verifier has seen to the dimensions in which all is static."""
    offsets, sizes, steps = mixed_lists(op)
    if op.strides or min(steps, default=0) < 1 or is_vector(element_of(op.source)):
        return None
    source, shape = names.use(op.source), shape_of(op.source)
    kept = kept_dimensions(integers(op, "static_sizes"), shape_of(op.result)) or []
    subscripts, tests = [], []
    for d, (offset, size, step) in enumerate(zip(offsets, sizes, steps)):
        start, count = names.number(offset), names.number(size)
        subscripts.append(_slice_text(start, count, step) if d in kept else start)
        if shape[d] == DYNAMIC or not (isinstance(offset, int) and isinstance(size, int)):
            tests.append(f"lies_within({start}, {count}, {step}, {source}.shape[{d}])")
    return Plain(f"{source}[{', '.join(subscripts if kept else [*subscripts, '...'])}]", " and ".join(tests))


def _affine_text(expression: AffineExpr, operands: Sequence[str], dimensions: int) -> str:
    if isinstance(expression, Constant):
        return str(expression.value)
    if isinstance(expression, AffineDimExpr | AffineSymExpr):
        return operands[expression.position + (dimensions if isinstance(expression, AffineSymExpr) else 0)]
    assert isinstance(expression, Binary)
    left, right = (_affine_text(side, operands, dimensions) for side in (expression.lhs, expression.rhs))
    return f"({AFFINE_OPERATORS[expression.kind].format(left, right)})"


def _affine(op: Any, names: Names) -> Plain | None:
    map_ = op.map.data
    parts = [part for result in map_.results for part in result.dfs() if isinstance(part, Binary)]
    divisors = [part.rhs for part in parts if part.kind not in (BinaryKind.Add, BinaryKind.Mul)]
    if len(parts) > MOST_OPERATORS or not all(isinstance(x, Constant) and x.value > 0 for x in divisors):
        return None
    operands, texts = list(map(names.number, op.operands)), []
    for result in map_.results:
        text = _affine_text(result, operands, map_.num_dims)
        texts.append(f"wrapped{text}" if isinstance(result, Binary) else text)
    return Plain(texts[0] if len(texts) == 1 else f"{op.name.removeprefix('affine.')}({', '.join(texts)})")


def _dynamic_allocation(op: memref.AllocOp, names: Names) -> Plain | None:
    result = op.memref
    if not holds_plain_numbers(result):
        return None
    sizes = map(names.number, with_dynamic(shape_of(result), op.operands))
    shape = f"[{', '.join(sizes)}]"
    alignment = op.alignment.value.data if op.alignment else ALIGNMENT
    return Plain(f"aligned({shape}, {_dtype_text(result)}, {max(alignment, 1)})", f"is_small({shape})")


def _only_forgets(op: memref.CastOp) -> bool:
    """Whether the result's type states nothing that the source's does not."""
    source_strides, result_strides = strides_of(op.source), strides_of(op.dest)
    if not source_strides or result_strides is None or has_identity_layout(op.dest):
        return False
    before, after = [*shape_of(op.source), *source_strides], [*shape_of(op.dest), *result_strides]
    return all(new in (old, None, DYNAMIC) for old, new in zip(before, after))


def _alignment(op: memref.AllocOp) -> int | None:
    if op.alignment:
        return op.alignment.value.data
    return ALIGNMENT if prod(shape_of(op.memref)) > LARGEST_UNALIGNED else None


def _dynamic_expansion(op: memref.ExpandShapeOp, names: Names) -> Plain | None:
    is_as_typed = integers(op, "static_output_shape") == shape_of(op.result)
    if not (is_as_typed and all(holds_plain_numbers(x) and shape_of(x) for x in (op.src, op.result))):
        return None
    source, sizes = (
        names.use(op.src),
        list(map(names.number, mixed(op, "static_output_shape", op.operands[1:]))),
    )
    shape = f"[{', '.join(sizes)}]"
    merged = ", ".join(" * ".join(sizes[d] for d in group) for group in reassociation(op))
    return Plain(f"{source}.reshape({shape})", f"min({shape}) > 0 and {source}.shape == ({merged},)")


def _on_indices(op: Operation, names: Names) -> Plain | None:
    if op.name in ARITH_OPERATORS:
        return Plain(f"wrapped({f' {ARITH_OPERATORS[op.name]} '.join(map(names.number, op.operands))})")
    if op.name == "arith.cmpi" and predicate_of(op) == "eq":
        return Plain(f"np.bool_({' == '.join(map(names.number, op.operands))})")
    return None


def plain_form(op: Operation, names: Names) -> Plain | None:
    if isinstance(op, memref.SubviewOp):
        return _subview(op, names)
    if isinstance(op, memref.AllocOp) and op.operands:
        return _dynamic_allocation(op, names)
    if op.name in AFFINE_OPS:
        return _affine(op, names)
    if isinstance(op, memref.ExpandShapeOp) and len(op.operands) > 1:
        return _dynamic_expansion(op, names)
    if op.name == "cf.assert":
        return Plain("", names.use(op.operands[0]))
    if op.name.startswith("arith.") and all(x.type == index for x in op.operands):
        return _on_indices(op, names)
    expression = _that_cannot_fail(op, names.use)
    return Plain(expression) if expression else None


def planned_form(op: Operation, names: Names) -> Plain | None:
    """In a driver that makes a plan, which must know of all memory."""
    if isinstance(op, memref.AllocOp):
        sizes = map(names.number, with_dynamic(shape_of(op.memref), op.operands))
        arguments = f"[{', '.join(sizes)}], {_dtype_text(op.memref)}"
        is_sure = not op.operands and is_small(shape_of(op.memref))
        return Plain(f"plan.allocate({arguments})", "" if is_sure else f"has_room({arguments})")
    if isinstance(op, bufferization.ToBufferOp):
        return Plain(f"read_only(plan.contiguous({names.use(op.tensor)}))")
    return plain_form(op, names)


def _that_cannot_fail(op: Operation, use: Callable[[SSAValue], str]) -> str | None:
    result = op.results[0] if op.results else None
    if isinstance(op, memref.AllocOp) and is_plain(op.memref) and is_small(shape_of(op.memref)):
        arguments = f"{shape_of(op.memref)}, {_dtype_text(op.memref)}"
        alignment = _alignment(op)
        return f"aligned({arguments}, {alignment})" if alignment else f"np.empty({arguments})"
    if isinstance(op, (memref.CollapseShapeOp, memref.ExpandShapeOp)) and is_plain(op.src, op.result):
        return f"{use(op.src)}.reshape({shape_of(op.result)})"
    if isinstance(op, memref.CastOp) and _only_forgets(op):
        return use(op.source)
    if isinstance(op, memref.DimOp) and constant_int(op.index) in range(len(shape_of(op.source))):
        return f"{use(op.source)}.shape[{use(op.index)}]"
    if (
        isinstance(op, bufferization.ToTensorOp)
        and is_bridge(op)
        and not is_unranked(op.memref)
        and result
        and shape_of(op.memref) == shape_of(result)
    ):
        return use(op.memref)
    if (
        isinstance(op, bufferization.ToBufferOp)
        and op.read_only
        and holds_plain_numbers(op.memref)
        and not is_unranked(op.tensor)
        and shape_of(op.tensor) == shape_of(op.memref)
    ):
        return f"read_only(contiguous({use(op.tensor)}))"
    return None
