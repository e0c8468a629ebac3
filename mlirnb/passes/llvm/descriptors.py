"""A memref in LLVM: a struct that says where its elements are."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import i64
from xdsl.ir import Attribute, SSAValue

from mlirnb.dialects.llvm.layout import size_of
from mlirnb.dialects.llvm.types import POINTER
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.layouts import Layout, known, layout_of
from mlirnb.ir.types import (
    DYNAMIC,
    Typed,
    element_of,
    has_identity_layout,
    is_memref,
    is_unranked,
    rank_of,
    shape_of,
)
from mlirnb.passes.llvm.building import LLVMBuilder, Number, Position
from mlirnb.passes.llvm.types import UNRANKED, llvm_type, pointer_into

ALLOCATED, ALIGNED, OFFSET, SIZES, STRIDES = range(5)
"""The members of a descriptor."""
RANK, RANKED = range(2)
"""Those of an unranked memref's."""
WORD = size_of(i64)


def fields_of(memref: Typed) -> dict[str, Position]:
    """The numbers and pointers in its descriptor, in order. A function takes each as an argument of its own."""
    if is_unranked(memref):
        return {"rank": [RANK], "descriptor": [RANKED]}
    dimensions = range(rank_of(memref))
    return {
        "allocated": [ALLOCATED],
        "aligned": [ALIGNED],
        "offset": [OFFSET],
        **{f"size{d}": [SIZES, d] for d in dimensions},
        **{f"stride{d}": [STRIDES, d] for d in dimensions},
    }


def packed(b: LLVMBuilder, memref: Typed, fields: Sequence[Number]) -> SSAValue:
    """The descriptor with these fields."""
    return b.aggregate(llvm_type(memref), zip(fields_of(memref).values(), fields, strict=True))


def exploded(b: LLVMBuilder, types: Sequence[Attribute], values: Sequence[SSAValue]) -> list[SSAValue]:
    """The arguments of a call, for converted values that had these types."""
    fields = [fields_of(type_) if is_memref(type_) else {"": []} for type_ in types]
    return [b.member(x, position, name) for x, own in zip(values, fields) for name, position in own.items()]


def contiguous_strides(b: LLVMBuilder, sizes: Sequence[Number], innermost: Number = 1) -> list[Number]:
    """Each is the next one times the next size."""
    strides = [innermost] if sizes else []
    for size in reversed(sizes[1:]):
        strides.insert(0, b.product([strides[0], size]))
    return strides


def strided_layout(memref: Typed) -> Layout:
    layout = layout_of(memref)
    assert layout is not None
    return layout


def is_contiguous(buffer: SSAValue) -> bool:
    """Whether its type says that its elements follow each other without a gap."""
    if is_unranked(buffer) or has_identity_layout(buffer):
        return not is_unranked(buffer)
    expected = 1
    for size, stride in reversed(list(zip(shape_of(buffer), strided_layout(buffer).strides))):
        if size != 1 and (stride is None or stride != expected):
            return False
        expected = None if size == DYNAMIC or expected is None else expected * size
    return True


class Descriptor:
    """Reads the descriptor of one of the op's operands. What the memref's type says needs no reading."""

    def __init__(self, b: LLVMBuilder, memref: SSAValue) -> None:
        self.b, self.memref, self.value = b, memref, b.converted(memref)
        self.element = llvm_type(element_of(memref))

    def _pointer(self, member: int, name: str) -> SSAValue:
        if not is_unranked(self.memref):
            return self.b.member(self.value, [member], name)
        # Descriptors of every rank start alike.
        return self.b.emit("load", self.word(member), to=pointer_into(self.memref))

    def word(self, number: Number) -> SSAValue:
        """For an unranked memref: the address of one field of the descriptor that it points to."""
        return self.b.advanced(self.b.member(self.value, [RANKED], "descriptor"), i64, number)

    def allocated(self) -> SSAValue:
        return self._pointer(ALLOCATED, "allocated")

    def aligned(self) -> SSAValue:
        return self._pointer(ALIGNED, "aligned")

    def pointers(self) -> list[SSAValue]:
        return [self.allocated(), self.aligned()]

    def rank(self) -> Number:
        return self.b.member(self.value, [RANK], "rank") if is_unranked(self.memref) else rank_of(self.memref)

    def _number(self, static: Any, position: Position, name: str) -> Number:
        return self.b.member(self.value, position, name) if known(static) is None else static

    def offset(self) -> Number:
        return self._number(strided_layout(self.memref).offset, [OFFSET], "offset")

    def size(self, d: int) -> Number:
        return self._number(shape_of(self.memref)[d], [SIZES, d], "size")

    def stride(self, d: int) -> Number:
        return self._number(strided_layout(self.memref).strides[d], [STRIDES, d], "stride")

    def sizes(self) -> list[Number]:
        return list(map(self.size, range(rank_of(self.memref))))

    def strides(self) -> list[Number]:
        return list(map(self.stride, range(rank_of(self.memref))))

    def offset_of(self, indices: Sequence[Number]) -> Number:
        """The offset, plus each index times its stride."""
        steps = [self.b.product([at, self.stride(d)]) for d, at in enumerate(indices) if at != 0]
        return self.b.sum([self.offset(), *steps])

    def address(self, indices: Sequence[Number] = ()) -> SSAValue:
        """Of an element, by default the first."""
        address = self.b.advanced(aligned := self.aligned(), self.element, self.offset_of(indices))
        if address is not aligned:
            address.name_hint = "address"
        return address

    def unranked(self) -> SSAValue:
        """The rank, and the address of a copy of the descriptor on the stack."""
        if is_unranked(self.memref):
            return self.value
        return self.b.aggregate(UNRANKED, [([RANK], self.rank()), ([RANKED], self.b.on_stack(self.value))])


def address_in(b: LLVMBuilder) -> SSAValue:
    """Of the element that the op names."""
    adaptor = adaptor_of(b.op)
    return Descriptor(b, adaptor["base"][0]).address(list(map(b.converted, adaptor["indices"])))


def size_of_descriptor(b: LLVMBuilder, rank: SSAValue) -> SSAValue:
    """In bytes."""
    return b.value(b.sum([b.product([rank, 2 * WORD]), 2 * size_of(POINTER) + WORD]))


def field_types(memref: Attribute) -> list[Attribute]:
    if is_unranked(memref):
        return [i64, POINTER]
    return [pointer_into(memref)] * 2 + [i64] * (1 + 2 * rank_of(memref))
