"""Ops that move elements, and those that compute shapes."""

from collections.abc import Callable

from mlirnb.dialects.tosa.ops import TosaOp
from mlirnb.smt.integers import ONE, ZERO, Int, product
from mlirnb.smt.terms import all_of
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.loops import nest
from mlirnb.symbolic.numbers import strictly
from mlirnb.symbolic.ops.tensors import concatenated, middle_of, reshaped
from mlirnb.symbolic.ops.tosa.elementwise import single
from mlirnb.symbolic.values import Position, Scalar, Tensor, listed, same, splat, within
from mlirnb.symbolic.views import slice_view, transpose_view, with_index


def _numbers(frame: Frame, shape: Tensor) -> Position:
    return frame.indices(shape.elements())


@encoding("tosa.reshape")
def reshape(frame: Frame, op: TosaOp, tensor: Tensor, shape: Tensor) -> Tensor:
    sizes = _numbers(frame, shape)
    is_open = [size.equals(-1) for size in sizes]
    rest = product(flag.select(ONE, size) for flag, size in zip(is_open, sizes))
    frame.require(sum((flag.select(ONE, ZERO) for flag in is_open), ZERO) <= 1)
    frame.require(all_of(flag.implies(rest > 0) for flag in is_open))
    return reshaped(
        frame,
        tensor,
        tuple(flag.select(product(tensor.sizes) // rest, size) for flag, size in zip(is_open, sizes)),
    )


@encoding("tosa.slice")
def slice_(frame: Frame, op: TosaOp, tensor: Tensor, start: Tensor, size: Tensor) -> Tensor:
    offsets, sizes = _numbers(frame, start), list[Int]()
    for offset, length, whole in zip(offsets, _numbers(frame, size), tensor.sizes, strict=True):
        sizes.append(length.equals(-1).select(whole - offset, length))
        frame.require((offset >= 0) & (offset + sizes[-1] <= whole))
    return slice_view(offsets, sizes).read(tensor)


@encoding("tosa.pad")
def pad(frame: Frame, op: TosaOp, tensor: Tensor, padding: Tensor, value: Tensor) -> Tensor:
    amounts = _numbers(frame, padding)
    middle, sizes = middle_of(frame, tensor, amounts[::2], amounts[1::2])
    return middle.inserted(tensor, splat(sizes, single(frame, value)))


@encoding("tosa.tile")
def tile(frame: Frame, op: TosaOp, tensor: Tensor, multiples: Tensor) -> Tensor:
    counts = _numbers(frame, multiples)
    frame.require(all_of(count >= 0 for count in counts))
    return Tensor(
        map(Int.__mul__, tensor.sizes, counts), lambda at: tensor[map(Int.__mod__, at, tensor.sizes)]
    )


def _rows(frame: Frame, values: Tensor, indices: Tensor) -> Callable[[Position], Int]:
    def row(inner: Frame, position: Position) -> Int:
        (i,) = inner.indices([indices[position]])
        inner.require(within([i], values.sizes[1:2]))
        return i

    frame.require(values.sizes[0].equals(indices.sizes[0]))
    return frame.everywhere(indices.sizes, row)


@encoding("tosa.gather")
def gather(frame: Frame, op: TosaOp, values: Tensor, indices: Tensor) -> Tensor:
    row_at = _rows(frame, values, indices)
    return Tensor([*indices.sizes, values.sizes[2]], lambda at: values[at[0], row_at(at[:2]), at[2]])


@encoding("tosa.scatter")
def scatter(frame: Frame, op: TosaOp, values: Tensor, indices: Tensor, updates: Tensor) -> list[Value]:
    frame.require(same(updates.sizes, [*indices.sizes, values.sizes[2]]))
    _rows(frame, values, indices)

    def write(inner: Frame, at: Position, carried: list[Value]) -> list[Value]:
        (row,) = inner.indices([indices[at[:2]]])
        inner.require(within([row], values.sizes[1:2]))
        return [carried[0].with_element((at[0], row, at[2]), updates[at])]

    return nest(frame, updates.sizes, [values], write)


@encoding("tosa.reverse")
def reverse(frame: Frame, op: TosaOp, tensor: Tensor) -> Tensor:
    axis = op.axis_number
    return Tensor(tensor.sizes, lambda at: tensor[with_index(at, axis, tensor.sizes[axis] - 1 - at[axis])])


encoding("tosa.identity")(lambda frame, op, tensor: tensor)
encoding("tosa.concat")(lambda frame, op, *parts: concatenated(frame, parts, op.axis_number))
encoding("tosa.concat_shape")(lambda frame, op, *shapes: concatenated(frame, shapes, 0))
encoding("tosa.transpose")(lambda frame, op, x: transpose_view(x.sizes, op.integers("perms")).read(x))
encoding("tosa.dim")(lambda frame, op, tensor: splat([1], Scalar(tensor.sizes[op.axis_number].wrapped())))

ON_SHAPES: dict[str, Callable[[Int, Int], Int]] = {
    "tosa.add_shape": Int.__add__,
    "tosa.sub_shape": Int.__sub__,
    "tosa.mul_shape": Int.__mul__,
    "tosa.max_shape": Int.maximum,
    "tosa.min_shape": Int.minimum,
    "tosa.mod_shape": Int.__mod__,
    "tosa.div_floor_shape": Int.__floordiv__,
    "tosa.div_ceil_shape": lambda a, b: (a + b - 1).wrapped() // b,
}


@encoding(*ON_SHAPES)
def on_shapes(frame: Frame, op: TosaOp, first: Tensor, second: Tensor) -> Tensor:
    if op.name.startswith(("tosa.mod", "tosa.div")):
        frame.require(all_of(size > 0 for size in _numbers(frame, second)))
    pairs = zip(first.elements(), second.elements())
    return listed(
        first.sizes, [strictly(lambda a, b: ON_SHAPES[op.name](a, b).wrapped(), *pair) for pair in pairs]
    )
