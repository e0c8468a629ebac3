"""The arith, math, index and ub dialects."""

from typing import Any

from xdsl.dialects import arith, ub
from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Operation

from mlirnb.ir.choices import SpacedChoice, choice
from mlirnb.ir.declaring import Adaptor, OperationState, Piece, declare
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, instance, numbered, stripped
from mlirnb.ir.rules import require, verifies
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
IndexPredicate = choice("index.cmp_predicate", " ".join(arith.CMPI_COMPARISON_OPERATIONS), SpacedChoice)
PROPERTY_TYPES |= {
    "integer_predicate": numbered(arith.CMPI_COMPARISON_OPERATIONS),
    "float_predicate": numbered(arith.CMPF_COMPARISON_OPERATIONS),
    "index_predicate": stripped(IndexPredicate),
    "rounding": numbered(ROUNDING_MODES, IntegerType(32)),
    "poison": instance("#ub.poison", ub.PoisonAttr, default=ub.PoisonAttr()),
}

BINARY = "lhs=result rhs=result"
FAST, FAST_TEXT = "#fastmath:fastmath", "|fastmath#fastmath|"
WRAPS, WRAPS_TEXT = "#overflowFlags:overflow", "|overflow#overflowFlags|"
CONVERTS = "{} : !input to !result"


class SelectTypes(Piece):
    """The condition's type is given only if it is no plain i1."""

    def read(self, parser: Any, draft: OperationState) -> None:
        *condition, result = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        draft.types |= {"cond": condition or [IntegerType(1)], "result": [result]}

    def write(self, printer: Any, parts: Adaptor) -> None:
        values = [*(() if is_scalar(parts["cond"][0]) else parts["cond"]), *parts["result"]]
        printer.print_list((value.type for value in values), printer.print_attribute)


# fmt: off
declare("arith.constant", "#value:constant -> result=type_of(#value)", "{} #value")
declare("arith.addi subi muli shli", f"{BINARY} {WRAPS} -> result:integers", f"%lhs, %rhs {WRAPS_TEXT} {{}} : !result")
declare("arith.divsi divui shrsi shrui", f"{BINARY} #isExact?:flag -> result:integers",
        "%lhs, %rhs |exact#isExact| {} : !result")
declare("arith.andi ori xori remsi remui ceildivsi ceildivui floordivsi maxsi maxui minsi minui",
        f"{BINARY} -> result:integers", "%lhs, %rhs {} : !result")
declare("arith.addf subf mulf divf remf maximumf minimumf maxnumf minnumf", f"{BINARY} {FAST} -> result:floats",
        f"%lhs, %rhs {FAST_TEXT} {{}} : !result")
declare("arith.addui_extended", "lhs=sum rhs=sum -> sum:integers overflow=bools(sum)",
        "%lhs, %rhs {} : !sum, !overflow")
declare("arith.mulsi_extended mului_extended", "lhs:integers rhs=lhs -> low=lhs high=lhs", "%lhs, %rhs {} : !lhs")
declare("arith.negf", f"operand=result {FAST} -> result:floats", f"%operand {FAST_TEXT} {{}} : !result")
declare("arith.cmpi", "lhs:integers rhs=lhs #predicate:integer_predicate -> result=bools(lhs)",
        "#predicate, %lhs, %rhs {} : !lhs")
declare("arith.cmpf", f"lhs:floats rhs=lhs #predicate:float_predicate {FAST} -> result=bools(lhs)",
        f"#predicate, %lhs, %rhs {FAST_TEXT} {{}} : !lhs")
declare("arith.select", f"cond:bools {BINARY} -> result", "%cond, %lhs, %rhs {} : $types",
        pieces={"types": SelectTypes()})
declare("arith.extsi extui", "input:sized_integers -> result:sized_integers", f"%input {CONVERTS}")
declare("arith.trunci", f"input:sized_integers {WRAPS} -> result:sized_integers", f"%input {WRAPS_TEXT} {CONVERTS}")
declare("arith.sitofp uitofp", "input:sized_integers -> result:floats", f"%input {CONVERTS}")
declare("arith.fptosi fptoui", "input:floats -> result:sized_integers", f"%input {CONVERTS}")
declare("arith.bitcast index_cast index_castui", "input -> result", f"%input {CONVERTS}")
declare("arith.extf", "input:floats #fastmath?:fastmath -> result:floats", f"%input {FAST_TEXT} {CONVERTS}")
declare("arith.truncf", "input:floats #roundingmode?:rounding #fastmath?:fastmath -> result:floats",
        f"%input |#roundingmode| {FAST_TEXT} {CONVERTS}")
declare("arith.scaling_extf", "input:floats scale:floats #fastmath?:fastmath -> result:floats",
        f"%input, %scale {FAST_TEXT} {{}} : !input, !scale to !result")
declare("arith.scaling_truncf",
        "input:floats scale:floats #roundingmode?:rounding #fastmath?:fastmath -> result:floats",
        f"%input, %scale |#roundingmode| {FAST_TEXT} {{}} : !input, !scale to !result")

declare("math.absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10 log1p "
        "log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc",
        f"operand=result {FAST} -> result:floats", f"%operand {FAST_TEXT} {{}} : !result")
