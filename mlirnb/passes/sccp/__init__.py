"""`sccp`: sparse conditional constant propagation."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from xdsl.ir import BlockArgument, Operation, SSAValue
from xdsl.rewriter import InsertPoint
from xdsl.traits import ConstantLike

from mlirnb.analysis.effects import first_effect
from mlirnb.ir.elements import Array
from mlirnb.ir.labels import name_of
from mlirnb.ir.traits import has_trait
from mlirnb.passes.building import Builder
from mlirnb.passes.folding import constant_with
from mlirnb.passes.sccp.propagation import Fact, Propagation
from mlirnb.rewrite import NoMatch, Pass, Pattern, Rewriter, drivers, pattern, register
from mlirnb.rewrite.session import Session

Facts = Mapping[Hashable, Fact]
Value = TypeVar("Value", bound=SSAValue)


def _constants_among(values: Sequence[Value], facts: Facts) -> dict[Value, Array]:
    constants = {x: numbers for x in values if (numbers := facts.get(x)) is not None}
    if not constants:
        varying = next((x for x in values if x in facts), None)
        raise NoMatch(
            f"{name_of(varying)} is not always the same constant" if varying else "it is never reached"
        )
    return constants


@pattern
def replace_constant_results(op: Operation, rewriter: Rewriter, *, facts: Facts) -> None:
    """On every path that can be taken, this gives the same constant. The op goes too, unless it does something else."""
    if has_trait(op, ConstantLike):
        raise NoMatch("it is a constant already")
    b, constants = Builder(rewriter), _constants_among(op.results, facts)
    for result, numbers in constants.items():
        if result.first_use:
            rewriter.replace_all_uses_with(result, constant_with(b, numbers, result.type))
    if not any(result.first_use for result in op.results) and not first_effect(op):
        rewriter.erase(op)


def _arguments_in(op: Operation) -> list[BlockArgument]:
    return [x for region in op.regions for block in region.blocks for x in block.args if x.first_use]


@pattern
def replace_constant_arguments(op: Operation, rewriter: Rewriter, *, facts: Facts) -> None:
    """Every branch, iteration or call that can happen passes the same constant for an argument of one of its blocks."""
    for argument, numbers in _constants_among(_arguments_in(op), facts).items():
        rewriter.insertion_point = InsertPoint.at_start(argument.owner)
        rewriter.replace_all_uses_with(argument, constant_with(Builder(rewriter), numbers, argument.type))


@register
class SparseConditionalConstantPropagation(Pass):
    """Follows constants through branches, loops and calls, along only those paths that they allow, and puts them in the
    place of the values. A private function knows its callers. As in MLIR, the branches stay for `canonicalize`."""

    name = "sccp"

    def patterns(self) -> Sequence[Pattern]:
        return [
            replace(replace_constant_results, is_worth_trying=lambda op: bool(op.results)),
            replace(replace_constant_arguments, is_worth_trying=lambda op: bool(_arguments_in(op))),
        ]

    def patterns_for(self, module: Operation) -> Sequence[Pattern]:
        facts = Propagation(module).facts
        return [pattern.using(facts=facts) for pattern in self.patterns()]

    def run(self, session: Session) -> None:
        for each in self.patterns_for(session.scope):
            drivers.sweep(session, [each])
