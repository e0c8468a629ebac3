"""The tensor dialect, and the ops that memref shares with it."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.common.shapes import reassociation
from mlirnb.dialects.common.subviews import kept_dimensions, mixed_lists
from mlirnb.ir.elements import mixed, with_dynamic
from mlirnb.ir.types import shape_of
from mlirnb.smt.integers import ZERO, Int, integer, product
from mlirnb.smt.terms import Bool
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.inputs import LARGEST_SIZE
from mlirnb.symbolic.memory import Buffer
from mlirnb.symbolic.values import (
    NoEncoding,
    Position,
    Scalar,
    Sizes,
    Tensor,
    either,
    listed,
    picked,
    poison,
    same,
    sort_of,
    splat,
    within,
)
from mlirnb.symbolic.views import View, collapse_view, expand_view, reshape_view, slice_view, with_index


def viewed(whole: Tensor | Buffer, view: View) -> Tensor | Buffer:
    return Buffer(whole.root, view.of(whole.view)) if isinstance(whole, Buffer) else view.read(whole)


def filled_in(frame: Frame, result: SSAValue, dynamic: Sequence[Scalar]) -> Sizes:
    return frame.indices(with_dynamic(shape_of(result), dynamic))


@encoding("tensor.empty")
def empty(frame: Frame, op: Operation, *sizes: Scalar) -> Tensor:
    return splat(filled_in(frame, op.results[0], sizes), poison(sort_of(op.results[0])))


@encoding("tensor.dim", "memref.dim")
def dimension_size(frame: Frame, op: Operation, shaped: Value, dimension: Scalar) -> Scalar:
    (d,) = frame.indices([dimension])
    frame.require(within([d], [integer(len(shaped.sizes))]))
    return picked(d, [Scalar(size.wrapped()) for size in shaped.sizes])


@encoding("tensor.extract", "memref.load")
def extract(frame: Frame, op: Operation, shaped: Value, *indices: Scalar) -> Scalar:
    return frame.load(shaped, frame.indices(indices))


@encoding("tensor.insert")
def insert(frame: Frame, op: Operation, element: Scalar, tensor: Tensor, *indices: Scalar) -> Tensor:
    place = frame.indices(indices)
    frame.require(within(place, tensor.sizes))
    return tensor.with_element(place, element)


encoding("tensor.cast")(lambda frame, op, tensor: tensor)
encoding("tensor.rank", "memref.rank")(lambda frame, op, shaped: Scalar(integer(len(shaped.sizes))))
encoding("tensor.from_elements", "vector.from_elements")(
    lambda frame, op, *elements: listed(shape_of(op.results[0]), elements)
)
encoding("tensor.splat")(
    lambda frame, op, element, *sizes: splat(filled_in(frame, op.results[0], sizes), element)
)


@encoding("tensor.collapse_shape")
def collapse_shape(frame: Frame, op: Operation, shaped: Value) -> Value:
    return viewed(shaped, collapse_view(shaped.sizes, reassociation(op)))


@encoding("tensor.expand_shape", "memref.expand_shape")
def expand_shape(frame: Frame, op: Operation, shaped: Value, *dynamic: Scalar) -> Value:
    sizes, groups = frame.indices(mixed(op, "static_output_shape", dynamic)), reassociation(op)
    frame.require(same(shaped.sizes, collapse_view(sizes, groups).sizes))
    return viewed(shaped, expand_view(sizes, groups))


def reshaped(frame: Frame, shaped: Value, sizes: Sizes) -> Value:
    frame.require(product(sizes).equals(product(shaped.sizes)))
    if frame.side.is_first:
        frame.require(product(shaped.sizes) <= LARGEST_SIZE)
    return viewed(shaped, reshape_view(shaped.sizes, sizes))


@encoding("tensor.reshape")
def reshape(frame: Frame, op: Operation, tensor: Tensor, shape: Tensor) -> Value:
    return reshaped(frame, tensor, frame.indices(shape.elements()))


def _lies_within(offset: Int, size: Int, stride: Int, whole: Int) -> Bool:
    """An empty slice touches nothing, and may start past the end."""
    has_both_ends = within([offset, offset + (size - 1) * stride], [whole, whole])
    return (size > 0).select(has_both_ends, size.equals(0) & (offset >= 0))


def sliced(frame: Frame, op: Any, whole: Value, part: SSAValue, dynamic: Sequence[Scalar]) -> View:
    offsets, sizes, strides = map(frame.indices, mixed_lists(op, dynamic))
    for entries in zip(offsets, sizes, strides, whole.sizes):
        frame.require(_lies_within(*entries))
    return slice_view(
        offsets, sizes, strides, kept_dimensions(op.static_sizes.get_values(), shape_of(part)) or []
    )


@encoding("tensor.extract_slice", "memref.subview")
def extract_slice(frame: Frame, op: Operation, whole: Value, *dynamic: Scalar) -> Value:
    return viewed(whole, sliced(frame, op, whole, op.results[0], dynamic))


@encoding("tensor.insert_slice")
def insert_slice(frame: Frame, op: Operation, part: Tensor, whole: Tensor, *dynamic: Scalar) -> Tensor:
    view = sliced(frame, op, whole, op.operands[0], dynamic)
    frame.require(same(view.sizes, part.sizes))
    return view.inserted(part, whole)


def _yielded(frame: Frame, op: Operation, position: Position) -> Scalar:
    return frame.enter(op.regions[0], list(map(Scalar, position)))[0]


def _require_no_effects(frame: Frame, op: Operation) -> None:
    if frame.has_effects(op):
        raise NoEncoding(f"a {op.name} whose body has effects has no encoding")


@encoding("tensor.generate")
def generate(frame: Frame, op: Operation, *dynamic: Scalar) -> Tensor:
    _require_no_effects(frame, op)
    return frame.tensor(filled_in(frame, op.results[0], dynamic), lambda inner, at: _yielded(inner, op, at))


def concatenated(frame: Frame, parts: Sequence[Tensor], axis: int) -> Tensor:
    first = parts[0]
    for part in parts[1:]:
        frame.require(same(with_index(part.sizes, axis, ZERO), with_index(first.sizes, axis, ZERO)))

    def element(position: Position, part: Tensor, *rest: Tensor) -> Scalar:
        further = with_index(position, axis, position[axis] - part.sizes[axis])
        if not rest:
            return part[position]
        return either(further[axis] < 0, lambda: part[position], lambda: element(further, *rest))

    length = sum((part.sizes[axis] for part in parts), ZERO)
    return Tensor(with_index(first.sizes, axis, length), lambda position: element(position, *parts))


encoding("tensor.concat")(lambda frame, op, *parts: concatenated(frame, parts, op.dim.value.data))


def middle_of(frame: Frame, tensor: Tensor, low: Sequence[Int], high: Sequence[Int]) -> tuple[View, Sizes]:
    """Where `tensor` lies once it is padded, and the sizes of the whole."""
    for amount in (*low, *high):
        frame.require(amount >= 0)
    return slice_view(low, tensor.sizes), tuple(a + size + b for a, size, b in zip(low, tensor.sizes, high))


@encoding("tensor.pad")
def pad(frame: Frame, op: Operation, tensor: Tensor, *dynamic: Scalar) -> Tensor:
    _require_no_effects(frame, op)
    supply = iter(dynamic)
    middle, sizes = middle_of(
        frame, tensor, *(frame.indices(mixed(op, f"static_{x}", supply)) for x in ("low", "high"))
    )
    if not any(argument.first_use for argument in op.regions[0].block.args):
        return middle.inserted(tensor, splat(sizes, _yielded(frame, op, sizes)))
    border = frame.tensor(sizes, lambda inner, at: _yielded(inner.nested(~middle.from_whole(at)[0]), op, at))
    return middle.inserted(tensor, border)
