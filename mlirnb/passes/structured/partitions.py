"""Whether slices that are taken from a tensor and put back cover all of it, each element once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from xdsl.dialects import affine, arith, scf, tensor
from xdsl.ir import BlockArgument, Operation, SSAValue, Use
from xdsl.ir.affine import AffineExpr

from mlirnb.dialects.scf import forall_ranges
from mlirnb.ir.affine_expressions import ONE, Constant, simplify, terms_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import rank_of
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.structured.slices import ZERO, Range, box_of, whole
from mlirnb.rewrite import NoMatch

INSERTS = ("tensor.insert_slice", "tensor.parallel_insert_slice")
EQUAL = arith.CMPI_COMPARISON_OPERATIONS.index("eq")


@dataclass(frozen=True)
class Partition:
    whole: SSAValue
    slices: list[tensor.ExtractSliceOp]
    entries: list[Use]
    """The uses of the whole through which it reaches the slices."""


Counting = tuple[AffineExpr, AffineExpr, AffineExpr]
"""A loop's start, stop and step."""


def partition_with(b: IndexBuilder, op: tensor.ExtractSliceOp) -> Partition:
    """The one that `op` is part of: as the tile of a loop nest, or as the first of two halves. Or `NoMatch`."""
    if rank_of(op.result) != rank_of(op.source):
        raise NoMatch(f"{name_of(op.result)} leaves out a dimension")
    return _tiles(b, op) if isinstance(op.source, BlockArgument) else _halves(b, op)


def _insert_matching(b: IndexBuilder, op: tensor.ExtractSliceOp) -> Use:
    """The use of the source by the op that puts this slice back."""
    for use in op.source.uses:
        if use.operation.name in INSERTS and use.index == 1 and box_of(b, use.operation) == box_of(b, op):
            return use
    raise NoMatch(f"{name_of(op.result)} is not put back into {name_of(op.source)}")


def _require_only_users(value: SSAValue, count: int) -> None:
    if value.uses.get_length() != count:
        raise NoMatch(f"{name_of(value)} has other uses than its tiles")


def _halves(b: IndexBuilder, first: tensor.ExtractSliceOp) -> Partition:
    entry = _insert_matching(b, first)
    updated = entry.operation.results[0]
    _require_only_users(updated, 2)
    second = next(
        (use.operation for use in updated.uses if isinstance(use.operation, tensor.ExtractSliceOp)), None
    )
    if second is not None and rank_of(second.result) == rank_of(updated) and _insert_matching(b, second):
        parts = zip(box_of(b, first), box_of(b, second), whole(b, first.source))
        match [(one, other, both) for one, other, both in parts if not one == other == both]:
            case [(one, other, both)] if (one, other) == (
                Range(ZERO, one.size),
                Range(one.size, simplify(both.size - one.size)),
            ):
                return Partition(first.source, [first, second], [entry, Use(first, 0)])
    raise NoMatch(f"{name_of(first.result)} and the next slice do not add up to {name_of(first.source)}")


def countings(b: IndexBuilder, loop: Operation) -> dict[AffineExpr, Counting]:
    """By induction variable."""
    ranges = [(loop.lb, loop.ub, loop.step)] if isinstance(loop, scf.ForOp) else forall_ranges(loop)
    bounds: Any = (tuple(map(b.expression, range_)) for range_ in ranges)
    return dict(zip(map(b.expression, loop.regions[0].block.args), bounds))


def _tiles(b: IndexBuilder, op: tensor.ExtractSliceOp) -> Partition:
    """Goes outwards through loops that do no more with the tensor than hand it down."""
    _require_only_users(op.source, 2)
    carried, updated, loops = op.source, _insert_matching(b, op).operation.results, {}
    while True:
        loop = carried.owner.parent_op()
        if (
            loop is None
            or loop.name not in ("scf.for", "scf.forall")
            or not isinstance(carried, BlockArgument)
        ):
            raise NoMatch(f"{name_of(op.source)} is not carried by a loop")
        position, terminator = carried.index - len(carried.block.args), carried.block.last_op
        if isinstance(loop, scf.ForOp) and terminator and (terminator.operands[position],) != tuple(updated):
            raise NoMatch(f"the loop does not pass on {name_of(carried)} with just this tile changed")
        loops |= countings(b, loop)
        carried, updated = loop.operands[position], [loop.results[position]]
        if not isinstance(carried, BlockArgument) or not carried.has_one_use() or not _is_carried(carried):
            break
    require_cover(b, op, carried, loops)
    return Partition(carried, [op], [Use(loop, len(loop.operands) + position)])


