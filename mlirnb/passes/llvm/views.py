"""The memref ops that touch no element. Each reads a descriptor, and most make another for the same memory."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import memref
from xdsl.dialects.builtin import i64
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.common.shapes import reassociation
from mlirnb.dialects.common.subviews import kept_dimensions, mixed_lists
from mlirnb.ir.elements import constant_int, integers, mixed, with_dynamic
from mlirnb.ir.labels import name_of
from mlirnb.ir.layouts import known
from mlirnb.ir.types import (
    bit_width,
    element_of,
    has_identity_layout,
    is_unranked,
    is_vector,
    rank_of,
    shape_of,
)
from mlirnb.passes.llvm.building import LLVMBuilder, Number
from mlirnb.passes.llvm.descriptors import SIZES, Descriptor, contiguous_strides, packed, strided_layout
from mlirnb.passes.llvm.types import llvm_type, pointer_into
from mlirnb.rewrite import NoMatch, pattern
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter


class View(LLVMBuilder):
    """Builds the replacement for an op whose first operand is a memref."""

    def __init__(self, op: Operation, rewriter: ConversionRewriter) -> None:
        super().__init__(op, rewriter)
        self.source = Descriptor(self, op.operands[0])

    def dynamic(self) -> list[SSAValue]:
        return self.operands()[1:]

    def describe(
        self,
        offset: Number,
        sizes: Sequence[Number],
        strides: Sequence[Number],
        pointers: Sequence[SSAValue] = (),
    ) -> None:
        """Replaces the op with a descriptor, by default of the source's memory. Its type has the last word."""
        result = self.op.results[0]
        layout = strided_layout(result)
        pairs = zip(
            (layout.offset, *shape_of(result), *layout.strides), (offset, *sizes, *strides), strict=True
        )
        numbers = [number if known(static) is None else static for static, number in pairs]
        self.finish(packed(self, result, [*(pointers or self.source.pointers()), *numbers]))  # pyright: ignore


@pattern
def lower_subview(op: memref.SubviewOp, rewriter: ConversionRewriter) -> None:
    """The same pointers. The offset moves to the first element of the slice, and each stride grows by its step."""
    b = View(op, rewriter)
    offsets, sizes, steps = mixed_lists(op, b.dynamic())
    kept = kept_dimensions(integers(op, "static_sizes"), shape_of(op.result)) or []
    strides = [b.product([b.source.stride(d), steps[d]]) for d in kept]
    b.describe(b.source.offset_of(offsets), [sizes[d] for d in kept], strides)


@pattern
def lower_reinterpret_cast(op: memref.ReinterpretCastOp, rewriter: ConversionRewriter) -> None:
    """The same pointers, and the op says all the rest."""
    b = View(op, rewriter)
    (offset,), sizes, strides = mixed_lists(op, b.dynamic())
    b.describe(offset, sizes, strides)


def _merged_stride(b: View, group: Sequence[int]) -> Number:
    """That of the innermost dimension whose size is not 1. The stride of such a one may be anything."""
    first, *inner = [d for d in group if shape_of(b.source.memref)[d] != 1] or group[-1:]
    stride = b.source.stride(first)
    for d in inner:
        size, own = b.source.size(d), b.source.stride(d)
        stride = own if isinstance(size, int) else b.select(b.compare("eq", size, 1), stride, own)
    return stride


@pattern
def lower_collapse(op: memref.CollapseShapeOp, rewriter: ConversionRewriter) -> None:
    """The sizes of each group multiply, and it steps as its innermost dimension does."""
    b, groups = View(op, rewriter), reassociation(op)
    sizes = [b.product(map(b.source.size, group)) for group in groups]
    if has_identity_layout(op.result):
        strides = contiguous_strides(b, sizes)
    else:
        strides = [_merged_stride(b, group) for group in groups]
    b.describe(b.source.offset(), sizes, strides)


@pattern
def lower_expand(op: memref.ExpandShapeOp, rewriter: ConversionRewriter) -> None:
    """The innermost dimension of each group keeps the stride. Each further one steps over all that is inside it."""
    b = View(op, rewriter)
    sizes: list[Number] = mixed(op, "static_output_shape", b.dynamic())
    strides: list[Number] = []
    for d, group in enumerate(reassociation(op)):
        strides += contiguous_strides(b, [sizes[member] for member in group], b.source.stride(d))
    b.describe(b.source.offset(), sizes, strides or [1] * len(sizes))


@pattern(on=["memref.transpose"])
def lower_transpose(op: Any, rewriter: ConversionRewriter) -> None:
    """No element moves. The sizes and the strides change places."""
    b, order = View(op, rewriter), [subscript.position for subscript in op.permutation.data.results]
    b.describe(b.source.offset(), list(map(b.source.size, order)), list(map(b.source.stride, order)))


