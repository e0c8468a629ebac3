"""Keeping a vector in registers, where it would go through a tensor."""

from typing import Any

from xdsl.dialects import tensor
from xdsl.ir import Operation

from mlirnb.dialects import linalg
from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import element_of, is_tensor, shape_of
from mlirnb.passes.building.facts import is_at_most
from mlirnb.passes.structured.slices import box_of, erase_if_unused, whole
from mlirnb.passes.vectors.accesses import Access
from mlirnb.passes.vectors.building import VectorBuilder, is_poison
from mlirnb.passes.vectors.transfers import in_the_whole
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _on_a_tensor(b: VectorBuilder, op: Operation) -> Access:
    access = Access.of(b, op)
    if access is None or not is_tensor(access.base):
        raise NoMatch("it is no plain access to a tensor")
    return access


def _write_before(b: VectorBuilder, access: Access) -> Access:
    """The write that made its tensor, if that is of the very same elements."""
    maker = access.base.owner
    write = Access.of(b, maker) if isinstance(maker, Operation) else None
    if write is None or not write.is_write or not write.matches(access):
        raise NoMatch(f"{name_of(access.base)} does not come from a write of the same elements")
    return write


@pattern(on=["vector.transfer_read", "tensor.extract"])
def forward_written_value(op: Operation, rewriter: Rewriter) -> None:
    """This reads just what was written before. So use that value, which is still in registers."""
    b = VectorBuilder(rewriter)
    write, operands = _write_before(b, _on_a_tensor(b, op)), list(op.operands)
    rewriter.replace_with(op, write.value)
    erase_if_unused(rewriter, *operands)


@pattern(on=["vector.transfer_write", "tensor.insert"])
def skip_overwritten_write(op: Operation, rewriter: Rewriter) -> None:
    """The write before is of the same elements, so nothing of it is left. Start from the tensor that it wrote to."""
    b = VectorBuilder(rewriter)
    access = _on_a_tensor(b, op)
    rewriter.set_operand(op, 1, _write_before(b, access).base)
    erase_if_unused(rewriter, access.base)


@pattern(on=["vector.transfer_write"])
def write_to_empty(op: Operation, rewriter: Rewriter) -> None:
    """This overwrites a whole slice that is never put back. An empty tensor will do, and needs no copy."""
    b = VectorBuilder(rewriter)
    access = _on_a_tensor(b, op)
    if not isinstance(access.base.owner, tensor.ExtractSliceOp) or access.box != whole(b, access.base):
        raise NoMatch("it does not overwrite a whole slice")
    only_read = all(
        use.index == 0 and use.operation.name == "tensor.extract_slice" for use in op.results[0].uses
    )
    if not access.is_dense or not only_read or any(_is_updated(use.operation) for use in op.results[0].uses):
        raise NoMatch(f"{name_of(op.results[0])} may be updated in place")
    room = b.empty([b.evaluate(part.size) for part in access.box], element_of(access.base))
    rewriter.set_operand(op, 1, b.cast(room, access.base.type))
    erase_if_unused(rewriter, access.base)


def _is_updated(slice_: Operation) -> bool:
    users = (use.operation for use in slice_.results[0].uses)
    return not all(
        user.name == "vector.transfer_read" or isinstance(user, linalg.StructuredOp) for user in users
    )


@pattern(on=["vector.transfer_read"])
def read_past_the_slice(op: Any, rewriter: Rewriter) -> None:
    """The mask only keeps this read inside a slice, and the other lanes may hold anything. The tensor that the slice
    is from goes on, as a padded panel does. So read a whole vector from that."""
    b, adaptor, slice_ = VectorBuilder(rewriter), adaptor_of(op), op.operands[0].owner
    if (
        not adaptor["mask"]
        or not is_poison(adaptor["padding"][0])
        or not isinstance(slice_, tensor.ExtractSliceOp)
    ):
        raise NoMatch("it is no masked read of a slice that pads with poison")
    (start, along), box, shape = in_the_whole(b, op, slice_), box_of(b, slice_), shape_of(op.results[0])
    for d, extent in enumerate(b.extents(slice_.source)):
        lanes = shape[along.index(d)] if d in along else 1
        is_sliced_whole = box[d].size == Constant(lanes) and start[d] == box[d].offset
        if not is_sliced_whole and not (
            is_at_most(b, 0, start[d]) and is_at_most(b, start[d] + lanes, extent)
        ):
            raise NoMatch(f"a whole vector may not fit in {name_of(slice_.source)}")
    operands = list(op.operands)
    rewriter.replace_with(op, b.read(slice_.source, start, along, shape))
    erase_if_unused(rewriter, *operands)
