"""An op's IRDL definition, with the properties that MLIR has and xDSL lacks.

xDSL's classes are shared with whatever else the user runs, so they are never changed. What they lack goes in a copy.
"""

from dataclasses import replace
from functools import cache

from xdsl.ir import Operation
from xdsl.irdl import IRDLOperation, OpDef


def is_from_xdsl(op_type: type[Operation]) -> bool:
    return op_type.__module__.startswith("xdsl.dialects.")


@cache
def definition_of(op_type: type[IRDLOperation]) -> OpDef:
    """The one that we read and verify by, and may add properties to."""
    definition = op_type.get_irdl_definition()
    return (
        replace(definition, properties=dict(definition.properties)) if is_from_xdsl(op_type) else definition
    )
