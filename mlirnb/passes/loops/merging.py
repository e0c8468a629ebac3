"""Two ways to make one loop of several: of a perfect nest, and of two loops over the same range."""

from collections.abc import Sequence
from functools import reduce
from operator import mul
from typing import Any

from xdsl.dialects import scf
from xdsl.ir import Block, Operation, Region, SSAValue

from mlirnb.analysis.effects import is_pure
from mlirnb.dialects.scf import forall_ranges
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import copy_names, op_name
from mlirnb.ir.types import index
from mlirnb.passes.building import Size
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.scalars import INDEPENDENT
from mlirnb.passes.loops.foralls import forall_like
from mlirnb.passes.loops.trips import require_signed
from mlirnb.passes.structured.slices import ZERO
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _perfect_nest(op: scf.ForOp) -> list[scf.ForOp]:
    """Loops that hold only the next, hand it what they carry, and have ranges that are known before them all."""
    nest = [op]
    while True:
        block = nest[-1].body.block
        inner, terminator = block.first_op, block.last_op
        if not isinstance(inner, scf.ForOp) or terminator is None or inner.next_op is not terminator:
            return nest
        carried = list(block.args[1:])
        passes_on = list(inner.iter_args) == carried and list(terminator.operands) == list(inner.results)
        is_rectangular = not any(op.is_ancestor(x.owner) for x in inner.operands[:3])
        if not (passes_on and is_rectangular and all(x.has_one_use() for x in carried)):
            return nest
        nest.append(inner)


@pattern
def coalesce(op: scf.ForOp, rewriter: Rewriter) -> Operation:
    """One loop counts all iterations of a nest. Quotients and remainders give the old induction variables back."""
    b, nest = IndexBuilder(rewriter), _perfect_nest(op)
    if len(nest) < 2:
        raise NoMatch("it does not hold just one other loop, of a range that is known before it")
    for loop in nest:
        require_signed(loop)
        if loop.step.type != index or constant_int(loop.step) is None:
            raise NoMatch(f"the step {name_of(loop.step)} is no constant index")
    ranges = [[b.expression(x) for x in loop.operands[:3]] for loop in nest]
    trips = [
        b.evaluate((stop - start).ceil_div(step), ZERO, choose="affine.max") for start, stop, step in ranges
    ]

    def body(number: Size, *carried: SSAValue) -> list[SSAValue]:
        copies: dict[SSAValue, SSAValue] = {}
        for loop, (start, _, step), count in reversed(list(zip(nest, ranges, trips))):
            own, number = (number, None) if loop is op else (number % count, number // count)
            copies[loop.body.block.args[0]] = b.term(b.evaluate(start + b.expression(own) * step)).value
        return _copy(b, nest[-1].body.block, copies | dict(zip(nest[-1].body.block.args[1:], carried)))[0]

    is_independent = all(INDEPENDENT in loop.attributes for loop in nest)
    results = b.for_loop(0, reduce(mul, trips), 1, body, op.iter_args, independent=is_independent)
    merged: Any = op.prev_op
    rewriter.replace_with(op, *results)
    return merged


def _copy(
    b: IndexBuilder, block: Block, copies: dict[SSAValue, SSAValue]
) -> tuple[list[SSAValue], list[Operation]]:
    """Emits a loop's body. Gives what it yields, and for an `scf.forall`, copies of its insertions."""
    *ops, terminator = block.ops
    for op in ops:
        copy_names(op, b.insert(op.clone(copies)))
    insertions = [op.clone(copies) for region in terminator.regions for op in region.ops]
    return [copies.get(value, value) for value in terminator.operands], insertions


def _ranges(b: IndexBuilder, op: Any) -> list[list[Any]]:
    ranges = [op.operands[:3]] if isinstance(op, scf.ForOp) else forall_ranges(op)
    return [list(map(b.expression, range_)) for range_ in ranges]


def _place_for(op: Operation, sibling: Operation, rewriter: Rewriter) -> Operation:
    """The one of the two whose place the merged loop can take."""
    first, second = (op, sibling) if rewriter.precedes(op, sibling) else (sibling, op)
    block: Any = op.parent
    users = [block.find_ancestor_op_in_block(use.operation) for x in first.results for use in x.uses]
    if all(user is None or rewriter.precedes(second, user) for user in users):
        return second
    makers = [x.owner for inner in second.walk() for x in inner.operands if isinstance(x.owner, Operation)]
    if all(maker.parent is not block or rewriter.precedes(maker, first) for maker in makers):
        return first
    raise NoMatch("the later loop needs a result of the earlier one, or what is made after that is used")


def _require_siblings(b: IndexBuilder, op: Operation, sibling: Operation) -> None:
    if sibling is op or sibling.name != op.name or sibling.parent is not op.parent:
        raise NoMatch(f"the {op_name(sibling)} is not another {op.name} in the same block")
    same_types = op.regions[0].block.arg_types[:1] == sibling.regions[0].block.arg_types[:1]
    same_options = all(op.properties.get(x) == sibling.properties.get(x) for x in ("mapping", "unsignedCmp"))
    if _ranges(b, op) != _ranges(b, sibling) or not same_types or not same_options:
        raise NoMatch("the two loops are not known to have the same range")
    if not (is_pure(op) and is_pure(sibling)):
        raise NoMatch(
            "a loop touches memory or has another effect, so the order of the iterations may matter"
        )


@pattern(on=["scf.for", "scf.forall"])
def fuse_sibling(op: Any, rewriter: Rewriter, *, sibling: Any) -> Operation:
    """Two loops have the same range, and neither needs the other. So one loop can run both bodies."""
    b, loops = IndexBuilder(rewriter), (op, sibling)
    _require_siblings(b, op, sibling)
    place, count = _place_for(op, sibling, rewriter), len(_ranges(b, op))
    initial = [x for loop in loops for x in loop.operands[len(loop.operands) - len(loop.results) :]]
    body = Block(arg_types=[*op.regions[0].block.arg_types[:count], *(x.type for x in initial)])
    carried, yielded, insertions = iter(body.args[count:]), list[SSAValue](), list[Operation]()
    with b.inside(body):
        for block in (loop.regions[0].block for loop in loops):
            arguments = [*body.args[:count], *(next(carried) for _ in block.args[count:])]
            values, ops = _copy(b, block, dict(zip(block.args, arguments)))
            yielded, insertions = yielded + values, insertions + ops
    with b.before(place):
        merged = b.insert(_loop_like(place, initial, body, yielded, insertions))
    rewriter.absorb(sibling)
    rewriter.replace_with(sibling, *merged.results[len(op.results) :])
    rewriter.replace_with(op, *merged.results[: len(op.results)])
    return merged


def _loop_like(
    op: Any,
    initial: Sequence[SSAValue],
    body: Block,
    yielded: Sequence[SSAValue],
    insertions: Sequence[Operation],
) -> Operation:
    """Ends `body`, and gives it the range of `op`. What was said of the iterations of `op` may no longer hold."""
    terminator = op.regions[0].block.last_op
    regions = [Region(Block(insertions)) for _ in terminator.regions]
    body.add_op(terminator.create(operands=yielded, regions=regions))
    if not isinstance(op, scf.ForOp):
        return forall_like(op, forall_ranges(op), initial, Region(body))
    types = [x.type for x in initial]
    operands = [op.lb, op.ub, op.step, *initial]
    return op.create(operands=operands, result_types=types, properties=op.properties, regions=[Region(body)])
