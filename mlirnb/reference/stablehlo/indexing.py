"""`gather` and `scatter`. Both pair each element of one tensor with a position in another, by the same rule."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from math import prod
from typing import Any

import numpy as np

from mlirnb.dialects.stablehlo import HloOp
from mlirnb.dialects.stablehlo.attributes import GatherDimensions
from mlirnb.ir.elements import Array, holds_integers
from mlirnb.reference.allocation import copied, require_room
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.semantics import READS, Running, expect, semantics
from mlirnb.reference.stablehlo.layout import require_slice_fits, spread_over
from mlirnb.reference.stablehlo.regions import ASSOCIATIVE, Computation
from mlirnb.reference.stablehlo.values import as_indices, converted, listed, same_shape


def _sliced_dimensions(numbers: GatherDimensions, rank: int) -> list[int]:
    """Those of the operand that the offset dimensions run along."""
    return [d for d in range(rank) if d not in numbers.collapsed_slice_dims + numbers.operand_batching_dims]


def _positions(
    numbers: GatherDimensions, indices: Array, slice_sizes: Sequence[int], last_starts: Sequence[int] | None
) -> tuple[list[int], list[Array]]:
    """The shape of all slices together, and for each dimension of the operand where in it their elements lie.

    That is a start from `indices`, plus the place in the batch or in the slice. With `last_starts`, starts are clamped.
    """
    vectors, along = as_indices(indices), numbers.index_vector_dim
    vectors = np.moveaxis(vectors, along, 0) if along < vectors.ndim else vectors[None]
    wanted = len(numbers.start_index_map)
    expect(len(vectors) == wanted, f"its index vectors must have the size {wanted}, not {len(vectors)}")
    rank = vectors.ndim - 1 + len(numbers.offset_dims)
    batch_dims = [d for d in range(rank) if d not in numbers.offset_dims]
    offset_dims = dict(zip(_sliced_dimensions(numbers, len(slice_sizes)), numbers.offset_dims))
    sizes = dict(zip(batch_dims, vectors.shape[1:])) | {offset_dims[d]: slice_sizes[d] for d in offset_dims}
    require_room(shape := [sizes[d] for d in range(rank)], 32 + 8 * len(slice_sizes))
    if 0 in shape:
        return shape, [np.zeros(shape, np.int64)] * len(slice_sizes)

    positions: list[Any] = [np.int64(0)] * len(slice_sizes)
    for d, starts in zip(numbers.start_index_map, vectors):
        inside = starts if last_starts is None else np.clip(starts, 0, last_starts[d])
        positions[d] = spread_over(np.asarray(inside), batch_dims, rank)
    batching = zip(numbers.operand_batching_dims, numbers.start_indices_batching_dims)
    for d, runs_along in (offset_dims | {d: batch_dims[b - (b > along)] for d, b in batching}).items():
        positions[d] = positions[d] + spread_over(np.arange(shape[runs_along]), [runs_along], rank)
    return shape, positions


def _require_same_batches(numbers: GatherDimensions, array: Array, indices: Array) -> None:
    own = [array.shape[d] for d in numbers.operand_batching_dims]
    theirs = [indices.shape[d] for d in numbers.start_indices_batching_dims]
    expect(own == theirs, f"the batch sizes {own} of its operand and {theirs} of its indices differ")


def _gathered(numbers: GatherDimensions, array: Array, indices: Array, sizes: Sequence[int]) -> Array:
    _require_same_batches(numbers, array, indices)
    last_starts = [whole - size for whole, size in zip(array.shape, sizes)]
    shape, positions = _positions(numbers, indices, sizes, last_starts)
    for d in numbers.collapsed_slice_dims:
        expect(sizes[d] or (positions[d] < array.shape[d]).all(), "it takes an element from an empty slice")
    return np.broadcast_to(array[tuple(positions)], shape)


@semantics("stablehlo.gather", "stablehlo.dynamic_gather", moves=READS)
def gather(op: HloOp, array: Array, indices: Array, given: Array | None = None) -> Array:
    numbers = op.setting("dimension_numbers")
    sizes = op.setting("slice_sizes") if given is None else listed(given, array.ndim, "slice sizes")
    require_slice_fits([0 if d in numbers.operand_batching_dims else n for d, n in enumerate(sizes)], array)
    dropped = numbers.collapsed_slice_dims + numbers.operand_batching_dims
    expect(all(sizes[d] <= 1 for d in dropped), f"the slice sizes {sizes} must be 0 or 1 at {list(dropped)}")
    return _gathered(numbers, array, indices, sizes)


@semantics("stablehlo.torch_index_select", moves=READS)
def torch_index_select(op: HloOp, array: Array, indices: Array) -> Array:
    """A gather in which the dimensions of `indices`, less those of the batch, stand in the place of `dim`."""
    along, batch = op.setting("dim") % array.ndim, op.setting("batch_dims")
    batch_dims = tuple(range(batch + indices.ndim if batch < 0 else batch))
    added = indices.ndim - len(batch_dims)
    offset_dims = (*range(len(batch_dims), along), *range(along + added, array.ndim - 1 + added))
    numbers = GatherDimensions(offset_dims, (along,), batch_dims, batch_dims, (along,), indices.ndim)
    sizes = [min(size, 1) if d == along else size for d, size in enumerate(array.shape)]
    return _gathered(numbers, array, indices, sizes)


def _turns(offsets: Array) -> Iterator[Array]:
    """The numbers of the updates that come first at their offset, of those that come second, and so on."""
    order = np.argsort(offsets, kind="stable")
    earlier = np.arange(len(order)) - np.searchsorted(offsets[order], offsets[order])
    by_turn, counts = order[np.argsort(earlier, kind="stable")], np.bincount(earlier)
    return (by_turn[end - count : end] for end, count in zip(np.cumsum(counts), counts))


def combined_at(
    combine: Computation, inputs: Sequence[Array], offsets: Array, updates: Sequence[Array]
) -> Running[list[Array]]:
    """Combines each update, in row-major order, with the element at its offset. One at -1 is dropped."""
    results = [copied(array).reshape(-1) for array in inputs]
    is_inside = offsets >= 0
    offsets, updates = offsets[is_inside], [array[is_inside] for array in updates]
    ufunc = ASSOCIATIVE[combine.associative.name] if combine.associative else None
    if ufunc and (ufunc is np.add or holds_integers(results[0])):
        ufunc.at(results[0], offsets, updates[0])
        return [converted(results[0], combine.associative.result).reshape(inputs[0].shape)]
    for turn in _turns(offsets):
        places = offsets[turn]
        combined = yield from combine(*(x[places] for x in results), *(x[turn] for x in updates))
        for result, elements in zip(results, combined):
            result[places] = elements
    return [result.reshape(inputs[0].shape) for result in results]


@semantics("stablehlo.scatter", in_context=True, in_batches=True)
def scatter(frame: Frame, op: HloOp, *operands: Array) -> Running[list[Array]]:
    """An element that would land outside is dropped. The rest of its window still counts."""
    combine, count = Computation(frame, op.regions[0]), len(op.results)
    inputs, updates = combine.promoted(operands[:count]), combine.promoted(operands[count + 1 :])
    whole, given, indices = same_shape(inputs), same_shape(updates), operands[count]
    numbers = GatherDimensions(*astuple(op.setting("scatter_dimension_numbers")))
    _require_same_batches(numbers, inputs[0], indices)
    window = dict(zip(_sliced_dimensions(numbers, len(whole)), (given[d] for d in numbers.offset_dims)))
    require_slice_fits([window.get(d, 0) for d in range(len(whole))], inputs[0])
    shape, positions = _positions(numbers, indices, [window.get(d, 1) for d in range(len(whole))], None)
    expect(given == tuple(shape), f"its updates must have the shape {tuple(shape)}, not {given}")
    offsets, is_inside = np.zeros(shape, np.int64), np.ones(shape, bool)
    for d, position in enumerate(positions):
        offsets += position * prod(whole[d + 1 :])
        is_inside &= (position >= 0) & (position < whole[d])
    return (yield from combined_at(combine, inputs, np.where(is_inside, offsets, -1), updates))
