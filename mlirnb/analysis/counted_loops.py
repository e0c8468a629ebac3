"""Which loops of branches count up to a bound, as those do that were an `scf.for`."""

from typing import Any, NamedTuple

from xdsl.ir import BlockArgument, SSAValue

from mlirnb.analysis.block_loops import BlockLoop, Edge, edges_from
from mlirnb.dialects import CONSTANT_OPS
from mlirnb.dialects.arith import predicate_of
from mlirnb.dialects.llvm.twins import TWINS, twin_of
from mlirnb.ir.elements import constant_int
from mlirnb.ir.types import bit_width, is_integer, is_scalar

CAST = "builtin.unrealized_conversion_cast"


class Counting(NamedTuple):
    """Nothing here says that the step is positive, or that the last one does not overflow."""

    variable: BlockArgument
    stop: SSAValue
    step: SSAValue


def changes_no_bit(cast: Any) -> bool:
    """As one between `index` and `i64`."""
    values = (*cast.operands, *cast.results)
    return (
        len(cast.operands) == len(cast.results) == 1
        and all(is_scalar(x) and is_integer(x) for x in values)
        and bit_width(values[0]) == bit_width(values[1])
    )


def _made_by(value: SSAValue, *names: str) -> Any:
    return value.owner if getattr(value.owner, "name", None) in names else None


def _before_casts(value: SSAValue, loop: BlockLoop | None = None) -> SSAValue:
    """With a `loop`, only before those in it."""
    while (cast := _made_by(value, CAST)) and changes_no_bit(cast) and (not loop or loop.defines(value)):
        value = cast.operands[0]
    return value


def _is_invariant(value: SSAValue, loop: BlockLoop) -> bool:
    return not loop.defines(value) or bool(_made_by(value, *CONSTANT_OPS))


def _step_along(edge: Edge, variable: BlockArgument, loop: BlockLoop) -> SSAValue | None:
    if not edge.arguments:
        return None
    addition = _made_by(_before_casts(edge.arguments[variable.index], loop), "arith.addi", "llvm.add")
    terms = [_before_casts(x, loop) for x in addition.operands] if addition else []
    others = [x for x in terms if x is not variable]
    return others[0] if len(others) == 1 and _is_invariant(others[0], loop) else None


def counting_of(loop: BlockLoop) -> Counting | None:
    """Its header goes on while `variable < stop`, nothing else leaves it, and each trip adds the same step."""
    branch: Any = loop.header.last_op
    if not (loop.is_natural and branch.name in ("cf.cond_br", "llvm.cond_br")):
        return None
    test = _made_by(branch.operands[0], "arith.cmpi", "llvm.icmp")
    if not test or predicate_of(twin_of(test) if test.name in TWINS else test) != "slt":
        return None
    if loop.exits != edges_from(loop.header)[1:]:
        return None
    variable, stop = (_before_casts(x, loop) for x in test.operands)
    if not (isinstance(variable, BlockArgument) and variable.owner is loop.header and is_integer(variable)):
        return None
    back_edges = (edge for edge in loop.edges_to[loop.header] if edge.source in loop.blocks)
    step, *others = {_step_along(edge, variable, loop) for edge in back_edges}
    return Counting(variable, stop, step) if step and not others and _is_invariant(stop, loop) else None


def constant_start(loop: BlockLoop, argument: BlockArgument) -> int | None:
    """What an integer argument of its header is at first, if that is one constant."""
    if not (loop.is_natural and is_scalar(argument) and is_integer(argument)):
        return None
    given = (edge.arguments and edge.arguments[argument.index] for edge in loop.entries)
    numbers = {constant_int(_before_casts(x)) if isinstance(x, SSAValue) else None for x in given}
    return numbers.pop() if len(numbers) == 1 else None


def range_of(loop: BlockLoop) -> list[int | None]:
    """Its start, its stop and its step, `None` where unknown."""
    if (counting := counting_of(loop)) is None:
        return [None] * 3
    variable, *bounds = counting
    return [constant_start(loop, variable), *(constant_int(_before_casts(x)) for x in bounds)]
