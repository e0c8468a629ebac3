"""The ops of a script that fuse producers into loops. They choose among the patterns, by how a result is used."""

from collections.abc import Iterator

from xdsl.dialects import tensor
from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue, Use

from mlirnb.analysis.destinations import destination_of
from mlirnb.dialects import linalg
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.locations import describe
from mlirnb.ir.types import is_tensor, shape_of
from mlirnb.passes.structured.fusing import fuse_into_destination, fuse_into_loop
from mlirnb.passes.structured.parallel_tiling import tile_using_forall
from mlirnb.passes.structured.producers import copy_into_loop, fuse_pad_into_loop, yield_slices
from mlirnb.passes.structured.tiling import tile_using_for
from mlirnb.passes.transform.calls import Call, as_list
from mlirnb.passes.transform.matching import is_tileable
from mlirnb.passes.transform.registry import Results, transform, transform_each
from mlirnb.passes.transform.structured import require_loops, require_structured
from mlirnb.rewrite import NoMatch

SLICE_FUSIONS = {linalg.StructuredOp: fuse_into_loop, tensor.PadOp: fuse_pad_into_loop}


def _uses_in(loop: Operation, producer: Operation) -> list[Use]:
    """Slices come first, and the loop's own operands last."""
    uses = [use for result in producer.results for use in result.uses if loop.is_ancestor(use.operation)]
    return sorted(
        uses, key=lambda use: (use.operation is loop, not isinstance(use.operation, tensor.ExtractSliceOp))
    )


def _slices_of_carried(use: Use) -> Iterator[Operation]:
    """For a loop's operand, the slices of what the loop, or those in it, carry in its place."""
    loop = use.operation
    if loop.name in ("scf.for", "scf.forall") and use.index >= len(loop.operands) - len(loop.results):
        for inner in loop.regions[0].block.args[use.index - len(loop.operands)].uses:
            if isinstance(inner.operation, tensor.ExtractSliceOp):
                yield inner.operation
            yield from _slices_of_carried(inner)


def _fuse_use(call: Call, producer: Operation, use: Use, loop: Operation) -> list[Operation]:
    user = use.operation
    if user is loop:
        if not (slice_ := next(_slices_of_carried(use), None)):
            raise NoMatch("the loop starts from its result, and takes no slice of that")
        return call.apply(fuse_into_destination, slice_)
    fusion = next((fusion for kind, fusion in SLICE_FUSIONS.items() if isinstance(producer, kind)), None)
    if fusion and isinstance(user, tensor.ExtractSliceOp):
        if isinstance(producer, linalg.GenericOp) and user.parent_op() is loop:
            call.steps.attempt(yield_slices, user)  # MLIR does this for no other op.
        if fused := call.steps.attempt(fusion, user):
            return [fused]
    return [call.apply(copy_into_loop, producer, user=user)]


@transform("structured.fuse_into_containing_op")
def fuse_into_containing_op(call: Call) -> Results:
    """Computes each producer inside the loop: the slice that is used there, or else all of it. Gives the new ops
    and the loop."""
    remaining, fused = list(call.payload(0)), []
    if not remaining:
        return [None, call.payload(1)]
    done: set[Operation] = set()
    while remaining := list(filter(call.steps.exists, remaining)):
        loop = call.single(1)
        if not (found := next(((op, uses[0]) for op in remaining if (uses := _uses_in(loop, op))), None)):
            break
        producer, use = found
        call.turn_to(producer)
        fused += _fuse_use(call, producer, use, loop)
        done.add(producer)
    for producer in remaining:
        # A fused op gets a small empty tensor of its own, so the large one is no longer used in the loop.
        if producer not in done and not isinstance(producer, tensor.EmptyOp):
            call.turn_to(producer)
            raise NoMatch(f"nothing in the {describe(call.single(1))} uses it")
    return [fused, call.payload(1)]


def _started_from(value: SSAValue, loops: list[Operation]) -> SSAValue:
    """For what these loops carry, the tensor that the outermost starts with."""
    while (
        isinstance(value, BlockArgument)
        and value.block.parent_op() in loops
        and (start := destination_of(value))
    ):
        value = start
    return value


def _fuse_operand(call: Call, op: Operation, position: int, loops: list[Operation]) -> list[Operation]:
    """The new ops. A producer that cannot be fused stays where it is."""
    value = op.operands[position]
    slice_ = value.owner if isinstance(value.owner, tensor.ExtractSliceOp) else None
    is_sliced_here = slice_ is not None and loops[0].is_ancestor(slice_)
    source = slice_.source if slice_ and is_sliced_here else value
    whole = _started_from(source, loops)
    while call.option("apply_cleanup") and is_sliced_here and isinstance(whole.owner, tensor.ExtractSliceOp):
        whole = whole.owner.source
    if not isinstance(whole, OpResult) or not is_tileable(whole.op) or loops[0].is_ancestor(whole.op):
        return []
    if slice_ and is_sliced_here:
        fusion = fuse_pad_into_loop if isinstance(whole.op, tensor.PadOp) else fuse_into_loop
        return as_list(
            call.steps.attempt(fuse_into_destination if isinstance(source, BlockArgument) else fusion, slice_)
        )
    is_needed_whole = value is whole and is_tensor(value) and shape_of(value)
    return as_list(call.steps.attempt(copy_into_loop, whole.op, user=op)) if is_needed_whole else []


@transform_each("structured.fuse")
def tile_and_fuse(call: Call, target: Operation) -> Results:
    """Tiles, and fuses the op's producers into the loops, and then theirs. Gives the op on a tile, and each loop."""
    adaptor = adaptor_of(call.op)
    sizes = call.sizes("static_tile_sizes", adaptor["tile_sizes"])
    order = call.sizes("static_tile_interchange", adaptor["tile_interchange"])
    require_structured(call, target)
    while sizes and not sizes[-1]:
        sizes.pop()  # Here MLIR allows zeros for loops that the op lacks.
    tiling = tile_using_forall if call.option("use_forall") else tile_using_for
    if tiling is tile_using_for:
        require_loops(call, sizes)
    tiled = call.apply(tiling, target, sizes=sizes, order=order, like_mlir=True)
    pending = [tiled.op] if tiled.loops else []
    while pending:
        op = pending.pop(0)
        for position in range(len(op.operands)):
            pending += _fuse_operand(call, op, position, tiled.loops)
    return [tiled.op, *tiled.loops]
