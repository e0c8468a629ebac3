"""A func.func in front of an llvm.func, through which that takes and gives builtin values. No module holds it."""

from typing import Any

from xdsl.dialects import func
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, UnitAttr
from xdsl.ir import Block, Operation, Region
from xdsl.irdl import IRDLOperation, irdl_op_definition, var_operand_def, var_result_def

from mlirnb.analysis.aliasing import NO_ALIAS
from mlirnb.dialects.common.functions import arguments_of, is_definition, name_of_symbol
from mlirnb.ir.types import is_memref
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.convention import Convention
from mlirnb.reference.semantics import Running, Unsupported, semantics


@irdl_op_definition
class CallLoweredOp(IRDLOperation):
    name = "mlirnb.call_lowered"
    arguments = var_operand_def()
    res = var_result_def()

    def __init__(self, block: Block, function: Operation, convention: Convention) -> None:
        super().__init__(operands=[block.args], result_types=[convention.builtin.outputs.data])
        self.function, self.convention, self.location = function, convention, function.location


def _by_priority(frame: Frame, function: Any, kind: str) -> list[Operation]:
    """The functions that run before the program, or after it."""
    lists: Any = (op.properties for op in function.parent.ops if op.name == f"llvm.mlir.global_{kind}")
    pairs = [pair for entry in lists for pair in zip(entry["priorities"], entry[kind])]
    symbols = (symbol for _, symbol in sorted(pairs, key=lambda pair: pair[0].value.data))
    found = [frame.interpreter.symbols.look_up(function, symbol) for symbol in symbols]
    if not all(is_definition(op) and not arguments_of(op) for op in found):
        raise Unsupported(f"each of the module's {kind} must be a function with a body and no arguments")
    return found


@semantics(CallLoweredOp, in_context=True)
def call_lowered(frame: Frame, op: CallLoweredOp, *arguments: Any) -> Running[list[Any]]:
    interpreter = frame.interpreter
    interpreter.depth -= 1  # The facade is none of the program's calls.
    lowered = op.convention.lowered_arguments(frame, arguments)
    for constructor in _by_priority(frame, op.function, "ctors"):
        yield from interpreter.call(constructor, [])
    results = yield from interpreter.call(op.function, lowered)
    for destructor in reversed(_by_priority(frame, op.function, "dtors")):
        yield from interpreter.call(destructor, [])
    interpreter.depth += 1
    return op.convention.raised_results(frame, results, lowered)


def _noalias(function: Any, convention: Convention) -> ArrayAttr[DictionaryAttr]:
    """An argument is marked if any parameter that it became is."""
    attributes = function.properties.get("arg_attrs")
    marks = [NO_ALIAS in entry.data for entry in attributes or ()]
    groups = zip(convention.builtin.inputs, convention.grouped(marks))
    return ArrayAttr(
        DictionaryAttr({NO_ALIAS: UnitAttr()} if is_memref(x) and any(group) else {}) for x, group in groups
    )


def facade_of(function: Operation, convention: Convention) -> func.FuncOp:
    type_: FunctionType = convention.builtin
    block = Block(arg_types=type_.inputs.data)
    call = CallLoweredOp(block, function, convention)
    block.add_ops([call, func.ReturnOp(*call.results)])
    facade = func.FuncOp(
        name_of_symbol(function), type_, Region(block), arg_attrs=_noalias(function, convention)
    )
    facade.attributes.update(function.attributes)
    facade.location = facade.body.block.last_op.location = function.location  # pyright: ignore
    return facade


def function_behind(function: func.FuncOp) -> Any:
    """The llvm.func, if `function` is a facade, and else `function` itself."""
    first = function.body.first_block and function.body.first_block.first_op
    return first.function if isinstance(first, CallLoweredOp) else function
