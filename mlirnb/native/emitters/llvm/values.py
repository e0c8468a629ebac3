"""Structs, arrays, `select`, and the intrinsics on numbers that have no twin."""

from collections.abc import Sequence
from typing import Any

import ml_dtypes
from xdsl.dialects.builtin import i1
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.llvm.layout import holds_pointers
from mlirnb.dialects.llvm.types import is_aggregate
from mlirnb.ir.elements import integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import bit_width, dtype_of, is_vector, with_element
from mlirnb.native.emitters.scalars import same_type
from mlirnb.native.held import Held, Number, assign, held, hold, variables_like
from mlirnb.native.limits import NotNative
from mlirnb.native.writer import Writer, emits
from mlirnb.reference.llvm.memory import HINTS

OVERFLOWS = {
    "sadd": ("addi", "cmpi_slt(andi(xori({a}, {r}), xori({b}, {r})), {zero})"),
    "ssub": ("subi", "cmpi_slt(andi(xori({a}, {b}), xori({a}, {r})), {zero})"),
    "smul": ("muli", "cmpi_ne(mulsi_high({a}, {b}), shrsi({r}, {last_bit}))"),
    "uadd": ("addi", "cmpi_ult({r}, {a})"),
    "usub": ("subi", "cmpi_ult({a}, {b})"),
    "umul": ("muli", "cmpi_ne(mului_high({a}, {b}), {zero})"),
}
"""The intrinsic that gives the result `r`, and the test of whether that wrapped around."""


@emits("llvm.extractvalue")
def extract(w: Writer, op: Operation) -> None:
    member = op.operands[0]
    for position in integers(op, "position"):
        member = held(w, member)[position]
    hold(w, op.results[0], member)


def _with_member(w: Writer, aggregate: SSAValue | Held, path: Sequence[int], member: Held) -> Held:
    if not path:
        return member
    members, at = held(w, aggregate), path[0]
    return (*members[:at], _with_member(w, members[at], path[1:], member), *members[at + 1 :])


@emits("llvm.insertvalue")
def insert(w: Writer, op: Operation) -> None:
    aggregate, member = op.operands
    hold(w, op.results[0], _with_member(w, aggregate, integers(op, "position"), held(w, member)))


@emits("llvm.select")
def select(w: Writer, op: Operation) -> None:
    (condition, *choices), (result,) = op.operands, op.results
    if is_vector(condition) or not (holds_pointers(result) or is_aggregate(result)):
        return same_type(w, op)
    variables = variables_like(w, choices[0], result)
    for header, choice in zip((f"if {w.text(condition)}", "else"), choices):
        with w.code.block(header):
            assign(w, [variables], [choice])
    return hold(w, result, variables)


@emits("llvm.freeze", "llvm.addrspacecast", "llvm.intr.expect", "llvm.intr.ssa.copy")
def unchanged(w: Writer, op: Operation) -> None:
    if op.name == "llvm.freeze" and w.options.fills_buffers:
        raise NotNative("only the interpreter can tell a check that llvm.freeze takes poison")
    hold(w, op.results[0], op.operands[0])


@emits("llvm.intr.assume")
def assume(w: Writer, op: Operation) -> None:
    w.check(op, w.text(op.operands[0]), "what it assumes does not hold")


@emits(*(f"llvm.intr.{name}" for name in HINTS.split()))
def hint(w: Writer, op: Operation) -> None:
    """It changes no value."""


def _numbers(w: Writer, result: SSAValue, *expressions: str) -> tuple[Number, ...]:
    return tuple(Number(w.temporary(name_of(result), expression)) for expression in expressions)


@emits(*(f"llvm.intr.{name}.with.overflow" for name in OVERFLOWS))
def with_overflow(w: Writer, op: Operation) -> None:
    (name, test), (a, b) = OVERFLOWS[op.name.split(".")[2]], map(w.text, op.operands)
    type_, (result,) = w.type_name(op.operands[0]), op.results
    zero, last_bit = (f"constant({number}, {type_})" for number in (0, bit_width(op.operands[0]) - 1))
    (total,) = _numbers(w, result, f"{name}({a}, {b})")
    (wraps,) = _numbers(w, result, test.format(a=a, b=b, r=total.text, zero=zero, last_bit=last_bit))
    hold(w, result, (total, wraps))


@emits("llvm.intr.sincos")
def sine_and_cosine(w: Writer, op: Operation) -> None:
    x = w.text(op.operands[0])
    hold(w, op.results[0], _numbers(w, op.results[0], f"sin({x})", f"cos({x})"))


@emits("llvm.intr.is.fpclass")
def is_in_classes(w: Writer, op: Any) -> None:
    """Bits 0 and 1 of its mask are the NaNs, and bits 2 to 9 run from -inf over the two zeros to +inf."""
    (value,), wanted = op.operands, op.properties["bit"].value.data
    if wanted & 3 in (1, 2) or any(wanted >> 2 + bit & 1 != wanted >> 9 - bit & 1 for bit in range(4)):
        raise NotNative("llvm.intr.is.fpclass tells signs, or kinds of NaN, apart")
    size, type_ = w.temporary("size", f"absf({w.text(value)})"), w.type_name(value)
    least = float(ml_dtypes.finfo(dtype_of(value)).smallest_normal)
    zero, normal, infinite = (f"constant({number!r}, {type_})" for number in (0.0, least, float("inf")))
    tests = {
        0: f"cmpf_uno({size}, {size})",
        6: f"cmpf_oeq({size}, {zero})",
        7: f"andi(cmpf_ogt({size}, {zero}), cmpf_olt({size}, {normal}))",
        8: f"andi(cmpf_oge({size}, {normal}), cmpf_olt({size}, {infinite}))",
        9: f"cmpf_oeq({size}, {infinite})",
    }
    found = f"constant(0, {w.type_name(with_element(value, i1))})"
    for test in (test for bit, test in tests.items() if wanted >> bit & 1):
        found = f"ori({found}, {test})"
    w.define(op.results[0], found)


@emits("llvm.bitcast")
def bitcast(w: Writer, op: Operation) -> None:
    (source,), (result,) = op.operands, op.results
    if holds_pointers(source):
        return hold(w, result, source)
    return w.define(result, f"bitcast_lanes({w.text(source)}, {w.type_name(result)})")
