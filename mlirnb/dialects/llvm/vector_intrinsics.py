"""LLVM's intrinsics on vectors, and on matrices that lie in vectors column by column."""

from dataclasses import replace
from functools import partial
from typing import Any

from xdsl.dialects.builtin import IntegerAttr, VectorType, i32
from xdsl.ir import Attribute, Operation
from xdsl.traits import MemoryReadEffect, MemoryWriteEffect, Pure

from mlirnb.dialects.common.formats import CALL_ATTRIBUTES
from mlirnb.dialects.llvm.intrinsics import ONE, each, intr
from mlirnb.dialects.llvm.rows import FAST, declare_generic, lanes_of
from mlirnb.dialects.llvm.types import struct_of
from mlirnb.ir.amendments import peek
from mlirnb.ir.declaring import Adaptor, OperationState, Piece, adaptor_of, declare, verifies
from mlirnb.ir.declaring.assembly_format import read_list
from mlirnb.ir.declaring.properties import PROPERTY_TYPES
from mlirnb.ir.declaring.signature import derivation
from mlirnb.ir.rules import require
from mlirnb.ir.types import element_of, shape_of


def _length(vector: Any) -> int:
    return shape_of(vector)[0]


@derivation
def doubled(vector: Any) -> Attribute:
    return VectorType(vector.element_type, [2 * _length(vector)], vector.scalable_dims)


