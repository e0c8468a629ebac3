"""`reconcile-unrealized-casts`: once both sides of a cast are converted, it has nothing left to bridge."""

from collections.abc import Sequence

from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.ir import Operation

from mlirnb.ir.labels import name_of
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register


def _sources(cast: Operation) -> list[Operation]:
    """The cast, the one that made just its operands, and so on."""
    chain = [cast]
    while chain[-1].operands and isinstance(maker := chain[-1].operands[0].owner, UnrealizedConversionCastOp):
        if maker in chain or tuple(maker.results) != tuple(chain[-1].operands):
            break
        chain.append(maker)
    return chain


def _is_unused(op: Operation) -> bool:
    return not any(result.first_use for result in op.results)


@pattern
def remove_round_trip(op: UnrealizedConversionCastOp, rewriter: Rewriter) -> None:
    """Casts that end at the type that they began with change nothing. Nor does one that nothing uses."""
    chain = _sources(op)
    start = next((cast for cast in reversed(chain) if cast.operand_types == op.result_types), None)
    if start is None and not _is_unused(op):
        raise NoMatch(f"{name_of(op.results[0])} is used, and is no cast of a value of its own type")
    if start:
        rewriter.replace_with(op, *start.operands)
    else:
        rewriter.erase(op)
    for cast in filter(_is_unused, chain[1:]):
        rewriter.erase(cast)


@register
class ReconcileUnrealizedCasts(GreedyPass):
    """Removes the casts that lead there and back again. One that is still needed stays."""

    name = "reconcile-unrealized-casts"

    def patterns(self) -> Sequence[Pattern]:
        return [remove_round_trip]
