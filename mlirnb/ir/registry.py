"""The dialects that are known. Ours and a user's all come in through `register_dialect`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Dialect, Operation

from mlirnb.support.errors import Error, suggestion


@dataclass(frozen=True)
class Registration:
    dialect: Dialect
    canonicalizations: Sequence[Any] = ()
    """Patterns that `canonicalize` applies."""
    lowering: Any = ()
    """The pipeline that takes its ops towards loops, for `compile` and `optimize`."""


_BY_NAME: dict[str, Registration] = {}
_BY_OP_TYPE: dict[type[Operation], Registration] = {}
"""This keeps the ops of a dialect that was replaced, since older modules still hold them."""
_OP_TYPES: dict[str, type[Operation]] = {}
_BUILT_IN: set[str] = set()


def register_dialect(
    dialect: Dialect, *, canonicalizations: Sequence[Any] | None = None, lowering: Any = None
) -> None:
    """From now on, the ops and types of an xDSL `Dialect` are read, printed and matched.

    `canonicalize` applies the patterns in `canonicalizations`, and `compile` and `optimize` start with the pipeline
    `lowering`. Each stays as it was if the same `Dialect` is registered again without it. Another `Dialect` of the
    same name takes its place, and older modules keep their own ops.
    """
    earlier = _BY_NAME.get(dialect.name)
    is_same = earlier is not None and earlier.dialect is dialect
    if dialect.name in _BUILT_IN and not is_same:
        raise Error(f"{dialect.name} is one of mlirnb's own dialects, so give yours another name")
    registration = earlier if earlier and is_same else Registration(dialect)
    if canonicalizations is not None:
        registration = replace(registration, canonicalizations=tuple(canonicalizations))
    if lowering is not None:
        registration = replace(registration, lowering=lowering)
    for op in _ops_of(earlier.dialect) if earlier else ():
        del _OP_TYPES[op.name]
    _BY_NAME[dialect.name] = registration
    for op in _ops_of(dialect):
        _OP_TYPES[op.name], _BY_OP_TYPE[op] = op, registration


def _ops_of(dialect: Dialect) -> list[type[Operation]]:
    return [op for op in dialect.operations if op is not UnregisteredOp]


def seal() -> None:
    """The dialects so far are built in. Our passes make their ops, so they cannot be replaced."""
    _BUILT_IN.update(_BY_NAME)


def is_built_in(dialect_name: str) -> bool:
    return dialect_name in _BUILT_IN


def dialect_names() -> Collection[str]:
    return _BY_NAME.keys()


def dialect_named(name: str) -> Dialect:
    return _BY_NAME[name].dialect


def registration_of(kind: type[Operation]) -> Registration | None:
    """Of the dialect that this very class came with."""
    return _BY_OP_TYPE.get(kind)


def op_types() -> Mapping[str, type[Operation]]:
    """Of the registered dialects, by name."""
    return _OP_TYPES


def op_type(name: str) -> type[Operation]:
    """The class of the op `name`, such as `"vector.gather"`. It is xDSL's own wherever xDSL has one."""
    if name not in _OP_TYPES:
        raise Error(f"there is no op named {name}{suggestion(name, _OP_TYPES)}")
    return _OP_TYPES[name]


def new_context() -> Context:
    """Knows the registered dialects and xDSL's, and takes any other op in generic form."""
    context = Context(allow_unregistered=True)
    registered = {name: partial(dialect_named, name) for name in _BY_NAME}
    for name, load in (get_all_dialects() | registered).items():
        context.register_dialect(name, load)
    return context
