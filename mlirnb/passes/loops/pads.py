"""Hoisting a pad: each tile is padded once, before the loops that would have padded it again and again."""

from collections.abc import Sequence
from typing import Any, cast

from xdsl.dialects import scf, tensor
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.effects import is_pure
from mlirnb.dialects.common.control_flow import loop_of
from mlirnb.ir.affine_expressions import ONE, Constant
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import copy_names
from mlirnb.ir.types import element_of, is_static, rank_of, shape_of
from mlirnb.passes.building.facts import Facts
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.loops.trips import require_signed, trip_count
from mlirnb.passes.structured.slices import ZERO, Range, box_of, erase_if_unused, put_back, take
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.support.errors import counted

HOISTABLE = {
    *("arith.constant", "arith.addi", "arith.subi", "arith.muli", "affine.apply", "affine.min", "affine.max"),
    *("tensor.extract_slice", "tensor.dim"),
}


def _loops_around(op: Operation, count: int) -> list[scf.ForOp]:
    """From the outermost."""
    loops: list[scf.ForOp] = []
    while len(loops) < count:
        if not isinstance(holder := op.parent_op(), scf.ForOp):
            raise NoMatch(f"it is directly inside {counted(len(loops), 'scf.for loop')}, and not {count}")
        require_signed(holder)
        loops, op = [holder, *loops], holder
    return loops


def _recipe(op: Operation, loops: Sequence[scf.ForOp]) -> tuple[list[Operation], list[scf.ForOp]]:
    """The ops inside the loops that lead to `op`, in order, and the loops whose induction variables they use."""
    needed, used, pending = {op}, set[Any](), [op]
    while pending:
        own = pending.pop()
        for value in (x for inner in own.walk() for x in inner.operands if not own.is_ancestor(x.owner)):
            maker: Any = value.owner
            if loop_of(value) in loops:
                used.add(maker.parent_op())
            elif loops[0].is_ancestor(maker) and maker not in needed:
                if not isinstance(maker, Operation) or maker.name not in HOISTABLE:
                    raise NoMatch(f"it depends on {name_of(value)}, which the loops carry or compute")
                needed.add(maker)
                pending.append(maker)
    return [inner for inner in loops[0].walk() if inner in needed], [loop for loop in loops if loop in used]


def _is_safe(b: IndexBuilder, op: Operation) -> bool:
    """Whether it could run in a loop that has no iterations."""
    if not isinstance(op, tensor.ExtractSliceOp):
        return True
    facts = Facts(b)
    return all(
        part.stride == ONE
        and facts.is_at_most(ZERO, part.offset)
        and facts.is_at_most(ZERO, part.size)
        and facts.is_at_most(part.offset + part.size, extent)
        for part, extent in zip(box_of(b, op), b.extents(op.source))
    )


def _require_hoistable(
    b: IndexBuilder, ops: Sequence[Operation], loops: Sequence[scf.ForOp], used: Sequence[scf.ForOp]
) -> None:
    if not is_static(ops[-1].results[0]) or not is_pure(ops[-1]):
        raise NoMatch("its result has a dynamic size, or its body has an effect")
    for loop in used:
        if constant_int(loop.step) is None or any(loops[0].is_ancestor(x.owner) for x in loop.operands[:3]):
            raise NoMatch(f"the range of {name_of(loop.body.block.args[0])} is not known before the loops")
    if not all(trip_count(b, loop) for loop in loops if loop not in used) and not all(
        _is_safe(b, x) for x in ops
    ):
        raise NoMatch("a loop around it may not run, and then its slice may be out of bounds")


def _place(
    b: IndexBuilder, loops: Sequence[scf.ForOp], ivs: Sequence[SSAValue], tile: Sequence[int]
) -> list[Range]:
    """Where the tile of one iteration lies, in the tensor of all tiles."""
    numbers = [
        (b.expression(iv) - b.expression(loop.lb)) // b.expression(loop.step) for loop, iv in zip(loops, ivs)
    ]
    return [
        *(Range(b.expression(number), ONE) for number in numbers),
        *(Range(ZERO, Constant(n)) for n in tile),
    ]


def _pad_all(
    b: IndexBuilder, ops: Sequence[Operation], loops: Sequence[scf.ForOp], order: Sequence[int]
) -> tuple[SSAValue, Operation]:
    """A tensor of all the padded tiles, and the pad that makes each."""
    result, copies = ops[-1].results[0], dict[SSAValue, SSAValue]()
    tile = [shape_of(result)[d] for d in order or range(rank_of(result))]

    def nest(ivs: list[SSAValue], tiles: Any) -> SSAValue:
        if len(ivs) < len(loops):
            start, stop, step = loops[len(ivs)].operands[:3]
            return b.for_loop(
                start, stop, step, lambda iv, acc: [nest([*ivs, iv.value], acc)], [tiles], independent=True
            )[0]
        copies.update(zip((loop.body.block.args[0] for loop in loops), ivs))
        for op in ops:
            copy_names(op, b.insert(op.clone(copies)))
        padded = b.transpose(copies[result], order) if order else copies[result]
        return put_back(b, padded, tiles, _place(b, loops, ivs, tile)) if loops else padded

    spans = [(b.expression(x.ub) - b.expression(x.lb)).ceil_div(b.expression(x.step)) for x in loops]
    counts = [b.evaluate(span, ZERO, choose="affine.max") for span in spans]
    tiles = nest([], b.empty([*counts, *tile], element_of(result)) if loops else None)
    return tiles, cast(Operation, copies[result].owner)


@pattern
def hoist_pad(op: tensor.PadOp, rewriter: Rewriter, *, depth: int, order: Sequence[int] = ()) -> Operation:
    """Pad every tile before `depth` of the loops around it, into one tensor. In the loops, a slice of that will do.

    With an `order`, the tiles are stored transposed.
    """
    if order and sorted(order) != list(range(rank_of(op.result))):
        raise NoMatch(f"{list(order)} is no permutation of its {counted(rank_of(op.result), 'dimension')}")
    if depth < 1:
        raise NoMatch("it is to leave no loop")
    b, loops = IndexBuilder(rewriter), _loops_around(op, depth)
    ops, used = _recipe(op, loops)
    _require_hoistable(b, ops, loops, used)
    with b.before(loops[0]):
        tiles, hoisted = _pad_all(b, ops, used, order)
    box = _place(b, used, [loop.body.block.args[0] for loop in used], shape_of(tiles)[len(used) :])
    tile, operands = take(b, tiles, box, range(len(used), len(box))), list(op.operands)
    rewriter.replace_with(op, b.transpose(tile, [order.index(d) for d in sorted(order)]) if order else tile)
    erase_if_unused(rewriter, *operands)
    return hoisted
