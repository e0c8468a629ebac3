"""Tensor ops that are first rewritten as simpler ones, which have buffer forms."""

from functools import partial, reduce
from operator import add

import numpy as np
from xdsl.dialects import arith, tensor
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.subviews import mixed
from mlirnb.dialects.types import DYNAMIC, element_of, is_tensor, is_unranked, shape_of
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _sizes_of_type(b: Builder, value: SSAValue, dynamic: list[SSAValue]) -> list[Size]:
    supply = iter(dynamic)
    return [Term(b, next(supply)) if size == DYNAMIC else size for size in shape_of(value)]


@pattern
def pad_to_fill_and_insert(op: tensor.PadOp, rewriter: Rewriter) -> None:
    """Fill a larger tensor with the padding, and insert the source in its middle."""
    b, block = Builder(rewriter), op.region.block
    low, high = (mixed(op, f"static_{side}", map(b.term, getattr(op, side))) for side in ("low", "high"))
    sizes = [size + before + after for size, before, after in zip(b.sizes(op.source), low, high)]
    *computing, terminator = block.ops
    value = terminator.operands[0]

    def padding() -> Term:
        copies: dict[SSAValue, SSAValue] = {
            argument: b.position(argument.index).value for argument in block.args
        }
        for inner in computing:
            b.insert(inner.clone(copies))
        return Term(b, copies.get(value, value))

    varies = computing or value in block.args
    whole = b.map([], sizes, value.type, padding) if varies else b.filled(sizes, Term(b, value))
    rewriter.replace_with(op, b.cast(b.insert_slice(op.source, whole, low), op.result.type))


@pattern
def concat_to_inserts(op: tensor.ConcatOp, rewriter: Rewriter) -> None:
    """Insert each part into an empty tensor, after the one before it."""
    b, axis = Builder(rewriter), op.dim.value.data
    shapes = [b.sizes(part) for part in op.inputs]
    sizes = [
        reduce(
            add if d == axis else partial(b.require_equal, message=f"the parts differ in dimension {d}"), own
        )
        for d, own in enumerate(zip(*shapes))
    ]
    whole, corner = b.empty(sizes, element_of(op.result)), [0] * len(sizes)
    for part, shape in zip(op.inputs, shapes):
        whole = b.insert_slice(part, whole, corner)
        if shape is not shapes[-1]:
            corner[axis] += shape[axis]
    rewriter.replace_with(op, b.cast(whole, op.result.type))


@pattern
def splat_to_fill(op: tensor.SplatOp, rewriter: Rewriter) -> None:
    """One value everywhere is a fill."""
    b = Builder(rewriter)
    rewriter.replace_with(
        op, b.filled(_sizes_of_type(b, op.result, list(op.dynamicSizes)), Term(b, op.input))
    )


@pattern
def elements_to_inserts(op: tensor.FromElementsOp, rewriter: Rewriter) -> None:
    """Insert the elements into an empty tensor, one by one."""
    b, shape = Builder(rewriter), shape_of(op.result)
    whole = b.empty(shape, element_of(op.result))
    for position, element in zip(np.ndindex(shape), op.elements):
        whole = b.emit(tensor.InsertOp, element, whole, *b.indices(position), result=whole.type).value
    rewriter.replace_with(op, whole)


@pattern
def arithmetic_to_generic(op: Operation, rewriter: Rewriter) -> None:
    """An arith or math op on tensors is the same op on each element."""
    if (
        not op.name.startswith(("arith.", "math."))
        or isinstance(op, arith.ConstantOp)
        or len(op.results) != 1
    ):
        raise NoMatch("it is not an elementwise arith or math op")
    if is_unranked(result := op.results[0]):
        raise NoMatch("its tensors are unranked, so the number of loops is unknown")
    b, tensors = Builder(rewriter), list(filter(is_tensor, op.operands))

    def formula(*elements: Term) -> Term:
        supply = iter(elements)
        operands = [next(supply) if is_tensor(operand) else operand for operand in op.operands]
        return b.emit(type(op), *operands, result=element_of(result), **op.properties)

    rewriter.replace_with(
        op, b.cast(b.map(tensors, b.sizes(tensors[0]), element_of(result), formula), result.type)
    )


PATTERNS = [
    pad_to_fill_and_insert,
    concat_to_inserts,
    splat_to_fill,
    elements_to_inserts,
    arithmetic_to_generic.with_benefit(0),
]
