"""The vector dialect's loads and stores. Each names an element for every lane, and says which lanes take part."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation
from xdsl.ir.affine import AffineDimExpr

from mlirnb.ir.elements import Array
from mlirnb.ir.types import (
    element_of,
    is_scalar,
    is_tensor,
    is_vector,
    rank_of,
    shape_of,
)
from mlirnb.reference.allocation import copied
from mlirnb.reference.memory import writable
from mlirnb.reference.semantics import READS, WRITES, grouped, semantics
from mlirnb.reference.tensors import checked_indices

MASKED = (0, -1)
"""Such an op moves the elements of its base, and those of the vector that is its last operand."""


def _base(op: Operation) -> Any:
    return next(operand for operand in op.operands if not is_vector(operand) and not is_scalar(operand))


def _chosen(array: Array, indices: Sequence[Any], active: Array) -> tuple[Any, ...]:
    return checked_indices(array, [np.broadcast_to(index, active.shape)[active] for index in indices])


def _along_rows(
    op: Operation, array: Array, indices: Sequence[Any], lanes: Array, active: Array
) -> tuple[Any, ...]:
    """In a tensor or a contiguous buffer, as in MLIR's own code, a row may run on into the next."""
    if not indices:
        return _chosen(array[None], [lanes], active)[1:]
    *leading, last = indices
    if not leading or not (is_tensor(_base(op)) or array.flags.c_contiguous):
        return _chosen(array, [*leading, last + lanes], active)
    rows = np.ravel_multi_index(_chosen(array, leading, active), array.shape[:-1])
    places = rows * array.shape[-1] + np.broadcast_to(last + lanes, active.shape)[active]
    if not ((places >= 0) & (places < array.size)).all():
        _chosen(array, [*leading, last + lanes], active)
    return np.unravel_index(places, array.shape)


def _block(op: Operation, array: Array, indices: Sequence[Any], active: Array) -> tuple[Any, ...]:
    """The elements that a vector covers when it starts at `indices`."""
    if is_vector(element_of(_base(op))):
        return (*checked_indices(array, indices), active)
    *rows, lanes = np.indices(active.shape, sparse=True) or [np.array(0)]
    starts = [index + row for index, row in zip(indices, [0] * (len(indices) - len(rows) - 1) + [*rows, 0])]
    if "expand" in op.name or "compress" in op.name:
        lanes = np.cumsum(active) - 1
    return _along_rows(op, array, starts, lanes, active)


def _read(array: Array, place: tuple[Any, ...], active: Array, otherwise: Any) -> Array:
    vector = np.empty(active.shape + array.shape[len(place) :], array.dtype)
    vector[...], vector[active] = otherwise, array[place]
    return vector


def _destination(op: Operation, array: Array) -> Array:
    return copied(array) if is_tensor(_base(op)) else writable(array)


@semantics("vector.load", moves=READS)
def load(op: Operation, buffer: Array, *indices: Any) -> Array:
    shape = shape_of(op.results[0])
    return np.reshape(buffer[_block(op, buffer, indices, np.ones(shape, bool))], shape).copy()


@semantics("vector.store", moves=WRITES)
def store(op: Operation, vector: Array, buffer: Array, *indices: Any) -> None:
    place = _block(op, buffer, indices, np.ones(vector.shape, bool))
    writable(buffer)[place] = vector.reshape(np.shape(buffer[place]))


@semantics("vector.maskedload", "vector.expandload", moves=MASKED)
def masked_load(op: Operation, buffer: Array, *operands: Any) -> Array:
    *indices, mask, otherwise = operands
    return _read(buffer, _block(op, buffer, indices, mask), mask, otherwise)


@semantics("vector.maskedstore", "vector.compressstore", moves=MASKED)
def masked_store(op: Operation, buffer: Array, *operands: Any) -> None:
    *indices, mask, vector = operands
    writable(buffer)[_block(op, buffer, indices, mask)] = vector[mask]


@semantics("vector.gather", "vector.scatter", maskable=True, moves=MASKED)
def sparse_access(op: Operation, array: Array, *operands: Any, mask: Any = True) -> Array:
    *indices, lanes, active, vector = operands
    active = active & mask
    place = _along_rows(op, array, indices, lanes.astype(np.int64), active)
    if op.name == "vector.gather":
        return _read(array, place, active, vector)
    array = _destination(op, array)
    array[place] = vector[active]
    return array


def _transferred(
    op: Any, array: Array, indices: Sequence[Any], shape: Sequence[int], mask: Any
) -> tuple[Any, Array]:
    """The elements, and which lanes have one. Lanes past the end have none, unless `in_bounds` denies that."""
    subscripts = op.permutation_map.data.results
    grid, places = np.indices(shape[: len(subscripts)], sparse=True), list(indices)
    moved = {e.position: axis for axis, e in enumerate(subscripts) if isinstance(e, AffineDimExpr)}
    active = np.ones(shape[: len(subscripts)], bool)
    if np.ndim(mask):
        active &= mask[tuple(grid[moved[d]] for d in sorted(moved))] if moved else mask[0]
    for d, axis in moved.items():
        places[d] = indices[d] + grid[axis]
        if not op.in_bounds.data[axis].value.data:
            active &= places[d] < array.shape[d]
    return _chosen(array, places, active), active


@semantics("vector.transfer_read", maskable=True, moves=READS)
def transfer_read(op: Operation, *operands: Any, mask: Any = True) -> Array:
    (array,), indices, (padding,), own_mask = grouped(op, operands)
    place, active = _transferred(
        op, array, indices, shape_of(op.results[0]), own_mask[0] if own_mask else mask
    )
    return _read(array, place, active, padding)


@semantics("vector.transfer_write", maskable=True, moves=WRITES)
def transfer_write(op: Operation, *operands: Any, mask: Any = True) -> Array:
    (vector,), (array,), indices, own_mask = grouped(op, operands)
    place, active = _transferred(op, array, indices, vector.shape, own_mask[0] if own_mask else mask)
    array = _destination(op, array)
    array[place] = vector[active] if rank_of(_base(op)) else vector.reshape(array.shape)
    return array
