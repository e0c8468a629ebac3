"""The affine dialect."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects import affine
from xdsl.ir import Operation
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap, AffineSymExpr

from mlirnb.dialects.affine.syntax import grouped as in_groups
from mlirnb.dialects.affine.syntax import parallel_bounds
from mlirnb.dialects.common.combining import start_of
from mlirnb.ir.affine_expressions import Binary, BinaryKind, Constant
from mlirnb.ir.affine_syntax import show
from mlirnb.ir.declaring.properties import REDUCTIONS
from mlirnb.ir.elements import integers, mixed
from mlirnb.reference import memory, tensors, vector_memory
from mlirnb.reference.control import points
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.numbers import ceiling_quotient
from mlirnb.reference.scalars import RELATIONS, combine, number_of
from mlirnb.reference.semantics import ALL, READS, WRITES, Running, Undefined, expect, grouped, semantics

OPERATIONS = {
    BinaryKind.Add: np.add,
    BinaryKind.Mul: np.multiply,
    BinaryKind.Mod: np.mod,
    BinaryKind.FloorDiv: np.floor_divide,
    BinaryKind.CeilDiv: ceiling_quotient,
}


def evaluate_expression(
    expression: AffineExpr, dimensions: Sequence[Any], symbols: Sequence[Any] = ()
) -> Any:
    """Also for arrays of indices."""
    if isinstance(expression, Constant):
        return np.int64(expression.value)
    if isinstance(expression, (AffineDimExpr, AffineSymExpr)):
        return (dimensions if isinstance(expression, AffineDimExpr) else symbols)[expression.position]
    assert isinstance(expression, Binary)
    left, right = (
        evaluate_expression(side, dimensions, symbols) for side in (expression.lhs, expression.rhs)
    )
    if expression.kind not in (BinaryKind.Add, BinaryKind.Mul) and not np.all(right > 0):
        raise Undefined(f"the divisor in {show(expression)} must be positive")
    return OPERATIONS[expression.kind](left, right)


def evaluate_map(map_: AffineMap, operands: Sequence[Any]) -> list[Any]:
    return [
        evaluate_expression(e, operands[: map_.num_dims], operands[map_.num_dims :]) for e in map_.results
    ]


@semantics("affine.apply", "affine.min", "affine.max", per_element=True)
def apply(op: Any, *operands: Any) -> Any:
    first, *others = evaluate_map(op.map.data, operands)
    for other in others:
        first = (np.minimum if op.name == "affine.min" else np.maximum)(first, other)
    return first


@semantics("affine.load", "affine.vector_load", moves=READS)
def load(op: Any, buffer: Any, *operands: Any) -> Any:
    plain = vector_memory.load if "vector" in op.name else tensors.extract
    return plain(op, buffer, *evaluate_map(op.map.data, operands))


@semantics("affine.store", "affine.vector_store", moves=WRITES)
def store(op: Any, value: Any, buffer: Any, *operands: Any) -> None:
    plain = vector_memory.store if "vector" in op.name else memory.store
    plain(op, value, buffer, *evaluate_map(op.map.data, operands))


@semantics("affine.for", in_context=True, is_loop=True)
def for_(frame: Frame, op: affine.ForOp, *operands: Any) -> Running[list[Any]]:
    lower, upper, values = grouped(op, operands)
    start = max(evaluate_map(op.lowerBoundMap.data, lower))
    stop = min(evaluate_map(op.upperBoundMap.data, upper))
    for induction_variable in frame.counting(start, stop, op.step.value.data):
        values = yield from frame.run(op.body, [np.int64(induction_variable), *values])
    return list(values)


@semantics("affine.if", in_context=True, decides=ALL)
def if_(frame: Frame, op: affine.IfOp, *operands: Any) -> Running[list[Any]]:
    set_ = op.condition.data
    inputs = operands[: set_.num_dims], operands[set_.num_dims :]
    holds = all(
        RELATIONS[c.kind.name](evaluate_expression(c.lhs, *inputs), evaluate_expression(c.rhs, *inputs))
        for c in set_.constraints
    )
    return (yield from frame.run(op.then_region if holds else op.else_region))


@semantics("affine.parallel", in_context=True, decides=ALL)
def parallel(frame: Frame, op: affine.ParallelOp, *operands: Any) -> Running[list[Any]]:
    def bounds(side: str, extreme: Any) -> list[Any]:
        map_, values, sizes = parallel_bounds(op, side, operands)
        return list(map(extreme, in_groups(evaluate_map(map_, values), sizes)))

    kinds = [REDUCTIONS[number] for number in integers(op, "reductions")]
    totals = [number_of(start_of(kind, x), x) for kind, x in zip(kinds, op.results)]
    for point in points(
        list(map(frame.counting, bounds("lower", max), bounds("upper", min), integers(op, "steps")))
    ):
        terms = yield from frame.run(op.body, point)
        combined = [np.array(x) for x in map(combine, kinds, op.results, totals, terms)]
        for new, kind, total, term in zip(combined, kinds, totals, terms):
            frame.depends_on(new, term)
            if kind != "assign":
                frame.depends_on(new, total)
        totals = combined
    return totals


def _inner_sizes(op: Operation, dynamic: Sequence[Any], count: int) -> list[Any]:
    """The sizes of all the indices but the first, whose size does not matter."""
    sizes = mixed(op, "static_basis", dynamic)
    expect(all(np.all(size > 0) for size in sizes), "its sizes must be positive")
    return sizes[len(sizes) - count + 1 :]


@semantics("affine.delinearize_index", per_element=True)
def delinearize(op: Operation, linear: Any, *dynamic: Any) -> list[Any]:
    indices = []
    for size in reversed(_inner_sizes(op, dynamic, len(op.results))):
        linear, remainder = np.divmod(linear, size)
        indices.append(remainder)
    return [linear, *indices[::-1]]


@semantics("affine.linearize_index", per_element=True)
def linearize(op: Operation, *operands: Any) -> Any:
    (linear, *indices), dynamic = grouped(op, operands)
    for index, size in zip(indices, _inner_sizes(op, dynamic, len(indices) + 1)):
        linear = linear * size + index
    return linear
