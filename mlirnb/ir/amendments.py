"""An op's IRDL definition, with the properties that MLIR has and xDSL lacks.

xDSL's classes are shared with whatever else the user runs, so they are never changed. What they lack goes in a copy.
"""

from dataclasses import replace
from functools import cache

from xdsl.ir import Operation
from xdsl.irdl import IRDLOperation, OpDef
from xdsl.parser import AttrParser
from xdsl.utils.mlir_lexer import MLIRToken


def is_from_xdsl(op_type: type[Operation]) -> bool:
    return op_type.__module__.startswith("xdsl.dialects.")


@cache
def definition_of(op_type: type[IRDLOperation]) -> OpDef:
    """The one that we read and verify by, and may add properties to."""
    definition = op_type.get_irdl_definition()
    return (
        replace(definition, properties=dict(definition.properties)) if is_from_xdsl(op_type) else definition
    )


def peek(parser: AttrParser) -> MLIRToken:
    """The token that is to be read next."""
    return parser._current_token


def consume(parser: AttrParser) -> MLIRToken:
    return parser._consume_token()


def resume_from(parser: AttrParser, position: int) -> None:
    parser._resume_from(position)
