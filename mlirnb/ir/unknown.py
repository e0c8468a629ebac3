"""What to say of an op, a type or an attribute that no registered dialect has."""

from collections.abc import Iterable

from xdsl.ir import Dialect, TypeAttribute

from mlirnb.ir.declaring.newer import NEWER_OPS
from mlirnb.ir.registry import dialect_names, is_built_in, is_open, op_types
from mlirnb.support.errors import suggestion

UNLISTED = "; its class is not listed in the Dialect that was registered"


def with_sigil(name: str, is_type: bool) -> str:
    return f"!{name}" if is_type else f"#{name}"


def unknown_op(name: str) -> str:
    dialect, dot, _ = name.partition(".")
    if not dot:
        namesake = next((known for known in op_types() if known.partition(".")[2] == name), name)
        rule = "; the name of an op starts with its dialect, as in arith.addf"
        hint = suggestion(namesake, op_types()) or rule
    elif name in NEWER_OPS:
        hint = "; it is newer than MLIR 22, and mlirnb can keep it only in generic form"
    elif is_open(dialect):
        lacking = f"; mlirnb lacks this op of the {dialect} dialect, and can keep it only in generic form"
        hint = _nearest_in_dialect(name, op_types(), 0.8, lacking)
    elif is_built_in(dialect):
        hint = suggestion(name, op_types())
    elif dialect in dialect_names():
        hint = _nearest_in_dialect(name, op_types())
    else:
        hint = suggestion(name, op_types(), 0.85) or "; ops of other dialects can be read in generic form"
    return f"unknown operation {name}{hint}"


def how_to_register(op_name: str) -> str:
    """Empty unless the op names a dialect that is not registered."""
    dialect, dot, _ = op_name.partition(".")
    if not dot or dialect in dialect_names():
        return ""
    return f"If {dialect} is a dialect of your own, give it to mlirnb.register_dialect first."


def unknown_attribute(dialect: Dialect, name: str, is_type: bool) -> str:
    written = with_sigil(name, is_type)
    known = [with_sigil(kind.name, issubclass(kind, TypeAttribute)) for kind in dialect.attributes]
    if with_sigil(name, not is_type) in known:
        actual = "an attribute, since its class is no TypeAttribute" if is_type else "a type"
        return f"{name} is {actual}: write {with_sigil(name, not is_type)}"
    return f"unknown {'type' if is_type else 'attribute'} {written}{_nearest_in_dialect(written, known)}"


def _nearest_in_dialect(
    name: str, known: Iterable[str], cutoff: float = 0.6, otherwise: str = UNLISTED
) -> str:
    # With the dialect in front, all of its names would look alike.
    prefix, _, own = name.partition(".")
    candidates = [other.partition(".")[2] for other in known if other.startswith(f"{prefix}.")]
    if hint := suggestion(own, candidates, cutoff):
        return hint.replace("did you mean ", f"did you mean {prefix}.")
    return otherwise