@derivation
def halves(vector: Any) -> Attribute:
    require(_length(vector) % 2 == 0, "{} must have an even number of lanes", vector)
    return struct_of([VectorType(vector.element_type, [_length(vector) // 2], vector.scalable_dims)] * 2)


def _reductions(names: str, family: str = "vector") -> str:
    return intr(" ".join(f"{family}.reduce.{name}" for name in names.split()))


class MaskedOperands(Piece):
    """All of them, which MLIR 24 puts in parentheses."""

    def read(self, parser: Any, state: OperationState) -> None:
        position, slots = parser.pos, state.declaration.operands
        is_newer = peek(parser).text == "("
        given = (
            parser.parse_op_args_list()
            if is_newer
            else read_list(parser, parser.parse_optional_unresolved_operand)
        )
        if not len([slot for slot in slots if not slot.count]) <= len(given) <= len(slots):
            parser.raise_error(f"expected its operands: {', '.join(slot.name for slot in slots)}", position)
        state.operands |= {slot.name: [operand] for slot, operand in zip(slots, given)}

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        printer.print_list(adaptor.op.operands, printer.print_ssa_value)


def _as_i32(alignment: Any) -> Attribute:
    """MLIR 24 makes it an i64."""
    return IntegerAttr(alignment.value, i32) if PROPERTY_TYPES["i64"].accepts(alignment) else alignment


PROPERTY_TYPES["mask_alignment"] = replace(PROPERTY_TYPES["i32"], modernized=_as_i32)
READS, WRITES = [MemoryReadEffect], [MemoryWriteEffect]
LOADS, LOADS_TEXT = "mask=bools(res) pass_thru?=res #alignment?:mask_alignment", "$operands {} : !!"
STORES, STORES_TEXT = (
    "mask=bools(value) #alignment?:mask_alignment",
    "$operands {} : !value, !mask into !addr",
)
masked = partial(declare, pieces={"operands": MaskedOperands()})
PREDICATED = "mask=bools(a) length:llvm_i32 -> res=element(a)"
STRIDED = "addr:llvm_ptr stride:llvm_int #isVolatile:bool #rows:i32 #columns:i32"

# fmt: off
declare_generic(_reductions("add mul and or xor smax smin umax umin"), "a:llvm_int_vector -> res=element(a)", [Pure])
declare_generic(_reductions("fadd fmul"), f"start=element(a) a:llvm_float_vector {FAST} -> res=element(a)", [Pure])
declare(_reductions("fmax fmin fmaximum fminimum"), f"a:llvm_float_vector {FAST} -> res=element(a)", ONE, [Pure])
declare_generic(_reductions("add mul and or xor smax smin umax umin", "vp"),
                f"start=element(a) a:llvm_int_vector {PREDICATED}", [Pure])
declare_generic(_reductions("fadd fmul fmax fmin", "vp"), f"start=element(a) a:llvm_float_vector {PREDICATED}", [Pure])
declare(intr("vector.extract"), "source:llvm_vector #pos:i64 -> res:llvm_vector",
        "%source[#pos] {} : !res from !source", [Pure])
declare(intr("vector.insert"), "target=res source:llvm_vector #pos:i64 -> res:llvm_vector",
        "%source, %target[#pos] {} : !source into !res", [Pure])
declare_generic(intr("vector.interleave2"), "a:llvm_vector b=a -> res=doubled(a)", [Pure])
declare_generic(intr("vector.deinterleave2"), "a:llvm_vector -> res=halves(a)", [Pure])
declare(intr("stepvector"), "-> res:llvm_int_vector", "{} : !res", [Pure])
declare_generic(intr("vscale"), "-> res:llvm_int", [Pure])
declare(intr("get.active.lane.mask"), "base:llvm_int count=base -> res:llvm_bit_vector",
        "%base, %count {} : !base, !count to !res", [Pure])

masked(intr("masked.load"), f"addr:llvm_ptr {LOADS} #nontemporal?:flag -> res:llvm_vector", LOADS_TEXT, READS)
masked(intr("masked.gather"), f"addr:llvm_ptr_vector {LOADS} -> res:llvm_vector", LOADS_TEXT, READS)
masked(intr("masked.store"), f"value:llvm_vector addr:llvm_ptr {STORES}", STORES_TEXT, WRITES)
masked(intr("masked.scatter"), f"value:llvm_vector addr:llvm_ptr_vector {STORES}", STORES_TEXT, WRITES)
declare_generic(intr("masked.expandload"),
                f"addr:llvm_ptr mask=bools(res) pass_thru=res {CALL_ATTRIBUTES} -> res:llvm_vector", READS)
declare_generic(intr("masked.compressstore"), f"value:llvm_vector addr:llvm_ptr mask=bools(value) {CALL_ATTRIBUTES}",
                WRITES)

declare(intr("matrix.multiply"),
        "lhs:llvm_vector rhs:llvm_vector #lhs_rows:i32 #lhs_columns:i32 #rhs_columns:i32 -> res:llvm_vector",
        "%lhs, %rhs {} : !!", [Pure])
declare(intr("matrix.transpose"), "matrix:llvm_vector #rows:i32 #columns:i32 -> res=matrix",
        "%matrix {} : !matrix into !res", [Pure])
declare(intr("matrix.column.major.load"), f"{STRIDED} -> matrix:llvm_vector",
        "%addr, <stride = %stride> {} : !matrix from !addr stride !stride")
declare(intr("matrix.column.major.store"), f"matrix:llvm_vector {STRIDED}",
        "%matrix, %addr, <stride = %stride> {} : !matrix to !addr stride !stride", WRITES)
# fmt: on


@verifies("llvm.intr.vector.extract", "llvm.intr.vector.insert")
def _lies_within_the_whole(op: Any) -> None:
    source, result = op.operands[-1].type, op.results[0].type
    part, whole = (source, result) if op.name.endswith("insert") else (result, source)
    start = op.properties["pos"].value.data
    require(element_of(part) == element_of(whole), "{} and {} must have the same elements", part, whole)
    require(start % _length(part) == 0, "its position must be a multiple of {}", _length(part))
    if part.scalable_dims == whole.scalable_dims:
        require(0 <= start <= _length(whole) - _length(part), "{} at {} lies outside {}", part, start, whole)


@verifies("llvm.intr.masked.gather", "llvm.intr.masked.scatter")
def _has_an_address_for_each_lane(op: Operation) -> None:
    adaptor = adaptor_of(op)
    addresses, mask = adaptor.look_up("addr"), adaptor.look_up("mask")
    require(lanes_of(addresses) == lanes_of(mask), "{} and {} must have the same shape", addresses, mask)


def _holds_matrix(op: Any, vector: Any, rows: str, columns: str) -> None:
    height, width = (op.properties[name].value.data for name in (rows, columns))
    require(
        height > 0 and height * width == _length(vector), "{} is no {}x{} matrix", vector.type, height, width
    )


@verifies(*each("matrix.transpose matrix.column.major.load matrix.column.major.store"))
def _has_its_rows_and_columns(op: Operation) -> None:
    _holds_matrix(op, adaptor_of(op)["matrix"][0], "rows", "columns")


@verifies("llvm.intr.matrix.multiply")
def _multiplies_matrices_that_fit(op: Operation) -> None:
    lhs, rhs, result = *op.operands, op.results[0]
    require(
        element_of(lhs) == element_of(rhs) == element_of(result), "its matrices must have the same elements"
    )
    _holds_matrix(op, lhs, "lhs_rows", "lhs_columns")
    _holds_matrix(op, rhs, "lhs_columns", "rhs_columns")
    _holds_matrix(op, result, "lhs_rows", "rhs_columns")
