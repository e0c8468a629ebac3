"""Which memory a value may reach: views, allocations, and the attributes that rule out an overlap."""

from collections.abc import Iterator
from typing import Any

from xdsl.dialects import bufferization, func, memref
from xdsl.dialects.builtin import SymbolRefAttr, UnrealizedConversionCastOp, UnregisteredOp
from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue

from mlirnb.ir.registry import is_built_in
from mlirnb.ir.types import is_memref

NO_ALIAS = "llvm.noalias"
"""On an argument: no other argument overlaps it."""
FALLBACK = "mlirnb.if_arguments_overlap"
"""On a function: the one to call instead when arguments marked `llvm.noalias` do overlap."""
AS_WRITTEN = "mlirnb.as_written"
"""On that fallback: its loops must keep their order."""
BRIDGE = "bridge"
"""On a `bufferization.to_tensor`: nothing writes the buffer while the tensor is needed, so the two can share memory."""

ALLOCATIONS = (memref.AllocOp, memref.AllocaOp)
VIEWS = {"memref.subview", "memref.collapse_shape", "memref.expand_shape", "memref.cast", "memref.reshape"}
"""Their result is the memory of their first operand."""


def is_bridge(op: object) -> bool:
    return isinstance(op, bufferization.ToTensorOp) and BRIDGE in op.attributes


def function_around(op: Operation | None) -> func.FuncOp | None:
    while op is not None and not isinstance(op, func.FuncOp):
        op = op.parent_op()
    return op


def is_noalias(argument: BlockArgument) -> bool:
    function: Any = argument.block.parent_op()
    return bool(function.arg_attrs) and NO_ALIAS in function.arg_attrs.data[argument.index].data


def fallback_of(function: func.FuncOp) -> str | None:
    symbol = function.attributes.get(FALLBACK)
    if not isinstance(symbol, SymbolRefAttr) or AS_WRITTEN in function.attributes:
        return None
    return symbol.root_reference.data


def is_function_argument(value: SSAValue) -> bool:
    function = function_around(value.owner.parent_op())
    return function is not None and value.owner is function.body.first_block


def underlying(buffer: SSAValue) -> SSAValue:
    """The buffer that `buffer` is a view of, or itself."""
    while isinstance(buffer, OpResult) and buffer.op.name in VIEWS:
        buffer = buffer.op.operands[0]
    return buffer


def users_through_views(buffer: SSAValue) -> Iterator[Operation]:
    pending = [buffer]
    while pending:
        for use in pending.pop().uses:
            if use.operation.name in VIEWS:
                pending.append(use.operation.results[0])
            else:
                yield use.operation


def is_foreign(op: Operation) -> bool:
    """Whether it is none of our own ops, so that nothing is known of what it does with a buffer."""
    return isinstance(op, UnregisteredOp) or not is_built_in(op.dialect_name())


def may_hide(user: Operation) -> bool:
    """Whether a buffer that it uses may live on inside a result of any type, such as a handle."""
    return len(user.results) > 0 and (is_foreign(user) or isinstance(user, UnrealizedConversionCastOp))


def passes_on(user: Operation) -> bool:
    """Whether the memory of a buffer that it uses may be reached through another value afterwards."""
    if not user.results:
        return user.next_op is None  # a terminator
    return isinstance(user, bufferization.ToTensorOp) or any(map(is_memref, user.results)) or may_hide(user)
