"""The ops of a script that rearrange handles, make parameters, and tell the user what a handle holds."""

import operator
from typing import Any

from xdsl.dialects.builtin import IntegerAttr, UnitAttr, i64
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.ir.labels import name_of
from mlirnb.ir.locations import describe
from mlirnb.ir.printer import attribute_text, excerpt
from mlirnb.passes.transform.calls import Call
from mlirnb.passes.transform.registry import Results, transform, transform_each
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.support.errors import counted

PREDICATES = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)


@transform("cast")
def cast(call: Call) -> Results:
    """The same ops under another type. It fails if one of them does not fit that."""
    return [call.payload()]


@transform("merge_handles")
def merge_handles(call: Call) -> Results:
    """Joins handles, with `deduplicate` each op once."""
    merged = [entity for operand in call.op.operands for entity in call.payload(operand)]
    return [list(dict.fromkeys(merged)) if call.option("deduplicate") else merged]


@transform("split_handle")
def split_handle(call: Call) -> Results:
    """A handle for each op."""
    payload, count, overflow = call.payload(), len(call.op.results), call.option("overflow_result")
    may_be_short = not call.option("fail_on_payload_too_small", True)
    may_be_short |= not payload and bool(call.option("pass_through_empty_handle", True))
    if (len(payload) > count and overflow is None) or (len(payload) < count and not may_be_short):
        held = counted(len(payload), "op")
        raise NoMatch(f"{name_of(call.op.operands[0])} holds {held}, but is split into {count}")
    return [payload[n : n + 1] + (payload[count:] if n == overflow else []) for n in range(count)]


@transform("param.constant")
def param_constant(call: Call) -> Results:
    """A parameter, such as a tile's size."""
    return [call.op.properties["value"]]


@transform("num_associations")
def num_associations(call: Call) -> Results:
    """How many ops a handle holds, as a parameter."""
    return [IntegerAttr(len(call.payload()), i64)]


@transform("match.param.cmpi")
def compare_parameters(call: Call) -> None:
    """Fails unless two parameters compare as asked."""
    numbers, references = map(call.numbers, call.op.operands)
    holds = PREDICATES[call.option("predicate")]
    if len(numbers) != len(references) or not all(map(holds, numbers, references)):
        raise NoMatch(
            f"{name_of(call.op.operands[0])} holds {numbers}, which is not {holds.__name__} {references}"
        )


@pattern
def annotate(op: Operation, rewriter: Rewriter, *, name: str, value: Attribute) -> None:
    """Mark the op with an attribute, by which a later `match` can find it."""
    if name in op.properties:
        raise NoMatch(f"{name} is part of what the op means")
    if op.name == "builtin.module" and "." not in name:
        raise NoMatch(f"a module's attributes need a prefix, as in my.{name}")
    op.attributes[name] = value
    rewriter.notify_op_modified(op)


@transform("annotate")
def annotate_all(call: Call) -> None:
    """Gives each op an attribute."""
    targets = call.payload()
    values = call.payload(1) if len(call.op.operands) > 1 else [UnitAttr()]
    if len(values) not in (1, len(targets)):
        raise NoMatch(f"there are {counted(len(values), 'parameter')} for {counted(len(targets), 'op')}")
    for target, value in zip(targets, values * len(targets)):
        call.turn_to(target)
        call.apply(annotate, target, name=call.option("name"), value=value)


@transform_each("verify")
def verify(call: Call, target: Operation) -> None:
    """Does nothing, since every step is verified."""


@transform("print")
def print_payload(call: Call) -> None:
    """Prints the ops of a handle, or the whole module."""
    name = call.option("name")
    print(f"[[[ IR printer: {f'{name} ' if name else ''}{'' if call.op.operands else 'top-level '}]]]")
    for op in call.payload() if call.op.operands else [call.session.module]:
        text = excerpt(op)
        print(text.partition("\n")[0] if call.option("skip_regions") else text)


def _subject(entity: Any) -> str:
    return name_of(entity) if isinstance(entity, SSAValue) else describe(entity)


@transform("debug.emit_remark_at")
def emit_remark_at(call: Call) -> None:
    """Prints a message for each op."""
    for entity in call.payload():
        print(f"{_subject(entity)}: remark: {call.option('message')}")


@transform("debug.emit_param_as_remark")
def emit_param_as_remark(call: Call) -> None:
    """Prints a parameter."""
    words = filter(None, [call.option("message"), ", ".join(map(attribute_text, call.payload()))])
    text = " ".join(words)
    for anchor in call.payload(1) if len(call.op.operands) > 1 else [call.op]:
        print(f"{describe(anchor)}: remark: {text}")
