"""`inline`: the body of a function in place of each call of it."""

from collections.abc import Sequence
from math import inf
from typing import Any

from xdsl.dialects import func
from xdsl.ir import Operation

from mlirnb.passes.building import Builder
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register

MOST_OPS_COPIED = 5000
"""For one call. A chain of functions that each call the next twice would otherwise double with every link."""


def _callee(op: func.CallOp, rewriter: Rewriter) -> Any:
    return rewriter.find_symbol(op.callee.root_reference.data)


def _inlined_size(function: Operation, rewriter: Rewriter, sizes: dict[Operation, float]) -> float:
    """How many ops it has once all its calls are inlined. That is infinite if they lead to a recursion."""
    pending = [function] if function not in sizes else []
    while pending:
        ops = list(pending[-1].walk())
        callees = [_callee(op, rewriter) for op in ops if isinstance(op, func.CallOp)]
        sizes[pending[-1]] = inf  # as a callee that leads back here will find it
        if unknown := [callee for callee in dict.fromkeys(callees) if callee and callee not in sizes]:
            pending += unknown
        else:
            sizes[pending.pop()] = len(ops) + sum(sizes[callee] for callee in callees if callee)
    return sizes[function]


@pattern
def inline_call(op: func.CallOp, rewriter: Rewriter, *, sizes: dict[Operation, float]) -> None:
    """Copy the function's body here, on the call's operands. A private function goes with its last call."""
    name, callee = op.callee.root_reference.data, _callee(op, rewriter)
    if not isinstance(callee, func.FuncOp) or len(callee.body.blocks) != 1:
        raise NoMatch(f"@{name} is only declared, or has more than one block")
    if any("no_inline" in (marked.properties | marked.attributes) for marked in (op, callee)):
        raise NoMatch("it is marked no_inline")
    size = _inlined_size(callee, rewriter, sizes)
    is_last_use = str(callee.sym_visibility) == '"private"' and rewriter.symbol_users(name) == [op]
    if size == inf:
        raise NoMatch(f"@{name} leads to a recursion, which inlining would never end")
    if size > MOST_OPS_COPIED and not is_last_use:
        raise NoMatch(
            f"@{name} is needed elsewhere too, and a copy would have more than {MOST_OPS_COPIED} ops"
        )
    rewriter.replace_with(op, *Builder(rewriter).copy_body(callee.body.block, op.operands))
    if is_last_use:
        rewriter.erase(callee)


@register
class Inline(GreedyPass):
    """Replaces calls with the bodies of their functions, so that later passes see across them."""

    name = "inline"

    def patterns(self) -> Sequence[Pattern]:
        return [inline_call.using(sizes={})]
