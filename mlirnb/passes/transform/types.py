"""What the type of a handle lets it hold."""

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.dialects.transform.attributes import PARAMS, VALUES, OperationType, ParamType
from mlirnb.ir.locations import describe
from mlirnb.ir.names import op_name
from mlirnb.ir.printer import attribute_text
from mlirnb.passes.transform.handles import Entity


def misfit(entity: Entity, type_: Attribute) -> str | None:
    """What a handle of this type would hold, if it cannot hold `entity`."""
    if isinstance(entity, Operation):
        is_other_op = isinstance(type_, OperationType) and type_.operation_name.data != op_name(entity)
        return f"the {describe(entity)}" if is_other_op or isinstance(type_, (*VALUES, *PARAMS)) else None
    if isinstance(entity, SSAValue):
        return None if isinstance(type_, VALUES) else "a value"
    if isinstance(type_, ParamType):
        fits = isinstance(entity, IntegerAttr) and entity.type == type_.type
    else:
        fits = isinstance(type_, PARAMS)
    return None if fits else attribute_text(entity)
