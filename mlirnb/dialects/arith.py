"""The arith dialect."""

from typing import Any

import numpy as np
from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerType, Signedness
from xdsl.ir import Operation
from xdsl.traits import Commutative, ConstantLike, NoMemoryEffect, Pure

from mlirnb.dialects.common.formats import FAST, FAST_TEXT
from mlirnb.ir.declaring import (
    DECLARATIONS,
    Adaptor,
    OperationState,
    Piece,
    declare,
    declared_dialect,
    verifies,
)
from mlirnb.ir.declaring.newer import newer_entries
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, numbered
from mlirnb.ir.elements import constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.registry import register_dialect
from mlirnb.ir.rules import require
from mlirnb.ir.traits import Elementwise, SpeculatableUnless, declared_with
from mlirnb.ir.types import (
    bit_width,
    compatible,
    element_of,
    index,
    is_float,
    is_memref,
    is_scalar,
    is_unranked,
    shape_of,
    with_element,
)

ROUNDING_MODES = "to_nearest_even downward upward toward_zero to_nearest_away".split()
PROPERTY_TYPES |= {
    "integer_predicate": numbered(arith.CMPI_COMPARISON_OPERATIONS),
    "float_predicate": numbered(arith.CMPF_COMPARISON_OPERATIONS),
    "rounding": numbered(ROUNDING_MODES, IntegerType(32)),
}

BINARY = "lhs=result rhs=result"
EXACT, EXACT_TEXT = f"{BINARY} #isExact?:flag -> result:integers", "%lhs, %rhs |exact#isExact| {} : !result"
WRAPS, WRAPS_TEXT = "#overflowFlags:overflow", "|overflow#overflowFlags|"
OF_FLOATS, FLOATS_TEXT = f"{BINARY} {FAST} -> result:floats", f"%lhs, %rhs {FAST_TEXT} {{}} : !result"
ROUNDED_TEXT = f"%lhs, %rhs |#roundingmode| {FAST_TEXT} {{}} : !result"
CASTS = "{} : !input to !result"


class SelectTypes(Piece):
    """The condition's type is given only if it is no plain i1."""

    def read(self, parser: Any, state: OperationState) -> None:
        *condition, result = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        state.types |= {"cond": condition or [IntegerType(1)], "result": [result]}

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        values = [*(() if is_scalar(adaptor["cond"][0]) else adaptor["cond"]), *adaptor["result"]]
        printer.print_list((value.type for value in values), printer.print_attribute)


def unsigned_divisor(op: Operation) -> str | None:
    divisor = constant_of(op.operands[1])
    if divisor is None or not divisor.all():
        return f"its divisor {name_of(op.operands[1])} may be zero"
    return None


def signed_divisor(op: Operation) -> str | None:
    if risk := unsigned_divisor(op):
        return risk
    # A true i1 is -1.
    if bit_width(op.operands[1]) == 1 or np.any(constant_of(op.operands[1]) == -1):
        return "dividing the least integer by -1 overflows"
    return None


# fmt: off
declare("arith.constant", "#value:constant -> result=type_of(#value)", "{} #value", [Pure, ConstantLike])
declare("arith.addi muli", f"{BINARY} {WRAPS} -> result:integers", f"%lhs, %rhs {WRAPS_TEXT} {{}} : !result",
        [Pure, Elementwise, Commutative])
declare("arith.subi shli", f"{BINARY} {WRAPS} -> result:integers", f"%lhs, %rhs {WRAPS_TEXT} {{}} : !result",
        [Pure, Elementwise])
declare("arith.andi ori xori maxsi maxui minsi minui", f"{BINARY} -> result:integers", "%lhs, %rhs {} : !result",
        [Pure, Elementwise, Commutative])
