"""Where in its source an op came from."""

from collections.abc import Iterator
from typing import Any, cast

from xdsl.dialects.builtin import ArrayAttr, CallSiteLoc, FileLineColLoc, FusedLoc, NameLoc
from xdsl.ir import Attribute, Operation

from mlirnb.ir.names import op_name


def source_position(location: Attribute) -> FileLineColLoc | None:
    """The place in the MLIR text. The parser fuses it in front of any `loc(…)` that the text gives."""
    if isinstance(location, FusedLoc) and isinstance(location.locations, ArrayAttr) and location.locations:
        location = location.locations.data[0]
    return location if isinstance(location, FileLineColLoc) else None


def show_position(location: Attribute) -> str | None:
    """`file:line:column`"""
    position = source_position(location)
    return position and f"{position.filename.data}:{position.line.data}:{position.column.data}"


def _places(location: Any) -> Iterator[FileLineColLoc | str]:
    if isinstance(location, FileLineColLoc):
        yield location
    elif isinstance(location, NameLoc):
        yield from (location.desc.data, *_places(location.location))
    elif isinstance(location, CallSiteLoc):
        yield from (*_places(location.callee), *_places(location.caller))
    elif isinstance(location, FusedLoc):
        yield from (place for part in cast(Any, location.locations) for place in _places(part))


def given_places(location: Attribute) -> list[FileLineColLoc | str]:
    """The places and names in the op's own `loc(…)`, the innermost first."""
    places = list(dict.fromkeys(_places(location)))
    return places if source_position(location) is None else places[1:]


def show_place(place: FileLineColLoc | str) -> str:
    return place if isinstance(place, str) else f"{place.filename.data}:{place.line.data}"


def describe(op: Operation) -> str:
    """The op's name and position, to start a message with."""
    position = show_position(op.location)
    return f"{op_name(op)} at {position}" if position else op_name(op)
