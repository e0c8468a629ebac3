"""Vectors to and from buffers, one row at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from xdsl.dialects.builtin import IntegerAttr, i1, i32, i64
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.dialects.llvm.layout import alignment_of, size_of
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import bit_width, element_of, is_vector, rank_of, shape_of, vector_of
from mlirnb.passes.llvm.building import LLVMBuilder, Number, Position, row_positions
from mlirnb.passes.llvm.descriptors import Descriptor, address_in, strided_layout
from mlirnb.passes.llvm.types import llvm_type, row_type
from mlirnb.passes.vectors.transfers import plain_transfer
from mlirnb.rewrite import NoMatch, pattern
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter


def _holds_vectors(op: Operation) -> bool:
    return is_vector(element_of(adaptor_of(op)["base"][0]))


class Access(LLVMBuilder):
    """Builds the replacement for an op that moves a vector's lanes to or from the elements of a buffer."""

    def __init__(self, op: Operation, rewriter: ConversionRewriter) -> None:
        super().__init__(op, rewriter)
        if _holds_vectors(op):
            raise NoMatch("the elements of its buffer are whole vectors")
        self.adaptor = adaptor_of(op)
        (base,), (self.vector,) = self.adaptor["base"], self.adaptor["value"]
        shape = shape_of(self.vector) or (1,)
        is_transfer = "permutation_map" in op.properties
        self._along = (
            plain_transfer(op)[0] if is_transfer else range(rank_of(base) - len(shape), rank_of(base))
        )
        """The buffer's dimension for each of the vector's. It is negative where the buffer has too few."""
        self.buffer, self.lanes = Descriptor(self, base), shape[-1]
        last = self._along[-1]
        is_dense = last < 0 or self.lanes == 1 or strided_layout(base).strides[last] == 1
        # In a vector, an i1 takes one bit. In a buffer, it takes a byte.
        self.is_one_run = is_dense and bit_width(base) == 8 * size_of(self.buffer.element)
        """Whether a row has the same bytes in the buffer as in a vector."""

    def alignment(self, type_: Any = i32) -> Attribute:
        """Left unsaid, it would be that of the whole vector."""
        return IntegerAttr(alignment_of(self.buffer.element), type_)

    def _step(self, dimension: int) -> Number:
        return self.buffer.stride(self._along[dimension]) if self._along[dimension] >= 0 else 1

    def row_of(self, name: str, position: Position) -> SSAValue | None:
        """Of the operand with this name, if the op has one."""
        return next((self.member(self.converted(x), position) for x in self.adaptor.get(name, ())), None)

    def rows(self) -> Iterator[tuple[Position, SSAValue, SSAValue | None]]:
        """Each one's position, the address of its first lane, and its mask."""
        corner = self.buffer.address(list(map(self.converted, self.adaptor["indices"])))
        for position in row_positions(self.vector):
            is_scattered = "lanes" in self.adaptor
            steps = (
                () if is_scattered else (self.product([at, self._step(d)]) for d, at in enumerate(position))
            )
            yield (
                position,
                self.advanced(corner, self.buffer.element, self.sum(steps)),
                self.row_of("mask", position),
            )

    def addresses(self, start: SSAValue, position: Position) -> SSAValue:
        """Of each lane of a row."""
        step, type_ = self._step(-1), vector_of(i64, (self.lanes,))
        if (own := self.row_of("lanes", position)) is not None:
            offsets = self.cast("sext" if bit_width(own) < 64 else "trunc", own, i64)
        else:
            offsets = self.constant(np.arange(self.lanes), type_)
        if step != 1:
            offsets = self.emit(
                "mul", offsets, step if isinstance(step, int) else self.splat(step, self.lanes)
            )
        return self.advanced(start, self.buffer.element, offsets)

    def all_lanes(self) -> SSAValue:
        return self.constant(True, vector_of(i1, (self.lanes,)))

    def otherwise(self, position: Position) -> SSAValue:
        """For the lanes of a row that are not loaded."""
        if "padding" in self.adaptor:
            return self.splat(self.converted(self.adaptor["padding"][0]), self.lanes)
        return (
            self.poison(row_type(self.vector))
            if self.vector.owner is self.op
            else self.row_of("value", position)
        )  # pyright: ignore


@pattern(on=["vector.load", "vector.maskedload", "vector.gather", "vector.transfer_read"])
def lower_read(op: Operation, rewriter: ConversionRewriter) -> None:
    """A row whose elements follow each other is one load, with a mask if it has one. Any other is gathered, from a
    vector of addresses."""
    b, type_, rows = Access(op, rewriter), row_type(op.results[0]), []
    for position, start, mask in b.rows():
        if op.name == "vector.gather" or not b.is_one_run:
            operands = b.addresses(start, position), mask or b.all_lanes(), b.otherwise(position)
            row = b.emit("intr.masked.gather", *operands, to=type_, alignment=b.alignment())
        elif mask:
            row = b.emit(
                "intr.masked.load", start, mask, b.otherwise(position), to=type_, alignment=b.alignment()
            )
        else:
            row = b.emit("load", start, to=type_, alignment=b.alignment(i64))
        rows.append((position, row))
    b.finish(b.aggregate(llvm_type(op.results[0]), rows))


@pattern(on=["vector.store", "vector.maskedstore", "vector.scatter", "vector.transfer_write"])
def lower_write(op: Operation, rewriter: ConversionRewriter) -> None:
    """A row whose elements follow each other is one store, with a mask if it has one. Any other is scattered."""
    b = Access(op, rewriter)
    for position, start, mask in b.rows():
        row = b.member(b.converted(b.vector), position)
        if op.name == "vector.scatter" or not b.is_one_run:
            addresses = b.addresses(start, position)
            b.perform("intr.masked.scatter", row, addresses, mask or b.all_lanes(), alignment=b.alignment())
        elif mask:
            b.perform("intr.masked.store", row, start, mask, alignment=b.alignment())
        else:
            b.perform("store", row, start, alignment=b.alignment(i64))
    b.finish()


@pattern(on=["vector.load", "vector.store"])
def lower_access_of_element(op: Operation, rewriter: ConversionRewriter) -> None:
    """The buffer's elements are vectors, so this is a `memref.load` or a `memref.store` by another name."""
    b = LLVMBuilder(op, rewriter)
    if not _holds_vectors(op):
        raise NoMatch("the elements of its buffer are numbers")
    if op.results:
        return b.finish(b.emit("load", address_in(b), to=llvm_type(op.results[0])))
    b.perform("store", b.converted(op.operands[0]), address_in(b))
    return b.finish()


@pattern(on=["vector.expandload", "vector.compressstore"])
def lower_packed_access(op: Operation, rewriter: ConversionRewriter) -> None:
    """LLVM has the same intrinsics: the lanes that take part meet elements that follow each other."""
    b = Access(op, rewriter)
    if not b.is_one_run or rank_of(b.vector) > 1:
        raise NoMatch(f"it needs one row, and elements of {name_of(op.operands[0])} that lie without gaps")
    ((_, start, mask),), row = b.rows(), b.converted(b.vector)
    assert mask is not None
    if op.results:
        return b.finish(b.emit("intr.masked.expandload", start, mask, row, to=row.type))
    b.perform("intr.masked.compressstore", row, start, mask)
    return b.finish()


PATTERNS = [lower_read, lower_write, lower_access_of_element, lower_packed_access]
