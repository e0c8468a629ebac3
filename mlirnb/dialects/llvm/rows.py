"""What the rows of the llvm dialect share: constraints on types, and parts of signatures."""

from collections.abc import Callable
from typing import Any

from xdsl.dialects.builtin import VectorType, i1, i8, i32
from xdsl.ir import Attribute, Operation

from mlirnb.dialects.common.formats import CALL_ATTRIBUTES
from mlirnb.dialects.llvm import attributes  # noqa: F401
from mlirnb.dialects.llvm.types import (
    POINTER,
    is_aggregate,
    is_compatible,
    is_llvm_float,
    is_pointer,
    is_signless,
    lane_of,
)
from mlirnb.ir.declaring import declare
from mlirnb.ir.declaring.signature import TYPE_CONSTRAINTS, TypeConstraint
from mlirnb.ir.rules import require

FAST = "#fastmathFlags:llvm_fastmath"
ALIASING = "#access_groups?:any #alias_scopes?:any #noalias_scopes?:any #tbaa?:any"
ANNOTATED = f"{ALIASING} {CALL_ATTRIBUTES}"

LANES: dict[str, tuple[str, str, Callable[[Attribute], bool]]] = {
    "int": ("a signless integer", "signless integers", is_signless),
    "float": ("a float that LLVM has", "floats that LLVM has", is_llvm_float),
    "ptr": ("an !llvm.ptr", "pointers", is_pointer),
    "bit": ("an i1", "i1", lambda type_: type_ == i1),
}


def _is_vector(type_: Attribute) -> bool:
    return lane_of(type_) is not type_


def _constraints(name: str, one: str, several: str, accepts: Callable[[Attribute], bool]) -> dict[str, Any]:
    """`llvm_int` is one integer, `llvm_int_vector` a vector of them, and `llvm_ints` either."""

    def has_such_lanes(type_: Attribute) -> bool:
        return accepts(lane_of(type_))

    return {
        f"llvm_{name}": TypeConstraint(one, accepts),
        f"llvm_{name}s": TypeConstraint(f"{one}, or a 1-D vector of them", has_such_lanes),
        f"llvm_{name}_vector": TypeConstraint(
            f"a 1-D vector of {several}", lambda t: _is_vector(t) and has_such_lanes(t)
        ),
    }


for _name, _lane in LANES.items():
    TYPE_CONSTRAINTS |= _constraints(_name, *_lane)
TYPE_CONSTRAINTS |= {
    "llvm": TypeConstraint("of a type that LLVM has", is_compatible),
    "llvm_vector": TypeConstraint("a 1-D vector that LLVM has", lambda t: _is_vector(t) and is_compatible(t)),
    "llvm_aggregate": TypeConstraint("a struct or an array", is_aggregate),
    "llvm_plain": TypeConstraint(
        "a number, a pointer or a 1-D vector", lambda t: is_compatible(t) and not is_aggregate(t)
    ),
    "default_ptr": TypeConstraint("an !llvm.ptr", lambda t: t == POINTER, POINTER),
    "llvm_token": TypeConstraint("an !llvm.token", lambda t: str(t) == "!llvm.token"),
    "llvm_i8": TypeConstraint("an i8", lambda t: t == i8),
    "llvm_i32": TypeConstraint("an i32", lambda t: t == i32),
}


def declare_generic(names: str, signature: str, traits: Any = (), **options: Any) -> None:
    """Of ops that MLIR 22 prints in generic form. Later versions write most of them as calls, which is read too."""
    operands = [entry for entry in signature.partition("->")[0].split() if not entry.startswith("#")]
    listed = ", ".join("%" + entry.replace("=", ":").partition(":")[0] for entry in operands)
    declare(names, signature, f"({listed}) {{}} : !!", traits, fits_format=lambda _: False, **options)


def lanes_of(type_: Any) -> tuple[Any, ...]:
    """Equal for two vectors of one length, and for two types that are no vectors."""
    return (type_.shape, type_.scalable_dims) if isinstance(type_, VectorType) else ()


def keeps_lanes(op: Operation) -> None:
    source, result = op.operands[0].type, op.results[0].type
    require(lanes_of(source) == lanes_of(result), "{} and {} must have the same shape", source, result)