declare("arith.shrsi shrui", EXACT, EXACT_TEXT, [Pure, Elementwise])
declare("arith.divsi", EXACT, EXACT_TEXT, [NoMemoryEffect, SpeculatableUnless(signed_divisor)])
declare("arith.divui", EXACT, EXACT_TEXT, [NoMemoryEffect, SpeculatableUnless(unsigned_divisor)])
declare("arith.remsi ceildivsi floordivsi", f"{BINARY} -> result:integers", "%lhs, %rhs {} : !result",
        [NoMemoryEffect, SpeculatableUnless(signed_divisor)])
declare("arith.remui ceildivui", f"{BINARY} -> result:integers", "%lhs, %rhs {} : !result",
        [NoMemoryEffect, SpeculatableUnless(unsigned_divisor)])
declare("arith.addf mulf", OF_FLOATS, ROUNDED_TEXT, [Pure, Elementwise, Commutative])
declare("arith.maximumf minimumf maxnumf minnumf", OF_FLOATS, FLOATS_TEXT, [Pure, Elementwise, Commutative])
declare("arith.subf divf", OF_FLOATS, ROUNDED_TEXT, [Pure, Elementwise])
declare("arith.remf", OF_FLOATS, FLOATS_TEXT, [Pure, Elementwise])
declare("arith.addui_extended", "lhs=sum rhs=sum -> sum:integers overflow=bools(sum)",
        "%lhs, %rhs {} : !sum, !overflow", [Pure, Elementwise, Commutative])
declare("arith.mulsi_extended mului_extended", "lhs:integers rhs=lhs -> low=lhs high=lhs", "%lhs, %rhs {} : !lhs",
        [Pure, Elementwise, Commutative])
declare("arith.negf", f"operand=result {FAST} -> result:floats", f"%operand {FAST_TEXT} {{}} : !result",
        [Pure, Elementwise])
declare("arith.cmpi", "lhs:integers rhs=lhs #predicate:integer_predicate -> result=bools(lhs)",
        "#predicate, %lhs, %rhs {} : !lhs", [Pure, Elementwise])
declare("arith.cmpf", f"lhs:floats rhs=lhs #predicate:float_predicate {FAST} -> result=bools(lhs)",
        f"#predicate, %lhs, %rhs {FAST_TEXT} {{}} : !lhs", [Pure, Elementwise])
declare("arith.select", f"cond:bools {BINARY} -> result", "%cond, %lhs, %rhs {} : $types", [Pure, Elementwise],
        pieces={"types": SelectTypes()})
declare("arith.extsi extui", "input:sized_integers -> result:sized_integers", f"%input {CASTS}", [Pure, Elementwise])
declare("arith.trunci", f"input:sized_integers {WRAPS} -> result:sized_integers", f"%input {WRAPS_TEXT} {CASTS}",
        [Pure, Elementwise])
declare("arith.sitofp uitofp", "input:sized_integers -> result:floats", f"%input {CASTS}", [Pure, Elementwise])
declare("arith.fptosi fptoui", "input:floats -> result:sized_integers", f"%input {CASTS}", [Pure, Elementwise])
declare("arith.bitcast index_cast index_castui", "input -> result", f"%input {CASTS}", [Pure, Elementwise])
declare("arith.extf", "input:floats #fastmath?:fastmath -> result:floats", f"%input {FAST_TEXT} {CASTS}",
        [Pure, Elementwise])
declare("arith.truncf", "input:floats #roundingmode?:rounding #fastmath?:fastmath -> result:floats",
        f"%input |#roundingmode| {FAST_TEXT} {CASTS}", [Pure, Elementwise])
declare("arith.scaling_extf", "input:floats scale:floats #fastmath?:fastmath -> result:floats",
        f"%input, %scale {FAST_TEXT} {{}} : !input, !scale to !result", [NoMemoryEffect, Elementwise])
declare("arith.scaling_truncf",
        "input:floats scale:floats #roundingmode?:rounding #fastmath?:fastmath -> result:floats",
        f"%input, %scale |#roundingmode| {FAST_TEXT} {{}} : !input, !scale to !result", [NoMemoryEffect, Elementwise])
