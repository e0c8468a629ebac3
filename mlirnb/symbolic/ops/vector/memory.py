"""The vector dialect's loads and stores. Each names an element for every lane, and says which lanes take part."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from mlirnb.ir.types import has_identity_layout, is_memref, is_tensor, shape_of
from mlirnb.reference.semantics import grouped
from mlirnb.smt.integers import ONE, ZERO, Int, integer, product
from mlirnb.smt.terms import TRUE, Bool, all_of
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.memory import Buffer
from mlirnb.symbolic.ops.vector.lanes import result_sizes
from mlirnb.symbolic.ops.vector.masks import Mask, every_lane, lanes_of
from mlirnb.symbolic.values import (
    NoEncoding,
    Position,
    Scalar,
    Sizes,
    Tensor,
    as_int,
    delinear,
    either,
    linear,
    positions_in,
    within,
)
from mlirnb.symbolic.views import View

Place = Callable[[Frame, Position], Position]
"""The element that a lane stands for. It requires that to be in bounds."""
MOST_STORES = 256


def _read(frame: Frame, base: Value, sizes: Sizes, place: Place, active: Mask, otherwise: Any) -> Tensor:
    def element(inner: Frame, lane: Position) -> Scalar:
        taking_part = inner.nested(active(lane))
        return either(
            active(lane), lambda: inner.contents(base)[place(taking_part, lane)], lambda: otherwise(lane)
        )

    return frame.tensor(sizes, element)


def _write_lanes(frame: Frame, base: Value, vector: Tensor, place: Place, active: Mask) -> Value:
    """One after another, so that the last one stays where two meet."""
    if product(vector.sizes).known > MOST_STORES:
        raise NoEncoding(f"a store of more than {MOST_STORES} lanes has no encoding")
    if isinstance(base, Buffer):
        frame.require(base.root.writable)
    for lane in positions_in(vector.sizes):
        inner = frame.nested(active(lane))
        position = place(inner, lane)
        if isinstance(base, Buffer):
            inner.store(vector[lane], base, position)
        else:
            base = base.with_element(position, vector[lane], active(lane))
    return base


def _along_row(frame: Frame, op: Operation, sizes: Sizes, start: Position, distance: Int) -> Position:
    """In a tensor or a contiguous buffer, a row may run on into the next."""
    if not start:
        frame.require(distance.equals(0))
        return ()
    position = (*start[:-1], start[-1] + distance)
    base: SSAValue = next(x for x in op.operands if is_memref(x) or is_tensor(x))
    if len(start) == 1 or within(position[-1:], sizes[-1:]) is TRUE:
        frame.require(within(position, sizes))
        return position
    if not is_tensor(base) and not has_identity_layout(base):
        if frame.side.is_first:
            raise NoEncoding(f"a {op.name} that may pass the end of a row with strides has no encoding")
        frame.require(within(position, sizes))
        return position
    offset = linear(position, sizes)
    frame.require(within([*start[:-1], offset], [*sizes[:-1], product(sizes)]))
    return tuple(map(within(position, sizes).select, position, delinear(offset, sizes)))


def _block(op: Operation, base: Value, start: Position, active: Mask) -> Place:
    """The elements that a vector covers when it starts at `start`."""

    def place(frame: Frame, lane: Position) -> Position:
        *rows, distance = lane or (ZERO,)
        if "expand" in op.name or "compress" in op.name:
            (length,) = shape_of(op.operands[-1])
            earlier = (integer(i) for i in range(length))
            distance = sum((((i < distance) & active((i,))).select(ONE, ZERO) for i in earlier), ZERO)
        corner = tuple(
            i + row for i, row in zip(start, [*[ZERO] * (len(start) - len(rows) - 1), *rows, ZERO])
        )
        return _along_row(frame, op, base.sizes, corner, distance)

    if max(len(start), 1) < max(len(shape_of(x)) for x in (*op.operands, *op.results)):
        raise NoEncoding(f"a {op.name} of a higher rank than its buffer has no encoding")
    return place


@encoding("vector.load")
def load(frame: Frame, op: Operation, buffer: Buffer, *indices: Scalar) -> Tensor:
    place = _block(op, buffer, frame.indices(indices), every_lane)
    return _read(frame, buffer, result_sizes(op), place, every_lane, None)


@encoding("vector.store")
def store(frame: Frame, op: Operation, vector: Tensor, buffer: Buffer, *indices: Scalar) -> None:
    _write_lanes(frame, buffer, vector, _block(op, buffer, frame.indices(indices), every_lane), every_lane)


@encoding("vector.maskedload", "vector.expandload", "vector.maskedstore", "vector.compressstore")
def masked_access(frame: Frame, op: Operation, buffer: Buffer, *operands: Value) -> Value:
    *indices, mask, vector = operands
    active = lanes_of(frame, mask)
    place = _block(op, buffer, frame.indices(indices), active)
    if op.results:
        return _read(frame, buffer, vector.sizes, place, active, vector.__getitem__)
    return _write_lanes(frame, buffer, vector, place, active)


@encoding("vector.gather", "vector.scatter")
def sparse_access(
    frame: Frame, op: Operation, base: Value, *operands: Value, mask: Mask = every_lane
) -> Value:
    *indices, distances, own_mask, vector = operands
    start, is_own = frame.indices(indices), lanes_of(frame, own_mask)
    frame.everywhere(distances.sizes, lambda inner, lane: inner.defined(distances[lane]))

    def active(lane: Position) -> Bool:
        return is_own(lane) & mask(lane)

    def place(inner: Frame, lane: Position) -> Position:
        return _along_row(inner, op, base.sizes, start, as_int(distances[lane].value))

    if op.name == "vector.gather":
        return _read(frame, base, vector.sizes, place, active, vector.__getitem__)
    return _write_lanes(frame, base, vector, place, active)


class _Transfer:
    def __init__(self, op: Any, base: Value, start: Position, mask: Mask) -> None:
        subscripts = op.permutation_map.data.results
        self._axes = {e.position: axis for axis, e in enumerate(subscripts) if isinstance(e, AffineDimExpr)}
        self._checked = [d for d, axis in self._axes.items() if not op.in_bounds.data[axis].value.data]
        self._sizes, self._start, self._mask = base.sizes, start, mask

    def position(self, lane: Position) -> Position:
        return tuple(i + lane[self._axes[d]] if d in self._axes else i for d, i in enumerate(self._start))

    def place(self, frame: Frame, lane: Position) -> Position:
        frame.require(within(position := self.position(lane), self._sizes))
        return position

    def is_active(self, lane: Position) -> Bool:
        """Lanes past the end take no part, unless `in_bounds` denies that there are any."""
        is_chosen = self._mask(tuple(lane[self._axes[d]] for d in sorted(self._axes)) or (ZERO,))
        return is_chosen & all_of(self.position(lane)[d] < self._sizes[d] for d in self._checked)

    def view(self, sizes: Sizes) -> View:
        def from_whole(position: Position) -> tuple[Bool, Position]:
            distances = [i - first for i, first in zip(position, self._start)]
            lane = tuple(distances[d] for d in sorted(self._axes, key=self._axes.__getitem__))
            is_there = all_of(
                distance.equals(0) for d, distance in enumerate(distances) if d not in self._axes
            )
            return is_there & within(lane, sizes) & self.is_active(lane), lane

        return View(sizes, self.position, from_whole)


def _transfer(
    frame: Frame, op: Operation, base: Value, indices: Sequence[Scalar], masks: Sequence[Tensor], mask: Mask
) -> _Transfer:
    return _Transfer(op, base, frame.indices(indices), lanes_of(frame, masks[0]) if masks else mask)


@encoding("vector.transfer_read")
def transfer_read(frame: Frame, op: Operation, *operands: Value, mask: Mask = every_lane) -> Tensor:
    (base,), indices, (padding,), masks = grouped(op, operands)
    transfer = _transfer(frame, op, base, indices, masks, mask)
    return _read(frame, base, result_sizes(op), transfer.place, transfer.is_active, lambda _: padding)


@encoding("vector.transfer_write")
def transfer_write(frame: Frame, op: Operation, *operands: Value, mask: Mask = every_lane) -> Value:
    (vector,), (base,), indices, masks = grouped(op, operands)
    transfer = _transfer(frame, op, base, indices, masks, mask)
    if isinstance(base, Buffer) and base.root.may_overlap(base.root):
        return _write_lanes(frame, base, vector, transfer.place, transfer.is_active)
    frame.everywhere(
        vector.sizes, lambda inner, lane: transfer.place(inner.nested(transfer.is_active(lane)), lane)
    )
    view = transfer.view(vector.sizes)
    if isinstance(base, Buffer):
        return frame.fill(Buffer(base.root, view.of(base.view)), vector)
    return view.inserted(vector, base)
