"""StableHLO's own kinds of call."""

import re
from itertools import count

from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, StringAttr
from xdsl.ir import Operation
from xdsl.rewriter import InsertPoint

from mlirnb.dialects import stablehlo
from mlirnb.dialects.func import LIBRARY_NAME, library_name_of
from mlirnb.passes.declarations import outermost
from mlirnb.passes.stablehlo.lowering import Lowering, require_plain_tensors
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _require_target(op: stablehlo.CustomCallOp, name: str) -> None:
    if op.setting("call_target_name") != name:
        raise NoMatch(f"it does not call @{name}")


@pattern
def composite_to_call(op: stablehlo.CompositeOp, rewriter: Rewriter) -> None:
    """A composite has a name that a compiler may know, and a function for one that does not."""
    rewriter.replace(op, func.CallOp(op.setting("decomposition"), op.operands, op.result_types))


def ends_a_function(op: Operation) -> bool:
    return isinstance(op, stablehlo.ReturnOp) and isinstance(op.parent_op(), func.FuncOp)


@pattern
def return_to_func(op: stablehlo.ReturnOp, rewriter: Rewriter) -> None:
    """StableHLO lets its own terminator end a function too."""
    if not ends_a_function(op):
        raise NoMatch("it ends a region of another op")
    rewriter.replace(op, func.ReturnOp(*op.operands))


@pattern
def drop_sharding(op: stablehlo.CustomCallOp, rewriter: Rewriter) -> None:
    """It says how to spread a tensor over devices, and there is one."""
    _require_target(op, "Sharding")
    if op.operand_types != op.result_types:
        raise NoMatch("it does not give what it takes")
    rewriter.replace_with(op, *op.operands)


@pattern
def shape_assertion_to_assert(op: stablehlo.CustomCallOp, rewriter: Rewriter) -> None:
    """JAX checks this way that dynamic sizes are as it assumed."""
    _require_target(op, "shape_assertion")
    if op.results or not op.operands or str(op.operands[0].type) != "tensor<i1>":
        raise NoMatch("it does not take a condition and give nothing")
    b, message = Lowering(op, rewriter), op.attributes.get("error_message")
    # cf.assert has a fixed message, so the places for the sizes stay open.
    words = (
        re.sub(r"\{\d+\}", "?", message.data)
        if isinstance(message, StringAttr)
        else "a shape assertion failed"
    )
    b.require(b.scalar(op.operands[0]), words)
    b.finish()


@pattern
def custom_call_to_call(op: stablehlo.CustomCallOp, rewriter: Rewriter) -> None:
    """Declare the function, for `library={name: function}` to supply.

    A symbol has one type. For each other type the declaration gets another name, and says which function it means.
    """
    require_plain_tensors([*op.operands, *op.results])
    name, type_ = op.setting("call_target_name"), FunctionType.from_lists(op.operand_types, op.result_types)
    for symbol in (f"{name}_{n}" if n else name for n in count()):
        existing = rewriter.find_symbol(symbol)
        if existing is None:
            declaration = func.FuncOp.external(symbol, op.operand_types, op.result_types)
            if symbol != name:
                declaration.attributes[LIBRARY_NAME] = StringAttr(name)
            rewriter.insert(declaration, InsertPoint.before(outermost(op, rewriter)))
        elif not (isinstance(existing, func.FuncOp) and _declares(existing, name, type_)):
            continue
        return rewriter.replace(op, func.CallOp(symbol, op.operands, op.result_types))
    return None


def _declares(function: func.FuncOp, name: str, type_: FunctionType) -> bool:
    return function.is_declaration and library_name_of(function) == name and function.function_type == type_


PATTERNS = [composite_to_call, return_to_func, drop_sharding, shape_assertion_to_assert, custom_call_to_call]
