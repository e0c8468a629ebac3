"""`scf.forall`, whose iterations each insert a slice into the tensors that they share."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from xdsl.dialects import tensor
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.ownership import READS_NO_ELEMENT
from mlirnb.analysis.updates import origin_of, same_box
from mlirnb.dialects.common.subviews import mixed_lists
from mlirnb.dialects.scf import forall_ranges
from mlirnb.ir.affine_expressions import Constant, terms_of
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.layouts import overlaps_itself
from mlirnb.ir.types import DYNAMIC
from mlirnb.passes.bufferize.bridges import Bufferizer
from mlirnb.passes.bufferize.control_flow import hand_back, lend
from mlirnb.passes.bufferize.views import has_distinct_elements, subview
from mlirnb.passes.building import Builder
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.loops.foralls import forall_like, one_iteration
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _plainly_overlap(b: IndexBuilder, op: Operation, insertion: Operation) -> bool:
    """Whether linear offsets show that iterations may insert at the same place.

    MLIR leaves such elements undefined, so offsets that are beyond this test are taken to keep clear of each other.
    """
    body, moving = op.regions[0].block, {}
    for iv, bounds in zip(body.args, forall_ranges(op)):
        start, stop, step = (x.value if isinstance(x, Constant) else None for x in map(b.expression, bounds))
        trips = DYNAMIC if start is None or stop is None or not step else max(ceil((stop - start) / step), 0)
        if trips not in (0, 1):
            moving[b.expression(iv)] = trips, step
    told_apart = set()
    for offset, size, stride in zip(*mixed_lists(insertion)):
        terms = terms_of(b.expression(offset))
        for term in terms.keys() - moving.keys():
            value = b.value_behind(term) if isinstance(term, AffineDimExpr) else None
            if term.used_dims() and (value is None or op.is_ancestor(value.owner)):
                return False
        ivs = [iv for iv in moving if iv in terms]
        sizes = [*(moving[iv][0] for iv in ivs), size if isinstance(size, int) else 1]
        strides = [*(moving[iv][1] and moving[iv][1] * terms[iv] for iv in ivs), stride]
        told_apart.update(() if overlaps_itself(sizes, strides) else ivs)
    return len(told_apart) < len(moving)


def _is_own_slice(op: object, shared: SSAValue, insertion: Operation) -> bool:
    return isinstance(op, tensor.ExtractSliceOp) and op.source is shared and same_box(op, insertion)


def _insertion_into(b: IndexBuilder, op: Any, shared: SSAValue) -> Operation:
    """Raises `NoMatch` unless there is just one, and it can be made as soon as its iteration is done."""
    body = op.regions[0].block
    insertions = [x for x in body.last_op.regions[0].ops if x.operands[1] is shared]
    if len(insertions) != 1:
        raise NoMatch(f"an iteration inserts {len(insertions)} slices into {name_of(shared)}, and not one")
    (insertion,) = insertions
    if not has_distinct_elements(insertion) or _plainly_overlap(b, op, insertion):
        raise NoMatch(f"its iterations may insert into the same elements of {name_of(shared)}")
    maker = origin_of(insertion.operands[0], body).owner
    is_apart = _is_own_slice(maker, shared, insertion) or isinstance(maker, tensor.EmptyOp)
    if len(op.results) > 1 and not is_apart:
        raise NoMatch(f"what it inserts into {name_of(shared)} may lie in another of its results")
    return insertion


@pattern(on=["scf.forall"])
def update_in_parallel(op: Any, rewriter: Rewriter) -> None:
    """Each iteration updates its own slice of one buffer, so they may still run at once, and share no tensor.

    An iteration that looks beyond its slice sees the tensor that the loop started with.
    """
    body, adaptor = op.regions[0].block, adaptor_of(op)
    shared = body.args[len(body.args) - len(op.results) :]
    insertions = [_insertion_into(IndexBuilder(rewriter), op, argument) for argument in shared]
    b = Bufferizer(op, rewriter)
    for argument, initial, insertion in zip(shared, adaptor["outputs"], insertions):
        uses = (use for use in argument.uses if use.operation.name not in READS_NO_ELEMENT)
        others = [x for x in uses if not _is_own_slice(x.operation, argument, insertion)]
        for use in (use for use in others if use.operation is not insertion or use.index != 1):
            rewriter.set_operand(use.operation, use.index, initial)
    buffers = list(map(b.write, adaptor["outputs"]))
    for argument, buffer in zip(shared, buffers):
        rewriter.replace_all_uses_with(argument, lend(b, body, buffer))
        rewriter.erase_block_argument(argument)
    rewriter.insertion_point = InsertPoint.before(body.last_op)
    places = [subview(b, x, buffer, x.operands[0]) for x, buffer in zip(insertions, buffers)]
    for insertion, place in zip(insertions, places):
        lent = insertion.operands[1].owner
        hand_back(b, insertion.operands[0], place)
        rewriter.erase(insertion)
        if isinstance(lent, Operation) and lent.results[0].first_use is None:
            rewriter.erase(lent)
    rewriter.insertion_point = InsertPoint.before(op)
    region = rewriter.move_region_contents_to_new_regions(op.regions[0])
    b.insert(forall_like(op, forall_ranges(op), [], region))
    b.finish(*buffers)


@pattern(on=["scf.forall"])
def forall_to_loops(op: Operation, rewriter: Rewriter) -> None:
    """Run the iterations in turn. Each inserts its slices into what the one before has left."""
    b, initial = Builder(rewriter), adaptor_of(op)["outputs"]
    ranges = forall_ranges(op)

    def nest(ivs: list[SSAValue], so_far: Sequence[SSAValue]) -> Sequence[SSAValue]:
        depth = len(ivs)
        if depth == len(ranges):
            return one_iteration(b, op.regions[0].block, [*ivs, *initial], so_far)
        start, stop, step = ranges[depth]
        return b.for_loop(start, stop, step, lambda iv, *carried: nest([*ivs, iv.value], carried), so_far)

    rewriter.replace_with(op, *nest([], initial))


PATTERNS = [update_in_parallel, forall_to_loops]
