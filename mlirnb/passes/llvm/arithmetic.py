"""`convert-arith-to-llvm`, `convert-index-to-llvm` and `convert-ub-to-llvm`. Most of their ops have a twin there."""

from typing import Any

import numpy as np
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    DenseResourceAttr,
    IntegerAttr,
    IntegerType,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.dialects.arith import flags_of, predicate_of, rounding_mode_of
from mlirnb.dialects.index import INDEX_TWINS
from mlirnb.dialects.llvm.flags import flag_properties
from mlirnb.ir.elements import Sparse, constant_of, dense, dense_from_bytes, stored_bytes, to_array
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import bit_width, element_of, is_memref, is_vector, shape_of, vector_of
from mlirnb.passes.llvm.building import LLVMBuilder, create
from mlirnb.passes.llvm.conversion import LLVMConversion
from mlirnb.passes.llvm.types import llvm_type, row_type
from mlirnb.rewrite import NoMatch, pattern, register
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter


def table(dialect: str, rows: str) -> dict[str, str]:
    """Each row is `op=instruction`, or one word if both have the same name."""
    pairs = (row.partition("=") for row in rows.split())
    return {f"{dialect}.{name}": instruction or name for name, _, instruction in pairs}


INSTRUCTIONS = table(
    "arith",
    """addi=add subi=sub muli=mul divsi=sdiv divui=udiv remui=urem andi=and ori=or xori=xor
    shli=shl shrsi=ashr shrui=lshr addf=fadd subf=fsub mulf=fmul divf=fdiv remf=frem negf=fneg select
    maxsi=intr.smax minsi=intr.smin maxui=intr.umax minui=intr.umin
    maximumf=intr.maximum minimumf=intr.minimum maxnumf=intr.maxnum minnumf=intr.minnum
    extsi=sext extui=zext trunci=trunc extf=fpext truncf=fptrunc sitofp uitofp fptosi fptoui bitcast""",
)


def with_index_twins(*names: str) -> list[str]:
    return [*names, *(own for own, twin in INDEX_TWINS.items() if twin in names)]


def arith_name(op: Operation) -> str:
    return INDEX_TWINS.get(op.name, op.name)


def flags_for(instruction: str, op: Operation) -> dict[str, Attribute]:
    """The promises of `op`, as properties of the instruction. Those that it cannot hold are dropped, which is safe."""
    return flag_properties(f"llvm.{instruction}", flags) if (flags := flags_of(op)) else {}


def retyped(elements: Any, type_: Attribute) -> Attribute:
    """A constant's numbers, as those of another type with the same bits. Raises `NoMatch` if they are missing."""
    if isinstance(elements, DenseIntOrFPElementsAttr):
        return elements if elements.type == type_ else dense_from_bytes(type_, elements.data.data)
    is_blob = isinstance(elements, DenseResourceAttr) and not isinstance(
        elements.resource_handle.data, Sparse
    )
    if is_blob and stored_bytes(elements) and elements.type == type_:
        return elements
    if (array := to_array(elements)) is None:
        raise NoMatch("its data is not in the file")
    return dense(type_, array)


def _require_numbers(op: Operation) -> None:
    if op.name != "arith.select" and any(map(is_memref, op.operands)):
        raise NoMatch("it casts a whole buffer")


@pattern(on=["arith.constant", "index.constant", "index.bool.constant", "index.sizeof"])
def lower_constant(op: Operation, rewriter: ConversionRewriter) -> None:
    """The same numbers, in LLVM's type. An index is an i64, and a vector of several rows is an array of them."""
    b, (result,) = LLVMBuilder(op, rewriter), op.results
    value: Any = op.properties.get("value", IntegerAttr(bit_width(result), i64))
    if is_vector(result):
        value = retyped(value, vector_of(llvm_type(element_of(result)), shape_of(result) or (1,)))
    elif isinstance(value, IntegerAttr):
        value = IntegerAttr(value.value.data, llvm_type(result))  # pyright: ignore
    b.finish(b.emit("mlir.constant", to=llvm_type(result), value=value))


