"""Vector loads and stores in kernels, a row at a time. Only the lanes that take part have to be in bounds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects.builtin import i1, i64
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.types import bit_width, element_of, has_identity_layout, is_integer, is_memref, shape_of
from mlirnb.native.bounds import Linear
from mlirnb.native.emitters.affine import subscripts
from mlirnb.native.emitters.memory import check_bounds, contiguous_strides, offset_text, shared_offset
from mlirnb.native.emitters.vectors import numbered_lanes, permuted, row_type
from mlirnb.native.indices import Index, add, multiply, subtract
from mlirnb.native.limits import NotNative
from mlirnb.native.writer import RuntimeCheck, Writer, emits
from mlirnb.reference.tensors import out_of_bounds


@dataclass
class Access:
    """A block of memory that starts at `starts`, and has `shape` along the dimensions `along`."""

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
        self.buffer, self.lanes = self.w.buffer(self.base), prod(self.shape[-1:])
        self.dimension = self.along[-1] if self.along else None

    def load(self, otherwise: Any) -> str:
        """All the rows. `otherwise` gives the value of a row's masked lanes."""
        w, element = self.w, element_of(self.base)
        zero = 0 if is_integer(element) else 0.0
        whole = f"constant({zero}, {row_type(w, element, prod(self.shape))})"
        for number, (place, mask) in enumerate(self._rows()):
            type_ = row_type(w, element, self.lanes)
            row = (
                f"load_lanes({place}, {mask}, {otherwise(number, type_)})"
                if mask
                else f"load({place}, {type_})"
            )
            if prod(self.shape) == self.lanes:
                return row
            whole = w.temporary("rows", f"insert({whole}, {number * self.lanes}, {row})")
        return whole

    def store(self, vector: str) -> None:
        for number, (place, mask) in enumerate(self._rows()):
            row = self.row_of(vector, number)
            self.w.code.add(f"store_lanes({place}, {mask}, {row})" if mask else f"store({place}, {row})")
        self.buffer.note_write(self.op)

    def row_of(self, vector: str, number: int) -> str:
        is_whole = prod(self.shape) == self.lanes
        return vector if is_whole else permuted(numbered_lanes([self.lanes], number * self.lanes), vector)

    def _rows(self) -> Iterator[tuple[str, str | None]]:
        w, buffer = self.w, self.buffer
        for number, position in enumerate(np.ndindex(*self.shape[:-1])):
            shifts = dict(zip(self.along, position))
            starts = [add(start, Index.of(shifts.get(d, 0))) for d, start in enumerate(self.starts)]
            mask = self._mask(number, starts)
            for d in range(len(starts)):
                self._check(starts, d, mask)
            place = shared_offset(w, buffer, starts)
            if self.dimension is not None and (stride := buffer.strides[self.dimension]).known != 1:
                type_ = row_type(w, i64, self.lanes)
                place = _places(place, f"count_from(0, {type_})", stride, type_)
                mask = mask or f"constant(1, {row_type(w, i1, self.lanes)})"
            yield f"{buffer.pointer}, {place}", mask

    def _span(self, d: int) -> Index:
        return Index.of(self.lanes if d == self.dimension else 1)

    def _mask(self, number: int, starts: Sequence[Index]) -> str | None:
        w, masks = self.w, [self.row_of(self.w.text(self.mask), number)] if self.mask else []
        for d in self.clipped:
            room = subtract(self.buffer.sizes[d], starts[d])
            if not w.facts.proves(room.form - self._span(d).form):
                type_ = row_type(w, i1, self.lanes)
                fits = f"first_lanes({room.text}, {type_})"
                masks.append(fits if d == self.dimension else f"broadcast({room.text} > 0, {type_})")
        combined = reduce(lambda first, second: f"andi({first}, {second})", masks) if masks else None
        return combined if combined is None or combined.isidentifier() else w.temporary("mask", combined)

    def _check(self, starts: Sequence[Index], d: int, mask: str | None) -> None:
        w, start, size, span = self.w, starts[d], self.buffer.sizes[d], self._span(d)
        facts, is_masked = w.facts, mask is not None and d == self.dimension
        prefix = facts.prefix_of(self.mask) if self.mask and is_masked else None
        if d in self.clipped:
            if facts.establishes(start.form):
                return
        else:
            # A mask is usually there because some lanes are out of bounds, so do not assume that none is.
            holds = facts.proves if is_masked else facts.establishes
            room = size.form - start.form
            if holds(start.form, room - span.form):
                facts.note_subscript(start.form, size.form)
                return
            if prefix and facts.establishes(start.form, room - prefix):
                return
        if d == len(starts) - 1 and "transfer" not in self.op.name:
            start, size = run_on(w, self.base, starts)
        if mask is None:
            last = add(start, Index.of(span.form.constant - 1))
            check_bounds(w, self.op, d, size, *dict.fromkeys([start, last]))
        else:
            positions = "count_from" if d == self.dimension else "broadcast"
            check_lanes(
                w, self.op, d, mask, f"{positions}({start.text}, {row_type(w, i64, self.lanes)})", size
            )


