"""The tensor dialect, and the ops that memref shares with it."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects import tensor
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.common.shapes import reassociation
from mlirnb.dialects.common.subviews import kept_dimensions, lies_within, mixed_lists
from mlirnb.ir.elements import Array, integers, mixed, with_dynamic
from mlirnb.ir.types import array_shape, element_of, is_memref, is_vector, shape_of
from mlirnb.reference.allocation import copied, require_addressable, require_room, strided, zeros
from mlirnb.reference.batches import works_per_element
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.semantics import (
    ALL,
    ALL_BUT_FIRST,
    READS,
    WRITES,
    Running,
    Undefined,
    expect,
    semantics,
    storage,
)


def filled_in(result: SSAValue, dynamic: Sequence[Any]) -> list[int]:
    """The shape of `result`, given its dynamic sizes."""
    return with_dynamic(array_shape(result), map(int, dynamic))


def out_of_bounds(index: int, size: int, dimension: int) -> str:
    return f"index {index} is out of bounds for dimension {dimension}, whose size is {size}"


def checked_indices(array: Array, indices: Sequence[Any]) -> tuple[Any, ...]:
    for dimension, (index, size) in enumerate(zip(indices, array.shape)):
        if (outside := (index < 0) | (index >= size)) is not np.False_ and np.any(outside):
            raise Undefined(out_of_bounds(np.asarray(index)[outside][0], size, dimension))
    return tuple(indices)


@semantics("tensor.empty", gives_unwritten=True)
def empty(op: Operation, *sizes: Any) -> Array:
    return zeros(filled_in(op.results[0], sizes), storage(op.results[0]))


@semantics("tensor.dim", "memref.dim", per_element=True, reads_no_element=True)
def dimension_size(op: Operation, array: Array, dimension: Any) -> Any:
    if np.any(outside := (dimension < 0) | (dimension >= array.ndim)):
        raise Undefined(
            f"dimension {np.asarray(dimension)[outside][0]} is out of range for rank {array.ndim}"
        )
    return np.array(array.shape, np.int64)[dimension]


@semantics("tensor.extract", "memref.load", per_element=True, moves=READS)
def extract(op: Operation, array: Array, *indices: Any) -> Any:
    element = array[checked_indices(array, indices)]
    return element.copy() if is_vector(op.results[0]) else element


@semantics("tensor.insert", moves=WRITES)
def insert(op: Operation, element: Any, array: Array, *indices: Any) -> Array:
    changed = copied(array)
    changed[checked_indices(array, indices)] = element
    return changed


@semantics("tensor.cast", "memref.cast")
def cast(op: Operation, array: Array) -> Array:
    return array


def reshaped_view(buffer: Array, shape: Sequence[int]) -> Array:
    """`shape` must have as many elements."""
    try:
        return buffer.reshape(shape, copy=False)
    except ValueError:
        strides = [stride // buffer.itemsize for stride in buffer.strides]
        raise Undefined(f"a buffer with the strides {strides} has no view of shape {tuple(shape)}") from None


def _reshaped(op: Operation, array: Array, shape: Sequence[int]) -> Array:
    fits = prod(shape) == array.size and min(shape, default=0) >= 0
    expect(fits, f"the {array.size} elements of shape {array.shape} do not fill the shape {tuple(shape)}")
    require_addressable(shape, array.itemsize)
    if is_memref(op.results[0]):
        return reshaped_view(array, shape)
    if not array.flags.c_contiguous:
        require_room(shape, array.itemsize)
    return array.reshape(shape)


@semantics("tensor.collapse_shape", "memref.collapse_shape")
def collapse_shape(op: Operation, array: Array) -> Array:
    return _reshaped(op, array, [prod(array.shape[d] for d in group) for group in reassociation(op)])


@semantics("tensor.expand_shape", "memref.expand_shape")
def expand_shape(op: Operation, array: Array, *sizes: Any) -> Array:
    shape = [int(size) for size in mixed(op, "static_output_shape", sizes)]
    for size, group in zip(array.shape, reassociation(op)):
        parts = [shape[d] for d in group]
        expect(prod(parts) == size, f"a dimension of size {size} does not split into the sizes {parts}")
    return _reshaped(op, array, shape)


@semantics("tensor.reshape", "memref.reshape")
def reshape(op: Operation, array: Array, shape: Array) -> Array:
    return _reshaped(op, array, shape.tolist())


def sliced(op: Any, array: Array, part: SSAValue, dynamic: Sequence[Any]) -> Array:
    """A view of the part of `array` that a slice or a subview names."""
    offsets, sizes, strides = mixed_lists(op, map(int, dynamic))
    for dimension, (offset, size, stride, whole) in enumerate(zip(offsets, sizes, strides, array.shape)):
        complaint = f"{size} elements from {offset} in steps of {stride} are out of bounds"
        expect(
            lies_within(offset, size, stride, whole),
            f"{complaint} for dimension {dimension}, whose size is {whole}",
        )
    kept = kept_dimensions(op.static_sizes.get_values(), shape_of(part)) or []
    corner = array[(*(slice(offset, None) for offset in offsets), ...)]
    shape = [*(sizes[d] for d in kept), *array.shape[len(sizes) :]]
    steps = [*(array.strides[d] * strides[d] for d in kept), *array.strides[len(sizes) :]]
    return strided(corner, shape, steps)


@semantics("tensor.extract_slice", "memref.subview")
def extract_slice(op: Operation, array: Array, *dynamic: Any) -> Array:
    return sliced(op, array, op.results[0], dynamic)


def place_of_slice(op: Operation, part: Array, whole: Array, dynamic: Sequence[Any]) -> Array:
    place = sliced(op, whole, op.operands[0], dynamic)
    expect(
        place.shape == part.shape,
        f"a slice of shape {place.shape} cannot take a tensor of shape {part.shape}",
    )
    return place


@semantics("tensor.insert_slice", moves=WRITES)
def insert_slice(op: Operation, part: Array, whole: Array, *dynamic: Any) -> Array:
    changed = copied(whole)
    place_of_slice(op, part, changed, dynamic)[...] = part
    return changed


def _indexed_dimensions(op: Operation) -> Sequence[int]:
    return integers(op, "gather_dims" if op.name == "tensor.gather" else "scatter_dims")


def _shape_of_parts(op: Operation, whole: Array, indices: Array, rank: int) -> tuple[int, ...]:
    """`rank` shows whether the indexed dimensions are dropped, or kept with a size of 1."""
    indexed, positions = _indexed_dimensions(op), indices.shape[:-1]
    if rank == len(positions) + whole.ndim:
        return *positions, *(1 if d in indexed else size for d, size in enumerate(whole.shape))
    return *positions, *(size for d, size in enumerate(whole.shape) if d not in indexed)


def _coordinates(op: Operation, whole: Array, indices: Array) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """Of a gather or a scatter: each position among the indices, and the part of `whole` that it names."""
    dimensions = _indexed_dimensions(op)
    count = indices.shape[-1]
    expect(count == len(dimensions), f"each position needs {len(dimensions)} indices, but has {count}")
    for position in np.ndindex(indices.shape[:-1]):
        chosen = dict(zip(dimensions, indices[position]))
        checked_indices(whole, [chosen.get(d, 0) for d in range(whole.ndim)])
        yield position, tuple(chosen.get(d, slice(None)) for d in range(whole.ndim))


@semantics("tensor.gather", moves=READS)
def gather(op: Any, whole: Array, indices: Array) -> Array:
    parts = zeros(_shape_of_parts(op, whole, indices, len(shape_of(op.result))), whole.dtype)
    for position, place in _coordinates(op, whole, indices):
        parts[position] = np.reshape(whole[place], np.shape(parts[position]))
    return parts


@semantics("tensor.scatter")
def scatter(op: Operation, parts: Array, whole: Array, indices: Array) -> Array:
    wanted = _shape_of_parts(op, whole, indices, parts.ndim)
    expect(parts.shape == wanted, f"its source must have the shape {wanted}, not {parts.shape}")
    changed = copied(whole)
    for position, place in _coordinates(op, whole, indices):
        changed[place] = np.reshape(parts[position], np.shape(changed[place]))
    return changed


@semantics("tensor.rank", "memref.rank", reads_no_element=True)
def rank(op: Operation, array: Array) -> np.int64:
    return np.int64(array.ndim - len(shape_of(element_of(op.operands[0]))))


@semantics("tensor.generate", in_context=True, decides=ALL)
def generate(frame: Frame, op: Operation, *sizes: Any) -> Running[Array]:
    result, body = empty(op, *sizes), op.regions[0]
    if result.size and works_per_element(frame.interpreter, body):
        frame.put(result, ..., *(yield from frame.run(body, np.indices(result.shape, sparse=True))))
    else:
        for position in np.ndindex(result.shape):
            frame.put(result, position, *(yield from frame.run(body, list(np.array(position)))))
    return result


@semantics("tensor.concat")
def concat(op: tensor.ConcatOp, *parts: Array) -> Array:
    return concatenated(parts, op.dim.value.data)


def concatenated(parts: Sequence[Array], axis: int) -> Array:
    ranks = [part.ndim for part in parts]
    expect(
        len(set(ranks)) == 1 and axis < ranks[0],
        f"tensors of the ranks {ranks} cannot be joined along {axis}",
    )
    others = {part.shape[:axis] + part.shape[axis + 1 :] for part in parts}
    expect(len(others) == 1, f"the shapes {[part.shape for part in parts]} differ outside dimension {axis}")
    require_room([sum(part.size for part in parts)], parts[0].itemsize)
    return np.concatenate(parts, axis)


@semantics("tensor.from_elements", "vector.from_elements")
def from_elements(op: Operation, *elements: Any) -> Array:
    return np.array(elements, storage(op.results[0])).reshape(shape_of(op.results[0]))


@semantics("tensor.splat")
def splat(op: Operation, element: Any, *sizes: Any) -> Array:
    shape = filled_in(op.results[0], sizes)
    require_addressable(shape, storage(op.results[0]).itemsize)
    return np.broadcast_to(element, shape)


@semantics("tensor.pad", in_context=True, decides=ALL_BUT_FIRST)
def pad(frame: Frame, op: tensor.PadOp, array: Array, *dynamic: Any) -> Running[Array]:
    supply = map(int, dynamic)
    low, high = mixed(op, "static_low", supply), mixed(op, "static_high", supply)
    expect(min([*low, *high], default=0) >= 0, "the padding must not be negative")
    padded = zeros([size + a + b for size, a, b in zip(array.shape, low, high)], array.dtype)
    middle = tuple(slice(start, start + size) for start, size in zip(low, array.shape))
    varies = any(argument.first_use for argument in op.region.block.args)
    if varies and padded.size > array.size and works_per_element(frame.interpreter, op.region):
        border = np.ones(padded.shape, bool)
        border[middle] = False
        frame.put(padded, border, *(yield from frame.run(op.region, np.nonzero(border))))
    elif varies:
        for position in np.ndindex(padded.shape):
            if not all(start <= i < start + size for i, start, size in zip(position, low, array.shape)):
                frame.put(padded, position, *(yield from frame.run(op.region, list(np.array(position)))))
    else:
        frame.put(padded, ..., *(yield from frame.run(op.region)))
    frame.put(padded, middle, array)
    return padded
