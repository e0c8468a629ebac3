"""Branches and calls."""

from typing import Any

from xdsl.ir import Operation

from mlirnb.dialects.common.functions import is_definition, name_of_symbol, type_of_function
from mlirnb.dialects.llvm.layout import size_of
from mlirnb.ir.declaring.declaration import SEGMENTS
from mlirnb.ir.elements import integers, to_array
from mlirnb.reference.interpreter import Frame, Jump
from mlirnb.reference.llvm.declarations import call_declared
from mlirnb.reference.llvm.descriptors import function_at
from mlirnb.reference.llvm.encoding import copy, room_for
from mlirnb.reference.llvm.pointers import Pointer
from mlirnb.reference.llvm.values import is_undefined
from mlirnb.reference.semantics import FIRST, NONE, Running, Undefined, expect, semantics


@semantics("llvm.br", decides=NONE)
def branch(op: Operation, *arguments: Any) -> Jump:
    return Jump(op.successors[0], arguments)


@semantics("llvm.cond_br", decides=FIRST)
def conditional_branch(op: Operation, condition: Any, *arguments: Any) -> Jump:
    split = len(op.successors[0].args)
    return (
        Jump(op.successors[0], arguments[:split]) if condition else Jump(op.successors[1], arguments[split:])
    )


@semantics("llvm.switch", decides=FIRST)
def switch(op: Operation, flag: Any, *arguments: Any) -> Jump:
    """The first successor is the default, and each takes its arguments in turn."""
    cases: Any = to_array(op.properties.get("case_values")) if len(op.successors) > 1 else ()
    chosen = next((position for position, case in enumerate(cases, 1) if case == flag), 0)
    start = sum(len(block.args) for block in list(op.successors)[:chosen])
    return Jump(op.successors[chosen], arguments[start : start + len(op.successors[chosen].args)])


@semantics("llvm.unreachable")
def unreachable(op: Operation) -> None:
    raise Undefined("the program reached it")


@semantics("llvm.intr.trap", "llvm.intr.ubsantrap", "llvm.intr.debugtrap")
def trap(op: Operation) -> None:
    raise Undefined("the program traps")


def _as_passed(frame: Frame, argument: Any, attributes: Any) -> Any:
    """With `llvm.byval`, the callee gets a pointer to a copy."""
    if "llvm.noundef" in attributes:
        expect(
            not is_undefined(frame, argument), "it passes poison for an argument that is marked llvm.noundef"
        )
    if (type_ := attributes.get("llvm.byval")) is None or type(argument) is not Pointer:
        return argument
    copy(frame, own := room_for(frame, type_), argument, size_of(type_))
    return own


@semantics("llvm.call", in_context=True)
def call(frame: Frame, op: Operation, *operands: Any) -> Running[list[Any]]:
    arguments, types = operands[: integers(op, SEGMENTS)[0]], op.operand_types
    if (symbol := op.properties.get("callee")) is not None:
        callee = frame.interpreter.symbols.look_up(op, symbol)
    else:
        callee, arguments, types = function_at(arguments[0]), arguments[1:], types[1:]
        declared = type_of_function(callee)
        fits = (types[: len(declared.inputs)], op.result_types) == (
            declared.inputs.data,
            declared.outputs.data,
        )
        expect(fits, f"@{name_of_symbol(callee)} has the type {declared}, and is called with another")
    if not is_definition(callee):
        return call_declared(frame, op, callee, arguments)
    if attributes := callee.properties.get("arg_attrs"):
        arguments = [_as_passed(frame, x, own.data) for x, own in zip(arguments, attributes)]
    return list((yield from frame.interpreter.call(callee, arguments)))
