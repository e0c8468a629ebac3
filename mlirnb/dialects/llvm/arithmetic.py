"""LLVM's instructions on numbers: arithmetic, comparisons and casts."""

from math import prod
from typing import Any

from xdsl.ir import Operation
from xdsl.traits import Commutative, NoMemoryEffect, Pure

from mlirnb.dialects.arith import signed_divisor, unsigned_divisor
from mlirnb.dialects.llvm.rows import FAST, keeps_lanes, lanes_of
from mlirnb.dialects.llvm.types import is_pointer, is_signless, lane_of
from mlirnb.ir.declaring import declare, verifies
from mlirnb.ir.rules import require
from mlirnb.ir.traits import SpeculatableUnless
from mlirnb.ir.types import bit_width, is_vector, shape_of

BINARY, BINARY_TEXT = "lhs=res rhs=res", "%lhs, %rhs {} : !res"
WRAPS, WRAPS_TEXT = "#overflowFlags:wrap_bits", "|overflow#overflowFlags|"
EXACT, EXACT_TEXT = f"{BINARY} #isExact?:flag -> res:llvm_ints", f"|exact#isExact| {BINARY_TEXT}"
CASTS = "{} : !arg to !res"
SIGNED = [NoMemoryEffect, SpeculatableUnless(signed_divisor)]
UNSIGNED = [NoMemoryEffect, SpeculatableUnless(unsigned_divisor)]

# fmt: off
declare("llvm.add mul", f"{BINARY} {WRAPS} -> res:llvm_ints", f"%lhs, %rhs {WRAPS_TEXT} {{}} : !res",
        [Pure, Commutative])
declare("llvm.sub shl", f"{BINARY} {WRAPS} -> res:llvm_ints", f"%lhs, %rhs {WRAPS_TEXT} {{}} : !res", [Pure])
declare("llvm.and xor", f"{BINARY} -> res:llvm_ints", BINARY_TEXT, [Pure])
declare("llvm.or", f"{BINARY} #isDisjoint?:flag -> res:llvm_ints", f"|disjoint#isDisjoint| {BINARY_TEXT}", [Pure])
declare("llvm.lshr ashr", EXACT, EXACT_TEXT, [Pure])
declare("llvm.sdiv", EXACT, EXACT_TEXT, SIGNED)
declare("llvm.udiv", EXACT, EXACT_TEXT, UNSIGNED)
declare("llvm.srem", f"{BINARY} -> res:llvm_ints", BINARY_TEXT, SIGNED)
declare("llvm.urem", f"{BINARY} -> res:llvm_ints", BINARY_TEXT, UNSIGNED)
declare("llvm.fadd fsub fmul fdiv frem", f"{BINARY} {FAST} -> res:llvm_floats", BINARY_TEXT, [Pure])
declare("llvm.fneg", f"arg=res {FAST} -> res:llvm_floats", "%arg {} : !res", [Pure])
declare("llvm.icmp", "lhs:llvm_plain rhs=lhs #predicate:icmp -> res=bools(lhs)", "#predicate %lhs, %rhs {} : !lhs",
        [Pure])
declare("llvm.fcmp", f"lhs:llvm_floats rhs=lhs #predicate:fcmp {FAST} -> res=bools(lhs)",
        "#predicate %lhs, %rhs {} : !lhs", [Pure])
declare("llvm.select", f"cond:llvm_bits {BINARY} {FAST} -> res:llvm", "%cond, %lhs, %rhs {} : !cond, !res", [Pure])
declare("llvm.freeze", "arg=res -> res:llvm", "%arg {} : !res", [Pure])

declare("llvm.trunc", f"arg:llvm_ints {WRAPS} -> res:llvm_ints", f"%arg {WRAPS_TEXT} {CASTS}", [Pure])
declare("llvm.sext", "arg:llvm_ints -> res:llvm_ints", f"%arg {CASTS}", [Pure])
declare("llvm.zext", "arg:llvm_ints #nonNeg?:flag -> res:llvm_ints", f"|nneg#nonNeg| %arg {CASTS}", [Pure])
declare("llvm.sitofp", "arg:llvm_ints -> res:llvm_floats", f"%arg {CASTS}", [Pure])
declare("llvm.uitofp", "arg:llvm_ints #nonNeg?:flag -> res:llvm_floats", f"|nneg#nonNeg| %arg {CASTS}", [Pure])
declare("llvm.fptosi fptoui", "arg:llvm_floats -> res:llvm_ints", f"%arg {CASTS}", [Pure])
declare("llvm.fpext fptrunc", "arg:llvm_floats -> res:llvm_floats", f"%arg {CASTS}", [Pure])
declare("llvm.bitcast", "arg:llvm_plain -> res:llvm_plain", f"%arg {CASTS}", [Pure])
declare("llvm.ptrtoint", "arg:llvm_ptrs -> res:llvm_ints", f"%arg {CASTS}", [Pure])
declare("llvm.inttoptr", "arg:llvm_ints #dereferenceable?:dereferenceable -> res:llvm_ptrs",
        f"%arg |dereferenceable#dereferenceable| {CASTS}", [Pure])
declare("llvm.addrspacecast", "arg:llvm_ptrs -> res:llvm_ptrs", f"%arg {CASTS}", [Pure])
# fmt: on

SAME_SHAPE = "trunc sext zext sitofp uitofp fptosi fptoui fpext fptrunc ptrtoint inttoptr addrspacecast"
verifies(*(f"llvm.{name}" for name in SAME_SHAPE.split()))(keeps_lanes)


@verifies("llvm.icmp")
def _compares_integers(op: Operation) -> None:
    lane = lane_of(op.operands[0].type)
    require(is_signless(lane) or is_pointer(lane), "it compares integers or pointers, not {}", lane)


@verifies("llvm.select")
def _has_a_condition_for_each_lane(op: Operation) -> None:
    if is_vector(op.operands[0]):
        keeps_lanes(op)


@verifies("llvm.trunc", "llvm.sext", "llvm.zext", "llvm.fpext", "llvm.fptrunc")
def changes_width(op: Operation) -> None:
    source, result = lane_of(op.operands[0].type), lane_of(op.results[0].type)
    if op.name.endswith("ext"):
        require(bit_width(source) < bit_width(result), "{} is not wider than {}", result, source)
    else:
        require(bit_width(source) > bit_width(result), "{} is not narrower than {}", result, source)


def _bits_in(type_: Any) -> int:
    return prod(shape_of(type_)) * bit_width(type_)


@verifies("llvm.bitcast")
def _keeps_bits(op: Operation) -> None:
    source, result = op.operands[0].type, op.results[0].type
    if is_pointer(lane_of(source)) or is_pointer(lane_of(result)):
        rule = "it cannot turn {} into {}: that takes llvm.ptrtoint, llvm.inttoptr or llvm.addrspacecast"
        require(
            lane_of(source) == lane_of(result) and lanes_of(source) == lanes_of(result), rule, source, result
        )
    elif source.name != "builtin.verbatim_type" and result.name != "builtin.verbatim_type":
        require(_bits_in(source) == _bits_in(result), "{} and {} must have the same width", source, result)
