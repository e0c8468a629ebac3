"""Iterations that write one element must keep their order, unless the body's update of it commutes."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.arithmetic import flags_of, predicate_of
from mlirnb.ir.labels import name_of
from mlirnb.passes.optimize.generics import View, is_projection, loops_in
from mlirnb.rewrite import NoMatch, Rewriter

EITHER, FIRST, LAST = (0, 1), (0,), (2,)
EXTREMES = "minsi maxsi minui maxui minimumf maximumf minnumf maxnumf"
COMBINERS = {
    **{f"arith.{name}": (name, EITHER) for name in f"addi addf muli mulf andi ori xori {EXTREMES}".split()},
    "arith.subi": ("addi", FIRST),
    "arith.subf": ("addf", FIRST),
    "arith.divf": ("mulf", FIRST),
    "math.fma": ("addf", LAST),
}
"""By op: the commutative op that it amounts to, and which of its operands may be the running total."""
ROUNDINGS = ("arith.extf", "arith.truncf")


def _chosen_extreme(total: SSAValue) -> SSAValue | None:
    """The result of `select(total < x, total, x)` or the like, for integers, which have no NaN and one zero."""
    users: dict[type, Any] = {type(use.operation): use.operation for use in total.uses}
    if total.uses.get_length() != 2 or users.keys() != {arith.CmpiOp, arith.SelectOp}:
        return None
    test, choice = users[arith.CmpiOp], users[arith.SelectOp]
    is_extreme = (
        test.result.get_user_of_unique_use() is choice
        and set(test.operands) == set(choice.operands[1:])
        and predicate_of(test) not in ("eq", "ne")
    )
    return choice.result if is_extreme else None


def commutes(view: View, output: int) -> bool:
    """Whether the order of an output's terms changes no more than how floats round."""
    total, kinds = view.body.args[len(view.inputs) + output], set[str]()
    if not total.first_use:
        return is_projection(view.maps[total.index])  # The last iteration wins, and is the last in any order.
    if extreme := _chosen_extreme(total):
        total, kinds = extreme, {"select"}
    while (use := total.get_unique_use()) and use.operation.parent is view.body:
        user: Operation = use.operation
        if user is view.body.last_op:
            return use.index == output and len(kinds) <= 1
        if user.name not in ROUNDINGS:
            kind, places = COMBINERS.get(user.name, ("", ()))
            if use.index not in places:
                break
            kinds.add(kind)
        total = user.results[0]
    return False


def _reordered(view: View, order: Sequence[int], output: int) -> list[int]:
    """The loops whose iterations update one element of an output, if `order` has them take other turns."""
    sizes, kept = view.loop_sizes(), loops_in(view.maps[len(view.inputs) + output])
    reduced = [loop for loop in order if loop not in kept and sizes[loop] != 1]
    return sorted(set(reduced)) if reduced != sorted(reduced) else []


def require_same_result(view: View, order: Sequence[int]) -> None:
    """Raises `NoMatch` unless the loops may be nested in `order`. One that is tiled appears there twice."""
    for output, value in enumerate(view.outputs):
        if (loops := _reordered(view, order, output)) and not commutes(view, output):
            raise NoMatch(
                f"the iterations of {' and '.join(f'd{loop}' for loop in loops)} update the same element of "
                f"{name_of(value)} in a way that does not commute, so their order matters"
            )


def drop_overflow_flags(view: View, rewriter: Rewriter, order: Sequence[int] | None = None) -> None:
    """In another order, a running total may overflow on its way to the same result. `None` is for any order."""
    outputs = [i for i in range(len(view.outputs)) if order is None or _reordered(view, order, i)]
    totals: set[SSAValue] = {view.body.args[len(view.inputs) + output] for output in outputs}
    for op in view.body.ops:
        if totals.intersection(op.operands):
            totals.update(op.results)
            if flags_of(op) & {"nsw", "nuw"}:
                op.properties["overflowFlags"] = arith.IntegerOverflowAttr("none")
                rewriter.notify_op_modified(op)
