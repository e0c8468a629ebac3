"""The ops, syntax and verification rules that xDSL lacks."""

from collections.abc import Callable
from functools import cache, partial

from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.ir import Dialect, Operation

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
from mlirnb.dialects.choices import CHOICE_TYPES
from mlirnb.dialects.declaring import DECLARATIONS
from mlirnb.errors import Error, suggestion

OUR_DIALECTS = (
    "builtin func arith math index ub cf scf affine memref tensor bufferization linalg vector tosa".split()
)
"""Those whose every op we know."""


@cache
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


@cache
def _loaders() -> dict[str, Callable[[], Dialect]]:
    return get_all_dialects() | {name: partial(_extended, name) for name in OUR_DIALECTS}


def new_context() -> Context:
    """Knows xDSL's dialects and ours, and takes any other op in generic form."""
    context = Context(allow_unregistered=True)
    for name, load in _loaders().items():
        context.register_dialect(name, load)
    return context


@cache
def op_types() -> dict[str, type[Operation]]:
    """Of our dialects, by name."""
    found = {op.name: op for dialect in OUR_DIALECTS for op in _extended(dialect).operations}
    return {name: op for name, op in found.items() if name != "builtin.unregistered"}


def op_type(name: str) -> type[Operation]:
    """The class of the op `name`, such as `"vector.gather"`. It is xDSL's own wherever xDSL has one."""
    if name not in op_types():
        raise Error(f"there is no op named {name}{suggestion(name, op_types())}")
    return op_types()[name]
