"""Transfers that go straight to the tensor that a slice is from, and transfers that are plain loads and stores."""

from typing import Any

from xdsl.dialects import tensor, vector
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr

from mlirnb.ir.affine_expressions import ONE
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import element_of, is_memref, is_vector, rank_of, shape_of, strides_of
from mlirnb.passes.structured.slices import box_of, erase_if_unused, kept_by, whole
from mlirnb.passes.vectors.accesses import Access
from mlirnb.passes.vectors.building import VectorBuilder, is_masked
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def plain_transfer(op: Any) -> tuple[list[int], SSAValue | None]:
    """The dimensions that its vector runs along, and its mask. Raises `NoMatch` if there is more to it than that."""
    subscripts, adaptor = op.permutation_map.data.results, adaptor_of(op)
    mask = next(iter(adaptor["mask"]), None)
    if is_masked(op) or is_vector(element_of(adaptor["base"][0])):
        raise NoMatch("it stands in a vector.mask, or moves elements that are vectors")
    is_in_bounds = all(flag.value.data for flag in op.in_bounds)
    if not subscripts or not all(isinstance(e, AffineDimExpr) for e in subscripts) or not is_in_bounds:
        raise NoMatch("it broadcasts, has no dimension, or may be out of bounds")
    along = [e.position for e in subscripts]
    if mask and along != sorted(along):
        raise NoMatch("its mask lies in another order than its vector")
    return along, mask


def in_the_whole(
    b: VectorBuilder, transfer: Operation, slice_: Operation
) -> tuple[list[AffineExpr], list[int]]:
    """Where a transfer on a slice starts in what that is a slice of, and which dimensions it runs along there."""
    (along, _), box, kept = plain_transfer(transfer), box_of(b, slice_), kept_by(slice_)
    if any(part.stride != ONE for part in box):
        raise NoMatch("its slice skips elements")
    shifts = dict(zip(kept, map(b.expression, adaptor_of(transfer)["indices"])))
    return [b.expression(part.offset + shifts.get(d, 0)) for d, part in enumerate(box)], [
        kept[d] for d in along
    ]


@pattern(on=["vector.transfer_read"])
def read_through_slice(op: Operation, rewriter: Rewriter) -> None:
    """A read says where it starts, so it needs no slice to say so."""
    b, adaptor, slice_ = VectorBuilder(rewriter), adaptor_of(op), op.operands[0].owner
    if not isinstance(slice_, tensor.ExtractSliceOp):
        raise NoMatch(f"{name_of(op.operands[0])} is no slice")
    (start, along), operands = in_the_whole(b, op, slice_), list(op.operands)
    read = b.read(
        slice_.source, start, along, shape_of(op.results[0]), plain_transfer(op)[1], *adaptor["padding"]
    )
    rewriter.replace_with(op, read)
    erase_if_unused(rewriter, *operands)


@pattern
def write_through_slice(op: tensor.InsertSliceOp, rewriter: Rewriter) -> None:
    """One write made all of this part. So write that vector straight into the whole."""
    b, maker = VectorBuilder(rewriter), op.source.owner
    write = Access.of(b, maker) if isinstance(maker, vector.TransferWriteOp) else None
    if write is None or not write.is_dense or write.box != whole(b, op.source):
        raise NoMatch(f"{name_of(op.source)} is not made by one write of all its elements")
    (start, along), operands = in_the_whole(b, write.op, op), list(op.operands)
    rewriter.replace_with(op, b.write(write.value, op.dest, start, along, plain_transfer(write.op)[1]))
    erase_if_unused(rewriter, *operands)


@pattern(on=["vector.transfer_read", "vector.transfer_write"])
def transfer_to_load_or_store(op: Operation, rewriter: Rewriter) -> None:
    """One row of a buffer, whose elements follow each other, is what a processor loads or stores."""
    b, adaptor, (along, mask) = VectorBuilder(rewriter), adaptor_of(op), plain_transfer(op)
    (base,), (value,), indices = adaptor["base"], adaptor["value"], adaptor["indices"]
    if not is_memref(base) or along != [rank_of(base) - 1] or (strides_of(base) or [None])[-1] != 1:
        raise NoMatch("it does not move one contiguous row of a buffer")
    if mask is None:
        new = vector.LoadOp(base, indices, value.type) if op.results else vector.StoreOp(value, base, indices)  # pyright: ignore
    elif op.results:
        operands = [base, *indices, mask, b.broadcast(adaptor["padding"][0], shape_of(value))]
        new = op_type("vector.maskedload").create(operands=operands, result_types=[value.type])
    else:
        new = op_type("vector.maskedstore").create(operands=[base, *indices, mask, value])
    rewriter.replace(op, new)
