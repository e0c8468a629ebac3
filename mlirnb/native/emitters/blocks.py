"""The block of memory that a vector op loads or stores. Only the lanes that take part have to be in bounds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from math import prod

import numpy as np
from xdsl.dialects.builtin import i1, i64
from xdsl.ir import Operation, SSAValue

from mlirnb.ir.elements import Array
from mlirnb.ir.types import element_of, has_identity_layout, is_integer, is_memref
from mlirnb.native.addresses import place
from mlirnb.native.bounds import Linear
from mlirnb.native.bounds.arithmetic import minimum
from mlirnb.native.emitters.lanes import chosen, numbered_lanes, vector_type, with_part
from mlirnb.native.emitters.masks import require_shape, sizes_of, unless_full
from mlirnb.native.emitters.memory import check_bounds, contiguous_strides
from mlirnb.native.indices import Index, add, multiply, subtract
from mlirnb.native.limits import NotNative
from mlirnb.native.writer import RuntimeCheck, Writer
from mlirnb.reference.tensors import out_of_bounds
from mlirnb.target.host import has_feature

MOST_SINGLE_LOADS = 32
"""A longer row with gaps is gathered."""


@dataclass
class Access:
    """A block that starts at `starts`, and has `shape` along the dimensions `along`. It moves a row at a time."""

    w: Writer
    op: Operation
    base: SSAValue
    starts: Sequence[Index]
    along: Sequence[int]
    shape: Sequence[int]
    mask: SSAValue | None = None
    clipped: Sequence[int] = ()
    """The dimensions past whose end lanes do not take part."""

    def __post_init__(self) -> None:
        if not is_memref(self.base) or min(self.along, default=0) < 0:
            raise NotNative(f"{self.op.name} has a native form only on a memref of at least its rank")
        w = self.w
        require_shape(self.mask, self.shape)
        self.buffer, self.mask = w.buffer(self.base), unless_full(w, self.mask)
        self.type = vector_type(w, element_of(self.base), self.shape)
        self.clipped = [d for d in self.clipped if not w.facts.proves(self._room_after(d))]
        self._unproved = [d for d in range(len(self.starts)) if not self._is_inside(d)]
        if not self.mask and not self.clipped:
            self._check_corners()
        self._outer, self._dimension = self._split()
        self._row_shape = self.shape[self._outer :]
        self._stride = Index.of(1)
        if self._dimension is not None and prod(self._row_shape) > 1:
            self._stride = self.buffer.strides[self._dimension]

    def load(self, otherwise: Callable[[Array, str], str]) -> str:
        """`otherwise` takes the lanes and the type of a row, and gives what stands in for its masked lanes."""
        w, element = self.w, element_of(self.base)
        whole = f"constant({0 if is_integer(element) else 0.0}, {self.type})"
        type_ = vector_type(w, element, self._row_shape)
        count = self._constant_lanes() if self._stride.known == 2 else 0
        for lanes, where, mask in self._rows():
            if count:
                part = f"load_every({where}, 2, {vector_type(w, element, [count])})"
                row = with_part(otherwise(lanes, type_), lanes.size, 0, part, count, type_)
            elif mask:
                row = f"load_lanes({self._each_lane(where)}, {mask}, {otherwise(lanes, type_)})"
            elif self._stride.known == 1:
                row = f"load({where}, {type_})"
            elif lanes.size <= MOST_SINGLE_LOADS or self._stride.known == 2:
                row = f"load_every({where}, {self._stride.text}, {type_})"
            else:
                zeros = f"constant({0 if is_integer(element) else 0.0}, {type_})"
                row = f"load_lanes({self._each_lane(where)}, {self._all_lanes()}, {zeros})"
            if lanes.size == prod(self.shape):
                return row
            filled = with_part(whole, prod(self.shape), lanes.flat[0], row, lanes.size, self.type)
            whole = w.temporary("rows", filled)
        return whole

    def store(self, row_of: Callable[[Array], str]) -> None:
        """`row_of` takes the lanes of a row."""
        # Only AVX-512 stores fast under a mask.
        count = self._constant_lanes() if self._stride.known == 1 and not has_feature("avx512f") else 0
        for lanes, where, mask in self._rows():
            if count:
                self.w.code.add(f"store({where}, {row_of(lanes[:count])})")
            elif mask or self._stride.known != 1:
                self.w.code.add(
                    f"store_lanes({self._each_lane(where)}, {mask or self._all_lanes()}, {row_of(lanes)})"
                )
            else:
                self.w.code.add(f"store({where}, {row_of(lanes)})")
        self.buffer.note_write(self.op)

    def _constant_lanes(self) -> int:
        """How many a constant mask lets through, if they can go as a shorter row without it."""
        sizes = self.mask and len(self.shape) == 1 and not self.clipped and sizes_of(self.w, self.mask)
        return min(max(sizes[0].known or 0, 0), self.shape[0]) if sizes else 0

    def _room_after(self, d: int) -> Linear:
        """How many elements lie past the last lane that the mask may let through."""
        extent = Linear(dict(zip(self.along, self.shape)).get(d, 1))
        if self.mask and d in self.along and (sizes := sizes_of(self.w, self.mask)):
            extent = minimum(extent, sizes[self.along.index(d)].form)
        return self.buffer.sizes[d].form - self.starts[d].form - extent

    def _is_inside(self, d: int) -> bool:
        facts, start = self.w.facts, self.starts[d].form
        if d in self.clipped:
            return facts.establishes(start)
        # A mask is usually there because some lanes are out of bounds, so do not assume that none is.
        is_unknown = self.mask and d in self.along and not sizes_of(self.w, self.mask)
        if not (facts.proves if is_unknown else facts.establishes)(start, self._room_after(d)):
            return False
        # Under a mask of `size - start` lanes, the start may lie any distance past the end.
        if not self.mask or facts.proves(self.buffer.sizes[d].form - start):
            facts.note_subscript(start, self.buffer.sizes[d].form)
        return True

    def _may_run_on(self, d: int) -> bool:
        return d == len(self.starts) - 1 and "transfer" not in self.op.name

    def _check_corners(self) -> None:
        for d in (d for d in self._unproved if not self._may_run_on(d)):
            last = add(self.starts[d], Index.of(dict(zip(self.along, self.shape)).get(d, 1) - 1))
            check_bounds(self.w, self.op, d, self.buffer.sizes[d], *dict.fromkeys([self.starts[d], last]))
        self._unproved = list(filter(self._may_run_on, self._unproved))

    def _split(self) -> tuple[int, int | None]:
        """How many of its dimensions lie outside a row, and the buffer's dimension along which a row starts.

        Rows that lie back to back are one, unless each needs a mask or a check of its own.
        """
        long = [axis for axis, size in enumerate(self.shape) if size > 1]
        if self.mask or self.clipped or self._unproved or not long:
            return max(len(self.shape) - 1, 0), self.along[-1] if self.along else None
        strides, first = [self.buffer.strides[d].form for d in self.along], long[-1]
        for axis in reversed(long[:-1]):
            if strides[axis] != strides[first] * self.shape[first]:
                break
            first = axis
        return first, self.along[long[-1]]

    def _rows(self) -> Iterator[tuple[Array, str, str | None]]:
        """The lanes of each, where it starts, and its mask."""
        lanes = numbered_lanes(self.shape)
        for position in np.ndindex(*self.shape[: self._outer]):
            shifts = dict(zip(self.along, position))
            starts = [add(start, Index.of(shifts.get(d, 0))) for d, start in enumerate(self.starts)]
            row = np.asarray(lanes[position])
            mask = self._mask(row, starts)
            for d in self._unproved:
                self._check(starts, d, mask)
            yield row, place(self.w, self.buffer, starts), mask

    def _row_type(self, element: object) -> str:
        return vector_type(self.w, element, self._row_shape)

    def _all_lanes(self) -> str:
        return f"constant(1, {self._row_type(i1)})"

    def _each_lane(self, where: str) -> str:
        """A row with gaps has an offset for each lane."""
        if self._stride.known == 1:
            return where
        type_ = self._row_type(i64)
        return scattered(where, f"count_from(0, {type_})", self._stride, type_)

    def _mask(self, lanes: Array, starts: Sequence[Index]) -> str | None:
        w, masks = self.w, [chosen(self.w, self.mask, lanes)] if self.mask else []
        for d in self.clipped:
            room = subtract(self.buffer.sizes[d], starts[d])
            if d == self._dimension:
                masks.append(f"first_lanes({room.text}, {self._row_type(i1)})")
            elif not w.facts.proves(room.form - 1):
                masks.append(f"broadcast({room.text} > 0, {self._row_type(i1)})")
        combined = reduce(lambda first, second: f"andi({first}, {second})", masks) if masks else None
        return w.temporary("mask", combined) if combined and self._unproved else combined

    def _check(self, starts: Sequence[Index], d: int, mask: str | None) -> None:
        w, start, size = self.w, starts[d], self.buffer.sizes[d]
        if self._may_run_on(d):
            start, size = run_on(w, self.base, starts)
        if mask is None:
            last = add(start, Index.of(prod(self._row_shape) - 1 if d == self._dimension else 0))
            check_bounds(w, self.op, d, size, *dict.fromkeys([start, last]))
        else:
            positions = "count_from" if d == self._dimension else "broadcast"
            check_lanes(w, self.op, d, mask, f"{positions}({start.text}, {self._row_type(i64)})", size)


def scattered(where: str, lanes: str, stride: Index, type_: str) -> str:
    """`pointer, offsets` for the vector `lanes` of steps from `where`."""
    pointer, start = where.split(", ", 1)
    return f"{pointer}, addi(broadcast({start}, {type_}), muli({lanes}, broadcast({stride.text}, {type_})))"


def run_on(w: Writer, base: SSAValue, starts: Sequence[Index]) -> tuple[Index, Index]:
    """Where a row starts, and how far it may reach. In a contiguous buffer it may run on into the next row."""
    buffer = w.buffer(base)
    if len(starts) == 1:
        return starts[0], buffer.sizes[0]
    flat, whole = reduce(add, map(multiply, starts, buffer.strides)), reduce(multiply, buffer.sizes)
    if has_identity_layout(base):
        return flat, whole
    tests = [
        f"({stride.text} == {wanted.text} or {size.text} == 1)"
        for size, stride, wanted in zip(buffer.sizes, buffer.strides[:-1], contiguous_strides(buffer.sizes))
    ]
    is_contiguous = w.temporary("contiguous", " and ".join([*tests, f"{buffer.strides[-1].text} == 1"]))

    def chosen(if_so: Index, otherwise: Index) -> Index:
        return Index(f"select({is_contiguous}, {if_so.text}, {otherwise.text})", Linear.anything())

    return chosen(flat, starts[-1]), chosen(whole, buffer.sizes[-1])


def check_lanes(w: Writer, op: Operation, d: int, mask: str, positions: str, size: Index) -> None:
    w.code.add(f"check_lanes({mask}, {positions}, {size.text}, {len(w.checks)})")
    w.checks.append(RuntimeCheck(op, partial(out_of_bounds, dimension=d)))
