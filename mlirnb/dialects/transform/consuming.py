"""Which handles an op consumes. It may erase the ops that they hold, so no later op may use them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr
from xdsl.ir import Operation, SSAValue
from xdsl.traits import OpTrait

from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.traits import traits_of

CONSUMED, READONLY = "transform.consumed", "transform.readonly"


@dataclass(frozen=True)
class Consumes(OpTrait):
    slots: tuple[str, ...]


def named_sequence(user: Operation, symbol: SymbolRefAttr) -> Any:
    """The one that `symbol` names in the nearest module around `user`, or `None`."""
    found = user.parent_op()
    while found is not None and not isinstance(found, ModuleOp):
        found = found.parent_op()
    for name in (symbol.root_reference, *symbol.nested_references):
        members = found.ops if isinstance(found, ModuleOp) else ()
        found = next((op for op in members if op.properties.get("sym_name") == name), None)
    return found if found is not None and found.name == "transform.named_sequence" else None


def marks_of(sequence: Any) -> list[set[str]]:
    """The names of the attributes on each argument of a named sequence."""
    marks = sequence.properties.get("arg_attrs")
    return [set(entry.data) for entry in marks] if marks else [set() for _ in sequence.function_type.inputs]


def consumers(handle: SSAValue) -> Iterator[Operation]:
    users = dict.fromkeys(use.operation for use in handle.uses)
    return (user for user in users if handle in consumed_operands(user))


def consumed_operands(op: Operation) -> list[SSAValue]:
    if op.name == "transform.include":
        symbol: Any = op.properties["target"]
        callee = named_sequence(op, symbol)
        return [
            handle
            for handle, marks in zip(op.operands, marks_of(callee) if callee else ())
            if CONSUMED in marks
        ]
    if op.name in ("transform.sequence", "transform.foreach"):
        arguments = op.regions[0].block.args
        return [handle for handle, argument in zip(op.operands, arguments) if any(consumers(argument))]
    if op.name == "transform.apply_conversion_patterns":
        return [] if "preserve_handles" in op.properties else [*op.operands]
    return always_consumed(op)


def always_consumed(op: Operation) -> list[SSAValue]:
    """Those that its row names, whatever the sequences that it runs do."""
    slots = [slot for trait in traits_of(op, Consumes) for slot in trait.slots]
    return [handle for slot in slots for handle in adaptor_of(op)[slot]]
