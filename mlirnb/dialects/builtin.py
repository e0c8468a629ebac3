"""The builtin dialect."""

from xdsl.dialects import builtin
from xdsl.traits import NoMemoryEffect

from mlirnb.ir.declaring import RegionSlot, Syntax, declare, declared_dialect
from mlirnb.ir.registry import register_dialect

# fmt: off
declare("builtin.module", "#sym_name?:name #sym_visibility?:string", "|#sym_name| |attributes {}| {body}",
        regions=[RegionSlot("body")])
declare("builtin.unrealized_conversion_cast", "inputs* -> outputs*", Syntax(), [NoMemoryEffect], checked_by="irdl")
# fmt: on


register_dialect(declared_dialect("builtin", extends=builtin.Builtin))
