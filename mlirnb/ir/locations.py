"""The locations of ops: taking them apart, and putting them together.

The parser gives each op its position in the MLIR text, and fuses that in front of any `loc(…)` that the text gives.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from xdsl.dialects.builtin import (
    CallSiteLoc,
    FileLineColLoc,
    FusedLoc,
    LocationAttr,
    NameLoc,
    NoneAttr,
    StringAttr,
    UnknownLoc,
)
from xdsl.ir import Attribute, Operation

from mlirnb.ir.location_parts import parts_of, walk
from mlirnb.ir.names import op_name
from mlirnb.ir.python_lines import PythonLine
from mlirnb.ir.sites import site_of, sites_of

MOST_FUSED = 8
"""Past these, a fused location takes in no more. A trace still knows every source."""
MOVERS = (
    "tensor.",
    "memref.",
    "bufferization.",
    "linalg.",
    "scf.",
    "vector.",
    "affine.",
    "arith.constant",
    "ub.",
)


def source_position(location: Attribute) -> FileLineColLoc | None:
    """The place in the MLIR text. For an op that was inlined, that is inside its function."""
    while isinstance(location, FusedLoc | CallSiteLoc) and (parts := parts_of(location)):
        location = parts[0]
    return location if isinstance(location, FileLineColLoc) else None


def show_position(location: Attribute) -> str | None:
    """`file:line:column`"""
    position = source_position(location)
    return position and f"{position.filename.data}:{position.line.data}:{position.column.data}"


def _is_position(location: Attribute | None) -> bool:
    """An op that was built in Python may have a line of Python where others have their position."""
    return isinstance(location, FileLineColLoc) and not location.filename.data.endswith(".py")


def _has_position(location: Attribute) -> bool:
    return _is_position(source_position(location))


def given(location: Any) -> list[LocationAttr]:
    """What the `loc(…)` of each op behind this location said, without their positions."""
    if isinstance(location, UnknownLoc) or _is_position(location):
        return []
    if not _has_position(location):
        return [location]
    if isinstance(location, CallSiteLoc):
        own, call = given(location.callee), given(location.caller)
        return [CallSiteLoc(part, call[0]) for part in own] if own and call else own or call
    first, *others = parts_of(location)
    return others if _is_position(first) else [part for op in (first, *others) for part in given(op)]


def computes(name: str) -> bool:
    """Whether an op of this name does a layer's work. The others move data, for whichever layer needs it."""
    return not name.startswith(MOVERS) or name in ("vector.fma", "vector.contract")


def fused(first: LocationAttr, others: Iterable[LocationAttr]) -> LocationAttr:
    """For an op that does the work of several: the first one's position, and what each `loc(…)` said."""
    parts = given(first)
    known, count = set(sites_of(first)), len(parts)
    for other in others:
        if len(parts) < MOST_FUSED and not known.issuperset(sites_of(other)):
            for part in given(other):
                if len(parts) < MOST_FUSED and not known.issuperset(sites := sites_of(part)):
                    known.update(sites)
                    parts.append(part)
    if len(parts) == count:
        return first
    position = source_position(first)
    return FusedLoc((position, *parts) if position and _is_position(position) else tuple(parts), NoneAttr())


def working(ops: Iterable[Operation]) -> list[LocationAttr]:
    """The locations of those that compute anything, themselves or in their regions."""
    return [op.location for op in ops if any(computes(inner.name) for inner in op.walk())]


def flattened(location: LocationAttr) -> LocationAttr:
    """Another tool, or a pattern, may fuse the whole locations of ops. Done again and again, that would nest."""
    if not isinstance(location, FusedLoc):
        return location
    parts = parts_of(location)
    if any(isinstance(part, FusedLoc | CallSiteLoc) and _has_position(part) for part in parts[1:]):
        return fused(parts[0], parts[1:])
    return location


def shared(locations: Sequence[LocationAttr]) -> LocationAttr:
    """For an op of a function that stands for each of these ops in turn. Its calls say the layer."""
    first, sites = locations[0], [site_of(location) for location in locations]
    if len(set(sites)) == 1 and not sites[0].path:
        return first
    place: Any = NoneAttr()
    if (line := sites[0].line) and all(site.line == line for site in sites):
        places = (x for x in given_places(first) if isinstance(x, FileLineColLoc))
        place = next(x for x in places if PythonLine.at(x) == line)
    name, position = NameLoc(StringAttr(sites[0].op), place), source_position(first)
    return FusedLoc((position, name), NoneAttr()) if position and _is_position(position) else name


def given_places(location: Attribute) -> list[FileLineColLoc | str]:
    """The places and names in the op's own `loc(…)`, the innermost first."""
    found = (x for x in walk(given(location)) if isinstance(x, FileLineColLoc | NameLoc))
    return list(dict.fromkeys(x.desc.data if isinstance(x, NameLoc) else x for x in found))


def argument_name(printed: str, location: Attribute) -> str:
    """What an argument is called in Python, if its printed name is only a number."""
    return site_of(location).name if re.fullmatch(r"%?arg\d+", printed) else ""


def show_place(place: FileLineColLoc | str) -> str:
    return place if isinstance(place, str) else f"{place.filename.data}:{place.line.data}"


def name_and_position(op: Operation) -> str:
    position = show_position(op.location)
    return f"{op_name(op)} at {position}" if position else op_name(op)


def describe(op: Operation) -> str:
    """With its layer and its line of Python, if it has any, to start a message with."""
    return name_and_position(op) + site_of(op.location).aside
