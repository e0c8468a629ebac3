"""The xDSL `Dialect` that a family of rows amounts to."""

from collections.abc import Sequence

from xdsl.ir import Attribute, Dialect

from mlirnb.ir.amendments import interfaces_of
from mlirnb.ir.declaring.declaration import DECLARATIONS


def declared_dialect(
    name: str, attributes: Sequence[type[Attribute]] = (), *, extends: Dialect | None = None
) -> Dialect:
    """The ops declared so far as `name.…`, and `attributes`, on top of all that xDSL's dialect `extends` has."""
    theirs = extends or Dialect(name)
    ops = {op.name: op for op in theirs.operations}
    ops |= {row.name: row.op_type for row in DECLARATIONS.values() if row.name.startswith(f"{name}.")}
    return Dialect(name, list(ops.values()), [*theirs.attributes, *attributes], interfaces_of(theirs))
