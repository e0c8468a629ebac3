"""`linalg-fuse`: computing an element where it is used, instead of storing a tensor of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineMap

from mlirnb.analysis.effects import first_effect
from mlirnb.analysis.indexing_maps import (
    gives_every_size,
    in_terms_of,
    is_permutation,
    is_projection,
    loops_in,
    loops_through,
)
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import is_static, is_tensor
from mlirnb.passes.building import Builder, Term
from mlirnb.passes.optimize.tuning import LONGEST_FUSED_BODY
from mlirnb.passes.structured.generics import (
    copy_of_body,
    elementwise,
    on_tensors,
    only_moves,
    only_user,
    part_of_body,
)
from mlirnb.rewrite import ChoosingPass, NoMatch, Pattern, Rewriter, drivers, pattern, register
from mlirnb.rewrite.session import Session

Read = tuple[SSAValue, AffineMap]
"""An input, and the indexing map through which it is read."""


def _sizes_stay_checked(consumer: Structured, producer: Structured) -> bool:
    if all(map(is_static, (*consumer.operands, *producer.operands))):
        return True
    return all(map_.used_dims() <= set(loops_in(map_)) for map_ in producer.maps)


def _fuse(rewriter: Rewriter, consumer: Structured, producer: Structured) -> None:
    """Wherever the consumer reads the producer's result, it reads the producer's inputs and runs its body instead."""
    b, count, fused = Builder(rewriter), len(consumer.iterators), producer.op.results[0]
    old_reads: list[Read] = list(zip(consumer.inputs, consumer.maps))
    # For each map through which the result is read: the producer's loops and reads, in the consumer's loops.
    loops = {map_: loops_through(producer.maps[-1], map_) for x, map_ in old_reads if x is fused}
    producer_reads = {
        map_: [(x, in_terms_of(own, loops[map_], count)) for x, own in zip(producer.inputs, producer.maps)]
        for map_ in loops
    }
    reads: list[Read] = []
    for x, map_ in old_reads:
        reads += producer_reads[map_] if x is fused else [(x, map_)]
    reads = list(dict.fromkeys(reads))
    maps = [*(map_ for _, map_ in reads), *consumer.maps[len(old_reads) :]]
    if not gives_every_size(maps, count):
        raise NoMatch(f"only {name_of(fused)} gives the size of one of its loops")
    if not _sizes_stay_checked(consumer, producer):
        raise NoMatch(f"the dynamic sizes of {name_of(fused)} would no longer be checked")

    def body(*arguments: Term) -> list[SSAValue]:
        elements = {read: argument.value for read, argument in zip(reads, arguments)}
        for map_, own in producer_reads.items():
            (elements[fused, map_],) = copy_of_body(
                b, producer, [elements[read] for read in own], loops[map_]
            )
        inputs = [elements[read] for read in old_reads]
        outputs = [argument.value for argument in arguments[len(reads) :]]
        return copy_of_body(b, consumer, inputs + outputs, AffineMap.identity(count).results)

    rewriter.absorb(producer.op)
    results = b.generic_with_maps([x for x, _ in reads], consumer.outputs, maps, consumer.iterators, body)
    rewriter.replace_with(consumer.op, *results)
    if not fused.first_use:
        rewriter.erase(producer.op)


def fuse_first(
    op: Operation, rewriter: Rewriter, require: Callable[[Structured, Structured, Sequence[AffineMap]], None]
) -> None:
    """With the first producer that `require` accepts."""
    consumer, reasons = on_tensors(op), []
    for value in dict.fromkeys(filter(is_tensor, consumer.inputs)):
        try:
            maps = [map_ for x, map_ in zip(consumer.inputs, consumer.maps) if x is value]
            producer = elementwise(value.owner)
            require(consumer, producer, maps)
            return _fuse(rewriter, consumer, producer)
        except NoMatch as refusal:
            reasons.append(refusal.reason)
    raise NoMatch("; ".join(dict.fromkeys(reasons)) or "it has no input")


def _require_free(consumer: Structured, producer: Structured, maps: Sequence[AffineMap]) -> None:
    name = name_of(producer.op.results[0])
    if not only_moves(producer):
        raise NoMatch(f"{name} is computed, not just moved")
    if not all(map(is_projection, maps)):
        raise NoMatch(f"a window slides over {name}, which is faster in that layout")


def _is_once_per_row(consumer: Structured, map_: AffineMap) -> bool:
    """What stays the same along the innermost loop is computed outside it."""
    outer = loops_in(consumer.maps[-1])[:-1]
    return (
        is_permutation(consumer.maps[-1]) and is_projection(map_) and sorted(loops_in(map_)) == sorted(outer)
    )


def require_short_body(consumer: Structured, producer: Structured) -> None:
    if len(producer.body.ops) + len(consumer.body.ops) > LONGEST_FUSED_BODY:
        name = name_of(producer.op.results[0])
        raise NoMatch(f"with {name}, its body would have more than {LONGEST_FUSED_BODY} ops")


def _require_computed_once(consumer: Structured, producer: Structured, maps: Sequence[AffineMap]) -> None:
    result = producer.op.results[0]
    name = name_of(result)
    if (
        only_user(result) is not consumer.op
        or producer.op.parent is not consumer.op.parent
        or result in consumer.outputs
    ):
        raise NoMatch(f"{name} is needed elsewhere too")
    if len(set(maps)) > 1 or not (is_permutation(maps[0]) or _is_once_per_row(consumer, maps[0])):
        raise NoMatch(f"each element of {name} is read more than once, and would be computed as often")
    require_short_body(consumer, producer)


@pattern
def read_through_rearrangement(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """A transpose, a broadcast or a fill computes nothing. Read its source instead, through another indexing map."""
    fuse_first(op, rewriter, _require_free)


def _require_widening(consumer: Structured, producer: Structured, maps: Sequence[AffineMap]) -> None:
    if [op.name for op in producer.body.ops] != ["arith.extf", "linalg.yield"] or len(producer.inputs) != 1:
        raise NoMatch(f"{name_of(producer.op.results[0])} is not just widened")
    if not all(map(is_permutation, maps)):
        raise NoMatch(f"each element of {name_of(producer.op.results[0])} is read more than once")


@pattern
def convert_where_used(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """To widen a number again for each user costs less than to store the wide one and load it."""
    fuse_first(op, rewriter, _require_widening)


@pattern
def fuse_producer(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """Each element of this input is read once, and by nothing else. So compute it here, and never store it."""
    fuse_first(op, rewriter, _require_computed_once)


@pattern
def drop_unused_results(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """Nothing uses some of its results, such as the position of a maximum. Leave out all that only they need."""
    structured, b = on_tensors(op), Builder(rewriter)
    used = [result for result in op.results if result.first_use]
    if (
        len(used) in (0, len(op.results))
        or first_effect(op)
        or any(inner.regions for inner in structured.body.ops)
    ):
        raise NoMatch("all its results are used, or its body has an effect or a region")
    needed, inputs = {structured.yielded[result.index] for result in used}, len(structured.inputs)
    for inner in reversed(list(structured.body.ops)[:-1]):
        needed.update(inner.operands if needed.intersection(inner.results) else ())
    kept = [*range(inputs), *(inputs + result.index for result in used)]
    maps = [structured.maps[i] for i in kept]
    if any(x in needed and x.index not in kept for x in structured.body.args):
        raise NoMatch("a result that is used depends on one that is not")
    if not gives_every_size(maps, len(structured.iterators)):
        raise NoMatch("only an unused result gives the size of one of its loops")

    def body(*elements: Term) -> list[SSAValue]:
        known = {structured.body.args[i]: element.value for i, element in zip(kept, elements)}
        yielded = part_of_body(b, structured, known, lambda inner: bool(needed.intersection(inner.results)))
        return [yielded[result.index] for result in used]

    outputs = [op.operands[i] for i in kept[inputs:]]
    for old, new in zip(
        used, b.generic_with_maps(structured.inputs, outputs, maps, structured.iterators, body)
    ):
        rewriter.replace_all_uses_with(old, new)
    rewriter.erase(op)


@register
@dataclass(frozen=True)
class LinalgFuse(ChoosingPass):
    """Fuses elementwise ops on tensors into the elementwise ops and reductions that use them.

    `linalg-vectorize` then takes what follows a contraction into that contraction's loops.
    """

    name = "linalg-fuse"

    def patterns(self) -> Sequence[Pattern]:
        return [read_through_rearrangement, convert_where_used, fuse_producer, drop_unused_results]

    def run(self, session: Session) -> None:
        drivers.greedily(session, self.patterns_for(session.module))
