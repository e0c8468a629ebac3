"""The ops that combine lanes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from xdsl.ir import Operation

from mlirnb.dialects.common.combining import combining_op, identity_of, start_of
from mlirnb.dialects.vector.rules import combining_kind
from mlirnb.ir.elements import integers
from mlirnb.ir.types import is_float
from mlirnb.smt.floats import Float
from mlirnb.smt.terms import TRUE, any_of
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.numbers import combined, converted, strictly
from mlirnb.symbolic.ops.vector.lanes import as_result, as_vector, result_sizes
from mlirnb.symbolic.ops.vector.masks import Mask, every_lane
from mlirnb.symbolic.reductions import reduced
from mlirnb.symbolic.values import (
    Position,
    Scalar,
    Sizes,
    Tensor,
    chosen,
    either,
    number,
    picked,
    positions_in,
    sort_of,
)
from mlirnb.symbolic.views import interleaved


def _kind(op: Operation) -> str:
    return combining_op(combining_kind(op), op.results[0])


def _folded(
    frame: Frame, op: Operation, start: Scalar, sizes: Sizes, term: Callable[[Position], Scalar], mask: Mask
) -> Scalar:
    identity = Scalar(number(identity_of(_kind(op), op.results[0]), op.results[0]))
    return reduced(
        frame, _kind(op), start, sizes, lambda at: either(mask(at), lambda: term(at), lambda: identity)
    )


@encoding("vector.reduction")
def reduction(
    frame: Frame, op: Operation, vector: Tensor, start: Scalar | None = None, *, mask: Mask = every_lane
) -> Scalar:
    if start is None:
        (result,) = op.results
        identity, none = identity_of(_kind(op), result), start_of(combining_kind(op), result)
        has_terms = TRUE if mask is every_lane else any_of(map(mask, positions_in(vector.sizes)))
        start = Scalar(has_terms.select(number(identity, result), number(none, result)))
    return _folded(frame, op, start, vector.sizes, vector.__getitem__, mask)


def _over_loops(
    frame: Frame,
    op: Operation,
    start: Value,
    sizes: Sizes,
    kept: Sequence[int],
    term: Callable[[Position], Scalar],
    mask: Mask,
) -> Value:
    """`term` and `mask` take a point in all the loops. Those that are not `kept` are reduced."""
    summed = tuple(size for d, size in enumerate(sizes) if d not in kept)

    def element(outer: Position) -> Scalar:
        point = partial(interleaved, kept, outer)
        return _folded(
            frame, op, as_vector(start)[outer], summed, lambda k: term(point(k)), lambda k: mask(point(k))
        )

    return as_result(op, Tensor([sizes[d] for d in kept], element))


@encoding("vector.multi_reduction")
def multi_reduction(
    frame: Frame, op: Operation, vector: Tensor, start: Value, *, mask: Mask = every_lane
) -> Value:
    kept = [d for d in range(len(vector.sizes)) if d not in integers(op, "reduction_dims")]
    return _over_loops(frame, op, start, vector.sizes, kept, vector.__getitem__, mask)


def _product(op: Operation, *factors: Scalar) -> Scalar:
    wide = (strictly(lambda x: converted(x, sort_of(op.results[0])), factor) for factor in factors)
    return combined(combining_op("mul", op.results[0]), *wide)


@encoding("vector.contract")
def contract(
    frame: Frame, op: Any, left: Tensor, right: Tensor, start: Value, *, mask: Mask = every_lane
) -> Value:
    *inputs, kept = ([e.position for e in entry.data.results] for entry in op.indexing_maps)
    sizes = {d: size for loops, x in zip(inputs, (left, right)) for d, size in zip(loops, x.sizes)}

    def term(point: Position) -> Scalar:
        return _product(op, *(x[[point[d] for d in loops]] for loops, x in zip(inputs, (left, right))))

    return _over_loops(frame, op, start, tuple(sizes[d] for d in sorted(sizes)), kept, term, mask)


@encoding("vector.outerproduct")
def outer_product(
    frame: Frame,
    op: Operation,
    left: Tensor,
    right: Value,
    total: Tensor | None = None,
    *,
    mask: Mask = every_lane,
) -> Tensor:
    def element(position: Position) -> Scalar:
        factors = left[position[:1]], as_vector(right)[position[1:]]
        if total is None:
            return _product(op, *factors)
        if combining_kind(op) == "add" and is_float(op.results[0]):
            return chosen(
                mask(position), strictly(Float.fused_multiply_add, *factors, total[position]), total[position]
            )
        return chosen(
            mask(position), combined(_kind(op), total[position], _product(op, *factors)), total[position]
        )

    return Tensor(result_sizes(op), element)


@encoding("vector.scan")
def scan(frame: Frame, op: Any, vector: Tensor, initial: Tensor) -> list[Tensor]:
    axis = op.reduction_dim.value.data

    def totals(others: Position) -> list[Scalar]:
        terms = [vector[*others[:axis], i, *others[axis:]] for i in range(vector.sizes[axis].known)]
        running, rest = (
            ([terms[0]], terms[1:]) if op.inclusive.value.data else ([initial[others]], terms[:-1])
        )
        for term in rest:
            running.append(combined(_kind(op), running[-1], term))
        return running

    return [
        Tensor(vector.sizes, lambda at: picked(at[axis], totals((*at[:axis], *at[axis + 1 :])))),
        Tensor(initial.sizes, lambda others: totals(others)[-1]),
    ]