declare("math.absi ctlz cttz ctpop", "operand=result -> result:integers", "%operand {} : !result")
declare("math.atan2 copysign powf", f"{BINARY} {FAST} -> result:floats", f"%lhs, %rhs {FAST_TEXT} {{}} : !result")
declare("math.ipowi", f"{BINARY} -> result:integers", "%lhs, %rhs {} : !result")
declare("math.fpowi", f"lhs:floats rhs:integers {FAST} -> result=lhs", f"%lhs, %rhs {FAST_TEXT} {{}} : !lhs, !rhs")
declare("math.fma", f"a=result b=result c=result {FAST} -> result:floats", f"%a, %b, %c {FAST_TEXT} {{}} : !result")
declare("math.clampf", f"value=result min=result max=result {FAST} -> result:floats",
        f"%value to [%min, %max] {FAST_TEXT} {{}} : !result")
declare("math.isfinite isinf isnan isnormal", f"operand:floats {FAST} -> result=bools(operand)",
        "%operand {} : !operand")
declare("math.sincos", f"operand:floats {FAST} -> sin=operand cos=operand", f"%operand {FAST_TEXT} {{}} : !operand")

INDEX_TWINS = {
    **{f"index.{name}": f"arith.{name}i"
       for name in "add sub mul and or xor shl divs divu rems remu ceildivs ceildivu floordivs".split()},
    **{f"index.{name}": f"arith.{name}i" for name in "maxs maxu mins minu shrs shru".split()},
    "index.casts": "arith.index_cast",
    "index.castu": "arith.index_castui",
}
"""The arith op that computes the same."""
for _name in INDEX_TWINS:
    declare(_name, "lhs:index rhs:index -> result:index", "%lhs, %rhs {}")
declare("index.casts castu", "input -> result", f"%input {CONVERTS}")
declare("index.cmp", "lhs:index rhs:index #pred:index_predicate -> result:i1", "#pred(%lhs, %rhs) {}")
declare("index.constant", "#value:index -> result:index", "{} #value")
declare("index.bool.constant", "#value:bool -> result:i1", "{} #value")
declare("index.sizeof", "-> result:index", "{}")

declare("ub.poison", "#value:poison -> result", "{} |<#value>| : !result")
# fmt: on


def predicate_of(op: Any) -> str:
    """Of a comparison, such as `slt` or `oeq`."""
    if op.name == "index.cmp":
        return op.pred.data
    known = arith.CMPI_COMPARISON_OPERATIONS if op.name == "arith.cmpi" else arith.CMPF_COMPARISON_OPERATIONS
    return known[op.predicate.value.data]


def flags_of(op: Operation) -> set[str]:
    """Its fast-math, overflow and `exact` flags, as they are spelt in MLIR."""
    attributes = (op.properties.get(name) for name in ("fastmath", "overflowFlags"))
    sets = (x for x in attributes if isinstance(x, arith.FastMathFlagsAttr | arith.IntegerOverflowAttr))
    flags = {str(flag.value) for attribute in sets for flag in attribute.data}
    return flags | {"exact"} if "isExact" in op.properties else flags


def _same_shape(first: Any, second: Any) -> None:
    if is_memref(first) and is_memref(second):
        return
    alike = with_element(first, index) == with_element(second, index) or (
        first.type.name == second.type.name == "tensor" and compatible(shape_of(first), shape_of(second))
    )
    require(alike or is_unranked(first), f"{first.type} and {second.type} must have the same shape")


@verifies("arith.sitofp", "arith.uitofp", "arith.fptosi", "arith.fptoui", "math.fpowi")
def _keeps_shape(op: Operation) -> None:
    _same_shape(op.operands[-1], op.results[0])


@verifies("arith.extsi", "arith.extui", "arith.extf", "arith.trunci", "arith.truncf")
def _changes_width(op: Operation) -> None:
    _keeps_shape(op)
    source, result, widens = element_of(op.operands[0]), element_of(op.results[0]), "ext" in op.name
    narrow, wide = (source, result) if widens else (result, source)
    if bit_width(narrow) >= bit_width(wide):
        require(False, f"{result} is not {'wider' if widens else 'narrower'} than {source}")


@verifies("arith.bitcast")
def _keeps_width(op: Operation) -> None:
    _keeps_shape(op)
    source, result = element_of(op.operands[0]), element_of(op.results[0])
    sized = all(is_float(type_) or type_.name == "integer_type" for type_ in (source, result))
    require(
        sized and bit_width(source) == bit_width(result), f"{source} and {result} must have the same width"
    )


@verifies("arith.index_cast", "arith.index_castui", "index.casts", "index.castu")
def _casts_an_index(op: Operation) -> None:
    _keeps_shape(op)
    kinds = {element_of(value).name for value in (*op.operands, *op.results)}
    require(kinds == {"index", "integer_type"}, "it must cast between an index and an integer")


@verifies("arith.select")
def _select(op: arith.SelectOp) -> None:
    if not is_scalar(op.cond):
        _same_shape(op.cond, op.result)


@verifies("arith.constant")
def _signless_constant(op: arith.ConstantOp) -> None:
    type_ = op.result.type
    is_signed = isinstance(type_, IntegerType) and str(type_)[0] != "i"
    require(not is_signed, f"an integer constant must be signless, not {type_}")
