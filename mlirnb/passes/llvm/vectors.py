"""`convert-vector-to-llvm`. LLVM's vectors have one dimension, so one of several rows becomes an array of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import i64
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.common.combining import combining_op, identity_of
from mlirnb.dialects.llvm.types import member_count
from mlirnb.dialects.vector.rules import POISON, combining_kind
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.elements import dense, integers, mixed
from mlirnb.ir.types import element_of, is_vector, shape_of, vector_of
from mlirnb.passes.llvm import printing, rearranging, vector_memory, views
from mlirnb.passes.llvm.arithmetic import INSTRUCTIONS, flags_for
from mlirnb.passes.llvm.building import LLVMBuilder, Number, row_positions
from mlirnb.passes.llvm.conversion import LLVMConversion
from mlirnb.passes.llvm.types import llvm_type, row_type
from mlirnb.rewrite import NoMatch, pattern, register
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter

LANE_BY_LANE = {"vector.fma": "intr.fma", "vector.bitcast": "bitcast"}
FLOAT_REDUCTIONS = {"maxnumf": "fmax", "minnumf": "fmin", "maximumf": "fmaximum", "minimumf": "fminimum"}
"""Any other is named after the instruction that combines two numbers."""


@pattern(on=list(LANE_BY_LANE))
def lower_row_by_row(op: Operation, rewriter: ConversionRewriter) -> None:
    """LLVM does the same to one row."""
    b = LLVMBuilder(op, rewriter)
    b.row_by_row(lambda *rows: b.emit(LANE_BY_LANE[op.name], *rows, to=row_type(op.results[0])))


@pattern(on=["vector.broadcast"])
def lower_splat(op: Operation, rewriter: ConversionRewriter) -> None:
    """Put the number into lane 0, and shuffle that lane into all."""
    if is_vector(op.operands[0]):
        raise NoMatch("it broadcasts a vector")
    b, (result,) = LLVMBuilder(op, rewriter), op.results
    row = b.splat(b.converted(op.operands[0]), shape_of(row_type(result))[0])
    b.finish(b.aggregate(llvm_type(result), ((position, row) for position in row_positions(result))))


def _position(b: LLVMBuilder) -> list[Number]:
    """Poison may be any value, so a position that gives it is taken for 0."""
    position = mixed(b.op, "static_position", map(b.converted, adaptor_of(b.op)["position"]))
    return [0 if at == POISON else at for at in position]


def _part(b: LLVMBuilder, whole: SSAValue, at: Number) -> SSAValue:
    if is_vector(whole):
        return b.lane(whole, at)
    if isinstance(at, int):
        return b.member(whole, [at])
    chosen = b.member(whole, [0])
    for other in range(1, member_count(whole.type)):
        chosen = b.select(b.compare("eq", at, other), b.member(whole, [other]), chosen)
    return chosen


def _with_part(b: LLVMBuilder, whole: SSAValue, position: Sequence[Number], part: SSAValue) -> SSAValue:
    if not position:
        return _fitted(b, part, whole.type)
    at, *inner = position
    if is_vector(whole):
        return b.with_lane(whole, at, _fitted(b, part, element_of(whole)))
    part = _with_part(b, _part(b, whole, at), inner, part) if inner else part
    if isinstance(at, int):
        return b.with_member(whole, [at], part)
    places = range(member_count(whole.type))
    return b.aggregate(
        whole.type, (([d], b.select(b.compare("eq", at, d), part, b.member(whole, [d]))) for d in places)
    )


def _fitted(b: LLVMBuilder, value: SSAValue, type_: Any) -> SSAValue:
    """A vector of one lane for a number, or the reverse."""
    if value.type == type_:
        return value
    return b.lane(value, 0) if is_vector(value) else b.splat(value, 1)


@pattern(on=["vector.extract"])
def lower_extract(op: Operation, rewriter: ConversionRewriter) -> None:
    """A row is a member of an array, and a number is a lane of a row. Only a lane's position may be unknown, so for
    an unknown row, choose among them all."""
    b = LLVMBuilder(op, rewriter)
    part = b.converted(op.operands[0])
    for at in _position(b):
        part = _part(b, part, at)
    b.finish(_fitted(b, part, llvm_type(op.results[0])))


@pattern(on=["vector.insert"])
def lower_insert(op: Operation, rewriter: ConversionRewriter) -> None:
    """To change a number, take its row out of the array, change the lane, and put the row back."""
    b = LLVMBuilder(op, rewriter)
    b.finish(_with_part(b, b.converted(op.operands[1]), _position(b), b.converted(op.operands[0])))


@pattern(on=["vector.from_elements"])
def lower_from_elements(op: Operation, rewriter: ConversionRewriter) -> None:
    """Fill in one lane after another."""
    b, (result,), rows = LLVMBuilder(op, rewriter), op.results, []
    elements = iter(b.operands())
    for position in row_positions(result):
        row = b.poison(row_type(result))
        for at in range(shape_of(row)[0]):
            row = b.with_lane(row, at, next(elements))
        rows.append((position, row))
    b.finish(b.aggregate(llvm_type(result), rows))


@pattern(on=["vector.to_elements"])
def lower_to_elements(op: Operation, rewriter: ConversionRewriter) -> None:
    """Take out one lane after another."""
    b, (source,) = LLVMBuilder(op, rewriter), op.operands
    rows = [b.member(b.converted(source), position) for position in row_positions(source)]
    b.finish(*(b.lane(row, at) for row in rows for at in range(shape_of(row)[0])))


@pattern(on=["vector.step", "vector.constant_mask"])
def lower_to_constant(op: Operation, rewriter: ConversionRewriter) -> None:
    """Every lane is known."""
    b, (result,) = LLVMBuilder(op, rewriter), op.results
    shape = shape_of(result) or (1,)
    places = np.indices(shape)
    if op.name == "vector.step":
        numbers = places[0]
    else:
        numbers = np.all([at < size for at, size in zip(places, integers(op, "mask_dim_sizes"))], axis=0)
    value = dense(vector_of(llvm_type(element_of(result)), shape), numbers)
    b.finish(b.emit("mlir.constant", to=llvm_type(result), value=value))


@pattern(on=["vector.create_mask"])
def lower_create_mask(op: Operation, rewriter: ConversionRewriter) -> None:
    """Compare 0, 1, 2, … with the size. A row that lies past the size of its own dimension has no lane at all."""
    b, (result,), rows = LLVMBuilder(op, rewriter), op.results, []
    (*leading, last), (lanes,) = b.operands(), shape_of(row_type(result))
    whole_row = b.compare("slt", b.constant(np.arange(lanes), vector_of(i64, (lanes,))), b.splat(last, lanes))
    for position in row_positions(result):
        row = whole_row
        for at, size in zip(position, leading):
            row = b.select(b.compare("sgt", size, at), row, 0)
        rows.append((position, row))
    b.finish(b.aggregate(llvm_type(result), rows))


@pattern(on=["vector.reduction"])
def lower_reduction(op: Operation, rewriter: ConversionRewriter) -> None:
    """An intrinsic combines the lanes. That for a float sum or product takes the start too, since the order matters."""
    b = LLVMBuilder(op, rewriter)
    row, *start = b.operands()
    kind = combining_op(combining_kind(op), row)
    instruction = INSTRUCTIONS[f"arith.{kind}"]
    name = f"intr.vector.reduce.{FLOAT_REDUCTIONS.get(kind, instruction.removeprefix('intr.'))}"
    if kind in ("addf", "mulf"):
        first = start[0] if start else b.constant(identity_of(kind, row), element_of(row))
        return b.finish(b.emit(name, first, row, **flags_for(name, op)))
    total = b.emit(name, row, to=element_of(row), **flags_for(name, op))
    return b.finish(b.emit(instruction, *start, total) if start else total)


@register
class ConvertVectorToLLVM(LLVMConversion):
    """Turns vector ops into LLVM's instructions and intrinsics. Those that `expand-vector-ops` takes must go first."""

    name, dialect = "convert-vector-to-llvm", "vector"
    lowerings = (
        lower_row_by_row,
        lower_splat,
        rearranging.lower_to_shuffles,
        lower_extract,
        lower_insert,
        lower_from_elements,
        lower_to_elements,
        lower_to_constant,
        lower_create_mask,
        lower_reduction,
        *vector_memory.PATTERNS,
        views.lower_retyping,
        printing.lower_print,
    )