@pattern(on=with_index_twins(*INSTRUCTIONS))
def lower_to_instruction(op: Operation, rewriter: ConversionRewriter) -> None:
    """LLVM has an instruction or an intrinsic that does the same, and takes the same flags.

    Its vectors have one dimension, so an op on several rows becomes one for each.
    """
    _require_numbers(op)
    if rounding_mode_of(op) != "to_nearest_even":
        raise NoMatch(f"LLVM rounds to the nearest, not {rounding_mode_of(op)}")
    b, name = LLVMBuilder(op, rewriter), INSTRUCTIONS[arith_name(op)]
    b.row_by_row(lambda *rows: b.emit(name, *rows, to=row_type(op.results[0]), **flags_for(name, op)))


@pattern(on=["arith.cmpi", "arith.cmpf", "index.cmp"])
def lower_comparison(op: Operation, rewriter: ConversionRewriter) -> None:
    """`llvm.icmp` and `llvm.fcmp` have the same predicates."""
    b = LLVMBuilder(op, rewriter)
    b.row_by_row(lambda x, y: b.compare(predicate_of(op), x, y, **flags_for("fcmp", op)))


@pattern(on=with_index_twins("arith.index_cast", "arith.index_castui"))
def lower_index_cast(op: Operation, rewriter: ConversionRewriter) -> None:
    """An index is an i64. So this extends, truncates, or does nothing at all."""
    _require_numbers(op)
    b, (source,), (result,) = LLVMBuilder(op, rewriter), op.operands, op.results
    extension = "zext" if arith_name(op) == "arith.index_castui" else "sext"
    name = extension if bit_width(source) < bit_width(result) else "trunc"
    b.row_by_row(lambda x: b.cast(name, x, llvm_type(element_of(result))))


@pattern(on=with_index_twins("arith.remsi"))
def lower_signed_remainder(op: Operation, rewriter: ConversionRewriter) -> None:
    """`llvm.srem` traps on the least integer and -1, whose remainder is 0. Dividing by 1 leaves the same."""
    b, divisors = LLVMBuilder(op, rewriter), constant_of(op.operands[1])
    if bit_width(op.results[0]) == 1:  # The only divisor is -1.
        b.row_by_row(lambda x, y: b.constant(0, x.type))
    elif divisors is not None and not np.any(divisors == -1):
        b.row_by_row(lambda x, y: b.emit("srem", x, y))
    else:
        b.row_by_row(lambda x, y: b.emit("srem", x, b.select(b.compare("eq", y, -1), 1, y)))


@pattern(on=with_index_twins("arith.ceildivsi", "arith.floordivsi", "arith.ceildivui"))
def lower_rounded_division(op: Operation, rewriter: ConversionRewriter) -> None:
    """LLVM rounds towards zero. Where there is a remainder and that was the wrong way, go one further."""
    b, name = LLVMBuilder(op, rewriter), arith_name(op)
    is_signed, goes_up = name.endswith("si"), "ceil" in name

    def divide(x: SSAValue, y: SSAValue) -> SSAValue:
        quotient = b.emit("sdiv" if is_signed else "udiv", x, y)
        is_off = b.compare("ne", b.emit("mul", quotient, y), x)
        if is_signed:  # The quotient is negative if the signs differ.
            is_off = b.emit("and", is_off, b.compare("sge" if goes_up else "slt", b.emit("xor", x, y), 0))
        return b.emit("add" if goes_up else "sub", quotient, b.cast("zext", is_off, element_of(x)))

    b.row_by_row(divide)


@pattern(on=["arith.addui_extended"])
def lower_add_with_carry(op: Operation, rewriter: ConversionRewriter) -> None:
    """A sum has wrapped around if it is less than one of its terms."""
    b = LLVMBuilder(op, rewriter)
    b.row_by_row(lambda x, y: [total := b.emit("add", x, y), b.compare("ult", total, x)])


