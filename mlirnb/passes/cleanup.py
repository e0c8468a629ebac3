"""`dce` and `cse`: removing what is unused, and what is computed twice."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from xdsl.ir import Operation
from xdsl.traits import IsTerminator

from mlirnb.analysis.effects import first_effect, is_pure
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import op_name
from mlirnb.ir.verifier import is_isolated
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, SweepPass, drivers, pattern, register
from mlirnb.rewrite.session import Session


@pattern
def erase_unused(op: Operation, rewriter: Rewriter) -> None:
    """Nothing uses this op's results, and it has no other effect."""
    for result in op.results:
        if use := result.first_use:
            raise NoMatch(f"{name_of(result)} is used by {op_name(use.operation)}")
    if op.has_trait(IsTerminator):
        raise NoMatch("it ends its block")
    if effect := first_effect(op):
        raise NoMatch(f"{op_name(effect)} may have an effect")
    rewriter.erase(op)


tidy_up = replace(
    erase_unused, benefit=9, is_worth_trying=lambda op: bool(op.results) and not op.results[0].first_use
)
"""For passes that leave ops unused as they go."""


@pattern
def reuse_earlier_result(op: Operation, rewriter: Rewriter, *, seen: dict[Hashable, Operation]) -> None:
    """An earlier op computes the same thing from the same operands."""
    if not op.results or op.regions or not is_pure(op):
        raise NoMatch("only an op with results, and with no regions or effects, is merged")
    if op.name == "tensor.empty":
        raise NoMatch("each empty tensor is to become a buffer of its own")
    if (holder := op.parent_op()) and holder.name == "vector.mask":
        raise NoMatch("its result depends on the mask around it")
    attributes = sorted((op.properties | op.attributes).items())
    key = (op.name, *op.operands, *op.result_types, *attributes)
    holder = op
    while holder is not None and not is_isolated(holder):
        if earlier := seen.get((holder.parent, key)):
            return rewriter.replace_with(op, *earlier.results)
        # A linalg.index refers to the loops of the op right around it, and of no other.
        holder = None if op.name == "linalg.index" else holder.parent_op()
    seen[op.parent, key] = op
    raise NoMatch("no earlier op computes the same")


@register
class DeadCodeElimination(GreedyPass):
    """Erases ops whose results are unused, and then those that only they used."""

    name = "dce"

    def patterns(self) -> Sequence[Pattern]:
        return [erase_unused]

    def run(self, session: Session) -> None:
        """Only a trace is asked why an op stayed."""
        quick = replace(
            erase_unused, is_worth_trying=lambda op: not op.results or not op.results[0].first_use
        )
        drivers.greedily(session, [quick if session.history is None else erase_unused])


@register
class CommonSubexpressionElimination(SweepPass):
    """Replaces an op with an earlier one that computes the same."""

    name = "cse"

    def patterns(self) -> Sequence[Pattern]:
        return [reuse_earlier_result.using(seen={})]