# fmt: on

COMBINING_OPS = [
    name
    for name in declared_with(Commutative)
    if name.startswith("arith.") and len(DECLARATIONS[name].results) == 1
]
"""They are associative too, but for rounding, so a reduction by one may take its terms in any order."""


def predicate_of(op: Any) -> str:
    """Of a comparison, such as `slt` or `oeq`."""
    if op.name == "index.cmp":
        return op.pred.data
    known = arith.CMPI_COMPARISON_OPERATIONS if op.name == "arith.cmpi" else arith.CMPF_COMPARISON_OPERATIONS
    return known[op.predicate.value.data]


def rounding_mode_of(op: Any) -> str:
    """Of an `arith.truncf`. Any other op rounds to the nearest."""
    return ROUNDING_MODES[op.properties["roundingmode"].value.data if "roundingmode" in op.properties else 0]


def flags_of(op: Operation) -> set[str]:
    """Its fast-math, overflow, `exact` and `nneg` flags, as they are spelt in MLIR."""
    entries = op.properties | {name: op.attributes[name] for name in newer_entries(op.name, op.attributes)}
    attributes = (entries.get(name) for name in ("fastmath", "overflowFlags"))
    sets = (x for x in attributes if isinstance(x, arith.FastMathFlagsAttr | arith.IntegerOverflowAttr))
    flags = {str(flag.value) for attribute in sets for flag in attribute.data}
    return flags | {word for name, word in (("isExact", "exact"), ("nonNeg", "nneg")) if name in entries}


def _same_shape(first: Any, second: Any) -> None:
    if is_memref(first) and is_memref(second):
        return
    alike = with_element(first, index) == with_element(second, index) or (
        first.type.name == second.type.name == "tensor" and compatible(shape_of(first), shape_of(second))
    )
    require(alike or is_unranked(first), "{} and {} must have the same shape", first.type, second.type)


@verifies("arith.sitofp", "arith.uitofp", "arith.fptosi", "arith.fptoui")
def keeps_shape(op: Operation) -> None:
    _same_shape(op.operands[-1], op.results[0])


@verifies("arith.extsi", "arith.extui", "arith.extf", "arith.trunci", "arith.truncf")
def _changes_width(op: Operation) -> None:
    keeps_shape(op)
    source, result = element_of(op.operands[0]), element_of(op.results[0])
    widens = op.name.startswith("arith.ext")
    narrow, wide = (source, result) if widens else (result, source)
    if bit_width(narrow) >= bit_width(wide):
        require(False, f"{result} is not {'wider' if widens else 'narrower'} than {source}")


@verifies("arith.bitcast")
def _keeps_width(op: Operation) -> None:
    keeps_shape(op)
    source, result = element_of(op.operands[0]), element_of(op.results[0])
    sized = all(is_float(type_) or type_.name == "integer_type" for type_ in (source, result))
    require(
        sized and bit_width(source) == bit_width(result), f"{source} and {result} must have the same width"
    )


@verifies("arith.index_cast", "arith.index_castui")
def casts_an_index(op: Operation) -> None:
    keeps_shape(op)
    kinds = {element_of(value).name for value in (*op.operands, *op.results)}
    require(kinds == {"index", "integer_type"}, "it must cast between an index and an integer")


@verifies("arith.select")
def _select(op: arith.SelectOp) -> None:
    if not is_scalar(op.cond):
        _same_shape(op.cond, op.result)


@verifies("arith.constant")
def _signless_constant(op: arith.ConstantOp) -> None:
    type_ = op.result.type
    is_signed = isinstance(type_, IntegerType) and type_.signedness.data != Signedness.SIGNLESS
    require(not is_signed, "an integer constant must be signless, not {}", type_)


register_dialect(declared_dialect("arith", extends=arith.Arith))