@pattern(on=["arith.mulsi_extended", "arith.mului_extended"])
def lower_whole_product(op: Operation, rewriter: ConversionRewriter) -> None:
    """Multiply at twice the width, and cut the product in two."""
    b, width = LLVMBuilder(op, rewriter), bit_width(op.results[0])
    extension, wide = "sext" if "mulsi" in op.name else "zext", IntegerType(2 * width)

    def multiply(x: SSAValue, y: SSAValue) -> list[SSAValue]:
        product = b.emit("mul", b.cast(extension, x, wide), b.cast(extension, y, wide))
        high = b.emit("lshr", product, b.cast("zext", b.constant(width, x.type), wide))
        return [b.cast("trunc", half, element_of(x)) for half in (product, high)]

    b.row_by_row(multiply)


@pattern(on=["arith.truncf"])
def lower_directed_rounding(op: Operation, rewriter: ConversionRewriter) -> None:
    """Round to the nearest. If that went the wrong way, take the float next to it, whose bits differ by 1."""
    if (mode := rounding_mode_of(op)) == "to_nearest_even":
        raise NoMatch(f"{name_of(op.results[0])} is rounded as LLVM rounds")
    b, narrow = LLVMBuilder(op, rewriter), element_of(op.results[0])

    def rounded(x: SSAValue) -> SSAValue:
        nearest = b.cast("fptrunc", x, narrow)
        near, bits = (
            b.cast("fpext", nearest, element_of(x)),
            b.cast("bitcast", nearest, IntegerType(bit_width(narrow))),
        )
        went_away = b.compare("ogt", b.emit("intr.fabs", near), b.emit("intr.fabs", x))
        other = b.cast("bitcast", b.select(went_away, b.emit("sub", bits, 1), b.emit("add", bits, 1)), narrow)
        if mode == "to_nearest_away":
            far = b.cast("fpext", other, element_of(x))
            is_tie = b.compare("oeq", b.emit("fsub", far, x), b.emit("fsub", x, near))
            return b.select(is_tie, b.select(went_away, nearest, other), nearest)
        is_wrong = (
            went_away if mode == "toward_zero" else b.compare("ogt" if mode == "downward" else "olt", near, x)
        )
        return b.select(is_wrong, other, nearest)

    b.row_by_row(rounded)


@pattern(on=["ub.poison"])
def lower_poison(op: Operation, rewriter: ConversionRewriter) -> None:
    """LLVM is where poison comes from."""
    b = LLVMBuilder(op, rewriter)
    b.finish(b.poison(llvm_type(op.results[0])))


@pattern(on=["ub.unreachable"])
def lower_unreachable(op: Operation, rewriter: ConversionRewriter) -> None:
    """LLVM has the same promise that no run gets here."""
    rewriter.replace(op, create("unreachable", [], [], {}))


ON_INDICES = [
    lower_constant,
    lower_to_instruction,
    lower_comparison,
    lower_index_cast,
    lower_signed_remainder,
    lower_rounded_division,
]


@register
class ConvertArithToLLVM(LLVMConversion):
    """Turns arith ops on numbers and vectors into LLVM's instructions. An index becomes an i64."""

    name, dialect = "convert-arith-to-llvm", "arith"
    lowerings = (*ON_INDICES, lower_add_with_carry, lower_whole_product, lower_directed_rounding)


@register
class ConvertIndexToLLVM(LLVMConversion):
    """Turns each op of the index dialect into what its twin in arith becomes."""

    name, dialect, lowerings = "convert-index-to-llvm", "index", ON_INDICES


@register
class ConvertUbToLLVM(LLVMConversion):
    """Turns `ub.poison` and `ub.unreachable` into LLVM's."""

    name, dialect, lowerings = "convert-ub-to-llvm", "ub", (lower_poison, lower_unreachable)
