"""The ops that only move lanes about."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from xdsl.ir import Operation

from mlirnb.dialects.vector.rules import POISON
from mlirnb.ir.elements import integers, mixed
from mlirnb.ir.types import bit_width, is_scalar, shape_of
from mlirnb.smt import floats
from mlirnb.smt.bits import Bits
from mlirnb.smt.floats import Float
from mlirnb.smt.integers import ONE, ZERO, Int, integer
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.numbers import strictly
from mlirnb.symbolic.ops.tensors import concatenated
from mlirnb.symbolic.values import (
    NoEncoding,
    Position,
    Scalar,
    Sizes,
    Tensor,
    chosen,
    picked,
    poison,
    sort_of,
    splat,
    within,
)
from mlirnb.symbolic.views import View, reshape_view, slice_view, transpose_view


def result_sizes(op: Operation) -> Sizes:
    return tuple(map(integer, shape_of(op.results[0])))


def as_vector(value: Value) -> Tensor:
    return splat((), value) if isinstance(value, Scalar) else value


def as_result(op: Operation, vector: Tensor) -> Value:
    return (
        vector[(0,) * len(vector.sizes)] if is_scalar(op.results[0]) else _reshaped(vector, result_sizes(op))
    )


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
        return as_result(op, splat(result_sizes(op), poison(sort_of(op.results[0]))))
    return as_result(op, _part(frame, op, vector, dynamic).read(vector))


@encoding("vector.insert")
def insert(frame: Frame, op: Operation, part: Value, vector: Tensor, *dynamic: Scalar) -> Tensor:
    if _names_poison(frame, op, dynamic):
        return splat(vector.sizes, poison(sort_of(op.results[0])))
    view = _part(frame, op, vector, dynamic)
    return view.inserted(_reshaped(as_vector(part), view.sizes), vector)


@encoding("vector.broadcast")
def broadcast(frame: Frame, op: Operation, value: Value) -> Tensor:
    source, sizes = as_vector(value), result_sizes(op)
    added = len(sizes) - len(source.sizes)
    return Tensor(
        sizes, lambda at: source[[ZERO if size is ONE else i for i, size in zip(at[added:], source.sizes)]]
    )


def _padded(numbers: Sequence[int], rest: Sequence[Int]) -> list[Int]:
    return [*map(integer, numbers), *rest[len(numbers) :]]


@encoding("vector.extract_strided_slice")
def extract_strided_slice(frame: Frame, op: Operation, vector: Tensor) -> Tensor:
    return slice_view(_padded(integers(op, "offsets"), [ZERO] * len(vector.sizes)), result_sizes(op)).read(
        vector
    )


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
        result_sizes(op),
        lambda at: picked(at[0], [missing if i == POISON else both[i, *at[1:]] for i in mask]),
    )


@encoding("vector.interleave")
def interleave(frame: Frame, op: Operation, even: Tensor, odd: Tensor) -> Tensor:
    def element(position: Position) -> Scalar:
        place = (*position[:-1], position[-1] // 2)[: len(even.sizes)]
        return chosen((position[-1] % 2).equals(0), even[place], odd[place])

    return Tensor(result_sizes(op), element)


@encoding("vector.deinterleave")
def deinterleave(frame: Frame, op: Operation, vector: Tensor) -> list[Tensor]:
    return [
        Tensor(result_sizes(op), lambda at, first=first: vector[*at[:-1], 2 * at[-1] + first])
        for first in range(2)
    ]


encoding("vector.shape_cast")(lambda frame, op, vector: _reshaped(vector, result_sizes(op)))
encoding("vector.transpose")(
    lambda frame, op, x: transpose_view(x.sizes, integers(op, "permutation")).read(x)
)
encoding("vector.to_elements")(lambda frame, op, vector: vector.elements())
encoding("vector.step")(lambda frame, op: Tensor(result_sizes(op), lambda position: Scalar(position[0])))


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

    return Tensor(result_sizes(op), element)
