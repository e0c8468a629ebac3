"""Arithmetic in kernels. Alongside each integer goes what is known of its value."""

from collections.abc import Callable
from typing import Any

from xdsl.dialects import affine, arith, cf
from xdsl.ir import Operation
from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSymExpr,
)

from mlirnb.dialects.types import bit_width, integer_range, is_integer, is_scalar
from mlirnb.native.arithmetic import CONVERSIONS, SAME_TYPE
from mlirnb.native.bounds import INDEX_RANGE, Linear
from mlirnb.native.writer import Index, NotNative, Writer, emits

OPERATORS = {"addi": "+", "subi": "-", "muli": "*"}
SIGNED_DIVISIONS = ("divsi", "floordivsi", "ceildivsi")
DIVISIONS = (*SIGNED_DIVISIONS, "remsi", "divui", "remui", "ceildivui")


def _constant(form: Linear) -> int | None:
    return None if form.terms else form.constant


def _spanning(*numbers: int) -> Linear:
    return Linear.between((), (), (min(numbers), max(numbers)))


def _product(a: Linear, b: Linear) -> Linear:
    if not a.terms or not b.terms:
        return a * b.constant if not b.terms else b * a.constant
    return _spanning(*(x * y for x in a.range for y in b.range))


def _quotient(a: Linear, b: Linear, *, floors: bool = False, upwards: bool = False) -> Linear | None:
    if (divisor := _constant(b) or 0) <= 0 or not (floors or upwards or a.range[0] >= 0):
        return None
    return _spanning(*((end + upwards * (divisor - 1)) // divisor for end in a.range))


def _remainder(a: Linear, b: Linear) -> Linear | None:
    return Linear.between([Linear(0)], [b - 1]) if a.range[0] >= 0 and b.range[0] > 0 else None


FACTS: dict[str, Callable[..., Linear | None]] = {
    "addi": Linear.__add__,
    "subi": Linear.__sub__,
    "muli": _product,
    "divsi": _quotient,
    "divui": _quotient,
    "floordivsi": lambda a, b: _quotient(a, b, floors=True),
    "ceildivsi": lambda a, b: _quotient(a, b, upwards=True),
    "remsi": _remainder,
    "remui": _remainder,
    "shrsi": lambda a, b: (
        _quotient(a, Linear(2**b.constant), floors=True) if _constant(b) in range(8) else None
    ),
    "minsi": lambda a, b: Linear.between([Linear(min(a.range[0], b.range[0]))], [a, b]),
    "maxsi": lambda a, b: Linear.between([a, b], [Linear(max(a.range[1], b.range[1]))]),
    "select": lambda _, a, b: _spanning(*a.range, *b.range),
    **dict.fromkeys(("index_cast", "extsi", "trunci"), lambda a: a),
}
"""What an op's result is known to be, if it does not overflow."""


def _fact(w: Writer, op: Operation, name: str) -> Linear | None:
    result = op.results[0]
    if name not in FACTS or not all(is_integer(x) and is_scalar(x) for x in (*op.operands, result)):
        return None
    form = FACTS[name](*map(w.form, op.operands))
    return form if form is not None and form.fits(integer_range(bit_width(result))) else None


def _literal(w: Writer, number: int, op: Operation) -> str:
    type_name = w.type_name(op.results[0])
    return str(number) if type_name == "i64" else f"constant({number}, {type_name})"


def _check_division(w: Writer, op: Operation, name: str) -> None:
    dividend, divisor = map(w.text, op.operands)
    if is_scalar(op.results[0]) and w.form(op.operands[1]).range[0] > 0:
        return
    w.check(op, f"cmpi_ne({divisor}, {_literal(w, 0, op)})", "division by zero")
    if name in SIGNED_DIVISIONS:
        least, minus_one = (_literal(w, n, op) for n in (integer_range(bit_width(op.results[0]))[0], -1))
        w.check(
            op,
            f"ori(cmpi_ne({dividend}, {least}), cmpi_ne({divisor}, {minus_one}))",
            "the quotient overflows",
        )


@emits(*(f"{dialect}.{name}" for dialect in ("arith", "math") for name in SAME_TYPE), "vector.fma")
def same_type(w: Writer, op: Operation) -> None:
    name, operands = op.name.partition(".")[2], [w.text(operand) for operand in op.operands]
    if name in DIVISIONS:
        _check_division(w, op, name)
    if name == "ipowi":
        zero = _literal(w, 0, op)
        defined = f"ori(cmpi_ne({operands[0]}, {zero}), cmpi_sge({operands[1]}, {zero}))"
        w.check(op, defined, "zero is raised to a negative power")
    fact = _fact(w, op, name)
    # Numba's operators promise LLVM that they do not overflow, so they serve only where that is known.
    is_plain = name in OPERATORS and fact is not None and bit_width(op.results[0]) == 64
    w.define(
        op.results[0],
        f" {OPERATORS[name]} ".join(operands) if is_plain else f"{name}({', '.join(operands)})",
        fact,
    )


@emits(*(f"arith.{name}" for name in (*CONVERSIONS, "bitcast")))
def conversion(w: Writer, op: Operation) -> None:
    name, result = op.name.partition(".")[2], op.results[0]
    w.define(result, f"{name}({w.text(op.operands[0])}, {w.type_name(result)})", _fact(w, op, name))


@emits("arith.cmpi", "arith.cmpf")
def comparison(w: Writer, op: arith.CmpiOp | arith.CmpfOp) -> None:
    predicates = (
        arith.CMPI_COMPARISON_OPERATIONS if isinstance(op, arith.CmpiOp) else arith.CMPF_COMPARISON_OPERATIONS
    )
    w.define(
        op.result, f"{op.name[-4:]}_{predicates[op.predicate.value.data]}({w.text(op.lhs)}, {w.text(op.rhs)})"
    )


@emits("arith.mulsi_extended", "arith.mului_extended", "arith.addui_extended")
def extended(w: Writer, op: Operation) -> None:
    (low, high), operands = op.results, ", ".join(map(w.text, op.operands))
    if "add" in op.name:
        w.define(low, f"addi({operands})")
        w.define(high, f"cmpi_ult({w.text(low)}, {w.text(op.operands[0])})")
    else:
        w.define(low, f"muli({operands})")
        w.define(high, f"{op.name[6:11]}_high({operands})")


@emits("arith.constant", "memref.get_global")
def from_outside(w: Writer, op: Operation) -> None:
    """These depend on nothing, so they are fetched when first used, as if they stood before the nest."""


@emits("cf.assert")
def assertion(w: Writer, op: cf.AssertOp) -> None:
    w.check(op, w.text(op.arg), op.msg.data)


def add(a: Index, b: Index) -> Index:
    if a.known == 0 or b.known == 0 or None not in (a.known, b.known):
        total = a.form + b.form
        return (a if b.known == 0 else b) if total.terms else Index.of(_wrapped(total.constant))
    return _operation("addi", a, b)


def multiply(a: Index, b: Index) -> Index:
    if a.known is not None and b.known is not None:
        return Index.of(_wrapped(a.known * b.known))
    if 0 in (a.known, b.known):
        return Index.of(0)
    return a if b.known == 1 else b if a.known == 1 else _operation("muli", a, b)


def _wrapped(number: int) -> int:
    return (number - INDEX_RANGE[0]) % 2**64 + INDEX_RANGE[0]


def _operation(name: str, a: Index, b: Index) -> Index:
    form = FACTS[name](a.form, b.form)
    if form is None or not form.fits():
        return Index(f"{name}({a.text}, {b.text})", Linear.between((), ()))
    if name not in OPERATORS:
        return Index(f"{name}({a.text}, {b.text})", form)
    left, right = (f"({x.text})" if name == "muli" and " + " in x.text else x.text for x in (a, b))
    return Index(f"{left} {OPERATORS[name]} {right}", form)


def _expression(
    w: Writer, op: Operation, expression: AffineExpr, dimensions: list[Index], symbols: list[Index]
) -> Index:
    if isinstance(expression, AffineConstantExpr):
        return Index.of(expression.value)
    if isinstance(expression, (AffineDimExpr, AffineSymExpr)):
        return (dimensions if isinstance(expression, AffineDimExpr) else symbols)[expression.position]
    assert isinstance(expression, AffineBinaryOpExpr)
    a, b = (_expression(w, op, side, dimensions, symbols) for side in (expression.lhs, expression.rhs))
    if expression.kind in (AffineBinaryOpKind.Add, AffineBinaryOpKind.Mul):
        return (add if expression.kind == AffineBinaryOpKind.Add else multiply)(a, b)
    if b.form.range[0] <= 0:
        w.check(op, f"{b.text} > 0", f"the divisor in {expression} must be positive")
    if expression.kind != AffineBinaryOpKind.Mod:
        return _operation(
            "floordivsi" if expression.kind == AffineBinaryOpKind.FloorDiv else "ceildivsi", a, b
        )
    text = f"subi({a.text}, muli(floordivsi({a.text}, {b.text}), {b.text}))"
    return Index(
        f"remui({a.text}, {b.text})" if a.form.range[0] >= 0 else text,
        Linear.between([Linear(0)], [b.form - 1]),
    )


def apply_map(w: Writer, op: Operation, map_: AffineMap, operands: Any) -> list[Index]:
    values = [w.index(operand) for operand in operands]
    return [_expression(w, op, e, values[: map_.num_dims], values[map_.num_dims :]) for e in map_.results]


@emits("affine.apply")
def affine_apply(w: Writer, op: affine.ApplyOp) -> None:
    (index,) = apply_map(w, op, op.map.data, op.operands)
    w.define(op.result, index.text, index.form)


@emits("vector.broadcast")
def broadcast(w: Writer, op: Operation) -> None:
    if not is_scalar(op.operands[0]):
        raise NotNative("only a scalar is broadcast natively")
    w.define(op.results[0], f"broadcast({w.text(op.operands[0])}, {w.type_name(op.results[0])})")
