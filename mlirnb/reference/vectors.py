"""The vector dialect's ops on values. Scalable vectors run with a scale of 1."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.common.combining import start_of
from mlirnb.dialects.linalg.bodies import conversion
from mlirnb.dialects.vector.rules import POISON, combining_kind
from mlirnb.ir.elements import Array, integers, mixed
from mlirnb.ir.types import bit_width, element_of, is_float, shape_of
from mlirnb.reference.allocation import as_bits
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.numbers import unsigned, wrapped
from mlirnb.reference.scalars import combine, number_of, scalar_op
from mlirnb.reference.semantics import FIRST, READS, WRITES, Running, built_in, semantics, storage
from mlirnb.reference.tensors import checked_indices


def _position(op: Operation, vector: Array, dynamic: Sequence[Any]) -> tuple[Any, ...]:
    """Poison may be any value, so a position that gives it reads as 0."""
    return checked_indices(
        vector, [0 if at == POISON else at for at in mixed(op, "static_position", dynamic)]
    )


@semantics("vector.extract", moves=READS)
def extract(op: Operation, vector: Array, *dynamic: Any) -> Array:
    return np.reshape(vector[_position(op, vector, dynamic)], shape_of(op.results[0]))


def _with_part(vector: Array, place: tuple[Any, ...], part: Any) -> Array:
    changed = np.array(vector)
    changed[place] = np.reshape(part, np.shape(changed[place]))
    return changed


@semantics("vector.insert", moves=WRITES)
def insert(op: Operation, part: Any, vector: Array, *dynamic: Any) -> Array:
    return _with_part(vector, _position(op, vector, dynamic), part)


def _window(op: Operation, sizes: Sequence[int]) -> tuple[slice, ...]:
    return tuple(slice(offset, offset + size) for offset, size in zip(integers(op, "offsets"), sizes))


def _shuffle(op: Operation, first: Array, second: Array) -> Array:
    return np.concatenate(np.atleast_1d(first, second))[np.maximum(integers(op, "mask"), 0)]


REARRANGEMENTS: dict[str, Callable[..., Any]] = {
    "vector.broadcast": lambda op, value: np.broadcast_to(value, shape_of(op.results[0])),
    "vector.shape_cast": lambda op, vector: vector.reshape(shape_of(op.results[0])),
    "vector.transpose": lambda op, vector: vector.transpose(integers(op, "permutation")),
    "vector.extract_strided_slice": lambda op, vector: vector[_window(op, integers(op, "sizes"))],
    "vector.insert_strided_slice": lambda op, part, vector: _with_part(
        vector, _window(op, (1,) * (vector.ndim - part.ndim) + part.shape), part
    ),
    "vector.scalable.extract": lambda op, vector: vector[op.pos.value.data :][: shape_of(op.result)[0]],
    "vector.scalable.insert": lambda op, part, vector: _with_part(
        vector, (slice(op.pos.value.data, op.pos.value.data + part.size),), part
    ),
    "vector.shuffle": _shuffle,
    "vector.interleave": lambda op, *pair: np.stack(pair, -1).reshape(shape_of(op.results[0])),
    "vector.deinterleave": lambda op, vector: [vector[..., ::2], vector[..., 1::2]],
}
"""Ops that only move elements about, in a way that does not depend on any value."""

ONE_LINERS = REARRANGEMENTS | {
    "vector.to_elements": lambda op, vector: list(vector.flat),
    "vector.step": lambda op: np.arange(shape_of(op.results[0])[0], dtype=np.int64),
    "vector.vscale": lambda op: np.int64(1),
}
for _name, _function in ONE_LINERS.items():
    semantics(_name)(_function)


@semantics("vector.bitcast")
def bitcast(op: Any, vector: Array) -> Array:
    """The first element takes the lowest bits."""
    before, after = bit_width(op.source), bit_width(op.result)
    numbers = unsigned(as_bits(vector), op.source)
    bits = numbers[..., None] >> np.arange(before, dtype=np.uint64) & np.uint64(1)
    joined = (bits.reshape(*shape_of(op.result), after) << np.arange(after, dtype=np.uint64)).sum(-1)
    if is_float(op.result):
        return np.asarray(joined).astype(f"u{after // 8}").view(storage(op.result))
    return wrapped(joined, op.result)


@semantics("vector.create_mask", "vector.constant_mask")
def mask_of_sizes(op: Operation, *dynamic: Any) -> Array:
    shape = shape_of(op.results[0])
    mask = np.zeros(shape or 1, bool)
    mask[tuple(slice(max(int(size), 0)) for size in dynamic or integers(op, "mask_dim_sizes"))] = True
    return mask.reshape(shape)


def _fold(op: Operation, total: Any, terms: Array, axes: Sequence[int], mask: Any) -> Any:
    """Combines `terms` along `axes` into `total`, in order. `total` may be `None`."""
    terms, mask = (np.moveaxis(x, axes, range(len(axes))) for x in np.broadcast_arrays(terms, mask))
    for point in np.ndindex(terms.shape[: len(axes)]):
        if total is None:
            total = terms[point] if mask[point] else None
        else:
            total = np.where(
                mask[point], combine(combining_kind(op), op.results[0], total, terms[point]), total
            )
    return number_of(start_of(combining_kind(op), op.results[0]), op.results[0]) if total is None else total


def _reduced_axes(op: Operation, vector: Array) -> tuple[int, ...]:
    return integers(op, "reduction_dims") if "multi" in op.name else tuple(range(vector.ndim))


def _undefined_totals(op: Operation, vector: Array, total: Any = False, *, mask: Any = True) -> Any:
    return total | np.any(vector & mask, _reduced_axes(op, vector))


@semantics("vector.reduction", "vector.multi_reduction", maskable=True, spreads=_undefined_totals)
def reduction(op: Operation, vector: Array, total: Any = None, *, mask: Any = True) -> Any:
    return _fold(op, total, vector, _reduced_axes(op, vector), mask)


@semantics("vector.scan")
def scan(op: Any, vector: Array, initial: Array) -> list[Any]:
    axis, kind = op.reduction_dim.value.data, combining_kind(op)
    rows = list(np.moveaxis(vector, axis, 0))
    totals, rest = ([rows[0]], rows[1:]) if op.inclusive.value.data else ([initial], rows[:-1])
    for row in rest:
        totals.append(combine(kind, op.result, totals[-1], row))
    return [np.stack(totals, axis), totals[-1]]


def _undefined_products(
    op: Operation, left: Array, right: Any, total: Any = None, *, mask: Any = True
) -> Any:
    products = (left[:, None] if np.ndim(right) else left) | right
    return products if total is None else total | (products & mask)


@semantics("vector.outerproduct", maskable=True, spreads=_undefined_products)
def outer_product(op: Any, left: Array, right: Any, total: Any = None, *, mask: Any = True) -> Any:
    left, right = np.broadcast_arrays(left[:, None] if np.ndim(right) else left, right)
    if total is not None and combining_kind(op) == "add" and is_float(op.result):
        return np.where(mask, scalar_op("math.fma", element_of(op.result), 3)(left, right, total), total)
    product = combine("mul", op.result, left, right)
    return product if total is None else _fold(op, total, product, (), mask)


def _widened(vector: Array, value: SSAValue, like: SSAValue) -> Array:
    source, target = element_of(value), element_of(like)
    return (
        vector if source == target else scalar_op(conversion(source, target).name, source, 1, target)(vector)
    )


def _by_loops(op: Any, left: Array, right: Array, mask: Any) -> tuple[list[Array], tuple[int, ...]]:
    """Each with an axis for every loop of a contraction; and the axes that it sums over, which come first."""
    *inputs, kept = ([subscript.position for subscript in entry.data.results] for entry in op.indexing_maps)
    loops = range(len(op.iterator_types))
    factors = [
        np.expand_dims(x.transpose(np.argsort(own)), [d for d in loops if d not in own])
        for x, own in zip((left, right), inputs)
    ]
    order = [*(d for d in loops if d not in kept), *kept]
    return [x.transpose(order) for x in np.broadcast_arrays(*factors, mask)], tuple(
        range(len(loops) - len(kept))
    )


def _undefined_sums(op: Operation, left: Array, right: Array, total: Any, *, mask: Any = True) -> Any:
    (left, right, mask), summed = _by_loops(op, left, right, mask)
    return total | np.any((left | right) & mask, summed)


@semantics("vector.contract", maskable=True, spreads=_undefined_sums)
def contract(op: Any, left: Array, right: Array, total: Any, *, mask: Any = True) -> Any:
    wide = _widened(left, op.lhs, op.result), _widened(right, op.rhs, op.result)
    (left, right, mask), summed = _by_loops(op, *wide, mask)
    return _fold(op, total, combine("mul", op.result, left, right), summed, mask)


@semantics("vector.mask", in_context=True, decides=FIRST)
def masked(frame: Frame, op: Operation, mask: Array, otherwise: Any = None) -> Running[list[Any]]:
    inner = op.regions[0].block.first_op
    entry = inner and built_in(inner)
    if inner and entry and entry.maskable:
        frame.execute(inner, mask=mask)
        results = [frame[result] for result in inner.results]
    else:
        results = yield from frame.run(op.regions[0])
    if otherwise is None:
        return results
    merged = frame.duplicate(otherwise)
    frame.put(merged, mask, frame.take(results[0], mask))
    return [merged]
