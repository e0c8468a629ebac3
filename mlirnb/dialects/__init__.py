"""The ops, syntax and verification rules that xDSL lacks."""

from xdsl.dialects import get_all_dialects
from xdsl.ir import Dialect

from mlirnb.dialects import (  # noqa: F401 (they register themselves)
    affine,
    arithmetic,
    control,
    linalg,
    memref,
    tensor,
    tosa,
    transfers,
    vector,
)
from mlirnb.ir.choices import CHOICE_TYPES
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.registry import op_type, register_dialect, seal

__all__ = ["op_type", "tosa"]

OUR_DIALECTS = (
    "builtin func arith math index ub cf scf affine memref tensor bufferization linalg vector tosa".split()
)
"""Those whose every op we know."""


def _extended(name: str) -> Dialect:
    theirs = get_all_dialects()[name]() if name in get_all_dialects() else Dialect(name)
    theirs = tosa.TOSA if name == "tosa" else theirs
    declared = (
        declaration.op_type
        for declaration in DECLARATIONS.values()
        if declaration.name.startswith(name + ".")
    )
    ops = {
        op.name: op
        for op in (*theirs.operations, *declared, *linalg.ADDED_OPS)
        if op.name.startswith(name + ".")
    }
    choices = (attribute for attribute in CHOICE_TYPES if attribute.name.startswith(name + "."))
    return Dialect(name, list(ops.values()), [*theirs.attributes, *choices], theirs._interfaces)


for _name in OUR_DIALECTS:
    register_dialect(_extended(_name), lowering="lower-tosa" if _name == "tosa" else None)
seal()
