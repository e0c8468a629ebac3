"""How a structured op's body updates its output. Iterations that write one element must keep their order, unless
that update commutes."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.indexing_maps import is_projection, loops_in
from mlirnb.dialects.arith import COMBINING_OPS, predicate_of
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.labels import name_of

EITHER, FIRST, LAST = (0, 1), (0,), (2,)
COMBINERS = {
    **{name: (name.removeprefix("arith."), EITHER) for name in COMBINING_OPS},
    "arith.subi": ("addi", FIRST),
    "arith.subf": ("addf", FIRST),
    "arith.divf": ("mulf", FIRST),
    "math.fma": ("addf", LAST),
}
"""By op: the commutative op that it amounts to, and which of its operands may be the running total."""
ROUNDINGS = ("arith.extf", "arith.truncf")


def _chosen_extreme(total: SSAValue) -> tuple[SSAValue, str] | None:
    """The result of `select(total < x, total, x)` or the like, and the op that it amounts to, such as `minsi`.

    Only for integers, which have no NaN and one zero.
    """
    users: dict[type, Any] = {type(use.operation): use.operation for use in total.uses}
    if total.uses.get_length() != 2 or users.keys() != {arith.CmpiOp, arith.SelectOp}:
        return None
    test, choice = users[arith.CmpiOp], users[arith.SelectOp]
    is_extreme = (
        test.result.get_user_of_unique_use() is choice
        and set(test.operands) == set(choice.operands[1:])
        and predicate_of(test) not in ("eq", "ne")
    )
    if not is_extreme:
        return None
    sign, relation = predicate_of(test)[:2]
    takes_lesser = (relation == "l") == (choice.lhs is test.lhs)
    return choice.result, f"{'min' if takes_lesser else 'max'}{sign}i"


def combining_kinds(structured: Structured, output: int) -> set[str] | None:
    """The commutative ops, such as `addf`, that lie between an output's running total and its next value.

    `None` if anything else does.
    """
    total = structured.body.args[len(structured.inputs) + output]
    kinds: set[str] = set()
    if extreme := _chosen_extreme(total):
        total, kinds = extreme[0], {extreme[1]}
    while (use := total.get_unique_use()) and use.operation.parent is structured.body:
        user: Operation = use.operation
        if user is structured.body.last_op:
            return kinds if use.index == output else None
        if user.name not in ROUNDINGS:
            kind, places = COMBINERS.get(user.name, ("", ()))
            if use.index not in places:
                break
            kinds.add(kind)
        total = user.results[0]
    return None


def commutes(structured: Structured, output: int) -> bool:
    """Whether the order of an output's terms changes no more than how floats round."""
    position = len(structured.inputs) + output
    if not structured.body.args[position].first_use:
        # The last iteration wins, and is the last in any order.
        return is_projection(structured.maps[position])
    kinds = combining_kinds(structured, output)
    return kinds is not None and len(kinds) <= 1


def reordered_loops(structured: Structured, order: Sequence[int], output: int) -> list[int]:
    """The loops whose iterations update one element of an output, if `order` has them take other turns."""
    sizes, kept = structured.loop_sizes(), loops_in(structured.maps[len(structured.inputs) + output])
    reduced = [loop for loop in order if loop not in kept and sizes[loop] != 1]
    return sorted(set(reduced)) if reduced != sorted(reduced) else []


def reordering_risk(structured: Structured, order: Sequence[int]) -> str | None:
    """Why the loops may not be nested in `order`, where one that is tiled appears twice. `None` if they may."""
    for output, value in enumerate(structured.outputs):
        loops = reordered_loops(structured, order, output)
        if loops and not commutes(structured, output):
            names = " and ".join(f"d{loop}" for loop in loops)
            return (
                f"the iterations of {names} update the same element of {name_of(value)} "
                "in a way that does not commute, so their order matters"
            )
    return None


def combiner_of(structured: Structured, output: int = -1) -> Operation | None:
    """The op in a body of the form `yield out ⊕ term`, where the term does not depend on `out`."""
    op = structured.body.args[len(structured.inputs) :][output].get_user_of_unique_use()
    if op is None or len(op.operands) != 2 or list(op.results) != [structured.yielded[output]]:
        return None
    return op if op.results[0].has_one_use() else None


def product_of(structured: Structured) -> Operation | None:
    """The multiplication in a body of the form `yield out + a * b`."""
    total = combiner_of(structured)
    if len(structured.outputs) != 1 or not isinstance(total, arith.AddfOp | arith.AddiOp):
        return None
    term = total.rhs if total.lhs is structured.body.args[-1] else total.lhs
    product = term.owner
    if (
        isinstance(product, arith.MulfOp | arith.MuliOp)
        and product.parent is structured.body
        and term.has_one_use()
    ):
        return product
    return None
