"""Following poison through a user's op, of whose insides nothing is known. It runs twice, on other junk.

A value of a user's type has no elements to mark. So if the two runs give other objects, both are kept, and each op
that takes the value runs twice as well.
"""

import io
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from copy import deepcopy
from typing import Any

from xdsl.ir import Operation, OpResult, SSAValue

from mlirnb.analysis.effects import first_effect
from mlirnb.ir.locations import describe
from mlirnb.ir.types import is_memref
from mlirnb.reference.equality import are_equal
from mlirnb.reference.failures import LeftOpen, SemanticsError
from mlirnb.reference.objects import Opaque, is_opaque
from mlirnb.reference.semantics import Undefined, built_in


def poison_is_lost(op: Operation, why: str = "") -> LeftOpen:
    return LeftOpen(
        f"{describe(op)} meets poison or unwritten memory, which a check cannot follow there{why}"
    )


def has_twin(value: Any) -> bool:
    return type(value) is Opaque and value.twin is not None


def _is_destination(value: SSAValue) -> bool:
    entry = built_in(value.op) if isinstance(value, OpResult) else None
    return is_memref(value) or (entry is not None and entry.gives_unwritten)


def _twin_of(op: Operation, box: Opaque) -> Opaque:
    """The op may change an object, and must not do so twice."""
    try:
        return box.twin or Opaque(deepcopy(box.value))
    except Exception as error:
        raise poison_is_lost(op, f": {error}") from error


def _pair(box: Opaque, twin: Opaque) -> None:
    box.twin = None if are_equal(box.value, twin.value) else twin


def run_on_junk(
    interpreter: Any, op: Operation, operands: Sequence[Any], run: Callable[[Sequence[Any]], list[Any]]
) -> list[Any]:
    """`run` gives the op's results for some operands."""
    if any(first_effect(inner) for region in op.regions for inner in region.ops):
        raise poison_is_lost(op)
    tainted = (value for value, x in zip(op.operands, operands) if has_twin(x) or interpreter.masks([x]))
    interpreter.may_miss_poison |= not all(map(_is_destination, tainted))
    twins = {x: _twin_of(op, x) for x in operands if type(x) is Opaque}
    numeric = [result.index for result in op.results if not is_opaque(result) and not is_memref(result)]
    outcomes, texts = list[list[Any]](), list[str]()

    def numbers_of_run(variant: int) -> list[Any]:
        given = operands if variant else [twins[x] if type(x) is Opaque else x for x in operands]
        with redirect_stdout(io.StringIO()) as printed:
            outcomes.append(run(given))
        texts.append(printed.getvalue())
        return [outcomes[-1][position] for position in numeric]

    try:
        marked = interpreter.with_junk(numbers_of_run, op.operands, operands)
    except (Undefined, SemanticsError) as error:
        raise poison_is_lost(op, f": on junk, {error}") from error
    print(texts[1], end="")
    interpreter.printed_undefined |= texts[0] != texts[1]
    others, results = outcomes
    for box, twin in [*twins.items(), *zip(results, others)]:
        if type(box) is Opaque:
            _pair(box, twin)
    for position, value in zip(numeric, marked):
        results[position] = value
    return results
