"""The two ops of Shardy that JAX writes even for one device, as it does around a random key."""

from typing import Any

from xdsl.ir import Attribute
from xdsl.traits import NoMemoryEffect

from mlirnb.ir.amendments import peek
from mlirnb.ir.declaring import DECLARATIONS, declare, declared_dialect
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, PropertyType
from mlirnb.ir.registry import leave_open, register_dialect
from mlirnb.ir.verbatim import Verbatim


def _kept_as_text(name: str) -> PropertyType:
    """An op's custom syntax leaves out the name of the attribute, and has only its `<…>`."""

    def read(parser: Any) -> Attribute:
        if peek(parser).text != "<":
            parser.raise_error(f"expected the <…> of a {name}")
        return Verbatim(f"{name}<{parser.parse_bracketed_text()}>")

    return PropertyType(
        f"a {name}<…>",
        lambda attribute: isinstance(attribute, Verbatim) and attribute.data.startswith(f"{name}<"),
        read,
        lambda printer, attribute: printer.print_string(attribute.data.removeprefix(name)),
    )


PROPERTY_TYPES |= {"mesh": _kept_as_text("#sdy.mesh"), "sharding": _kept_as_text("#sdy.sharding")}

declare("sdy.mesh", "#sym_name:name #mesh:mesh", "#sym_name = #mesh {}")
declare(
    "sdy.sharding_constraint",
    "input=result #sharding:sharding -> result",
    "%input #sharding {} : !result",
    [NoMemoryEffect],
)

MeshOp = DECLARATIONS["sdy.mesh"].op_type
ShardingConstraintOp = DECLARATIONS["sdy.sharding_constraint"].op_type

register_dialect(declared_dialect("sdy"), lowering="lower-stablehlo")
leave_open("sdy")
