"""Ops that move elements, and those that compute shapes."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from mlirnb.dialects.tosa.ops import TosaOp
from mlirnb.ir.elements import Array
from mlirnb.reference.allocation import contiguous, copied, require_addressable, require_room, zeros
from mlirnb.reference.numbers import bit_length
from mlirnb.reference.semantics import READS, expect, semantics
from mlirnb.reference.tensors import checked_indices, concatenated
from mlirnb.reference.tosa.values import axis_in, require_rank, single


@semantics("tosa.reshape")
def reshape(op: TosaOp, array: Array, shape: Array) -> Array:
    sizes = shape.tolist()
    expect(
        sizes.count(-1) <= 1 and min(sizes, default=0) >= -1,
        f"the shape {tuple(sizes)} may have one -1 and no other negative size",
    )
    rest = prod(size for size in sizes if size != -1)
    fits = rest > 0 and array.size % rest == 0 if -1 in sizes else rest == array.size
    expect(fits, f"the {array.size} elements of shape {array.shape} do not fill the shape {tuple(sizes)}")
    require_addressable([abs(size) for size in sizes], array.itemsize)
    return contiguous(array).reshape(sizes)


@semantics("tosa.slice")
def slice_(op: TosaOp, array: Array, start: Array, size: Array) -> Array:
    require_rank(len(start), array)
    stop = np.where(size == -1, array.shape, start + size)
    inside = (start >= 0) & (start <= stop) & (stop <= array.shape)
    expect(
        inside,
        f"the slice from {start.tolist()} to {stop.tolist()} is out of bounds for the shape {array.shape}",
    )
    return array[(*map(slice, start, stop), ...)]


@semantics("tosa.pad")
def pad(op: TosaOp, array: Array, padding: Array, value: Array) -> Array:
    require_rank(len(padding) // 2, array)
    expect(padding >= 0, "the padding must not be negative")
    padded = zeros((padding[::2] + array.shape + padding[1::2]).astype(int).tolist(), array.dtype)
    padded[...] = single(value)
    padded[tuple(slice(start, start + size) for start, size in zip(padding[::2], array.shape))] = array
    return padded


@semantics("tosa.tile")
def tile(op: TosaOp, array: Array, multiples: Array) -> Array:
    require_rank(len(multiples), array)
    expect(multiples >= 0, f"the multiples {multiples.tolist()} must not be negative")
    require_room([size * times for size, times in zip(array.shape, multiples.tolist())], array.itemsize)
    return np.tile(array, multiples)


def _rows(values: Array, indices: Array) -> tuple[Any, ...]:
    expect(len(values) == len(indices), f"the batch sizes {len(values)} and {len(indices)} differ")
    return checked_indices(values, [np.arange(len(values))[:, None], indices])


@semantics("tosa.gather", moves=READS)
def gather(op: TosaOp, values: Array, indices: Array) -> Array:
    require_rank(3, values)
    require_rank(2, indices)
    require_room([indices.size, values.shape[2]], values.itemsize)
    return values[_rows(values, indices)]


@semantics("tosa.scatter")
def scatter(op: TosaOp, values: Array, indices: Array, updates: Array) -> Array:
    require_rank(3, values)
    require_rank(2, indices)
    wanted = (*indices.shape, values.shape[2])
    expect(updates.shape == wanted, f"the input must have the shape {wanted}, not {updates.shape}")
    changed = copied(values)
    changed[_rows(values, indices)] = updates
    return changed


@semantics("tosa.transpose")
def transpose(op: TosaOp, array: Array) -> Array:
    require_rank(len(op.integers("perms")), array)
    return array.transpose(op.integers("perms"))


@semantics("tosa.dim", reads_no_element=True)
def dimension_size(op: TosaOp, array: Array) -> Array:
    return np.array([array.shape[axis_in(op, array)]])


@semantics("tosa.exp2_shape")
def powers_of_two(op: TosaOp, exponents: Array) -> Array:
    expect(exponents >= 0, f"the exponents {exponents.tolist()} must not be negative")
    return 2**exponents


def _slice_shape(op: TosaOp, shape: Array, start: Array, size: Array) -> Array:
    first, count = int(single(start)), int(single(size))
    expect(0 <= first < first + count <= shape.size, f"{count} sizes from {first} are out of bounds")
    return shape[first : first + count]


def _positive(sizes: Array) -> Array:
    expect(sizes > 0, f"the sizes {sizes.tolist()} must be positive")
    return sizes


ONE_LINERS: dict[str, Callable[..., Array]] = {
    "identity": lambda op, array: array,
    "concat": lambda op, *parts: concatenated(parts, op.axis_number),
    "reverse": lambda op, array: np.flip(array, axis_in(op, array)),
    "add_shape": lambda op, a, b: a + b,
    "sub_shape": lambda op, a, b: a - b,
    "mul_shape": lambda op, a, b: a * b,
    "max_shape": lambda op, a, b: np.maximum(a, b),
    "min_shape": lambda op, a, b: np.minimum(a, b),
    "mod_shape": lambda op, a, b: a % _positive(b),
    "div_floor_shape": lambda op, a, b: a // _positive(b),
    "div_ceil_shape": lambda op, a, b: (a + b - 1) // _positive(b),
    "log2_floor_shape": lambda op, a: bit_length(_positive(a).astype(np.uint64)) - 1,
    "log2_ceil_shape": lambda op, a: bit_length((_positive(a) - 1).astype(np.uint64)),
    "concat_shape": lambda op, *shapes: np.concatenate(shapes),
    "slice_shape": _slice_shape,
}
for _name, _function in ONE_LINERS.items():
    semantics(f"tosa.{_name}")(_function)
