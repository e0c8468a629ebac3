"""`stablehlo.sort` as a merge sort, and the greatest elements."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from xdsl.dialects import math
from xdsl.ir import SSAValue

from mlirnb.dialects import chlo, stablehlo
from mlirnb.ir.types import element_of, is_float, rank_of
from mlirnb.passes.building import Term
from mlirnb.passes.building.elements import signless
from mlirnb.passes.building.scalars import is_known
from mlirnb.passes.stablehlo.bits import in_total_order
from mlirnb.passes.stablehlo.lowering import Lowering, greater, typed_like
from mlirnb.passes.stablehlo.regions import on_scalars, require_plain_body
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.rewrite.conversion_rewriter import OpAdaptor

DYNAMIC_TOP_K = "stablehlo.dynamic_top_k"
"""The custom call that JAX emits for a `k` that is not known until the program runs."""

MOST_KEPT_BY_INSERTION = 32
"""On rising input every element is inserted, which takes k steps. A sort takes about this many for each."""

Precedes = Callable[[Sequence[Term], Sequence[Term]], Term]
"""Takes one element of each tensor at two places, and says whether the first must come before the second."""


def _merge_runs(
    b: Lowering, tensors: Sequence[SSAValue], d: int, width: Term, precedes: Precedes
) -> Sequence[SSAValue]:
    """From sorted runs of `width` elements along dimension `d`, to runs of twice that."""
    sizes = b.sizes(tensors[0])

    def merge_pair(outer: list[Term], start: Term, merged: Sequence[SSAValue]) -> Sequence[SSAValue]:
        middle, stop = (start + width).minimum(sizes[d]), (start + 2 * width).minimum(sizes[d])

        def take_next(k: Term, taken: SSAValue, *merged: SSAValue) -> list[Any]:
            i = b.term(taken)
            j = middle + (k - i)
            # A run that is used up is still read, at a place that exists.
            left, right = (
                [b.extract(x, *outer[:d], n, *outer[d:]) for x in tensors] for n in (i, j.minimum(stop - 1))
            )
            takes_right = (j < stop) & ((i >= middle) | precedes(right, left))
            chosen = map(takes_right.select, right, left)
            written = [b.with_element(x, y, *outer[:d], k, *outer[d:]) for x, y in zip(merged, chosen)]
            return [takes_right.select(i, i + 1), *written]

        return b.for_loop(start, stop, 1, take_next, [start, *merged], "k")[1:]

    def merge_row(outer: list[Term], *merged: SSAValue) -> Sequence[SSAValue]:
        return b.for_loop(
            0, sizes[d], 2 * width, lambda start, *row: merge_pair(outer, start, row), merged, "start"
        )

    return b.loop_nest(
        sizes[:d] + sizes[d + 1 :], merge_row, [b.empty(b.sizes(x), element_of(x)) for x in tensors]
    )


def _sorted(b: Lowering, tensors: Sequence[SSAValue], d: int, precedes: Precedes) -> Sequence[SSAValue]:
    last = greater(b.size(tensors[0], d) - 1, 0)
    rounds = int(last).bit_length() if is_known(last) else 64 - last.apply(math.CountLeadingZerosOp)

    def one_round(_: Term, width: SSAValue, *runs: SSAValue) -> list[Any]:
        return [2 * b.term(width), *_merge_runs(b, runs, d, b.term(width), precedes)]

    return b.for_loop(0, rounds, 1, one_round, [b.constant(1), *tensors], "round")[1:]


@pattern
def sort_to_merges(op: stablehlo.SortOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """A merge sort: each round merges pairs of sorted runs into runs twice as long.

    On a tie the left run goes first, so the sort is stable. The elements of all the inputs move together.
    """
    b, body = Lowering(op, rewriter), op.comparator.block
    require_plain_body(body)

    def precedes(first: Sequence[Term], second: Sequence[Term]) -> Term:
        pairs = zip(first, second, op.inputs)
        return on_scalars(b, body, *(typed_like(x, old) for *pair, old in pairs for x in pair))[0]

    d = op.setting("dimension", -1) % rank_of(op.inputs[0])
    b.finish(*_sorted(b, adaptor.inputs, d, precedes))


def is_top_k(op: Any) -> bool:
    return not isinstance(op, stablehlo.CustomCallOp) or op.setting("call_target_name") == DYNAMIC_TOP_K


def _is_greater(b: Lowering, x: Term, y: Term) -> Term:
    if is_float(x.type):
        return in_total_order(x) > in_total_order(y)
    return typed_like(x, b.op.operands[0]) > y


@pattern
def top_k_by_insertion(op: chlo.TopKOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """Keep the greatest `k` so far in order. Most elements only have to be compared with the least of those."""
    b, k, source = Lowering(op, rewriter), op.setting("k"), adaptor.operand
    if not 0 < k <= MOST_KEPT_BY_INSERTION:
        raise NoMatch(f"k is not from 1 to {MOST_KEPT_BY_INSERTION}")
    (*rows, length), counter = b.sizes(source), signless(op.indices)
    b.require(length >= k, "the last dimension must have at least k elements")

    def offer(at: list[Term], *best: SSAValue) -> Sequence[SSAValue]:
        (*row, i), x = at, b.extract(source, *at)

        def outranks(place: Term, values: SSAValue) -> Term:
            return (place >= i) | _is_greater(b, x, b.extract(values, *row, place))

        def settle(n: Term, *best: SSAValue) -> list[SSAValue]:
            """From the last place up, each keeps its element, takes the one above it, or takes the new one."""
            place = (k - 1) - n
            above = (place - 1).maximum(0)
            changes, goes_higher = outranks(place, best[0]), (place > 0) & outranks(above, best[0])
            settled = []
            for kept, new in zip(best, (x, i.to(counter))):
                incoming = goes_higher.select(b.extract(kept, *row, above), new)
                settled.append(
                    b.with_element(kept, changes.select(incoming, b.extract(kept, *row, place)), *row, place)
                )
            return settled

        return b.branch(
            outranks(b.term(k - 1), best[0]), lambda: b.for_loop(0, k, 1, settle, best, "n"), lambda: best
        )

    nothing = [b.filled([*rows, k], b.constant(0, element)) for element in (element_of(source), counter)]
    b.finish(*b.loop_nest([*rows, length], offer, nothing))


@pattern
def top_k_by_sorting(
    op: chlo.TopKOp | stablehlo.CustomCallOp, adaptor: OpAdaptor, rewriter: Rewriter
) -> None:
    """Sort the last dimension downwards, together with its positions, and keep the first `k` of both."""
    b = Lowering(op, rewriter)
    if len(op.results) != 2 or len(op.operands) != (1 if isinstance(op, chlo.TopKOp) else 2):
        raise NoMatch("it must take a tensor and k, and give values and indices")
    source, k = adaptor.operands[0], b.integers(op.operands[1])[0] if op.operands[1:] else op.setting("k")
    sizes, counter = b.sizes(source), signless(op.results[1])
    positions = b.map([], sizes, counter, lambda: b.position(len(sizes) - 1).to(counter))
    ordered = _sorted(b, [source, positions], len(sizes) - 1, lambda x, y: _is_greater(b, x[0], y[0]))
    b.finish(*(b.slice(x, [0] * len(sizes), [*sizes[:-1], k]) for x in ordered))


PATTERNS = [sort_to_merges, top_k_by_insertion, replace(top_k_by_sorting, is_worth_trying=is_top_k)]
