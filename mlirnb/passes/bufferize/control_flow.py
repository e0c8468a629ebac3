"""Loops and conditions that pass tensors in and out of their regions."""

from collections.abc import Mapping
from typing import Any

from xdsl.dialects import affine, scf
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.ownership import MATERIALIZE
from mlirnb.analysis.updates import is_updated_by_loop, updated_by_branches
from mlirnb.ir.declaring import DECLARATIONS, adaptor_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import is_tensor, is_unranked
from mlirnb.passes.bufferize.bridges import Bufferizer, buffer_type, to_buffer
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _pass_buffers(b: Bufferizer, op: Operation, *, owned: bool) -> list[SSAValue]:
    """The op's operands, with a buffer made just before it for each tensor."""
    point = InsertPoint.before(op)
    return [
        b.rewriter.insert(to_buffer(x, read_only=not owned), point).memref if is_tensor(x) else x
        for x in op.operands
    ]


def _convert_block(b: Bufferizer, block: Block, *, owned: bool) -> None:
    for argument in filter(is_tensor, block.args):
        buffer = b.rewriter.insert_block_argument(block, argument.index, buffer_type(argument))
        buffer.name_hint = "carried"
        b.rewriter.insertion_point = InsertPoint.at_start(block)
        b.rewriter.replace_all_uses_with(argument, b.as_tensor(buffer, writable=owned))
        b.rewriter.erase_block_argument(argument)
    assert block.last_op is not None
    block.last_op.operands = _pass_buffers(b, block.last_op, owned=owned)
    b.rewriter.notify_op_modified(block.last_op)


@pattern(
    on=["scf.if", "scf.for", "scf.while", "scf.execute_region", "scf.index_switch", "affine.for", "affine.if"]
)
def pass_buffers_through_regions(op: Operation, rewriter: Rewriter) -> None:
    """Buffers go in and out of the regions instead of tensors.

    A `for` loop owns the buffers that it carries, so that its body can update them in place.
    """
    if not any(map(is_tensor, (*op.operands, *op.results))):
        raise NoMatch("it passes no tensor in or out")
    b, owned = Bufferizer(op, rewriter), op.name in ("scf.for", "affine.for")
    for block in [block for region in op.regions for block in region.blocks]:
        _convert_block(b, block, owned=owned)
    rewriter.insertion_point = InsertPoint.before(op)
    converted = op.create(
        operands=_pass_buffers(b, op, owned=owned),
        result_types=[buffer_type(result) if is_tensor(result) else result.type for result in op.results],
        properties=op.properties,
        attributes=op.attributes,
        regions=[rewriter.move_region_contents_to_new_regions(region) for region in op.regions],
    )
    pairs = zip(op.results, b.insert(converted).results)
    b.replace([b.as_tensor(new, writable=owned) if is_tensor(old) else new for old, new in pairs])


def lend(b: Bufferizer, block: Block, buffer: SSAValue) -> SSAValue:
    """The tensor that `buffer` holds as `block` starts. The block may update it in place."""
    b.rewriter.insertion_point = InsertPoint.at_start(block)
    return b.as_tensor(buffer, writable=True)


def hand_back(b: Bufferizer, tensor: SSAValue, buffer: SSAValue) -> None:
    """Says that `tensor` must end up in `buffer`. That costs nothing if its updates turn out to be in place."""
    b.insert(op_type(MATERIALIZE).create(operands=[tensor, buffer], properties={"writable": UnitAttr()}))


def _yield_in_place(b: Bufferizer, block: Block, buffers: Mapping[int, SSAValue]) -> None:
    terminator = block.last_op
    assert terminator is not None
    b.rewriter.insertion_point = InsertPoint.before(terminator)
    for position, buffer in buffers.items():
        hand_back(b, terminator.operands[position], buffer)
    terminator.operands = [x for position, x in enumerate(terminator.operands) if position not in buffers]
    b.rewriter.notify_op_modified(terminator)


def _replace_in_place(b: Bufferizer, new: Operation, buffers: Mapping[int, SSAValue]) -> None:
    b.rewriter.insertion_point = InsertPoint.before(b.op)
    others = iter(b.insert(new).results)
    b.replace(
        [
            b.as_tensor(buffers[x.index], writable=True) if x.index in buffers else next(others)
            for x in b.op.results
        ]
    )


@pattern
def update_in_loop(op: scf.ForOp | affine.ForOp, rewriter: Rewriter) -> None:
    """Each iteration passes on an update of the tensor that it got. So one buffer serves them all, and is not carried.

    It is the first tensor's own if nothing else needs that, and otherwise a copy, made once.
    """
    if not (tensors := list(filter(is_tensor, op.results))):
        raise NoMatch("it carries no tensor")
    if other := next((x for x in tensors if is_unranked(x) or not is_updated_by_loop(op, x.index)), None):
        raise NoMatch(f"what it yields for {name_of(other)} is no update of the tensor that it got")
    b, block = Bufferizer(op, rewriter), op.body.block
    *bounds, initial = (group for name, group in adaptor_of(op).items() if name != "res")
    buffers = {x.index: b.write(initial[x.index]) for x in tensors}
    for position, buffer in reversed(buffers.items()):
        rewriter.replace_all_uses_with(block.args[1 + position], lend(b, block, buffer))
        rewriter.erase_block_argument(block.args[1 + position])
    _yield_in_place(b, block, buffers)
    carried, body = (
        [x for x in initial if not is_tensor(x)],
        rewriter.move_region_contents_to_new_regions(op.body),
    )
    loop = DECLARATIONS[op.name].create(
        [*bounds, carried], [x.type for x in carried], op.properties, attributes=op.attributes, regions=[body]
    )
    _replace_in_place(b, loop, buffers)


@pattern
def update_in_branches(op: scf.IfOp, rewriter: Rewriter) -> None:
    """Both branches give an update of one tensor, which nothing needs afterwards. So they work in its buffer."""
    origins: dict[int, Any] = {x.index: updated_by_branches(op, x.index) for x in op.results if is_tensor(x)}
    if not origins or len(set(origins.values()) - {None}) < len(origins):
        raise NoMatch("its results are not each an update of a tensor of their own")
    b = Bufferizer(op, rewriter, list(origins.values()))
    for position, tensor in origins.items():
        if not b.may_overwrite(tensor) or tensor.type != op.results[position].type:
            raise NoMatch(f"the buffer of {name_of(tensor)} is not free to hold the result")
    buffers = {position: b.read(tensor) for position, tensor in origins.items()}
    for block in (region.block for region in op.regions):
        for position, tensor in origins.items():
            lent = lend(b, block, buffers[position])
            for use in [use for use in tensor.uses if block.is_ancestor(use.operation)]:
                rewriter.set_operand(use.operation, use.index, lent)
        _yield_in_place(b, block, buffers)
    regions = [rewriter.move_region_contents_to_new_regions(region) for region in op.regions]
    types = [x.type for x in op.results if not is_tensor(x)]
    new = op.create(operands=op.operands, result_types=types, attributes=op.attributes, regions=regions)
    _replace_in_place(b, new, buffers)


PATTERNS = [update_in_loop, update_in_branches, pass_buffers_through_regions]
