"""Where the IR that torch-mlir gives does not say what the model does."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import arith, func
from xdsl.dialects.builtin import FunctionType, IntegerType, ModuleOp, Signedness, TensorType, i32
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from mlirnb.dialects import op_type
from mlirnb.ir.types import bit_width, is_unsigned, shape_of


def _read_when_written(to_tensor: Operation) -> None:
    """torch-mlir makes a buffer's tensor before the loops that fill it. We take `to_tensor` for a snapshot."""
    block: Any = to_tensor.parent
    users = {block.find_ancestor_op_in_block(use.operation) for use in to_tensor.results[0].uses}
    first: Any = to_tensor
    while users and first not in users:
        first = first.next_op
    if first is not to_tensor:
        to_tensor.detach()
        block.insert_op_before(to_tensor, first)


def _convert_through_i32(conversion: Any) -> None:
    """torch-mlir converts a float to an unsigned byte as to a signed one, which is poison from 128 on."""
    if bit_width(conversion.result) < 32:
        wide = arith.FPToSIOp(conversion.input, i32)
        narrow = arith.TruncIOp(wide, conversion.result.type)
        wide.location = narrow.location = conversion.location
        Rewriter.replace_op(conversion, [wide, narrow])


REPAIRS = {"bufferization.to_tensor": _read_when_written, "arith.fptosi": _convert_through_i32}


def repair(module: ModuleOp) -> None:
    for op in [op for op in module.walk() if op.name in REPAIRS]:
        REPAIRS[op.name](op)


def _unsigned(value: SSAValue) -> TensorType[Any]:
    return TensorType(IntegerType(bit_width(value), Signedness.UNSIGNED), shape_of(value))


def _bitcast(value: SSAValue, type_: Any, before: Operation) -> SSAValue:
    cast = op_type("tensor.bitcast").create(operands=[value], result_types=[type_])
    cast.location = before.location
    Rewriter.insert_op(cast, InsertPoint.before(before))
    return cast.results[0]


def restore_unsigned(function: func.FuncOp, arguments: Sequence[int], results: Sequence[int]) -> None:
    """torch-mlir makes every integer signless, so that a picture's bytes would have to be passed as `int8`."""
    block: Any = function.body.block
    for position in (position for position in arguments if not is_unsigned(block.args[position])):
        old = block.args[position]
        new = block.insert_arg(_unsigned(old), position)
        old.replace_all_uses_with(_bitcast(new, old.type, block.first_op))
        block.erase_arg(old)
    returned = block.last_op.operands
    for position in (position for position in results if not is_unsigned(returned[position])):
        returned[position] = _bitcast(returned[position], _unsigned(returned[position]), block.last_op)
    function.function_type = FunctionType.from_lists(block.arg_types, block.last_op.operand_types)