def require_cover(
    b: IndexBuilder, op: tensor.ExtractSliceOp, tiled: SSAValue, loops: dict[AffineExpr, Counting]
) -> None:
    """Raises `NoMatch` unless, in all iterations of `loops` together, `op` takes each element of `tiled` once."""
    for part, extent in zip(box_of(b, op), b.extents(tiled)):
        for equal in _equal_sizes(b, extent, op):
            ways = (_is_shared_out, _steps_through)
            if part == Range(ZERO, equal) or any(covers(b, part, equal, loops) for covers in ways):
                break
        else:
            raise NoMatch(f"the tiles are not known to cover {name_of(tiled)}")
    if any((start, stop, step) != (ZERO, ONE, ONE) for start, stop, step in loops.values()):
        raise NoMatch(f"a loop comes back to the same tile of {name_of(tiled)}, as a reduction does")


def _equal_sizes(b: IndexBuilder, size: AffineExpr, op: Operation) -> Iterator[AffineExpr]:
    """`size`, and then what assertions before the loop around `op` hold it to be."""
    yield size
    known, earlier = {size}, op.parent_op()
    while not isinstance(size, Constant) and earlier and (earlier := earlier.prev_op):
        test = earlier.operands[0].owner if earlier.name == "cf.assert" else None
        if isinstance(test, arith.CmpiOp) and test.predicate.value.data == EQUAL:
            sides = set(map(b.expression, test.operands))
            if not sides.isdisjoint(known):
                yield from sides - known
                known |= sides


def _candidates(b: IndexBuilder, least: AffineExpr) -> set[AffineExpr]:
    """What an `affine.min` chooses from."""
    value = b.value_behind(least)
    return set(b.results_of(value.owner) or ()) if value and isinstance(value.owner, affine.MinOp) else set()


def _is_product(b: IndexBuilder, product: AffineExpr, iv: AffineExpr, factor: AffineExpr) -> bool:
    if isinstance(factor, Constant):
        return product == simplify(iv * factor)
    value = b.value_behind(product)
    maker = value and value.owner
    return isinstance(maker, arith.MuliOp) and set(map(b.expression, maker.operands)) == {iv, factor}


def _is_shared_out(
    b: IndexBuilder, part: Range, extent: AffineExpr, loops: dict[AffineExpr, Counting]
) -> bool:
    """Whether the threads of one of `loops` get equal shares, as far as those last. That loop is struck off."""
    starts = _candidates(b, part.offset) - {extent}
    for iv, (first, threads, step) in loops.items():
        if (
            (first, step, part.stride) != (ZERO, ONE, ONE)
            or not isinstance(threads, Constant)
            or threads.value < 1
        ):
            continue
        share = simplify(extent.ceil_div(threads))
        is_as_long = _candidates(b, part.size) == {share, simplify(extent - part.offset)}
        if is_as_long and len(starts) == 1 and _is_product(b, next(iter(starts)), iv, share):
            del loops[iv]
            return True
    return False


def _is_carried(argument: BlockArgument) -> bool:
    return isinstance(argument.block.parent_op(), scf.ForOp)


def _steps_through(
    b: IndexBuilder, part: Range, extent: AffineExpr, loops: dict[AffineExpr, Counting]
) -> bool:
    """Whether one of `loops` takes `part` along a whole dimension, with no gap or overlap. That loop is struck off."""
    terms = terms_of(part.offset)
    if len(terms) != 1 or not terms.keys() <= loops.keys() or part.stride != ONE:
        return False
    ((iv, factor),) = terms.items()
    start, stop, step = loops[iv]
    if start != ZERO or factor < 1 or stop != simplify(extent.ceil_div(factor)):
        return False
    span = simplify(step * factor)
    if candidates := _candidates(b, part.size):
        fits = candidates == {span, simplify(extent - part.offset)}
    else:
        is_single = isinstance(span, Constant) and isinstance(extent, Constant) and span.value >= extent.value
        fits = part.size == (extent if is_single else span)
    if fits:
        del loops[iv]
    return fits
