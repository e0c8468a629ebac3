"""`linalg-fuse` and `sink-transposes`: computing an element where it is used, instead of storing a tensor of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg.structured import projection
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import is_static, is_tensor
from mlirnb.passes.building import Builder
from mlirnb.passes.cleanup import tidy_up
from mlirnb.passes.optimize.generics import (
    View,
    copy_of_body,
    elementwise,
    empty_like,
    gives_every_size,
    in_terms_of,
    is_permutation,
    is_projection,
    loops_in,
    loops_through,
    on_tensors,
    only_moves,
    only_user,
    rebuilt,
)
from mlirnb.rewrite import ChoosingPass, GreedyPass, NoMatch, Pattern, Rewriter, drivers, pattern, register
from mlirnb.rewrite.session import Session

LONGEST_BODY = 120
"""In ops. Each fusion copies the body, so an endless chain would take quadratic time."""


def _fuse(rewriter: Rewriter, consumer: View, producer: View) -> None:
    b, count, tensor = Builder(rewriter), len(consumer.iterators), producer.op.results[0]
    reads = list(zip(consumer.inputs, consumer.maps))
    loops = {map_: loops_through(producer.maps[-1], map_) for value, map_ in reads if value is tensor}
    inner = {
        m: [(x, in_terms_of(own, loops[m], count)) for x, own in zip(producer.inputs, producer.maps)]
        for m in loops
    }
    inputs = list(
        dict.fromkeys(read for x, map_ in reads for read in (inner[map_] if x is tensor else [(x, map_)]))
    )
    maps = [*(map_ for _, map_ in inputs), *consumer.maps[len(reads) :]]
    if not gives_every_size(maps, count):
        raise NoMatch(f"only {name_of(tensor)} gives the size of one of its loops")
    if not all(map(is_static, (*consumer.operands, *producer.operands))) and not all(
        is_projection(own) or not own.used_dims() - set(loops_in(own)) for own in producer.maps
    ):
        raise NoMatch(f"the dynamic sizes of {name_of(tensor)} would no longer be checked")

    def body(*elements: Any) -> list[SSAValue]:
        known: Any = {read: element.value for read, element in zip(inputs, elements)}
        for map_, own in inner.items():
            (known[tensor, map_],) = copy_of_body(
                b, producer, [known[read] for read in own], loops[map_], count
            )
        arguments = [
            *(known[read] for read in reads),
            *(element.value for element in elements[len(inputs) :]),
        ]
        return copy_of_body(b, consumer, arguments, AffineMap.identity(count).results, count)

    rewriter.absorb(producer.op)
    rewriter.replace_with(
        consumer.op, *b.generic([x for x, _ in inputs], consumer.outputs, maps, consumer.iterators, body)
    )
    if not tensor.first_use:
        rewriter.erase(producer.op)


def _fuse_first(op: Operation, rewriter: Rewriter, require: Any) -> None:
    """With the first producer that `require` accepts."""
    consumer, reasons = on_tensors(op), []
    for value in dict.fromkeys(filter(is_tensor, consumer.inputs)):
        try:
            maps = [map_ for x, map_ in zip(consumer.inputs, consumer.maps) if x is value]
            require(consumer, producer := elementwise(value.owner), maps)
            return _fuse(rewriter, consumer, producer)
        except NoMatch as refusal:
            reasons.append(refusal.reason)
    raise NoMatch("; ".join(dict.fromkeys(reasons)) or "it has no input")


def _is_free(consumer: View, producer: View, maps: Sequence[AffineMap]) -> None:
    if not only_moves(producer):
        raise NoMatch(f"{name_of(producer.op.results[0])} is computed, not just moved")
    if not all(map(is_projection, maps)):
        raise NoMatch(
            f"a window slides over {name_of(producer.op.results[0])}, which is faster in that layout"
        )


def _is_once_per_row(consumer: View, map_: AffineMap) -> bool:
    """What stays the same along the innermost loop is computed outside it."""
    *outer, _ = loops_in(consumer.maps[-1]) or [0]
    return (
        is_permutation(consumer.maps[-1]) and is_projection(map_) and sorted(loops_in(map_)) == sorted(outer)
    )


def _is_computed_once(consumer: View, producer: View, maps: Sequence[AffineMap]) -> None:
    name = name_of(tensor := producer.op.results[0])
    if (
        only_user(tensor) is not consumer.op
        or producer.op.parent is not consumer.op.parent
        or tensor in consumer.outputs
    ):
        raise NoMatch(f"{name} is needed elsewhere too")
    if len(set(maps)) > 1 or not (is_permutation(maps[0]) or _is_once_per_row(consumer, maps[0])):
        raise NoMatch(f"each element of {name} is read more than once, and would be computed as often")
    if len(producer.body.ops) + len(consumer.body.ops) > LONGEST_BODY:
        raise NoMatch(f"with {name}, its body would have more than {LONGEST_BODY} ops")


@pattern
def read_through_rearrangement(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """A transpose, a broadcast or a fill computes nothing. Read its source instead, through another indexing map."""
    _fuse_first(op, rewriter, _is_free)


@pattern
def fuse_producer(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """Each element of this input is read once, and by nothing else. So compute it here, and never store it."""
    _fuse_first(op, rewriter, _is_computed_once)


@pattern
def sink_transpose(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """The inputs all lie in another order than the result. Compute in their order, and transpose afterwards.

    The next op reads through that transpose in turn, until it meets one that undoes it.
    """
    view = elementwise(op)
    layouts = {map_ for map_ in view.maps[:-1] if is_permutation(map_)}
    if len(layouts) != 1 or view.maps[-1] in layouts or only_moves(view):
        raise NoMatch("it is a transpose itself" if only_moves(view) else "its inputs share no other order")
    b, order, out = Builder(rewriter), loops_in(layouts.pop()), loops_in(view.maps[-1])
    loops = [AffineDimExpr(order.index(loop)) for loop in range(len(order))]
    maps = [
        *(in_terms_of(map_, loops, len(order)) for map_ in view.maps[:-1]),
        AffineMap.identity(len(order)),
    ]
    room = empty_like(b, view.outputs[0], [out.index(loop) for loop in order])
    (result,) = rebuilt(b, view, [*view.inputs, room], maps, loops=loops)
    back = [projection(len(order), order), view.maps[-1]]
    rewriter.replace_with(op, *b.generic([result], view.outputs, back, view.iterators, lambda x, _: x))


@pattern
def erase_copy(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """Each element goes where it came from, as when two transposes have met."""
    view = elementwise(op)
    if len(view.inputs) != 1 or view.yielded[0] is not view.body.args[0] or view.maps[0] != view.maps[1]:
        raise NoMatch("it is not a plain copy")
    if view.inputs[0].type != op.results[0].type or not is_static(op.results[0]):
        raise NoMatch("it checks a dynamic size")
    rewriter.replace_with(op, view.inputs[0])


@register
class SinkTransposes(GreedyPass):
    """Moves transposes past elementwise ops, until they cancel or become part of an indexing map."""

    name = "sink-transposes"

    def patterns(self) -> Sequence[Pattern]:
        return [
            tidy_up,
            erase_copy.with_benefit(2),
            read_through_rearrangement,
            sink_transpose,
        ]


@register
@dataclass(frozen=True)
class LinalgFuse(ChoosingPass):
    """Fuses elementwise ops on tensors into the elementwise ops and reductions that use them.

    `linalg-vectorize` then takes what follows a contraction into that contraction's loops.
    """

    name = "linalg-fuse"

    def patterns(self) -> Sequence[Pattern]:
        return [read_through_rearrangement, fuse_producer]

    def run(self, session: Session) -> None:
        drivers.greedily(session, self.patterns_for(session.module))
