"""Arithmetic in kernels. Alongside each integer goes what is known of its value."""

from collections.abc import Callable, Container

import ml_dtypes
from xdsl.dialects import arith, cf
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.arith import predicate_of
from mlirnb.dialects.index import INDEX_TWINS
from mlirnb.dialects.llvm.twins import TWINS, twin_of
from mlirnb.ir.registry import op_types
from mlirnb.ir.types import bit_width, dtype_of, integer_range, is_float, is_integer, is_scalar, with_element
from mlirnb.native.bounds import Linear
from mlirnb.native.bounds.arithmetic import result_of
from mlirnb.native.indices import OPERATORS
from mlirnb.native.intrinsics.arithmetic import CONVERSIONS, SAME_TYPE
from mlirnb.native.limits import NotNative
from mlirnb.native.writer import INVARIANT_OPS, Writer, emits

SIGNED_DIVISIONS = ("divsi", "floordivsi", "ceildivsi")
DIVISIONS = (*SIGNED_DIVISIONS, "remsi", "divui", "remui", "ceildivui")
NOT_NEGATIVE_IF: dict[str, Callable[[Linear], list[Linear]]] = {
    "eq": lambda gap: [gap, gap * -1],
    "sge": lambda gap: [gap],
    "sgt": lambda gap: [gap - 1],
    "sle": lambda gap: [gap * -1],
    "slt": lambda gap: [gap * -1 - 1],
}
"""By predicate, given the left operand less the right one."""
HIGH_HALVES = {"arith.mulsi_extended": "mulsi_high", "arith.mului_extended": "mului_high"}


def _fact(w: Writer, op: Operation, name: str) -> Linear | None:
    result = op.results[0]
    if not all(is_integer(x) and is_scalar(x) for x in (*op.operands, result)):
        return None
    return result_of(name, *map(w.form, op.operands), within=integer_range(bit_width(result)))


def _literal(w: Writer, number: float, op: Operation) -> str:
    type_name = w.type_name(op.results[0])
    return str(number) if type_name == "i64" else f"constant({number}, {type_name})"


def _check_division(w: Writer, op: Operation, name: str) -> None:
    dividend, divisor = map(w.text, op.operands)
    if is_scalar(op.results[0]) and w.form(op.operands[1]).range[0] > 0:
        return
    w.check(op, f"cmpi_ne({divisor}, {_literal(w, 0, op)})", "division by zero")
    if name in SIGNED_DIVISIONS or op.name == "llvm.srem":
        least, minus_one = (_literal(w, n, op) for n in (integer_range(bit_width(op.results[0]))[0], -1))
        w.check(
            op,
            f"ori(cmpi_ne({dividend}, {least}), cmpi_ne({divisor}, {minus_one}))",
            "the quotient overflows",
        )


def _intrinsic_for(op_name: str) -> str:
    return (INDEX_TWINS.get(op_name) or TWINS.get(op_name, op_name)).rpartition(".")[2]


def _ops_with_intrinsics(intrinsics: Container[str]) -> list[str]:
    candidates = (name for name in op_types() if name.startswith(("arith.", "math.", "index.")))
    return [name for name in (*candidates, *TWINS) if _intrinsic_for(name) in intrinsics]


@emits(*_ops_with_intrinsics(SAME_TYPE), "vector.fma")
def same_type(w: Writer, op: Operation) -> None:
    name, operands = _intrinsic_for(op.name), [w.text(operand) for operand in op.operands]
    if name in DIVISIONS:
        _check_division(w, op, name)
    if name == "ipowi":
        zero = _literal(w, 0, op)
        defined = f"ori(cmpi_ne({operands[0]}, {zero}), cmpi_sge({operands[1]}, {zero}))"
        w.check(op, defined, "zero is raised to a negative power")
    if name == "fpowi" and is_scalar(op.operands[1]) and not is_scalar(op.results[0]):
        operands[1] = (
            f"broadcast({operands[1]}, {w.type_name(with_element(op.results[0], op.operands[1].type))})"
        )
    fact = _fact(w, op, name)
    if fact is None or min(x.range[0] for x in (fact, *map(w.form, op.operands))) < 0:
        w.may_wrap.add(op)
    # Numba's operators promise LLVM that they do not overflow, so they serve only where that is known.
    is_plain = name in OPERATORS and fact is not None and bit_width(op.results[0]) == 64
    w.define(
        op.results[0],
        f" {OPERATORS[name]} ".join(operands) if is_plain else f"{name}({', '.join(operands)})",
        fact,
    )


