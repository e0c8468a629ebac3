"""`linalg.pack` and `linalg.unpack`."""

from collections.abc import Sequence

from xdsl.ir import Operation

from mlirnb.dialects.linalg.unstructured import outer_order
from mlirnb.ir.elements import integers, mixed
from mlirnb.reference.semantics import grouped
from mlirnb.smt.integers import product
from mlirnb.smt.terms import all_of
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.values import Position, Scalar, Sizes, Tensor, either, same, within


class _Packing:
    def __init__(
        self, frame: Frame, op: Operation, plain: Sizes, packed: Sizes, dynamic: Sequence[Scalar]
    ) -> None:
        self._tiles = dict(
            zip(integers(op, "inner_dims_pos"), frame.indices(mixed(op, "static_inner_tiles", dynamic)))
        )
        self._order = outer_order(op, len(plain))
        outer = (plain[d].ceildiv(self._tiles.get(d, 1)) for d in self._order)
        frame.require(
            all_of(tile > 0 for tile in self._tiles.values()) & same(packed, [*outer, *self._tiles.values()])
        )

    def packed(self, position: Position) -> Position:
        outer = (position[d] // self._tiles.get(d, 1) for d in self._order)
        return *outer, *(position[d] % tile for d, tile in self._tiles.items())

    def plain(self, position: Position) -> Position:
        outer, inner = dict(zip(self._order, position)), dict(zip(self._tiles, position[len(self._order) :]))
        return tuple(outer[d] * self._tiles.get(d, 1) + inner.get(d, 0) for d in sorted(outer))


@encoding("linalg.pack")
def pack(frame: Frame, op: Operation, *operands: Value) -> Tensor:
    (plain,), (packed,), padding, dynamic = grouped(op, operands)
    packing = _Packing(frame, op, plain.sizes, packed.sizes, dynamic)
    if not padding:
        frame.require(product(plain.sizes).equals(product(packed.sizes)))
        return Tensor(packed.sizes, lambda position: plain[packing.plain(position)])

    def element(position: Position) -> Scalar:
        place = packing.plain(position)
        return either(within(place, plain.sizes), lambda: plain[place], lambda: padding[0])

    return Tensor(packed.sizes, element)


@encoding("linalg.unpack")
def unpack(frame: Frame, op: Operation, packed: Tensor, plain: Tensor, *dynamic: Scalar) -> Tensor:
    packing = _Packing(frame, op, plain.sizes, packed.sizes, dynamic)
    return Tensor(plain.sizes, lambda position: packed[packing.packed(position)])
