"""Affine expressions in kernels."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap, AffineSymExpr

from mlirnb.ir.affine_expressions import Binary, BinaryKind, Constant
from mlirnb.ir.affine_syntax import show
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.elements import mixed
from mlirnb.native.bounds.arithmetic import modulo
from mlirnb.native.indices import Index, add, multiply, operation, subtract
from mlirnb.native.writer import Writer, emits

PLAIN_ACCESSES = (
    "memref.load",
    "vector.load",
    "memref.subview",
    "vector.transfer_read",
    "vector.transfer_write",
)
"""These take an index only as a subscript, an offset or a size."""
LONGEST_TEXT = 60
"""A longer expression gets a variable, since `mod` repeats its operands."""


def _divided(w: Writer, op: Operation, kind: BinaryKind, a: Index, b: Index, complaint: str) -> Index:
    if b.form.range[0] <= 0:
        w.check(op, f"{b.text} > 0", complaint)
    if kind == BinaryKind.FloorDiv and a.form.range[0] >= 0:
        return operation("divui", a, b)  # which needs no correction for negatives
    if kind != BinaryKind.Mod:
        return operation("floordivsi" if kind == BinaryKind.FloorDiv else "ceildivsi", a, b)
    text = f"subi({a.text}, muli(floordivsi({a.text}, {b.text}), {b.text}))"
    return Index(f"remui({a.text}, {b.text})" if a.form.range[0] >= 0 else text, modulo(a.form, b.form))


def evaluate(
    w: Writer, op: Operation, expression: AffineExpr, values: Sequence[Index], dimensions: int
) -> Index:
    if isinstance(expression, Constant):
        return Index.of(expression.value)
    if isinstance(expression, AffineDimExpr):
        return values[expression.position]
    if isinstance(expression, AffineSymExpr):
        return values[dimensions + expression.position]
    assert isinstance(expression, Binary)
    if expression.kind == BinaryKind.Add:
        for kept, other in ((expression.lhs, expression.rhs), (expression.rhs, expression.lhs)):
            if isinstance(other, Binary) and other.kind == BinaryKind.Mul and other.rhs == Constant(-1):
                a, b = (evaluate(w, op, side, values, dimensions) for side in (kept, other.lhs))
                return _shortened(w, subtract(a, b))
    a, b = (evaluate(w, op, side, values, dimensions) for side in (expression.lhs, expression.rhs))
    if expression.kind in (BinaryKind.Add, BinaryKind.Mul):
        result = (add if expression.kind == BinaryKind.Add else multiply)(a, b)
    else:
        result = _divided(w, op, expression.kind, a, b, f"the divisor in {show(expression)} must be positive")
    return _shortened(w, result)


def _shortened(w: Writer, index: Index) -> Index:
    return index if len(index.text) <= LONGEST_TEXT else Index(w.temporary("part", index.text), index.form)


def apply_map(w: Writer, op: Operation, map_: AffineMap, operands: Sequence[SSAValue]) -> list[Index]:
    values = [w.index(operand) for operand in operands]
    return [evaluate(w, op, expression, values, map_.num_dims) for expression in map_.results]


def subscripts(w: Writer, op: Any, operands: Sequence[SSAValue]) -> list[Index]:
    """Of a load or a store, affine or plain."""
    return apply_map(w, op, op.map.data, operands) if "map" in op.properties else list(map(w.index, operands))


def extreme(w: Writer, name: str, candidates: Sequence[Index]) -> Index:
    """`name` is `min` or `max`."""
    return reduce(lambda a, b: operation(f"{name}si", _shortened(w, a), b), candidates)


@emits("affine.apply", "affine.min", "affine.max")
def affine_apply(w: Writer, op: Any) -> None:
    index = extreme(w, op.name.removeprefix("affine."), apply_map(w, op, op.map.data, op.operands))
    if (
        op.name == "affine.apply"
        and all(use.operation.name in PLAIN_ACCESSES for use in op.results[0].uses)
        and _is_sum(index)
    ):
        w.bind(op.results[0], index.text, index.form)  # written out where it is used, if that needs it
    else:
        w.define(op.results[0], index.text, index.form)


def _is_sum(index: Index) -> bool:
    return "," not in index.text


def _inner_sizes(w: Writer, op: Operation) -> list[Index]:
    adaptor = adaptor_of(op)
    sizes = list(map(w.index, mixed(op, "static_basis", adaptor["dynamic_basis"])))
    return sizes[len(sizes) - len(adaptor["multi_index"]) + 1 :]


@emits("affine.delinearize_index")
def delinearize(w: Writer, op: Operation) -> None:
    linear, complaint = w.index(op.operands[0]), "its sizes must be positive"
    for result, size in zip(op.results[::-1], _inner_sizes(w, op)[::-1]):
        remainder, quotient = (
            _divided(w, op, kind, linear, size, complaint) for kind in (BinaryKind.Mod, BinaryKind.FloorDiv)
        )
        w.define(result, remainder.text, remainder.form)
        linear = Index(w.temporary("rest", quotient.text), quotient.form)
    w.define(op.results[0], linear.text, linear.form)


@emits("affine.linearize_index")
def linearize(w: Writer, op: Any) -> None:
    linear, *indices = map(w.index, op.multi_index)
    for index, size in zip(indices, _inner_sizes(w, op)):
        linear = add(multiply(_shortened(w, linear), size), index)
    w.define(op.results[0], linear.text, linear.form)
