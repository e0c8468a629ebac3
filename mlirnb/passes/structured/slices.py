"""Slices of tensors and views of buffers, as boxes of affine expressions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xdsl.dialects import memref, tensor
from xdsl.dialects.builtin import TensorType
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineExpr

from mlirnb.analysis.effects import first_effect
from mlirnb.dialects.common.subviews import LISTS, kept_dimensions, mixed_lists
from mlirnb.ir.affine_expressions import ONE, Constant, simplify
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.elements import integers
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.layouts import subview_type
from mlirnb.ir.types import element_of, is_memref, shape_of
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.scalars import dynamic_sizes, is_known, ssa, static_shape
from mlirnb.rewrite import Rewriter

ZERO = Constant(0)
SliceOp = tensor.ExtractSliceOp | memref.SubviewOp


@dataclass(frozen=True)
class Range:
    """A part of one loop, or of one dimension."""

    offset: AffineExpr
    size: AffineExpr
    stride: AffineExpr = ONE


Box = Sequence[Range]
"""A range for each dimension."""


def whole(b: IndexBuilder, shaped: SSAValue) -> list[Range]:
    return [Range(ZERO, size) for size in b.extents(shaped)]


def box_of(b: IndexBuilder, op: Operation) -> list[Range]:
    """Of an op that takes a slice, or inserts one."""
    return [Range(*map(b.expression, entries)) for entries in zip(*mixed_lists(op))]


def kept_by(op: Operation) -> list[int]:
    """The dimensions of the whole that the part has. It may leave out some of size 1."""
    part = op.operands[0] if "insert" in op.name else op.results[0]
    return kept_dimensions(integers(op, "static_sizes"), shape_of(part)) or []


def source_of_slices(b: IndexBuilder, op: Any) -> tuple[SSAValue, list[Range]]:
    """What a slice of a slice of a slice is taken from, and which part of that it is."""
    source, box = op.source, box_of(b, op)
    while isinstance(outer := source.owner, SliceOp):
        around = box_of(b, outer)
        if len(around) != len(box) or any(part.stride != ONE for part in around):
            break
        box = [Range(simplify(a.offset + r.offset), r.size, r.stride) for a, r in zip(around, box)]
        source = outer.source
    return source, box


def _lists(b: IndexBuilder, box: Box) -> list[list[Any]]:
    """Offsets, sizes and strides, each an integer or a value."""
    entries = ([b.evaluate(getattr(part, name)) for part in box] for name in ("offset", "size", "stride"))
    return [[entry if is_known(entry) else ssa(entry) for entry in list_] for list_ in entries]


def slice_op(name: str, operands: list[SSAValue], lists: list[list[Any]], types: list[Any]) -> Operation:
    properties = {
        f"static_{list_name}": integer_array(static_shape(entries))
        for list_name, entries in zip(LISTS, lists)
    }
    return DECLARATIONS[name].create(
        [*([x] for x in operands), *map(dynamic_sizes, lists)], types, properties
    )


def take(b: IndexBuilder, source: SSAValue, box: Box, kept: Sequence[int] | None = None) -> SSAValue:
    """`tensor.extract_slice` or `memref.subview`, unless the box is the whole. `kept` leaves out other dimensions."""
    kept = range(len(box)) if kept is None else kept
    if len(kept) == len(box) and list(box) == whole(b, source):
        return source
    lists = _lists(b, box)
    if is_memref(source):
        op = slice_op("memref.subview", [source], lists, [subview_type(source, *lists, kept=kept)])
        return b.insert(op, "view").results[0]
    type_ = TensorType(element_of(source), static_shape([lists[1][d] for d in kept]))
    return b.insert(slice_op("tensor.extract_slice", [source], lists, [type_]), "slice").results[0]


def put_back(b: IndexBuilder, part: SSAValue, destination: SSAValue, box: Box) -> SSAValue:
    """`tensor.insert_slice`, unless the box is the whole."""
    if list(box) == whole(b, destination) and part.type == destination.type:
        return part
    op = slice_op(
        "tensor.insert_slice", [_fitted(b, part, box), destination], _lists(b, box), [destination.type]
    )
    return b.insert(op, "inserted").results[0]


def put_back_in_parallel(b: IndexBuilder, part: SSAValue, destination: SSAValue, box: Box) -> Operation:
    """An op for the end of an `scf.forall`, where the caller is to put it."""
    return slice_op("tensor.parallel_insert_slice", [_fitted(b, part, box), destination], _lists(b, box), [])


def _fitted(b: IndexBuilder, part: SSAValue, box: Box) -> SSAValue:
    """A slice's type must be dynamic just where its sizes are."""
    shape = static_shape([b.evaluate(range_.size) for range_ in box])
    return b.cast(part, TensorType(element_of(part), shape)) if len(shape) == len(shape_of(part)) else part


def erase_if_unused(rewriter: Rewriter, *values: SSAValue) -> None:
    """The ops that made these, if nothing needs them any more, and then those that only they needed.

    Scalar constants stay, since the next step is likely to want them.
    """
    pending = list(values)
    while pending:
        op = pending.pop().owner
        if not isinstance(op, Operation) or op.parent is None or any(x.first_use for x in op.results):
            continue
        if not first_effect(op) and (op.name != "arith.constant" or shape_of(op.results[0])):
            pending += op.operands
            rewriter.erase(op)
