"""`map` and the reductions. These go from left to right, and start with the initial value."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from mlirnb.dialects.stablehlo import HloOp, WindowOp
from mlirnb.dialects.stablehlo.classes import Window
from mlirnb.ir.elements import Array, holds_integers
from mlirnb.reference.allocation import as_bits, require_room
from mlirnb.reference.control import points
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.semantics import Running, expect, semantics
from mlirnb.reference.stablehlo.indexing import combined_at
from mlirnb.reference.stablehlo.regions import ASSOCIATIVE, Computation
from mlirnb.reference.stablehlo.values import converted, in_double, same_shape
from mlirnb.reference.stablehlo.windows import windows_of

MOST_AT_ONCE = 2**16
SIGN_OF_ZERO = {np.maximum: np.logical_and, np.minimum: np.logical_or}
"""A maximum that is zero is -0 if all the elements have a minus sign, and a minimum if any has."""


def halves(arrays: Sequence[Array]) -> tuple[Sequence[Array], Sequence[Array]]:
    return arrays[: len(arrays) // 2], arrays[len(arrays) // 2 :]


@semantics("stablehlo.map", in_context=True, in_batches=True)
def map_(frame: Frame, op: HloOp, *inputs: Array) -> Running[list[Array]]:
    same_shape(inputs)
    return (yield from Computation(frame, op.regions[0])(*inputs))


def _by_numpy(body: Computation, method: str, array: Array, axis: Any) -> Array:
    """`method` is `reduce` or `accumulate`."""
    ufunc = ASSOCIATIVE[body.associative.name]
    require_room(array.shape, 24)
    totals = getattr(ufunc, method)(array, axis, dtype=array.dtype)
    if ufunc in SIGN_OF_ZERO and not holds_integers(array) and not np.all(totals):
        is_negative = getattr(SIGN_OF_ZERO[ufunc], method)(np.signbit(array), axis)
        totals = np.where(totals == 0, np.where(is_negative, -0.0, 0.0).astype(array.dtype), totals)
    return np.asarray(totals)


def _reduced_by_numpy(body: Computation, array: Array, initial: Array, axes: tuple[int, ...]) -> Array:
    """Floats are combined in f64, and rounded once."""
    if not holds_integers(array):
        array, initial = in_double(array), in_double(initial)
    # NumPy starts a sum at +0, so terms that are all -0 need their sign back.
    total = _by_numpy(body, "reduce", array, axes)
    if body.associative.name == "stablehlo.add" and not holds_integers(array) and np.signbit(initial):
        total = np.where((total == 0) & np.signbit(array).all(axes), -0.0, total)
    both = np.stack(np.broadcast_arrays(initial, total))
    return converted(_by_numpy(body, "accumulate", both, 0)[1], body.associative.result)


def _folded(body: Computation, totals: Sequence[Array], rows: Sequence[Array]) -> Running[Sequence[Array]]:
    """Combines the totals with one row after another.

    In a search such as argmax, most rows change nothing. So several are tried at once, up to the first that does.
    """
    count, width = rows[0].shape
    done, reach, farthest = 0, 1, max(MOST_AT_ONCE // width, 1) if body.takes_batches else 1
    while done < count:
        tried = yield from body(*totals, *(array[done : done + reach] for array in rows))
        changes = np.any([as_bits(new) != as_bits(old) for new, old in zip(tried, totals)], (0, 2))
        last = int(changes.argmax()) if changes.any() else len(changes) - 1
        totals, done = [new[last] for new in tried], done + last + 1
        reach = max(last, 1) if changes[last] else min(2 * reach, farthest)
    return totals


@semantics("stablehlo.reduce", in_context=True, in_batches=True)
def reduce(frame: Frame, op: HloOp, *operands: Array) -> Running[list[Array]]:
    body, axes = Computation(frame, op.regions[0]), tuple(sorted(op.setting("dimensions")))
    inputs, initial = map(body.promoted, halves(operands))
    require_room(shape := same_shape(inputs), 8 * len(inputs))
    kept = [size for d, size in enumerate(shape) if d not in axes]
    if 0 in shape:
        return [np.broadcast_to(value, kept) for value in initial]
    if body.associative:
        return [_reduced_by_numpy(body, inputs[0], initial[0], axes)]
    rows = [np.moveaxis(array, axes, range(len(axes))).reshape(-1, prod(kept)) for array in inputs]
    return [total.reshape(kept) for total in (yield from _folded(body, initial, rows))]


def _running_along(shape: Sequence[int], sizes: Sequence[int], window: Window) -> tuple[int, int] | None:
    """If each window ends at its own element and holds all before it: the dimension, and -1 for the reverse."""
    long = [d for d, size in enumerate(sizes) if size > 1 or window.padding[d] != (0, 0)]
    if len(long) != 1 or {*window.strides, *window.base_dilations, *window.window_dilations} != {1}:
        return None
    (d,) = long
    direction = {(shape[d] - 1, 0): 1, (0, shape[d] - 1): -1}.get(window.padding[d])
    return (d, direction) if direction and sizes[d] == shape[d] else None


def reduced_windows(
    body: Computation, operands: Sequence[Array], sizes: Sequence[int], window: Window
) -> Running[list[Array]]:
    inputs, initial = map(body.promoted, halves(operands))
    running = _running_along(same_shape(inputs), sizes, window)
    # That is how JAX writes cumsum. Window by window, it would take quadratic time.
    if running and body.associative and (yield from body(*initial, *initial))[0] == initial[0]:
        d, direction = running
        turned = (*[slice(None)] * d, slice(None, None, direction))
        totals = _by_numpy(body, "accumulate", inputs[0][turned], d)[turned]
        return (yield from body(*initial, totals))
    windows = [windows_of(array, sizes, window, value) for array, value in zip(inputs, initial)]
    totals = [np.broadcast_to(value, windows[0].shape[: len(sizes)]) for value in initial]
    for place in points(list(map(range, sizes))) if windows[0].size else ():
        totals = yield from body(*totals, *(array[(..., *place)] for array in windows))
    return totals


@semantics("stablehlo.reduce_window", in_context=True, in_batches=True)
def reduce_window(frame: Frame, op: WindowOp, *operands: Array) -> Running[list[Array]]:
    body = Computation(frame, op.regions[0])
    return (yield from reduced_windows(body, operands, op.setting("window_dimensions"), op.window))


@semantics("stablehlo.select_and_scatter", in_context=True, in_batches=True)
def select_and_scatter(
    frame: Frame, op: WindowOp, array: Array, source: Array, initial: Array
) -> Running[list[Array]]:
    """Each window selects one of its elements, never the padding, and its element of `source` goes there."""
    keeps_first, scatter = (Computation(frame, region) for region in op.regions)
    sizes = op.setting("window_dimensions") or (1,) * array.ndim
    require_room(array.shape, 24)
    elements = array.reshape(-1)
    offsets = windows_of(np.arange(array.size).reshape(array.shape), sizes, op.window, -1)
    counts = offsets.shape[: array.ndim]
    expect(source.shape == counts, f"its source must have the shape {counts}, not {source.shape}")
    require_room(counts, 48)
    selected = np.full(source.size, -1)
    for place in points(list(map(range, sizes))) if source.size else ():
        rivals = offsets[(..., *place)].reshape(-1)
        stays, is_contest = rivals < 0, (selected >= 0) & (rivals >= 0)
        (stays[is_contest],) = yield from keeps_first(
            elements[selected[is_contest]], elements[rivals[is_contest]]
        )
        selected = np.where(stays, selected, rivals)
    start, updates = scatter.promoted([initial, source])
    places = selected.reshape(counts)
    return (yield from combined_at(scatter, [np.broadcast_to(start, array.shape)], places, [updates]))
