"""Turning an `scf.forall` into other loops, or into none."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import scf, tensor
from xdsl.ir import Block, Operation, Region, SSAValue

from mlirnb.dialects.scf import FORALL_RANGES, forall_ranges
from mlirnb.ir.declaring import DECLARATIONS, adaptor_of
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.names import copy_names
from mlirnb.ir.types import index
from mlirnb.passes.building import Builder
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.regions import moved_body
from mlirnb.passes.building.scalars import dynamic_sizes, static_shape
from mlirnb.passes.loops.trips import trips_between
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def one_iteration(
    b: Builder, body: Block, arguments: Sequence[SSAValue], so_far: Sequence[SSAValue]
) -> list[SSAValue]:
    """Of an `scf.forall`. Gives the tensors `so_far` with its slices inserted."""
    copies: dict[SSAValue, SSAValue] = dict(zip(body.args, arguments))
    *computing, in_parallel = body.ops
    for inner in computing:
        copy_names(inner, b.insert(inner.clone(copies)))
    updated: dict[SSAValue, SSAValue] = dict(zip(body.args[len(body.args) - len(so_far) :], so_far))
    for insertion in in_parallel.regions[0].ops:
        part, destination, *box = insertion.operands
        operands = [copies.get(part, part), updated[destination], *(copies.get(x, x) for x in box)]
        inserted = tensor.InsertSliceOp.create(
            operands=operands, result_types=[destination.type], properties=insertion.properties
        )
        updated[destination] = b.insert(b.rewriter.derive(inserted, insertion)).result
    return list(updated.values())


@pattern(on=["scf.forall"])
def forall_to_for(op: Any, rewriter: Rewriter) -> list[Operation]:
    """Run the iterations in turn, in an `scf.for` for each induction variable.

    Each inserts its slices into what the one before has left.
    """
    b, ranges, body = Builder(rewriter), forall_ranges(op), op.regions[0].block
    blocks: list[Any] = []

    def nest(ivs: list[SSAValue], shared: Sequence[SSAValue]) -> Sequence[SSAValue]:
        if len(ivs) == len(ranges):
            blocks.extend(iv.owner for iv in ivs)
            return one_iteration(b, body, [*ivs, *shared], shared)
        start, stop, step = ranges[len(ivs)]
        name = body.args[len(ivs)].name_hint or "i"
        return b.for_loop(
            start,
            stop,
            step,
            lambda iv, *carried: nest([*ivs, iv.value], carried),
            shared,
            name,
            independent=True,
        )

    rewriter.replace_with(op, *nest([], adaptor_of(op)["outputs"]))
    return [block.parent_op() for block in blocks]


def as_parallel(op: Any, rewriter: Rewriter) -> Operation:
    """An `scf.parallel` to replace it with, which takes its body."""
    if op.results:
        raise NoMatch("it assembles tensors, so it must be bufferized first")
    # scf.parallel needs an induction variable, so it may get a loop of one iteration.
    lower, upper, steps = map(Builder(rewriter).indices, zip(*forall_ranges(op) or [(0, 1, 1)]))
    body = moved_body(rewriter, op.regions[0], scf.ReduceOp)
    if not body.block.args:
        body.block.insert_arg(index, 0)
    return scf.ParallelOp(lower, upper, steps, body)


@pattern(on=["scf.forall"])
def forall_to_parallel(op: Any, rewriter: Rewriter) -> Operation:
    """With no tensors to assemble, this is an `scf.parallel`. It keeps its mapping to processors."""
    parallel = as_parallel(op, rewriter)
    if "mapping" in op.properties:
        parallel.attributes["mapping"] = op.properties["mapping"]
    rewriter.replace(op, parallel)
    return parallel


def forall_like(
    op: Any, ranges: Sequence[Sequence[Any]], outputs: Sequence[SSAValue], body: Region
) -> Operation:
    """A new `scf.forall` with the attributes of `op`."""
    lists = [[range_[position] for range_ in ranges] for position in range(3)]
    static = {
        name: integer_array(static_shape(entries)) for name, entries in zip(FORALL_RANGES.values(), lists)
    }
    return DECLARATIONS[op.name].create(
        [*map(dynamic_sizes, lists), outputs],
        [output.type for output in outputs],
        op.properties | static,
        attributes=op.attributes,
        regions=[body],
    )


@pattern(on=["scf.forall"])
def drop_single_iterations(op: Any, rewriter: Rewriter) -> None:
    """An induction variable that takes one value is that value. If all are such, the loop is its body."""
    b, ranges, body = IndexBuilder(rewriter), forall_ranges(op), op.regions[0].block
    trips = [trips_between(*map(b.expression, range_)) for range_ in ranges]
    if "mapping" in op.properties:
        raise NoMatch("its induction variables are mapped to processors")
    if trips and {0, 1}.isdisjoint(trips):
        raise NoMatch("each induction variable may take more than one value")
    outputs = adaptor_of(op)["outputs"]
    if 0 in trips:
        rewriter.replace_with(op, *outputs)
    elif set(trips) <= {1}:
        starts = b.indices([start for start, _, _ in ranges])
        rewriter.replace_with(op, *one_iteration(b, body, [*starts, *outputs], outputs))
    else:
        for iv, (start, _, _), count in zip(body.args, ranges, trips):
            if count == 1:
                rewriter.replace_all_uses_with(iv, b.term(start).value)
                rewriter.erase_block_argument(iv)
        kept = [range_ for range_, count in zip(ranges, trips) if count != 1]
        region = rewriter.move_region_contents_to_new_regions(op.regions[0])
        rewriter.replace(op, forall_like(op, kept, outputs, region))
