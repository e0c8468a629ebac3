"""Whether `@semantics` was given an op, and a function that can stand for it."""

import inspect
from collections.abc import Callable
from typing import Any

from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Attribute, Operation
from xdsl.irdl import IRDLOperation, OpDef, VariadicDef

import mlirnb.dialects  # noqa: F401 (their ops must be known by name)
from mlirnb.ir.registry import new_context, op_types
from mlirnb.support.errors import Error, counted, suggestion


def op_class(op: Any) -> type[Operation]:
    if isinstance(op, str):
        return op_types().get(op) or _from_xdsl(op)
    if isinstance(op, type) and issubclass(op, Operation) and hasattr(op, "name"):
        return op
    if isinstance(op, type) and issubclass(op, Attribute):
        raise Error(
            f"{op.__name__} is a type or an attribute, and only ops have semantics. "
            "A value of your type is whatever object your ops give"
        )
    if inspect.isfunction(op):
        raise Error("semantics needs the op that it is for, as in @semantics(MyOp)")
    given = f"the class {op.__name__}" if isinstance(op, type) else f"an object of type {type(op).__name__}"
    raise Error(f"semantics takes the class or the name of an op, not {given}")


def _from_xdsl(name: str) -> type[Operation]:
    kind = new_context().get_optional_op(name)
    if kind is None or issubclass(kind, UnregisteredOp):
        hint = suggestion(name, op_types(), 0.8) or "; call register_dialect first, or pass the op's class"
        raise Error(f"there is no op named {name}{hint}")
    return kind


def _definition(kind: type[Operation]) -> OpDef | None:
    return kind.get_irdl_definition() if issubclass(kind, IRDLOperation) else None


def has_variadic_results(kind: type[Operation]) -> bool:
    definition = _definition(kind)
    return definition is not None and any(isinstance(slot, VariadicDef) for _, slot in definition.results)


def _signature(function: Callable[..., Any]) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except ValueError:  # Some functions that are written in C have none.
        return None


def takes_regions(function: Callable[..., Any]) -> bool:
    signature = _signature(function)
    parameter = signature.parameters.get("regions") if signature else None
    return parameter is not None and parameter.kind is parameter.KEYWORD_ONLY


def _can_take(signature: inspect.Signature, operands: int, keywords: dict[str, Any]) -> bool:
    try:
        signature.bind("op", *range(operands), **keywords)
    except TypeError:
        return False
    return True


def require_fitting(function: Any, kind: type[Operation]) -> None:
    if not callable(function):
        raise Error(f"the semantics of {kind.name} must be a function, not {function!r}")
    signature, definition = _signature(function), _definition(kind)
    if signature is None or definition is None:
        return
    if definition.successors:
        raise Error(
            f"{kind.name} branches to other blocks, which semantics cannot say; give it regions instead"
        )
    names = [name for name, slot in definition.operands if not isinstance(slot, VariadicDef)]
    fewest, is_fixed = len(names), len(names) == len(definition.operands)
    most = fewest if is_fixed else fewest + len(signature.parameters)
    keywords = {"regions": ()} if takes_regions(function) else {}
    if any(_can_take(signature, count, keywords) for count in range(fewest, most + 1)):
        return
    operands = counted(fewest, "operand") if is_fixed else f"{fewest} or more operands"
    wanted = ", ".join(["op", *names]) if is_fixed else "op, *operands"
    if definition.regions:
        wanted += ", *, regions" if is_fixed else ", regions"
    raise Error(
        f"{kind.name} has {operands}, so its semantics must take ({wanted}), "
        f"not ({', '.join(signature.parameters)})"
    )
