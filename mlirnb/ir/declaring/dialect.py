"""The xDSL `Dialect` that a family of rows amounts to."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from xdsl.ir import Attribute, Dialect, Operation

from mlirnb.ir.amendments import interfaces_of
from mlirnb.ir.declaring.declaration import DECLARATIONS
from mlirnb.support.errors import suggestion


def declared_dialect(
    name: str, attributes: Sequence[type[Attribute]] = (), *, extends: Dialect | None = None
) -> Dialect:
    """The ops declared so far as `name.…`, and `attributes`, on top of all that xDSL's dialect `extends` has."""
    theirs = extends or Dialect(name)
    ops = {op.name: op for op in theirs.operations}
    ops |= {row.name: row.op_type for row in DECLARATIONS.values() if row.name.startswith(f"{name}.")}
    return Dialect(name, list(ops.values()), [*theirs.attributes, *attributes], interfaces_of(theirs))


def class_finder(title: str, op_types: Iterable[type[Operation]]) -> Callable[[str], Any]:
    """A module's `__getattr__`, through which it has the classes that rows made, as in `tosa.ReduceSumOp`."""
    classes = {op_type.__name__: op_type for op_type in op_types}

    def class_named(name: str) -> Any:
        if name not in classes:
            raise AttributeError(f"{title} has no op class {name}{suggestion(name, classes)}")
        return classes[name]

    return class_named
