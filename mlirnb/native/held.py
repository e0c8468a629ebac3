"""Values of any kind as a kernel holds them, and how they pass from block to block.

A struct or an array is a tuple of its members, so it takes no line to put one together or to take it apart.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from xdsl.ir import SSAValue

from mlirnb.dialects.llvm.layout import members_of
from mlirnb.dialects.llvm.types import is_aggregate, is_pointer, member_count
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import is_memref
from mlirnb.native.bounds import Linear
from mlirnb.native.buffers import Address, Buffer
from mlirnb.native.indices import Index
from mlirnb.native.limits import MOST_MEMBERS, NotNative
from mlirnb.native.writer import Writer

NULL = Address(None, Index.of(0))


@dataclass(frozen=True)
class Number:
    """A scalar or a vector."""

    text: str
    form: Linear | None = None


Held = Number | Buffer | Address | tuple["Held | SSAValue", ...]
"""A member that is a value is a part of one from outside. It becomes a parameter only if it is used."""


def _count_members(type_: Any) -> int:
    if not is_aggregate(type_):
        return 1
    return (
        member_count(type_)
        if member_count(type_) > MOST_MEMBERS
        else sum(map(_count_members, members_of(type_)))
    )


def member_types(type_: Any) -> Sequence[Any]:
    if _count_members(type_) > MOST_MEMBERS:
        raise NotNative(f"{type_} has more than {MOST_MEMBERS} members")
    return members_of(type_)


def _from_outside(w: Writer, value: SSAValue) -> Held:
    w.require_invariant(value)
    if is_pointer(value):
        return NULL if getattr(value.owner, "name", "") == "llvm.mlir.zero" else Address(value, Index.of(0))
    members = enumerate(member_types(value.type))
    return tuple(w.parts.of(value, str(at), type_, lambda _, x, at=at: x[at]) for at, type_ in members)


def held(w: Writer, value: SSAValue | Held) -> Any:
    if not isinstance(value, SSAValue):
        return value
    if is_memref(value):
        return w.buffer(value)
    if value not in w.composites and (is_pointer(value) or is_aggregate(value)):
        w.composites.add(value, _from_outside(w, value), is_invariant=True)
    return w.composites[value] if value in w.composites else Number(w.text(value), w.facts.of(value))


def hold(w: Writer, value: SSAValue, thing: SSAValue | Held) -> None:
    """Until the end of the current scope. It takes no line."""
    thing = held(w, thing)
    if isinstance(thing, Number):
        w.bind(value, thing.text, thing.form)
    elif isinstance(thing, Buffer):
        w.bind_buffer(value, thing)
    else:
        w.composites.add(value, thing)


def variables_like(w: Writer, first: SSAValue | Held, value: SSAValue) -> Held:
    """New variables for the numbers in `first`, to hold `value`. Which memory it is in cannot vary."""
    thing = held(w, first)
    if isinstance(thing, tuple):
        return tuple(variables_like(w, member, value) for member in thing)
    if isinstance(thing, Address):
        return replace(thing, offset=Index(w.code.name(name_of(value)), Linear.anything()))
    return Number(w.code.name(name_of(value))) if isinstance(thing, Number) else thing


def _assignments(w: Writer, variables: Any, thing: SSAValue | Held) -> Iterator[tuple[str, str]]:
    given = held(w, thing)
    if isinstance(variables, tuple):
        for pair in zip(variables, given):
            yield from _assignments(w, *pair)
    elif isinstance(variables, Number):
        yield variables.text, given.text
    elif isinstance(variables, Address) and replace(given, offset=variables.offset) == variables:
        yield variables.offset.text, given.offset.text
    elif variables != given:
        raise NotNative("a buffer is chosen or carried inside a loop")


def assign(w: Writer, variables: Sequence[Held], things: Sequence[SSAValue | Held]) -> None:
    """All at once."""
    w.assign_texts(list(_assignments(w, tuple(variables), tuple(things))))
