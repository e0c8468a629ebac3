"""Padding gives a structured op iterations that it did not have. These must neither fail, nor change a result."""

from collections.abc import Sequence

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.effects import is_pure
from mlirnb.analysis.indexing_maps import loops_in
from mlirnb.analysis.speculation import speculation_risk
from mlirnb.dialects import linalg
from mlirnb.dialects.common.combining import identity_of
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import op_name
from mlirnb.passes.structured.partial_results import allow_identities, combining_kind
from mlirnb.rewrite import NoMatch, Rewriter

ZERO_IF_ALL_ARE = {
    *(f"arith.{name}" for name in "extf truncf extsi extui trunci sitofp uitofp negf".split()),
    *(f"arith.{name}" for name in "addf addi subf subi mulf ori xori".split()),
    *(f"math.{name}" for name in "absf absi sqrt".split()),
}
ZERO_IF_ANY_IS = {"arith.muli", "arith.andi"}
"""Not `arith.mulf`, since zero times an infinity is a NaN."""


def _dependents(structured: Structured, sources: Sequence[SSAValue]) -> list[Operation]:
    """The ops of the body whose results depend on these values."""
    reached, ops = set(sources), []
    for op in list(structured.body.ops)[:-1]:
        if any(reached.intersection(inner.operands) for inner in op.walk()):
            reached.update(op.results)
            ops.append(op)
    return ops


def require_idle_body(structured: Structured, loops: Sequence[int], *, trusts_elements: bool = False) -> None:
    """Raises `NoMatch` if the body may fail past the end of these loops.

    With `trusts_elements`, whoever chose the padding answers for what the body does with it.
    """
    if loops and not is_pure(structured.op):
        raise NoMatch("its body has an effect, which the iterations in the padding would have too")
    body, sources = structured.body, []
    if not trusts_elements:
        sources += [x for x, map_ in zip(body.args, structured.maps) if map_.used_dims() & set(loops)]
    sources += [
        op.result for op in body.walk() if isinstance(op, linalg.IndexOp) and op.dim.value.data in loops
    ]
    for op in (inner for outer in _dependents(structured, sources) for inner in outer.walk()):
        if op.results and speculation_risk(op):
            raise NoMatch(f"its body has {op_name(op)}, which may fail in the padding")


def _terms(structured: Structured, output: int) -> list[SSAValue]:
    """What the body combines an output's running total with."""
    total = structured.body.args[len(structured.inputs) + output]
    updates = _dependents(structured, [total])
    running = {total, *(result for op in updates for result in op.results)}
    return [operand for op in updates for operand in op.operands if operand not in running]


def _zeros(structured: Structured, given: Sequence[SSAValue]) -> set[SSAValue]:
    """The values of the body that are zero if these arguments are."""
    zeros = set(given)
    for op in structured.body.ops:
        found = [operand in zeros for operand in op.operands]
        if (op.name in ZERO_IF_ALL_ARE and all(found)) or (op.name in ZERO_IF_ANY_IS and any(found)):
            zeros.update(op.results)
    return zeros


def _needs(structured: Structured, output: int, loop: int) -> dict[SSAValue, float]:
    """What the inputs must be padded with, for an output to stay as it is past the end of a loop that it reduces."""
    identity = identity_of(combining_kind(structured, output), structured.outputs[output])
    inputs = zip(structured.body.args[: len(structured.inputs)], structured.maps)
    padded = [element for element, map_ in inputs if loop in loops_in(map_)]
    terms = [x.owner.input if isinstance(x.owner, arith.ExtFOp) else x for x in _terms(structured, output)]
    if identity == 0 and _zeros(structured, padded).issuperset(terms):
        # A total of -0 stays so only if -0 is added, or +0 subtracted. One factor gives a product that sign.
        subtracts = any(
            isinstance(op, arith.SubfOp) for x in terms for op in (use.operation for use in x.uses)
        )
        return {x: identity if x is padded[0] and not subtracts else 0 for x in padded}
    if set(padded).issuperset(terms):
        return dict.fromkeys(terms, identity)
    name = name_of(structured.outputs[output])
    raise NoMatch(f"no padding of its inputs is known to leave {name} as it is, past the end of d{loop}")


def neutral_padding(structured: Structured, loops: Sequence[int], rewriter: Rewriter) -> list[float]:
    """A number for each operand, with which these loops can grow. Raises `NoMatch` if none is known.

    Along a loop that indexes the outputs, any will do, since what is computed there is cut off.
    """
    require_idle_body(structured, loops)
    numbers: dict[SSAValue, float] = {}
    for output, map_ in enumerate(structured.maps[len(structured.inputs) :]):
        for loop in (loop for loop in loops if loop not in loops_in(map_)):
            for element, number in _needs(structured, output, loop).items():
                if (other := numbers.setdefault(element, number)) is not number and other != number:
                    name = name_of(structured.inputs[structured.body.args.index(element)])
                    raise NoMatch(f"its outputs need {name} padded both with {other} and with {number}")
    allow_identities(structured, list(numbers.values()), rewriter)
    return [numbers.get(element, 0) for element in structured.body.args]
