"""What the type of a handle lets it hold."""

import re
from functools import lru_cache

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.ir.locations import describe
from mlirnb.ir.names import op_name
from mlirnb.ir.printer import attribute_text
from mlirnb.passes.transform.handles import Entity

KINDS = {
    Operation: ("any_op", "op"),
    SSAValue: ("any_value",),
    Attribute: ("any_param", "param", "type", "affine_map"),
}


@lru_cache(64)
def _parts(type_: Attribute) -> tuple[str, str]:
    """`!transform.op<"scf.for">` has the parts `op` and `scf.for`."""
    parts = re.fullmatch(r'!transform\.(\w+)(?:<"?(.*?)"?>)?', attribute_text(type_))
    return (parts[1], parts[2] or "") if parts else ("", "")


def misfit(entity: Entity, type_: Attribute) -> str | None:
    """Why a handle of this type cannot hold `entity`."""
    name, parameter = _parts(type_)
    fits = any(isinstance(entity, kind) and name in names for kind, names in KINDS.items())
    if isinstance(entity, Operation):
        fits = fits and (name != "op" or parameter == op_name(entity))
        return None if fits else f"would hold the {describe(entity)}"
    if isinstance(entity, SSAValue):
        return None if fits else "would hold a value"
    if name == "param":
        fits = isinstance(entity, IntegerAttr) and attribute_text(entity.type) == parameter
    return None if fits else f"would hold {attribute_text(entity)}"
