"""Ops that combine the elements along one axis."""

from collections.abc import Callable
from math import nan

from xdsl.ir.affine import AffineMap

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg.structured import projection
from mlirnb.dialects.tosa import ops as tosa
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.types import element_of, is_float, is_unsigned, rank_of
from mlirnb.passes.building import Term
from mlirnb.passes.building.elements import computing_type, limits, signless
from mlirnb.passes.tosa_lowering import Lowering
from mlirnb.passes.tosa_to_linalg.formulas import Formula, maximum, minimum
from mlirnb.rewrite import Rewriter, pattern


def start_of_maximum(op: tosa.TosaOp) -> float:
    """What any element beats: the least number, or a NaN where those are ignored."""
    least, _ = limits(op.operands[0])
    return nan if op.ignores_nan and is_float(op.operands[0]) else least


def start_of_minimum(op: tosa.TosaOp) -> float:
    _, greatest = limits(op.operands[0])
    return nan if op.ignores_nan and is_float(op.operands[0]) else greatest


REDUCTIONS: dict[str, tuple[Callable[[tosa.TosaOp], float], Formula]] = {
    "tosa.reduce_sum": (lambda op: 0, lambda b, x, y: x + y),
    "tosa.reduce_product": (lambda op: 1, lambda b, x, y: x * y),
    "tosa.reduce_all": (lambda op: True, lambda b, x, y: x & y),
    "tosa.reduce_any": (lambda op: False, lambda b, x, y: x | y),
    "tosa.reduce_max": (start_of_maximum, maximum),
    "tosa.reduce_min": (start_of_minimum, minimum),
}
"""Each op's identity, and how it combines two elements."""


@pattern
def reduce_to_linalg(op: tosa.ReduceOp, rewriter: Rewriter) -> None:
    """Fill a tensor with the identity, reduce into it, and put back the axis that TOSA keeps with size 1."""
    b = Lowering(op, rewriter)
    source, axis = b.signless(op.operands[0]), op.axis_number
    identity, combine = REDUCTIONS[op.name]
    rounds = op.name in ("tosa.reduce_sum", "tosa.reduce_product")
    wide = computing_type(source) if rounds else element_of(source)
    kept = [b.size(source, d) for d in range(rank_of(source)) if d != axis]
    start = b.filled(kept, b.constant(identity(op), wide))
    unsigned = is_unsigned(op.result)
    body = b.region(
        [element_of(source), wide],
        ["in", "acc"],
        lambda x, acc: combine(b, Term(b, x.value, unsigned).to(wide, unsigned=unsigned), acc),
    )
    reduced = b.insert(linalg.ReduceOp(source, start, integer_array([axis]), body), "reduced")
    groups = [[d] for d in range(rank_of(source)) if d != axis]
    if groups:  # The axis is split off the dimension before it, or else off the first.
        neighbour = max(axis - 1, 0)
        groups[neighbour] = sorted([axis, *groups[neighbour]])
    b.finish(b.regroup(b.narrowed(reduced.results[0]), groups, [*kept[:axis], 1, *kept[axis:]]))


@pattern
def argmax_to_generic(op: tosa.ArgmaxOp, rewriter: Rewriter) -> None:
    """Carry the best index and the best value along the axis. Only a better value wins, so ties keep the first."""
    b = Lowering(op, rewriter)
    source, axis, rank = b.signless(op.operands[0]), op.axis_number, rank_of(op.operands[0])
    others = [d for d in range(rank) if d != axis]
    sizes = [b.size(source, d) for d in others]
    indices = b.filled(sizes, b.constant(0, signless(op.result)))
    values = b.filled(sizes, b.constant(start_of_maximum(op), element_of(source)))

    def body(x: Term, best_index: Term, best: Term) -> list[Term]:
        if not is_float(source):
            wins = Term(b, x.value, is_unsigned(op.operands[0])) > best
        else:
            # Unordered, so true if either is a NaN. The second test says whose NaN does not count.
            wins = x.compare("ugt", best) & ~(x if op.ignores_nan else best).is_nan()
        return [wins.select(b.position(axis).to(best_index.type), best_index), wins.select(x, best)]

    maps = [AffineMap.identity(rank), projection(rank, others), projection(rank, others)]
    iterators = [linalg.REDUCTION if d == axis else linalg.PARALLEL for d in range(rank)]
    b.finish(b.generic_with_maps([source], [indices, values], maps, iterators, body)[0])