@emits(*_ops_with_intrinsics([*CONVERSIONS, "bitcast"]))
def conversion(w: Writer, op: Operation) -> None:
    name, result = _intrinsic_for(op.name), op.results[0]
    mode = op.properties.get("roundingmode")
    if mode is not None and not str(mode).startswith("0"):
        raise NotNative("native code rounds only to the nearest even")
    w.define(result, f"{name}({w.text(op.operands[0])}, {w.type_name(result)})", _fact(w, op, name))


@emits("arith.cmpi", "arith.cmpf", "index.cmp", "llvm.fcmp")
def comparison(w: Writer, op: Operation) -> None:
    name = f"{'cmpf' if is_float(op.operands[0]) else 'cmpi'}_{predicate_of(twin_of(op) if op.name in TWINS else op)}"
    w.define(op.results[0], f"{name}({', '.join(map(w.text, op.operands))})")


@emits("arith.addui_extended")
def extended_sum(w: Writer, op: Operation) -> None:
    total, carry = op.results
    first, second = map(w.text, op.operands)
    w.define(total, f"addi({first}, {second})")
    w.define(carry, f"cmpi_ult({w.text(total)}, {first})")


@emits(*HIGH_HALVES)
def extended_product(w: Writer, op: Operation) -> None:
    low, high = op.results
    first, second = map(w.text, op.operands)
    w.define(low, f"muli({first}, {second})")
    w.define(high, f"{HIGH_HALVES[op.name]}({first}, {second})")


@emits(*INVARIANT_OPS)
def from_outside(w: Writer, op: Operation) -> None:
    """It is fetched when it is first used."""


def _is_established(w: Writer, condition: SSAValue) -> bool:
    test = condition.owner
    if not (isinstance(test, arith.CmpiOp) and w.makes(condition) and predicate_of(test) in NOT_NEGATIVE_IF):
        return False
    gap = w.form(test.lhs) - w.form(test.rhs)
    return w.facts.establishes(*NOT_NEGATIVE_IF[predicate_of(test)](gap))


@emits("cf.assert")
def assertion(w: Writer, op: cf.AssertOp) -> None:
    if not _is_established(w, op.arg):
        w.check(op, w.text(op.arg), op.msg.data)


@emits("math.isnan", "math.isinf", "math.isfinite", "math.isnormal")
def classification(w: Writer, op: Operation) -> None:
    x, type_ = w.text(op.operands[0]), w.type_name(op.operands[0])
    smallest = float(ml_dtypes.finfo(dtype_of(op.operands[0])).smallest_normal)
    finite = f"cmpf_olt(absf({x}), constant(inf, {type_}))"
    tests = {
        "math.isnan": f"cmpf_uno({x}, {x})",
        "math.isinf": f"cmpf_oeq(absf({x}), constant(inf, {type_}))",
        "math.isfinite": finite,
        "math.isnormal": f"andi({finite}, cmpf_oge(absf({x}), constant({smallest!r}, {type_})))",
    }
    w.define(op.results[0], tests[op.name])


@emits("math.clampf")
def clamp(w: Writer, op: Operation) -> None:
    value, low, high = map(w.text, op.operands)
    w.define(op.results[0], f"maximumf(minimumf({value}, {high}), {low})")


@emits("math.sincos")
def sine_and_cosine(w: Writer, op: Operation) -> None:
    for result, name in zip(op.results, ("sin", "cos")):
        w.define(result, f"{name}({w.text(op.operands[0])})")
