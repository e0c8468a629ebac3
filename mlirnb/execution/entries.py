"""Which function of a module runs, and with which builtin type, if it is an llvm.func."""

from collections.abc import Iterator, Sequence
from numbers import Number
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, ModuleOp, SymbolRefAttr
from xdsl.ir import Operation

from mlirnb.analysis.llvm_signatures import Given, recovered_type
from mlirnb.dialects.common.functions import is_definition, is_function, name_of_symbol, type_of_function
from mlirnb.dialects.llvm.lowered_types import C_INTERFACE, stated_type_of
from mlirnb.execution.arrays import as_numpy, is_array
from mlirnb.ir.names import op_name
from mlirnb.ir.symbols import Symbols
from mlirnb.ir.types import element_for
from mlirnb.reference.failures import UnsupportedOp
from mlirnb.reference.llvm.convention import CInterface, Convention, on_buffers
from mlirnb.reference.llvm.facade import facade_of
from mlirnb.support.errors import RunError, counted, suggestion


def _functions_by_depth(module: ModuleOp) -> Iterator[list[Operation]]:
    """The module's own functions, then those of the modules in it, and so on."""
    members: list[Operation] = list(module.ops)
    while members:
        yield list(filter(is_definition, members))
        members = [inner for op in members if isinstance(op, ModuleOp) for inner in op.ops]


def is_public(symbol: Operation) -> bool:
    is_local = any(word in str(symbol.properties.get("linkage")) for word in ("private", "internal"))
    return getattr(symbol.properties.get("sym_visibility"), "data", "public") == "public" and not is_local


def is_c_wrapper(function: Operation) -> bool:
    return function.name == "llvm.func" and name_of_symbol(function).startswith(C_INTERFACE)


def find_function(module: ModuleOp, entry: str | None) -> Any:
    """The one named `entry`, or else `main`, or else the only public one. Outer functions hide nested ones."""
    levels = list(_functions_by_depth(module))
    found: list[Operation] = []
    for functions in levels:
        named = [op for op in functions if name_of_symbol(op) == ("main" if entry is None else entry)]
        if len(named) > 1:
            raise RunError(
                f"{len(named)} nested modules define @{name_of_symbol(named[0])}; rename all but one"
            )
        if found := named or [
            op for op in functions if entry is None and is_public(op) and not is_c_wrapper(op)
        ]:
            break
    if len(found) == 1:
        return found[0]
    names = list(dict.fromkeys(name_of_symbol(op) for functions in levels for op in functions))
    if entry is not None:
        hint = suggestion(entry, names) or f"; it has {', '.join(names) or 'none'}"
        raise RunError(f"the module defines no function @{entry}{hint}")
    choices = f"choose one with entry=: {', '.join(names)}" if names else _why_no_function(module)
    raise RunError(f"the module has no @main and {counted(len(found), 'public function')}; {choices}")


def _why_no_function(module: ModuleOp) -> str:
    for op in module.ops:
        has_signature = "function_type" in op.properties or "function_type" in op.attributes
        if has_signature and not is_function(op):
            return f"only a func.func or an llvm.func can run, so lower its {op_name(op)} to one first"
    return "it defines no function at all"


def outline_of(function: Operation, arguments: Sequence[Any] | None) -> tuple[Given, ...] | None:
    """As much of the arguments as the builtin type of `function` depends on."""
    if arguments is None or function.name != "llvm.func" or stated_type_of(function):
        return None
    if not all(is_array(x) or isinstance(x, Number) for x in arguments):
        return None
    arrays = (np.asarray(as_numpy(x)) for x in arguments)
    return tuple(Given(x.ndim, element_for(x.dtype)) for x in arrays)


def _wrapped_by(wrapper: Operation) -> Any:
    return Symbols().look_up(wrapper, SymbolRefAttr(name_of_symbol(wrapper).removeprefix(C_INTERFACE)))


def as_function_of(type_: FunctionType, function: Operation) -> func.FuncOp | None:
    """A facade for an llvm.func, if it may have been lowered from a function of this type."""
    types = on_buffers(type_), type_of_function(function)
    if is_c_wrapper(function):
        inner = _wrapped_by(function)
        convention = CInterface(*types, type_of_function(inner) if is_function(inner) else None)
    else:
        convention = Convention(*types)
    return facade_of(function, convention) if convention.fits else None


def with_builtin_type(function: Operation, given: Sequence[Given] | None = None) -> func.FuncOp:
    """A func.func as it is, or a facade for an llvm.func."""
    if isinstance(function, func.FuncOp):
        return function
    is_wrapper = is_c_wrapper(function) and is_definition(_wrapped_by(function))
    name, inner = name_of_symbol(function), _wrapped_by(function) if is_wrapper else function
    if (stated := stated_type_of(inner)) and (facade := as_function_of(stated, function)):
        return facade
    type_ = recovered_type(inner, given)
    left = next(
        (x for x in (*type_.inputs, *type_.outputs) if x.name.startswith("llvm.") or "!llvm" in str(x)), None
    )
    if left is None and (facade := as_function_of(type_, function)):
        return facade
    raise UnsupportedOp(
        f"@{name} takes or gives {left or 'a struct'}, for which mlirnb finds no builtin type; "
        "call it from a function on numbers or memrefs"
    )


def find_entry(module: ModuleOp, entry: str | None, arguments: Sequence[Any] | None = None) -> func.FuncOp:
    function = find_function(module, entry)
    return with_builtin_type(function, outline_of(function, arguments))
