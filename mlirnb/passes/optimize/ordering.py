"""Iterations that write one element must keep their order, unless the body's update of it commutes."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.arithmetic import predicate_of
from mlirnb.dialects.labels import name_of
from mlirnb.passes.optimize.generics import View, is_projection, loops_in
from mlirnb.rewrite import NoMatch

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


def require_same_result(view: View, order: Sequence[int]) -> None:
    """Raises `NoMatch` unless the loops may be nested in `order`. One that is tiled appears there twice."""
    sizes = view.loop_sizes()
    for output, map_ in enumerate(view.maps[len(view.inputs) :]):
        reduced = [loop for loop in order if loop not in loops_in(map_) and sizes[loop] != 1]
        if reduced != sorted(reduced) and not commutes(view, output):
            loops = " and ".join(f"d{loop}" for loop in sorted(set(reduced)))
            raise NoMatch(
                f"the iterations of {loops} update the same element of {name_of(view.outputs[output])} "
                "in a way that does not commute, so their order matters"
            )
