"""Declaring the functions that a pass calls."""

from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, UnitAttr
from xdsl.ir import Operation
from xdsl.rewriter import InsertPoint

from mlirnb.rewrite import NoMatch, Rewriter


def outermost(op: Operation, rewriter: Rewriter) -> Operation:
    """The op around `op` that stands directly in its module: usually its function."""
    return rewriter.symbol_table().find_ancestor_op_in_block(op) or op


def declare_once(op: Operation, rewriter: Rewriter, name: str, type_: FunctionType, marker: str) -> None:
    """Declares `name` for `op` to call, unless that is done. Declines if the name is taken for something else."""
    existing = rewriter.find_symbol(name)
    if existing is None:
        declaration = func.FuncOp.external(name, type_.inputs.data, type_.outputs.data)
        declaration.attributes[marker] = UnitAttr()
        rewriter.insert(declaration, InsertPoint.before(outermost(op, rewriter)))
    elif not isinstance(existing, func.FuncOp):
        raise NoMatch(f"the name @{name} is taken by a {existing.name}")
    elif existing.function_type != type_:
        raise NoMatch(f"@{name} exists with the type {existing.function_type}, but the call needs {type_}")
    elif existing.is_ancestor(op):
        raise NoMatch(f"it stands inside @{name}, which would then call itself for ever")
