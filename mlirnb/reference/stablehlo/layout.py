"""Ops that make tensors, and those that move elements in a regular way. A `dynamic_` op takes its sizes as operands."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from mlirnb.dialects.stablehlo import HloOp
from mlirnb.ir.elements import Array
from mlirnb.ir.types import rank_of, shape_of
from mlirnb.reference.allocation import contiguous, copied, require_addressable, require_room
from mlirnb.reference.semantics import expect, semantics
from mlirnb.reference.stablehlo.values import FAR, converted, listed
from mlirnb.reference.tensors import concatenated


def _result_shape(op: HloOp, given: Array | None) -> Sequence[int]:
    shape = shape_of(op.result) if given is None else listed(given, rank_of(op.result), "shape")
    require_addressable(shape, 8)
    return shape


def _settings(op: HloOp, names: str, given: Sequence[Array], rank: int) -> list[Sequence[int]]:
    """Lists with a number for each dimension: properties of the static op, and operands of the dynamic one."""
    if given:
        return [listed(array, rank, name) for array, name in zip(given, names.split())]
    return [op.setting(name) for name in names.split()]


@semantics("stablehlo.iota", "stablehlo.dynamic_iota")
def iota(op: HloOp, sizes: Array | None = None) -> Array:
    shape, along = _result_shape(op, sizes), op.setting("iota_dimension")
    require_room([count := shape[along] if all(shape) else 1], 8)
    numbers = converted(np.arange(count), op.result)
    return np.broadcast_to(numbers.reshape([count] + [1] * (len(shape) - along - 1)), shape)


def spread_over(array: Array, dimensions: Sequence[int], rank: int) -> Array:
    """The array's dimensions at these places among `rank`, with the size 1 at the others."""
    ordered = array.transpose(sorted(range(array.ndim), key=dimensions.__getitem__))
    return np.expand_dims(ordered, [d for d in range(rank) if d not in dimensions])


@semantics("stablehlo.broadcast_in_dim", "stablehlo.dynamic_broadcast_in_dim")
def broadcast_in_dim(op: HloOp, array: Array, sizes: Array | None = None) -> Array:
    shape, dimensions = _result_shape(op, sizes), op.setting("broadcast_dimensions")
    expect(
        all(size in (1, shape[d]) for size, d in zip(array.shape, dimensions)),
        f"the shape {array.shape} does not broadcast to {tuple(shape)} along the dimensions {list(dimensions)}",
    )
    return np.broadcast_to(spread_over(array, dimensions, len(shape)), shape)


@semantics("stablehlo.broadcast")
def broadcast(op: HloOp, array: Array) -> Array:
    require_addressable(shape := (*op.setting("broadcast_sizes"), *array.shape), 8)
    return np.broadcast_to(array, shape)


@semantics("stablehlo.reshape", "stablehlo.dynamic_reshape")
def reshape(op: HloOp, array: Array, sizes: Array | None = None) -> Array:
    shape = _result_shape(op, sizes)
    expect(
        prod(shape) == array.size,
        f"the {array.size} elements of shape {array.shape} do not fill the shape {tuple(shape)}",
    )
    return contiguous(array).reshape(shape)


@semantics("stablehlo.slice", "stablehlo.real_dynamic_slice")
def slice_(op: HloOp, array: Array, *given: Array) -> Array:
    starts, limits, strides = _settings(op, "start_indices limit_indices strides", given, array.ndim)
    expect(
        all(0 <= start <= limit <= size for start, limit, size in zip(starts, limits, array.shape)),
        f"the slice from {list(starts)} to {list(limits)} is out of bounds for the shape {array.shape}",
    )
    expect(min(strides, default=1) > 0, f"the strides {list(strides)} must be positive")
    return array[(*map(slice, starts, limits, strides), ...)]


def require_slice_fits(sizes: Sequence[int], array: Array) -> None:
    expect(
        all(0 <= size <= whole for size, whole in zip(sizes, array.shape)),
        f"a slice of the sizes {tuple(sizes)} does not fit the shape {array.shape}",
    )


def _clamped_slice(array: Array, starts: Sequence[Array], sizes: Sequence[int]) -> tuple[Any, ...]:
    """A slice that would stick out is moved inside."""
    require_slice_fits(sizes, array)
    corner = (min(max(int(start), 0), whole - size) for start, size, whole in zip(starts, sizes, array.shape))
    return (*(slice(start, start + size) for start, size in zip(corner, sizes)), ...)


@semantics("stablehlo.dynamic_slice")
def dynamic_slice(op: HloOp, array: Array, *starts: Array) -> Array:
    return array[_clamped_slice(array, starts, op.setting("slice_sizes"))]


@semantics("stablehlo.dynamic_update_slice")
def dynamic_update_slice(op: HloOp, array: Array, update: Array, *starts: Array) -> Array:
    updated = copied(array)
    updated[_clamped_slice(array, starts, update.shape)] = update
    return updated


def padded_shape(
    shape: Sequence[int], lows: Sequence[int], highs: Sequence[int], interiors: Sequence[int]
) -> list[int]:
    expect(
        max(map(abs, (*lows, *highs, *interiors)), default=0) < FAR, "its padding is larger than any tensor"
    )
    edges = zip(shape, lows, highs, interiors)
    return [low + size + max(size - 1, 0) * interior + high for size, low, high, interior in edges]


def padded(
    array: Array, value: Any, lows: Sequence[int], highs: Sequence[int], interiors: Sequence[int]
) -> Array:
    """Element `i` goes to `low + i * (interior + 1)`. Negative padding cuts off those that land outside."""
    require_room(shape := padded_shape(array.shape, lows, highs, interiors), array.itemsize)
    result, kept, places = np.full(shape, value, array.dtype), [], []
    for size, low, interior, length in zip(array.shape, lows, interiors, shape):
        step = interior + 1
        first, stop = max(-(low // step), 0), min(-((low - length) // step), size)
        if first >= stop:
            return result
        kept.append(slice(first, stop))
        places.append(slice(low + first * step, low + (stop - 1) * step + 1, step))
    result[tuple(places)] = array[tuple(kept)]
    return result


@semantics("stablehlo.pad", "stablehlo.dynamic_pad")
def pad(op: HloOp, array: Array, value: Array, *given: Array) -> Array:
    names = "edge_padding_low edge_padding_high interior_padding"
    lows, highs, interiors = _settings(op, names, given, array.ndim)
    expect(min(interiors, default=0) >= 0, f"the interior padding {list(interiors)} must not be negative")
    return padded(array, value, lows, highs, interiors)


@semantics("stablehlo.transpose")
def transpose(op: HloOp, array: Array) -> Array:
    return array.transpose(op.setting("permutation"))


@semantics("stablehlo.reverse")
def reverse(op: HloOp, array: Array) -> Array:
    return np.flip(array, op.setting("dimensions"))


@semantics("stablehlo.concatenate")
def concatenate(op: HloOp, *parts: Array) -> Array:
    return concatenated(parts, op.setting("dimension"))


@semantics("stablehlo.get_dimension_size", reads_no_element=True)
def get_dimension_size(op: HloOp, array: Array) -> Array:
    return converted(array.shape[op.setting("dimension")], op.result)
