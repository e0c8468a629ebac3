"""Ops that make tensors, or put the same elements in another shape or order."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from xdsl.dialects import arith, tensor
from xdsl.dialects.builtin import IntegerAttr, TensorType, i64
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineExpr, AffineMap

from mlirnb.analysis.effects import first_effect
from mlirnb.analysis.sizes import sizes_of
from mlirnb.dialects import stablehlo
from mlirnb.ir.elements import constant_of, dense
from mlirnb.ir.types import DYNAMIC, element_of, is_float, is_unsigned, rank_of, shape_of
from mlirnb.passes.building import Size, Term, static_shape
from mlirnb.passes.building.elements import signless
from mlirnb.passes.building.scalars import is_known
from mlirnb.passes.optimize.sizes import reshaped
from mlirnb.passes.stablehlo.lowering import SIGNLESS, Lowering, element_count, product_of
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.rewrite.conversion_rewriter import OpAdaptor


def _result_sizes(b: Lowering, shape: Sequence[SSAValue]) -> list[Size]:
    """A dynamic op has them in an operand, and a static one in its type."""
    return b.declared_sizes(b.integers(shape[0])) if shape else list(shape_of(b.op.result))


@pattern
def constant_to_arith(op: stablehlo.ConstantOp, rewriter: Rewriter) -> None:
    """arith has the same constants, but only of signless integers."""
    b, value = Lowering(op, rewriter), op.value
    if is_unsigned(op.result):
        if (numbers := constant_of(op.result)) is None:
            raise NoMatch("its numbers are not in the file")
        value = dense(SIGNLESS.convert(op.result.type), numbers if any(numbers.strides) else numbers.flat[:1])
    b.finish(b.emit(arith.ConstantOp, result=value.type, value=value))


@pattern
def nothing_to_compute(op: stablehlo.HloOp, rewriter: Rewriter) -> None:
    """Its results have no elements."""
    if not has_only_empty_results(op):
        raise NoMatch("it has a result with elements, or it may have an effect")
    b = Lowering(op, rewriter)
    b.finish(*(b.empty(shape_of(result), signless(result)) for result in op.results))


def has_only_empty_results(op: Any) -> bool:
    return bool(op.results) and all(element_count(x) == 0 for x in op.results) and not first_effect(op)


@pattern
def iota_to_generic(op: stablehlo.IotaOp | stablehlo.DynamicIotaOp, rewriter: Rewriter) -> None:
    """Each element is its own position along one dimension, which the body asks for with `linalg.index`."""
    b = Lowering(op, rewriter)

    def position() -> Term:
        i = b.position(op.setting("iota_dimension"))
        return (i.to(i64) if is_float(op.result) else i).to(signless(op.result))

    b.finish(b.map([], _result_sizes(b, op.operands), signless(op.result), position))


def _broadcast(b: Lowering, source: SSAValue, sizes: Sequence[Size], dimensions: Sequence[int]) -> SSAValue:
    """Dimension `d` of the source becomes `dimensions[d]` of the result."""
    if rank_of(source) == 0:
        return b.filled(sizes, b.scalar(source)) if sizes else source
    pairs = zip(shape_of(source), sizes_of(source), dimensions)
    if any(size == DYNAMIC and traced != product_of(sizes[d]) for size, traced, d in pairs):
        return _broadcast_at_run_time(b, source, sizes, dimensions)
    shape = static_shape(sizes)
    subscripts = tuple(
        AffineExpr.constant(0) if size == 1 != shape[d] else AffineExpr.dimension(d)
        for size, d in zip(shape_of(source), dimensions)
    )
    return b.map([source], sizes, element_of(source), lambda x: x, [AffineMap(len(sizes), 0, subscripts)])


def _broadcast_at_run_time(
    b: Lowering, source: SSAValue, sizes: Sequence[Size], dimensions: Sequence[int]
) -> SSAValue:
    """A dynamic size may turn out to be 1, which no indexing map can allow for."""
    own = b.sizes(source)
    for size, d in zip(own, dimensions):
        if not is_known(size):
            b.require(
                (size == sizes[d]) | (size == 1), f"a size cannot be broadcast to that of dimension {d}"
            )
        elif size != 1:
            b.require_equal(size, sizes[d], f"the size {size} cannot be broadcast to that of dimension {d}")

    def subscript(size: Size, d: int) -> Size:
        if is_known(size):
            return 0 if size == 1 else b.position(d)
        return (size == 1).select(0, b.position(d))

    return b.map([], sizes, element_of(source), lambda: b.extract(source, *map(subscript, own, dimensions)))


@pattern
def broadcast_to_generic(
    op: stablehlo.BroadcastInDimOp | stablehlo.DynamicBroadcastInDimOp, adaptor: OpAdaptor, rewriter: Rewriter
) -> None:
    """An indexing map broadcasts: it leaves out the new loops, and reads a dimension of size 1 always at 0.

    A scalar is broadcast by `linalg.fill`.
    """
    b = Lowering(op, rewriter)
    sizes = _result_sizes(b, op.operands[1:])
    b.finish(_broadcast(b, adaptor.operand, sizes, op.setting("broadcast_dimensions")))


@pattern
def prepend_dimensions(op: stablehlo.BroadcastOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """The old form of a broadcast puts its new dimensions in front."""
    b, added = Lowering(op, rewriter), op.setting("broadcast_sizes")
    sizes = [*added, *b.sizes(adaptor.operand)]
    b.finish(_broadcast(b, adaptor.operand, sizes, range(len(added), len(sizes))))


@pattern
def reshape_to_tensor(op: stablehlo.ReshapeOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """The tensor dialect says more: whether dimensions are merged or split. Any other reshape does both in turn."""
    b = Lowering(op, rewriter)
    b.finish(b.reshape(adaptor.operand, shape_of(op.result)))


@pattern
def dynamic_reshape_to_tensor(op: stablehlo.DynamicReshapeOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """`tensor.reshape` too takes its new sizes from a tensor. It is needed unless they just merge or split the old."""
    b = Lowering(op, rewriter)
    sizes = _result_sizes(b, [op.output_shape])
    if DYNAMIC not in static_shape(sizes):
        return b.finish(b.reshape(adaptor.operand, sizes))
    if None not in (products := list(map(product_of, sizes))):
        with suppress(NoMatch):
            return b.finish(reshaped(b, adaptor.operand, op.result, products))  # pyright: ignore
    shape = b.listed(list(map(b.term, sizes)), [len(sizes)])
    type_ = TensorType(signless(op.result), static_shape(sizes))
    return b.finish(b.emit(tensor.ReshapeOp, adaptor.operand, shape, result=type_))


@pattern
def transpose_to_linalg(op: stablehlo.TransposeOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """linalg has the same op, but it writes into a tensor that it is given."""
    b, order = Lowering(op, rewriter), op.setting("permutation")
    b.finish(adaptor.operand if list(order) == sorted(order) else b.transpose(adaptor.operand, order))


def reversed_along(b: Lowering, source: SSAValue, dimensions: Sequence[int]) -> SSAValue:
    sizes = b.sizes(source)
    lasts = {d: sizes[d] - 1 for d in dimensions}

    def mirrored() -> Term:
        at = (lasts[d] - b.position(d) if d in lasts else b.position(d) for d in range(len(sizes)))
        return b.extract(source, *at)

    return b.map([], sizes, element_of(source), mirrored) if lasts else source


@pattern
def reverse_to_generic(op: stablehlo.ReverseOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """Position `i` is read from `size - 1 - i`."""
    b = Lowering(op, rewriter)
    b.finish(reversed_along(b, adaptor.operand, op.setting("dimensions")))


@pattern
def concatenate_to_tensor(op: stablehlo.ConcatenateOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """The tensor dialect has the same op."""
    b, axis, parts = Lowering(op, rewriter), op.setting("dimension"), adaptor.inputs
    if len(parts) == 1:
        return b.finish(parts[0])
    columns = list(zip(*map(shape_of, parts)))
    shape = [next((size for size in column if size != DYNAMIC), DYNAMIC) for column in columns]
    shape[axis] = DYNAMIC if DYNAMIC in columns[axis] else sum(columns[axis])
    type_ = TensorType(signless(op.result), shape)
    return b.finish(b.emit(tensor.ConcatOp, *parts, result=type_, dim=IntegerAttr(axis, i64)))


@pattern
def drop_barrier(op: stablehlo.OptimizationBarrierOp, rewriter: Rewriter) -> None:
    """It only keeps XLA from moving ops across it, and gives its operands as they are."""
    rewriter.replace_with(op, *op.operands)


PATTERNS = [
    constant_to_arith,
    replace(nothing_to_compute, benefit=3, is_worth_trying=has_only_empty_results),
    iota_to_generic,
    broadcast_to_generic,
    prepend_dimensions,
    reshape_to_tensor,
    dynamic_reshape_to_tensor,
    transpose_to_linalg,
    reverse_to_generic,
    concatenate_to_tensor,
    drop_barrier,
]
