"""What attributes promise about which memory overlaps."""

from typing import Any

from xdsl.dialects import bufferization, func
from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import BlockArgument, Operation

NO_ALIAS = "llvm.noalias"
"""On an argument: no other argument overlaps it."""
FALLBACK = "mlirnb.if_arguments_overlap"
"""On a function: the one to call instead when that promise would be broken."""
AS_WRITTEN = "mlirnb.as_written"
"""On that fallback: its loops must keep their order."""
BRIDGE = "bridge"
"""On a `bufferization.to_tensor`: nothing writes the buffer while the tensor is needed, so the two can share memory."""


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
    is_another = isinstance(symbol, SymbolRefAttr) and AS_WRITTEN not in function.attributes
    return symbol.root_reference.data if is_another else None  # pyright: ignore
