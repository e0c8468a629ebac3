"""The parts of a location.

Aliases let one be deep, and share its parts many times over, so nothing may recurse through one, or hash it.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects.builtin import CallSiteLoc, FusedLoc, NameLoc, NoneAttr


class RangeStart(int):
    """A column, with the line and column at which its range ends. xDSL's locations have no place for those."""

    end: tuple[int, int]


def parts_of(location: Any) -> Sequence[Any]:
    """The locations directly inside one, the innermost first."""
    if isinstance(location, FusedLoc):
        return location.locations.data  # pyright: ignore
    if isinstance(location, CallSiteLoc):
        return location.callee, location.caller
    has_inner = isinstance(location, NameLoc) and not isinstance(location.location, NoneAttr)
    return (location.location,) if has_inner else ()


def walk(locations: Sequence[Any]) -> Iterator[Any]:
    """These and all inside them, once each, in the order of their text."""
    pending, seen = list(reversed(locations)), set()
    while pending:
        if id(location := pending.pop()) not in seen:
            seen.add(id(location))
            yield location
            pending += reversed(parts_of(location))