def _places(start: str, lanes: str, stride: Index, type_: str) -> str:
    return f"addi(broadcast({start}, {type_}), muli({lanes}, broadcast({stride.text}, {type_})))"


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


def _plain_access(w: Writer, op: Operation) -> tuple[Access, SSAValue]:
    adaptor = adaptor_of(op)
    (base,) = adaptor.get("base") or adaptor["memref"]
    (value,) = adaptor.get("value") or op.results
    starts, shape = subscripts(w, op, adaptor["indices"]), shape_of(value)
    along = range(len(starts) - len(shape), len(starts))
    return Access(w, op, base, starts, along, shape, next(iter(adaptor.get("mask", ())), None)), value


@emits("vector.load", "affine.vector_load", "vector.maskedload")
def load(w: Writer, op: Operation) -> None:
    access, otherwise = _plain_access(w, op)
    w.define(op.results[0], access.load(lambda number, _: access.row_of(w.text(otherwise), number)))


@emits("vector.store", "affine.vector_store", "vector.maskedstore")
def store(w: Writer, op: Operation) -> None:
    access, vector = _plain_access(w, op)
    access.store(w.text(vector))


@emits("vector.transfer_read", "vector.transfer_write")
def transfer(w: Writer, op: Any) -> None:
    """Memory is accessed in its own order. A permutation or a broadcast is then a rearrangement of lanes."""
    adaptor = adaptor_of(op)
    (base,), (value,), mask = adaptor["base"], adaptor["value"], next(iter(adaptor["mask"]), None)
    axes = {
        e.position: i for i, e in enumerate(op.permutation_map.data.results) if isinstance(e, AffineDimExpr)
    }
    along, shape, starts = sorted(axes), shape_of(value), list(map(w.index, adaptor["indices"]))
    clipped = [d for d in along if not op.in_bounds.data[axes[d]].value.data]
    access = Access(w, op, base, starts, along, [shape[axes[d]] for d in along], mask, clipped)
    grid = np.indices(shape)
    lanes = np.broadcast_to(numbered_lanes(access.shape)[tuple(grid[axes[d]] for d in along)], shape).ravel()
    is_plain = (lanes == np.arange(lanes.size)).all()
    if not op.results:
        return access.store(
            w.text(value) if is_plain else w.temporary("ordered", permuted(lanes.argsort(), w.text(value)))
        )
    loaded = access.load(lambda _, type_: f"broadcast({w.text(adaptor['padding'][0])}, {type_})")
    return w.define(value, loaded if is_plain else permuted(lanes, loaded))


@emits("vector.gather", "vector.scatter")
def sparse_access(w: Writer, op: Any) -> None:
    buffer, starts, mask = w.buffer(op.base), list(map(w.index, op.indices)), w.text(op.mask)
    type_ = row_type(w, i64, prod(shape_of(op.lanes)))
    lanes = (
        w.text(op.lanes)
        if bit_width(op.lanes) == 64
        else w.temporary("lanes", f"extsi({w.text(op.lanes)}, {type_})")
    )
    for d, start in enumerate(starts[:-1]):
        check_lanes(w, op, d, mask, f"broadcast({start.text}, {type_})", buffer.sizes[d])
    start, size = run_on(w, op.base, starts)
    check_lanes(w, op, len(starts) - 1, mask, f"addi(broadcast({start.text}, {type_}), {lanes})", size)
    places = _places(offset_text(buffer, starts), lanes, buffer.strides[-1], type_)
    arguments = f"{buffer.pointer}, {places}, {mask}, {w.text(op.value)}"
    if op.name == "vector.gather":
        w.define(op.result, f"load_lanes({arguments})")
    else:
        w.code.add(f"store_lanes({arguments})")
        buffer.note_write(op)
