"""The vector dialect's ops on values."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from xdsl.ir import Operation

from mlirnb.dialects.common.combining import combining_op, identity_of, start_of
from mlirnb.dialects.vector.rules import POISON, combining_kind
from mlirnb.ir.elements import integers, mixed
from mlirnb.ir.types import bit_width, is_float, is_scalar, shape_of
from mlirnb.reference.semantics import built_in
from mlirnb.smt import floats
from mlirnb.smt.bits import Bits, bit
from mlirnb.smt.floats import Float
from mlirnb.smt.integers import ONE, ZERO, Int, integer
from mlirnb.smt.terms import TRUE, Bool, all_of, any_of
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.numbers import combined, converted, strictly
from mlirnb.symbolic.ops.tensors import concatenated
from mlirnb.symbolic.reductions import reduced
from mlirnb.symbolic.values import (
    NoEncoding,
    Position,
    Scalar,
    Sizes,
    Tensor,
    chosen,
    either,
    number,
    picked,
    poison,
    positions_in,
    sort_of,
    splat,
    within,
)
from mlirnb.symbolic.views import View, reshape_view, slice_view, transpose_view

Mask = Callable[[Position], Bool]


def every_lane(position: Position) -> Bool:
    return TRUE


def lanes_of(frame: Frame, mask: Tensor) -> Mask:
    """No lane of it may be poison."""
    frame.everywhere(mask.sizes, lambda inner, position: inner.defined(mask[position]))
    return lambda position: mask[position].value.is_true()


def _sizes(op: Operation) -> Sizes:
    return tuple(map(integer, shape_of(op.results[0])))


def _as_vector(value: Value) -> Tensor:
    return splat((), value) if isinstance(value, Scalar) else value


def _as_result(op: Operation, vector: Tensor) -> Value:
    return vector[(0,) * len(vector.sizes)] if is_scalar(op.results[0]) else _reshaped(vector, _sizes(op))


def _reshaped(vector: Tensor, sizes: Sizes) -> Tensor:
    return vector if vector.sizes == sizes else reshape_view(vector.sizes, sizes).read(vector)


def _part(frame: Frame, op: Operation, vector: Tensor, dynamic: Sequence[Scalar]) -> View:
    place = frame.indices(mixed(op, "static_position", dynamic))
    frame.require(within(place, vector.sizes[: len(place)]))
    rest = vector.sizes[len(place) :]
    return slice_view(
        [*place, *[ZERO] * len(rest)], [*[ONE] * len(place), *rest], kept=range(len(place), len(vector.sizes))
    )


def _names_poison(frame: Frame, op: Operation, dynamic: Sequence[Scalar]) -> bool:
    if POISON not in integers(op, "static_position"):
        return False
    if dynamic:
        raise NoEncoding(f"a {op.name} at a position that is partly poison has no encoding")
    return True


@encoding("vector.extract")
def extract(frame: Frame, op: Operation, vector: Tensor, *dynamic: Scalar) -> Value:
    if _names_poison(frame, op, dynamic):
        return _as_result(op, splat(_sizes(op), poison(sort_of(op.results[0]))))
    return _as_result(op, _part(frame, op, vector, dynamic).read(vector))


@encoding("vector.insert")
def insert(frame: Frame, op: Operation, part: Value, vector: Tensor, *dynamic: Scalar) -> Tensor:
    if _names_poison(frame, op, dynamic):
        return splat(vector.sizes, poison(sort_of(op.results[0])))
    view = _part(frame, op, vector, dynamic)
    return view.inserted(_reshaped(_as_vector(part), view.sizes), vector)


@encoding("vector.broadcast")
def broadcast(frame: Frame, op: Operation, value: Value) -> Tensor:
    source, sizes = _as_vector(value), _sizes(op)
    added = len(sizes) - len(source.sizes)
    return Tensor(
        sizes, lambda at: source[[ZERO if size is ONE else i for i, size in zip(at[added:], source.sizes)]]
    )


def _padded(numbers: Sequence[int], rest: Sequence[Int]) -> list[Int]:
    return [*map(integer, numbers), *rest[len(numbers) :]]


@encoding("vector.extract_strided_slice")
def extract_strided_slice(frame: Frame, op: Operation, vector: Tensor) -> Tensor:
    return slice_view(_padded(integers(op, "offsets"), [ZERO] * len(vector.sizes)), _sizes(op)).read(vector)


@encoding("vector.insert_strided_slice")
def insert_strided_slice(frame: Frame, op: Operation, part: Tensor, vector: Tensor) -> Tensor:
    added = len(vector.sizes) - len(part.sizes)
    offsets, kept = frame.indices(integers(op, "offsets")), range(added, len(vector.sizes))
    return slice_view(offsets, [*[ONE] * added, *part.sizes], kept=kept).inserted(part, vector)


@encoding("vector.shuffle")
def shuffle(frame: Frame, op: Operation, *pair: Tensor) -> Tensor:
    both = concatenated(frame, [x if x.sizes else _reshaped(x, (ONE,)) for x in pair], 0)
    missing, mask = poison(sort_of(op.results[0])), integers(op, "mask")
    return Tensor(
        _sizes(op), lambda at: picked(at[0], [missing if i == POISON else both[i, *at[1:]] for i in mask])
    )


@encoding("vector.interleave")
def interleave(frame: Frame, op: Operation, even: Tensor, odd: Tensor) -> Tensor:
    def element(position: Position) -> Scalar:
        place = (*position[:-1], position[-1] // 2)[: len(even.sizes)]
        return chosen((position[-1] % 2).equals(0), even[place], odd[place])

    return Tensor(_sizes(op), element)


@encoding("vector.deinterleave")
def deinterleave(frame: Frame, op: Operation, vector: Tensor) -> list[Tensor]:
    return [
        Tensor(_sizes(op), lambda at, first=first: vector[*at[:-1], 2 * at[-1] + first]) for first in range(2)
    ]


encoding("vector.shape_cast")(lambda frame, op, vector: _reshaped(vector, _sizes(op)))
encoding("vector.transpose")(
    lambda frame, op, x: transpose_view(x.sizes, integers(op, "permutation")).read(x)
)
encoding("vector.to_elements")(lambda frame, op, vector: vector.elements())
encoding("vector.step")(lambda frame, op: Tensor(_sizes(op), lambda position: Scalar(position[0])))


@encoding("vector.bitcast")
def bitcast(frame: Frame, op: Any, vector: Tensor) -> Tensor:
    """The first element takes the lowest bits."""
    before, after, sort = bit_width(op.source), bit_width(op.result), sort_of(op.result)
    if Int in (sort.kind, sort_of(op.source).kind) or max(before, after) % min(before, after):
        raise NoEncoding(f"a vector.bitcast from {op.source.type} to {op.result.type} has no encoding")

    def pattern(position: Position, lane: Int) -> Scalar:
        x = vector[(*position[:-1], lane)[: len(vector.sizes)]]
        return Scalar(x.value.to_bits(), x.poison) if isinstance(x.value, Float) else x

    def element(position: Position) -> Scalar:
        lane = position[-1] if position else ZERO
        if after >= before:
            parts = [pattern(position, lane * (after // before) + i) for i in range(after // before)]
            joined = strictly(lambda *xs: reduce(Bits.above, reversed(xs)), *parts)
        else:
            whole = pattern(position, lane // (before // after))
            fields = [Scalar(whole.value.field(low, after), whole.poison) for low in range(0, before, after)]
            joined = picked(lane % (before // after), fields)
        return Scalar(floats.from_bits(joined.value, sort), joined.poison) if sort.kind is Float else joined

    return Tensor(_sizes(op), element)


@encoding("vector.create_mask", "vector.constant_mask")
def mask_of_sizes(frame: Frame, op: Operation, *dynamic: Scalar) -> Tensor:
    sizes = dynamic or [Scalar(integer(size)) for size in integers(op, "mask_dim_sizes")]

    def element(position: Position) -> Scalar:
        return strictly(lambda *ends: bit(all_of(map(Int.__lt__, position or (ZERO,), ends))), *sizes)

    return Tensor(_sizes(op), element)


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
    summed = [d for d in range(len(sizes)) if d not in kept]

    def element(outer: Position) -> Scalar:
        def point(inner: Position) -> Position:
            indices = dict(zip([*kept, *summed], [*outer, *inner]))
            return tuple(indices[d] for d in range(len(sizes)))

        first, lengths = _as_vector(start)[outer], tuple(sizes[d] for d in summed)
        return _folded(
            frame, op, first, lengths, lambda inner: term(point(inner)), lambda inner: mask(point(inner))
        )

    return _as_result(op, Tensor([sizes[d] for d in kept], element))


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
        factors = left[position[:1]], _as_vector(right)[position[1:]]
        if total is None:
            return _product(op, *factors)
        if combining_kind(op) == "add" and is_float(op.results[0]):
            return chosen(
                mask(position), strictly(Float.fused_multiply_add, *factors, total[position]), total[position]
            )
        return chosen(
            mask(position), combined(_kind(op), total[position], _product(op, *factors)), total[position]
        )

    return Tensor(_sizes(op), element)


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


@encoding("vector.mask")
def masked(frame: Frame, op: Operation, mask: Tensor, otherwise: Tensor | None = None) -> list[Value]:
    is_active, inner = lanes_of(frame, mask), op.regions[0].block.first_op
    if inner and (meaning := built_in(inner)) and meaning.maskable:
        frame.execute(inner, mask=is_active)
        results = [frame[result] for result in inner.results]
    else:
        results = frame.enter(op.regions[0])
    if otherwise is None:
        return results
    return [Tensor(otherwise.sizes, lambda at: chosen(is_active(at), results[0][at], otherwise[at]))]
