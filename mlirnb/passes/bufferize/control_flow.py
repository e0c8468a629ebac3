"""Loops and conditions that pass tensors in and out of their regions."""

from collections.abc import Sequence

from xdsl.dialects import tensor
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.dialects.scf import FORALL_RANGES
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.elements import mixed
from mlirnb.ir.names import copy_names
from mlirnb.ir.types import is_tensor
from mlirnb.passes.bufferize.bridges import Bufferizer, buffer_type, to_buffer
from mlirnb.passes.building import Builder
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


def _one_iteration(
    b: Builder, body: Block, ivs: Sequence[SSAValue], shared: Sequence[SSAValue]
) -> list[SSAValue]:
    """Of an `scf.forall`. Gives the `shared` tensors with its slices inserted."""
    copies: dict[SSAValue, SSAValue] = dict(zip(body.args, [*ivs, *shared]))
    *computing, in_parallel = body.ops
    for inner in computing:
        copy_names(inner, b.insert(inner.clone(copies)))
    for insertion in in_parallel.regions[0].ops:
        destination = insertion.operands[1]
        operands = [copies.get(operand, operand) for operand in insertion.operands]
        inserted = tensor.InsertSliceOp.create(
            operands=operands, result_types=[destination.type], properties=insertion.properties
        )
        copies[destination] = b.insert(b.rewriter.derive(inserted, insertion)).result
    return [copies[argument] for argument in body.args[len(ivs) :]]


@pattern(on=["scf.forall"])
def forall_to_loops(op: Operation, rewriter: Rewriter) -> None:
    """Run the iterations in turn. Each inserts its slices into what the one before has left."""
    b, adaptor = Builder(rewriter), adaptor_of(op)
    starts, stops, steps = (mixed(op, name, adaptor[slot]) for slot, name in FORALL_RANGES.items())

    def nest(ivs: list[SSAValue], shared: Sequence[SSAValue]) -> Sequence[SSAValue]:
        depth = len(ivs)
        if depth == len(starts):
            return _one_iteration(b, op.regions[0].block, ivs, shared)
        return b.for_loop(
            starts[depth],
            stops[depth],
            steps[depth],
            lambda iv, *carried: nest([*ivs, iv.value], carried),
            shared,
        )

    rewriter.replace_with(op, *nest([], adaptor["outputs"]))


PATTERNS = [pass_buffers_through_regions, forall_to_loops]
