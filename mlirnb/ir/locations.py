"""Where in its source an op came from."""

from xdsl.dialects.builtin import ArrayAttr, FileLineColLoc, FusedLoc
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


def describe(op: Operation) -> str:
    """The op's name and position, to start a message with."""
    position = show_position(op.location)
    return f"{op_name(op)} at {position}" if position else op_name(op)
