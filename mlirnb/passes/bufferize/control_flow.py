"""Loops and conditions that pass tensors in and out of their regions."""

from collections.abc import Collection, Mapping
from typing import Any

from xdsl.dialects import affine, scf
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.ownership import MATERIALIZE
from mlirnb.analysis.sizes import sizes_of
from mlirnb.analysis.updates import (
    BRANCHING,
    is_made_anew,
    is_updated_by_loop,
    only_tests,
    updated_by_branches,
)
from mlirnb.ir.declaring import DECLARATIONS, adaptor_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import element_of, is_static, is_tensor, is_unranked, shape_of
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


def lend(b: Bufferizer, block: Block, buffer: SSAValue, *, writable: bool = True) -> SSAValue:
    """The tensor that `buffer` holds as `block` starts. If it is `writable`, the block may update it in place."""
    b.rewriter.insertion_point = InsertPoint.at_start(block)
    return b.as_tensor(buffer, writable=writable)


def hand_back(b: Bufferizer, tensor: SSAValue, buffer: SSAValue) -> None:
    """Says that `tensor` must end up in `buffer`. That costs nothing if its updates turn out to be in place."""
    b.insert(op_type(MATERIALIZE).create(operands=[tensor, buffer], properties={"writable": UnitAttr()}))


def _set_aside(b: Bufferizer, tensor: SSAValue) -> SSAValue:
    return b.insert(
        DECLARATIONS["bufferization.alloc_tensor"].create([[], [tensor], []], [tensor.type], {})
    ).tensor


def _yield_in_place(
    b: Bufferizer, block: Block, buffers: Mapping[int, SSAValue], replaced: Collection[int] = ()
) -> None:
    """What is `replaced`, and not updated, may lie in another of the buffers. It is copied before any is written."""
    terminator = block.last_op
    assert terminator is not None
    b.rewriter.insertion_point = InsertPoint.before(terminator)
    final = {position: terminator.operands[position] for position in buffers}
    for position in replaced:
        if len(buffers) > 1 and not is_made_anew(final[position], block):
            final[position] = _set_aside(b, final[position])
    for position, buffer in buffers.items():
        hand_back(b, final[position], buffer)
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


def _buffers_of_loop(b: Bufferizer) -> dict[int, SSAValue]:
    """Gives each tensor that the loop carries one buffer, which its regions read and its body updates."""
    op, body = b.op, b.op.regions[-1].block
    if not (tensors := list(filter(is_tensor, op.results))):
        raise NoMatch("it carries no tensor")
    from_the_end = {x.index: x.index - len(op.results) for x in tensors}
    replaced = [x for x in tensors if is_unranked(x) or not is_updated_by_loop(op, x.index)]
    for x in replaced:
        *_, terminator = body.ops
        start, got, given = (
            values[from_the_end[x.index]] for values in (op.operands, body.args, terminator.operands)
        )
        if is_unranked(x) or sizes_of(given) not in (sizes_of(start), sizes_of(got)):
            raise NoMatch(f"what it yields for {name_of(x)} may have other sizes than the tensor that it got")
    buffers = {position: b.write(op.operands[back]) for position, back in from_the_end.items()}
    for block in (region.block for region in op.regions):
        for position, argument in reversed([(x.index, block.args[from_the_end[x.index]]) for x in tensors]):
            b.rewriter.replace_all_uses_with(
                argument, lend(b, block, buffers[position], writable=block is body)
            )
            b.rewriter.erase_block_argument(argument)
    _yield_in_place(b, body, buffers, [x.index for x in replaced])
    return buffers


@pattern
def update_in_loop(op: scf.ForOp | affine.ForOp, rewriter: Rewriter) -> None:
    """Each iteration passes on a tensor of the sizes that it got. So one buffer serves them all, and is not carried.

    It is the first tensor's own if nothing else needs that, and otherwise a copy, made once. An iteration that
    updates the tensor works in that buffer, and one that makes a new tensor copies it there.
    """
    b = Bufferizer(op, rewriter)
    *bounds, initial = (group for name, group in adaptor_of(op).items() if name != "res")
    buffers, carried = _buffers_of_loop(b), [x for x in initial if not is_tensor(x)]
    body = rewriter.move_region_contents_to_new_regions(op.body)
    loop = DECLARATIONS[op.name].create(
        [*bounds, carried], [x.type for x in carried], op.properties, attributes=op.attributes, regions=[body]
    )
    _replace_in_place(b, loop, buffers)


@pattern
def update_in_while(op: scf.WhileOp, rewriter: Rewriter) -> None:
    """As in a `for` loop, one buffer serves every iteration. The test only reads it."""
    if not only_tests(op):
        raise NoMatch("its first region passes on other values than it got")
    b, (*_, condition) = Bufferizer(op, rewriter), op.before_region.ops
    buffers, carried = _buffers_of_loop(b), [x for x in op.operands if not is_tensor(x)]
    passed, condition.operands = condition.operands[:], [x for x in condition.operands if not is_tensor(x)]
    rewriter.notify_op_modified(condition)
    for bridge in (x.owner for x in passed if x.first_use is None):
        rewriter.erase(bridge)  # pyright: ignore
    regions = [rewriter.move_region_contents_to_new_regions(region) for region in op.regions]
    types = [x.type for x in carried]
    _replace_in_place(
        b, op.create(operands=carried, result_types=types, attributes=op.attributes, regions=regions), buffers
    )


def _is_in_loop(op: Operation) -> bool:
    holder = op.parent_op()
    return holder is not None and (
        holder.name in ("scf.for", "scf.while", "affine.for") or _is_in_loop(holder)
    )


@pattern(on=list(BRANCHING))
def update_in_branches(op: Operation, rewriter: Rewriter) -> None:
    """All branches give an update of one tensor, which nothing needs afterwards. So they work in its buffer.

    Within a loop, any other result gets one new buffer for all branches, since a kernel cannot choose among buffers.
    """
    if not (tensors := list(filter(is_tensor, op.results))):
        raise NoMatch("it gives no tensor")
    found: dict[int, Any] = {x.index: updated_by_branches(op, x.index) for x in tensors}
    b = Bufferizer(op, rewriter, list(filter(None, found.values())))
    origins = {
        position: tensor
        for position, tensor in found.items()
        if list(found.values()).count(tensor) == 1
        and b.may_overwrite(tensor)
        and tensor.type == op.results[position].type
    }
    others = [x for x in tensors if x.index not in origins]
    if other := next((x for x in others if not is_static(x) or not _is_in_loop(op)), None):
        raise NoMatch(f"{name_of(other)} is no update of a tensor whose buffer is free to hold it")
    # The new buffers are handed back first.
    buffers = {x.index: b.allocate(shape_of(x), element_of(x)) for x in others}
    buffers |= {position: b.read(tensor) for position, tensor in origins.items()}
    for block in (region.block for region in op.regions):
        for position, tensor in origins.items():
            lent = lend(b, block, buffers[position])
            for use in [use for use in tensor.uses if block.is_ancestor(use.operation)]:
                rewriter.set_operand(use.operation, use.index, lent)
        _yield_in_place(b, block, buffers)
    new = op.create(
        operands=op.operands,
        result_types=[x.type for x in op.results if not is_tensor(x)],
        properties=op.properties,
        attributes=op.attributes,
        regions=[rewriter.move_region_contents_to_new_regions(region) for region in op.regions],
    )
    _replace_in_place(b, new, buffers)


PATTERNS = [update_in_loop, update_in_while, update_in_branches, pass_buffers_through_regions]
