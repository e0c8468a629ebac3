"""`sort`, which is always stable, and `chlo.top_k`."""

from collections.abc import Callable
from itertools import chain

import numpy as np

from mlirnb.dialects.stablehlo import HloOp
from mlirnb.ir.elements import Array
from mlirnb.ir.locations import describe
from mlirnb.reference.allocation import require_room
from mlirnb.reference.failures import LeftOpen
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.semantics import Running, expect, semantics
from mlirnb.reference.stablehlo.regions import Computation
from mlirnb.reference.stablehlo.values import in_total_order, same_shape

Precedes = Callable[[Array, Array], Running[Array]]
"""Whether the elements at the first offsets belong before those at the second."""

NEAR = 64


def _merged(order: Array, run: int, precedes: Precedes) -> Running[Array]:
    """Each row of `order` holds sorted runs of this length. Merges each left run with the right one beside it."""
    columns = np.arange(length := order.shape[1])
    lefts = columns[columns // run % 2 == 0]
    starts = np.minimum(lefts // run * run + run, length)
    ends = np.minimum(starts + run, length)
    # A binary search for each left element at once: where the right elements that precede it end.
    movers = order[:, lefts]
    passed, step = np.broadcast_to(starts, movers.shape), run
    while step:
        rivals = np.take_along_axis(order, np.minimum(passed + step, ends) - 1, 1)
        passed = np.where((yield from precedes(rivals, movers)), np.minimum(passed + step, ends), passed)
        step //= 2
    # With a comparator that is no order, two elements might otherwise come to one place.
    places = lefts + np.maximum.accumulate(passed, 1) - starts
    is_left = np.zeros(order.shape, bool)
    np.put_along_axis(is_left, places, True, 1)
    merged = np.empty_like(order)
    merged[is_left], merged[~is_left] = movers.reshape(-1), np.delete(order, lefts, 1).reshape(-1)
    return merged


def _is_consistent(order: Array, precedes: Precedes) -> Running[bool]:
    """Whether the comparator agrees with the sorted rows, on near elements and on a sample of far ones."""
    length = order.shape[1]
    steps_up = yield from precedes(order[:, :-1], order[:, 1:])
    ranks = np.pad(np.cumsum(steps_up, 1), [(0, 0), (1, 0)])
    distances = {*range(1, NEAR), *(2**power for power in range(length.bit_length()))}
    for distance in (distance for distance in distances if distance < length):
        earlier, later = order[:, :-distance], order[:, distance:]
        is_less = ranks[:, :-distance] < ranks[:, distance:]
        if (yield from precedes(later, earlier)).any() or (
            (yield from precedes(earlier, later)) != is_less
        ).any():
            return False
    return True


@semantics("stablehlo.sort", in_context=True, in_batches=True)
def sort(frame: Frame, op: HloOp, *inputs: Array) -> Running[list[Array]]:
    """A merge sort of the elements' offsets."""
    comparator, along = Computation(frame, op.regions[0]), op.setting("dimension", -1)
    require_room(shape := same_shape(inputs), 64 + 16 * len(inputs))
    if 0 in shape:
        return list(inputs)
    turned = [np.moveaxis(array, along, -1) for array in inputs]
    elements = [array.reshape(-1) for array in turned]

    def precedes(first: Array, second: Array) -> Running[Array]:
        return (yield from comparator(*chain.from_iterable((x[first], x[second]) for x in elements)))[0]

    order = np.arange(inputs[0].size).reshape(-1, shape[along])
    for power in range((shape[along] - 1).bit_length()):
        order = yield from _merged(order, 2**power, precedes)
    if frame.judges and comparator.takes_batches and not (yield from _is_consistent(order, precedes)):
        raise LeftOpen(f"the comparator of {describe(op)} is no strict order of these elements")
    return [np.moveaxis(array[order].reshape(turned[0].shape), -1, along) for array in elements]


def greatest(array: Array, count: int) -> list[Array]:
    """Along the last dimension, with their indices. Of equal elements, the first comes first."""
    expect(0 <= count <= array.shape[-1], f"it cannot take {count} of {array.shape[-1]} elements")
    require_room(array.shape, 24)
    indices = np.argsort(~in_total_order(array), kind="stable")[..., :count]
    return [np.take_along_axis(array, indices, -1), indices.astype(np.int32)]


@semantics("chlo.top_k")
def top_k(op: HloOp, array: Array) -> list[Array]:
    return greatest(array, op.setting("k"))
