"""The flags of an op, whether it is arith's or llvm's."""

from xdsl.ir import Operation

from mlirnb.dialects import arith
from mlirnb.dialects.llvm import flags as llvm

POISON_SWITCHES = ("is_zero_poison", "is_int_min_poison")


def flags_of(op: Operation) -> set[str]:
    if not op.name.startswith("llvm."):
        return arith.flags_of(op)
    switches = (name for name in POISON_SWITCHES if name in op.properties)
    return llvm.flags_of(op) | {name for name in switches if op.properties[name].value.data}  # pyright: ignore
