"""The affine dialect. Its arithmetic wraps as that of `index` does, and the first program is taken not to."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from xdsl.ir import Operation
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap, AffineSymExpr

from mlirnb.dialects.affine.syntax import grouped as in_groups
from mlirnb.dialects.affine.syntax import parallel_bounds
from mlirnb.dialects.common.combining import combining_op, start_of
from mlirnb.ir.affine_expressions import Binary, BinaryKind, Constant
from mlirnb.ir.declaring.properties import REDUCTIONS
from mlirnb.ir.elements import integers, mixed
from mlirnb.reference.semantics import grouped
from mlirnb.smt.integers import Int, integer
from mlirnb.smt.terms import all_of, any_of
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.loops import repeated
from mlirnb.symbolic.numbers import combined
from mlirnb.symbolic.ops import control
from mlirnb.symbolic.ops.vector import memory as vector_memory
from mlirnb.symbolic.values import Position, Scalar, as_int, delinear, linear, number

OPERATIONS = {
    BinaryKind.Add: Int.__add__,
    BinaryKind.Mul: Int.__mul__,
    BinaryKind.Mod: Int.__mod__,
    BinaryKind.FloorDiv: Int.__floordiv__,
    BinaryKind.CeilDiv: Int.ceildiv,
}
RELATIONS = {"eq": Int.equals, "ge": Int.__ge__, "le": Int.__le__}


def _evaluated(
    frame: Frame, expression: AffineExpr, dimensions: Sequence[Int], symbols: Sequence[Int]
) -> Int:
    if isinstance(expression, Constant):
        return integer(expression.value)
    if isinstance(expression, (AffineDimExpr, AffineSymExpr)):
        return (dimensions if isinstance(expression, AffineDimExpr) else symbols)[expression.position]
    assert isinstance(expression, Binary)
    left, right = (_evaluated(frame, side, dimensions, symbols) for side in (expression.lhs, expression.rhs))
    if expression.kind not in (BinaryKind.Add, BinaryKind.Mul):
        frame.require(right > 0)
    exact = OPERATIONS[expression.kind](left, right)
    if frame.side.is_first:
        frame.require(exact.fits_index())
    return exact.wrapped()


def applied(frame: Frame, map_: AffineMap, operands: Sequence[Int]) -> Position:
    return tuple(
        _evaluated(frame, e, operands[: map_.num_dims], operands[map_.num_dims :]) for e in map_.results
    )


def _from(operands: Sequence[Scalar], numbers: Sequence[Int]) -> list[Scalar]:
    return [Scalar(x, any_of(operand.poison for operand in operands)) for x in numbers]


@encoding("affine.apply", "affine.min", "affine.max")
def apply(frame: Frame, op: Any, *operands: Scalar) -> list[Scalar]:
    results = applied(frame, op.map.data, [as_int(x.value) for x in operands])
    return _from(operands, [reduce(Int.minimum if op.name == "affine.min" else Int.maximum, results)])


@encoding("affine.load", "affine.vector_load")
def load(frame: Frame, op: Any, buffer: Value, *operands: Scalar) -> Value:
    position = applied(frame, op.map.data, frame.indices(operands))
    if "vector" in op.name:
        return vector_memory.load(frame, op, buffer, *map(Scalar, position))
    return frame.load(buffer, position)


@encoding("affine.store", "affine.vector_store")
def store(frame: Frame, op: Any, value: Value, buffer: Value, *operands: Scalar) -> None:
    position = applied(frame, op.map.data, frame.indices(operands))
    if "vector" in op.name:
        vector_memory.store(frame, op, value, buffer, *map(Scalar, position))
    else:
        frame.store(value, buffer, position)


@encoding("affine.for")
def for_(frame: Frame, op: Any, *operands: Value) -> list[Value]:
    lower, upper, initial = grouped(op, operands)
    start = reduce(Int.maximum, applied(frame, op.lowerBoundMap.data, frame.indices(lower)))
    stop = reduce(Int.minimum, applied(frame, op.upperBoundMap.data, frame.indices(upper)))
    step = integer(op.step.value.data)
    return repeated(
        frame,
        control.trips(frame, start, stop, step),
        initial,
        lambda inner, trip, values: inner.enter(op.body, [Scalar(start + trip * step), *values]),
    )


@encoding("affine.if")
def if_(frame: Frame, op: Any, *operands: Scalar) -> list[Value]:
    set_, numbers = op.condition.data, frame.indices(operands)
    inputs = numbers[: set_.num_dims], numbers[set_.num_dims :]
    holds = all_of(
        [
            RELATIONS[c.kind.name](*(_evaluated(frame, side, *inputs) for side in (c.lhs, c.rhs)))
            for c in set_.constraints
        ]
    )
    return control.enter_one(frame, [holds, ~holds], op.regions)


@encoding("affine.parallel")
def parallel(frame: Frame, op: Any, *operands: Scalar) -> list[Value]:
    def bounds(side: str, extreme: Any) -> list[Int]:
        map_, values, sizes = parallel_bounds(op, side, frame.indices(operands))
        return [reduce(extreme, group) for group in in_groups(applied(frame, map_, values), sizes)]

    def body(inner: Frame, point: list[Scalar], totals: list[Value]) -> list[Value]:
        steps = zip(kinds, op.results, totals, inner.enter(op.body, point))
        return [
            term if kind == "assign" else combined(combining_op(kind, x), total, term)
            for kind, x, total, term in steps
        ]

    kinds = [REDUCTIONS[kind] for kind in integers(op, "reductions")]
    ranges = [
        bounds("lower", Int.maximum),
        bounds("upper", Int.minimum),
        frame.indices(integers(op, "steps")),
    ]
    return control.grid(
        frame, ranges, [Scalar(number(start_of(kind, x), x)) for kind, x in zip(kinds, op.results)], body
    )


def _basis(frame: Frame, op: Operation, dynamic: Sequence[Scalar], count: int) -> list[Int]:
    """The size of the first index does not matter."""
    sizes = list(map(integer, mixed(op, "static_basis", [as_int(x.value) for x in dynamic])))
    frame.require(all_of(size > 0 for size in sizes))
    return [integer(1), *sizes[len(sizes) - count + 1 :]]


@encoding("affine.delinearize_index")
def delinearize(frame: Frame, op: Operation, *operands: Scalar) -> list[Scalar]:
    return _from(
        operands, delinear(as_int(operands[0].value), _basis(frame, op, operands[1:], len(op.results)))
    )


@encoding("affine.linearize_index")
def linearize(frame: Frame, op: Operation, *operands: Scalar) -> list[Scalar]:
    indices, dynamic = grouped(op, operands)
    position, basis = [as_int(x.value) for x in indices], _basis(frame, op, dynamic, len(indices))
    return _from(operands, [linear(position, basis).wrapped()])
