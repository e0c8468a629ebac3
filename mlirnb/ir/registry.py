"""The dialects that are known. Ours and a user's all come in through `register_dialect`."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Attribute, Dialect, Operation, ParametrizedAttribute
from xdsl.irdl import IRDLOperation
from xdsl.pattern_rewriter import RewritePattern

from mlirnb.support.errors import Error, suggestion
from mlirnb.support.sequences import listed


@dataclass(eq=False)
class Registration:
    dialect: Dialect
    canonicalizations: Sequence[Any] = ()
    """Patterns that `canonicalize` applies."""
    lowering: Any = ()
    """The pipeline that takes its ops towards loops, which `lower-dialects` runs."""


_BY_NAME: dict[str, Registration] = {}
_BY_OP_TYPE: dict[type[Operation], Registration] = {}
"""This keeps the ops of a dialect that was replaced, since older modules still hold them."""
_OP_TYPES: dict[str, type[Operation]] = {}
_BUILT_IN: set[str] = set()
_OPEN: set[str] = set()


def register_dialect(
    dialect: Dialect, *, canonicalizations: Sequence[Any] | None = None, lowering: Any = None
) -> None:
    """From now on, the ops and types of an xDSL `Dialect` are read, printed and matched.

    `canonicalize` applies the patterns in `canonicalizations`, and `compile` and `optimize` start with the pipeline
    `lowering`. Each stays as it was if the same `Dialect` is registered again without it. Another `Dialect` of the
    same name takes its place, and older modules keep their own ops.
    """
    if not isinstance(dialect, Dialect):
        raise TypeError(f'register_dialect takes an xDSL Dialect("name", [ops], [types]), not {dialect!r}')
    patterns = None if canonicalizations is None else _listed_patterns(canonicalizations)
    if not _is_registered(dialect):
        _add(dialect)
    registration = _BY_NAME[dialect.name]
    if patterns is not None:
        registration.canonicalizations = patterns
    if lowering is not None:
        registration.lowering = lowering


def _is_registered(dialect: Dialect) -> bool:
    """xDSL's part of an open dialect, such as llvm, is registered with the rest of it."""
    if is_open(dialect.name) and (ops := _ops_of(dialect)):
        return all(_OP_TYPES.get(op.name) is op for op in ops)
    return dialect.name in _BY_NAME and _BY_NAME[dialect.name].dialect is dialect


def _listed_patterns(given: Any) -> tuple[Any, ...]:
    patterns = tuple(listed(given))
    for pattern in patterns:
        if not (hasattr(pattern, "op_types") or isinstance(pattern, RewritePattern)):
            raise TypeError(
                f"a canonicalization is a pattern, made with @mlirnb.pattern, and not {pattern!r}"
            )
    return patterns


def _add(dialect: Dialect) -> None:
    # Ops such as mlirnb.jitter belong to no dialect, but they have meanings and native forms by name.
    if dialect.name in _BUILT_IN or dialect.name == "mlirnb":
        raise Error(f"{dialect.name} is one of mlirnb's own dialects, so give yours another name")
    if _BUILT_IN:
        _require_well_formed(dialect)
    if earlier := _BY_NAME.get(dialect.name):
        for op in _ops_of(earlier.dialect):
            del _OP_TYPES[op.name]
    _BY_NAME[dialect.name] = registration = Registration(dialect)
    for op in _ops_of(dialect):
        _OP_TYPES[op.name], _BY_OP_TYPE[op] = op, registration


def _require_well_formed(dialect: Dialect) -> None:
    if not re.fullmatch(r"[A-Za-z_][\w$]*", dialect.name, re.ASCII):
        raise Error(
            f"a dialect's name is one word of letters, digits and underscores, unlike {dialect.name!r}"
        )
    groups = [("ops", Operation, dialect.operations), ("types and attributes", Attribute, dialect.attributes)]
    for what, base, members in groups:
        names: set[str] = set()
        for member in members:
            if not (isinstance(member, type) and issubclass(member, base)):
                raise TypeError(
                    f"{member!r} is among the {what} of {dialect.name}. A Dialect takes its name, "
                    "a list of op classes, and a list of type and attribute classes"
                )
            _require_defined(member)
            if not member.name.startswith(f"{dialect.name}."):
                raise Error(
                    f'the name of {member.__name__} must start with "{dialect.name}.", unlike "{member.name}"'
                )
            if member.name in names:
                raise Error(f"{dialect.name} has two {what} named {member.name}")
            names.add(member.name)


def _require_defined(member: type) -> None:
    if not isinstance(getattr(member, "name", None), str):
        raise Error(f'{member.__name__} needs a name, as in name = "dialect.op"')
    for base, decorator in (
        (IRDLOperation, "irdl_op_definition"),
        (ParametrizedAttribute, "irdl_attr_definition"),
    ):
        if issubclass(member, base) and "get_irdl_definition" not in vars(member):
            raise Error(f"{member.__name__} lacks the decorator @{decorator}")


def _ops_of(dialect: Dialect) -> list[type[Operation]]:
    return [op for op in dialect.operations if op is not UnregisteredOp]


def seal() -> None:
    """The dialects so far are built in. Our passes make their ops, so they cannot be replaced."""
    _BUILT_IN.update(_BY_NAME)


def is_built_in(dialect_name: str) -> bool:
    return dialect_name in _BUILT_IN


def leave_open(dialect_name: str) -> None:
    """Other projects add ops and types to this dialect. Those are kept, as a foreign dialect's are."""
    _OPEN.add(dialect_name)


def is_open(dialect_name: str) -> bool:
    return dialect_name in _OPEN


def dialect_names() -> Collection[str]:
    return _BY_NAME.keys()


def registrations() -> list[Registration]:
    return list(_BY_NAME.values())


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
