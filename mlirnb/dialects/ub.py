"""The ub dialect."""

from xdsl.dialects import ub
from xdsl.traits import IsTerminator, NoMemoryEffect

from mlirnb.ir.declaring import Syntax, declare, declared_dialect
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, instance
from mlirnb.ir.registry import register_dialect

PROPERTY_TYPES["poison"] = instance("#ub.poison", ub.PoisonAttr, default=ub.PoisonAttr())

declare("ub.poison", "#value:poison -> result", "{} |<#value>| : !result", [NoMemoryEffect])
declare("ub.unreachable", "", Syntax(), [IsTerminator], checked_by="irdl")


register_dialect(declared_dialect("ub", extends=ub.UB))
