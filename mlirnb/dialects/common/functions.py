"""What func.func and llvm.func have in common."""

from typing import Any

from xdsl.dialects.builtin import FunctionType
from xdsl.ir import BlockArgument, Operation

from mlirnb.ir.symbols import Symbols

FUNCTIONS = ("func.func", "llvm.func")


def is_function(op: object) -> bool:
    return getattr(op, "name", None) in FUNCTIONS


def is_definition(op: Any) -> bool:
    """Whether it is a function with a body."""
    return is_function(op) and op.regions[0].first_block is not None


def function_holding(op: Operation) -> Any:
    """The nearest around `op`, if there is one."""
    holder = op.parent_op()
    while holder is not None and not is_function(holder):
        holder = holder.parent_op()
    return holder


def callee_of(op: Operation, symbols: Symbols) -> Any:
    """The function that `op` calls by name, if it is such a call."""
    symbol = op.properties.get("callee") if op.name in ("func.call", "llvm.call") else None
    found = symbols.look_up(op, symbol) if symbol else None
    return found if is_function(found) else None


def arguments_of(definition: Any) -> tuple[BlockArgument, ...]:
    return definition.regions[0].first_block.args


def name_of_symbol(op: Any) -> str:
    return op.properties["sym_name"].data


def type_of_function(function: Any) -> FunctionType:
    """An llvm.func that returns void has no results."""
    type_ = function.properties["function_type"]
    if isinstance(type_, FunctionType):
        return type_
    return FunctionType.from_lists(
        type_.inputs.data, [] if type_.output.name == "llvm.void" else [type_.output]
    )