def _have_same_bytes(source: SSAValue, vectors: SSAValue) -> bool:
    """Whether the elements of `vectors` lie in memory as those of `source` do."""
    vector = element_of(vectors)
    bits_in_row = bit_width(vector) * (shape_of(vector) or (1,))[-1]
    return is_vector(element_of(source)) or (bit_width(vector) >= 8 and bits_in_row.bit_count() == 1)


@pattern(on=["memref.view", "vector.type_cast"])
def lower_retyping(op: Operation, rewriter: ConversionRewriter) -> None:
    """An offset counts elements, whose size changes here. So the aligned pointer itself moves to the first one."""
    if op.name == "vector.type_cast" and not _have_same_bytes(op.operands[0], op.results[0]):
        raise NoMatch(f"LLVM pads or packs the rows of {element_of(op.results[0])}, unlike those of a buffer")
    b = View(op, rewriter)
    shift, dynamic = b.dynamic()[:1], b.dynamic()[1:]
    sizes: list[Number] = with_dynamic(shape_of(op.results[0]), dynamic)
    b.describe(0, sizes, contiguous_strides(b, sizes), [b.source.allocated(), b.source.address(shift)])


@pattern(on=["memref.reshape"])
def lower_reshape(op: Operation, rewriter: ConversionRewriter) -> None:
    """The sizes are loaded from the second buffer, and the elements follow each other."""
    if is_unranked(result := op.results[0]):
        raise NoMatch(f"{name_of(result)} is unranked, so the number of sizes to load is not known")
    b = View(op, rewriter)
    shape, sizes = Descriptor(b, op.operands[1]), list[Number](shape_of(result))
    for d in (d for d, size in enumerate(sizes) if known(size) is None):
        size = b.emit("load", shape.address([d]), to=shape.element)
        sizes[d] = b.cast("sext" if bit_width(size) < 64 else "trunc", size, i64)
    b.describe(0, sizes, contiguous_strides(b, sizes))


@pattern
def lower_cast(op: memref.CastOp, rewriter: ConversionRewriter) -> None:
    """A descriptor holds every size and stride, whatever the type says. So a cast is nothing, unless it changes
    whether the rank is known: an unranked memref is its rank, and the address of a descriptor."""
    b = View(op, rewriter)
    if is_unranked(op.dest):
        b.finish(b.source.unranked())
    elif is_unranked(op.source):
        b.finish(b.emit("load", b.source.word(0), to=llvm_type(op.dest)))
    else:
        b.finish(b.source.value)


@pattern(on=["memref.memory_space_cast"])
def lower_memory_space_cast(op: Operation, rewriter: ConversionRewriter) -> None:
    """Both pointers go to the other address space."""
    if is_unranked(op.results[0]):
        raise NoMatch("it is unranked, so the size of the descriptor to copy is not known")
    b = View(op, rewriter)
    pointers = [b.cast("addrspacecast", x, pointer_into(op.results[0])) for x in b.source.pointers()]
    b.describe(b.source.offset(), b.source.sizes(), b.source.strides(), pointers)


@pattern(on=["memref.assume_alignment", "memref.distinct_objects"])
def drop_promise(op: Operation, rewriter: ConversionRewriter) -> None:
    """It only promises something of the buffers, which is safe to forget."""
    b = LLVMBuilder(op, rewriter)
    b.finish(*b.operands())


@pattern
def lower_dim(op: memref.DimOp, rewriter: ConversionRewriter) -> None:
    """Read the size from the descriptor. `llvm.extractvalue` needs a fixed position, so any other chooses among all."""
    b, dimension = View(op, rewriter), constant_int(op.index)
    if is_unranked(op.source):
        size = b.emit("load", b.source.word(b.sum([SIZES, b.converted(op.index)])), to=i64)
    elif dimension is not None and dimension in range(rank_of(op.source)):
        size = b.source.size(dimension)
    else:
        size, *others = b.source.sizes()
        for d, other in enumerate(others, 1):
            size = b.select(b.compare("eq", b.converted(op.index), d), other, size)
    b.finish(size)


@pattern(on=["memref.rank", "memref.extract_aligned_pointer_as_index", "memref.extract_strided_metadata"])
def read_descriptor(op: Operation, rewriter: ConversionRewriter) -> None:
    """What this op asks for stands in the descriptor."""
    b = View(op, rewriter)
    if op.name == "memref.rank":
        b.finish(b.source.rank())
    elif op.name == "memref.extract_aligned_pointer_as_index":
        b.finish(b.emit("ptrtoint", b.source.aligned(), to=i64))
    else:
        base = packed(b, op.results[0], [*b.source.pointers(), 0])
        b.finish(base, b.source.offset(), *b.source.sizes(), *b.source.strides())


PATTERNS = [
    lower_subview,
    lower_reinterpret_cast,
    lower_collapse,
    lower_expand,
    lower_transpose,
    lower_retyping,
    lower_reshape,
    lower_cast,
    lower_memory_space_cast,
    drop_promise,
    lower_dim,
    read_descriptor,
]
