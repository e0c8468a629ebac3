"""Computing a tensor where it is going to be put, so that bufferization finds nothing to allocate or copy."""

from typing import Any

from xdsl.dialects import tensor
from xdsl.ir import Block, OpResult, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.ownership import MATERIALIZE
from mlirnb.analysis.updates import updated
from mlirnb.dialects.common.subviews import LISTS
from mlirnb.ir.declaring import DECLARATIONS, adaptor_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import is_tensor
from mlirnb.passes.building import Builder
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _first_update(value: SSAValue, block: Block) -> tuple[OpResult, SSAValue]:
    """The first of the updates in `block` that lead to `value`, and the empty tensor that it starts from."""
    link = value
    while isinstance(link, OpResult) and link.op.parent is block and (earlier := updated(link)):
        if isinstance(earlier.owner, tensor.EmptyOp):
            return link, earlier
        link = earlier
    raise NoMatch(f"{name_of(value)} is no update of a tensor.empty, made in this block")


@pattern(on=["tensor.insert_slice", "tensor.parallel_insert_slice", MATERIALIZE])
def eliminate_empty_tensor(op: Any, rewriter: Rewriter) -> None:
    """What is inserted here was computed into an empty tensor. Start from its place in the destination instead."""
    source, destination, *place = op.operands
    if not is_tensor(destination):
        raise NoMatch(f"{name_of(destination)} is no tensor")
    first, empty = _first_update(source, (op.parent_op() if "parallel" in op.name else op).parent)
    for value in (destination, *place):
        if isinstance(value, OpResult) and not rewriter.is_visible(value, first.op):
            raise NoMatch(f"{name_of(value)} is not yet known where {name_of(first)} is computed")
    uses = [use for use in empty.uses if first.op.is_ancestor(use.operation)]
    own_operand = len(first.op.operands) - len(first.op.results) + first.index
    uses = [use for use in uses if use.operation is first.op and use.index == own_operand] or uses
    rewriter.insertion_point, b = InsertPoint.before(first.op), Builder(rewriter)
    if op.name != MATERIALIZE:
        operands = [[destination], *(adaptor_of(op)[name] for name in LISTS)]
        lists = {f"static_{name}": op.properties[f"static_{name}"] for name in LISTS}
        slice_ = DECLARATIONS["tensor.extract_slice"].create(operands, [source.type], lists)
        destination = b.insert(slice_, "slice").results[0]
    start = b.cast(destination, empty.type)
    for use in uses:
        rewriter.set_operand(use.operation, use.index, start)
    if empty.first_use is None and isinstance(empty.owner, tensor.EmptyOp):
        rewriter.erase(empty.owner)
