"""The op of arith, math or vector that computes what an llvm op does."""

from typing import Any
from weakref import WeakKeyDictionary

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr, i64
from xdsl.ir import Block, Operation

from mlirnb.dialects.llvm.flags import predicate_of
from mlirnb.dialects.llvm.layout import holds_pointers
from mlirnb.ir.registry import op_type


def _rows(ours: str, theirs: str, names: str) -> dict[str, str]:
    """Each name is `own=twin`, or is the same on both sides."""
    pairs = (name.partition("=") for name in names.split())
    return {f"{ours}.{own}": f"{theirs}.{twin or own}" for own, _, twin in pairs}


TWINS = {
    **_rows(
        "llvm", "arith", "add=addi sub=subi mul=muli and=andi or=ori xor=xori shl=shli lshr=shrui ashr=shrsi"
    ),
    **_rows("llvm", "arith", "sdiv=divsi udiv=divui srem=remsi urem=remui icmp=cmpi fcmp=cmpf"),
    **_rows("llvm", "arith", "fadd=addf fsub=subf fmul=mulf fdiv=divf frem=remf fneg=negf"),
    **_rows("llvm", "arith", "sext=extsi zext=extui trunc=trunci fpext=extf fptrunc=truncf"),
    **_rows("llvm", "arith", "sitofp uitofp fptosi fptoui"),
    **_rows("llvm.intr", "arith", "smax=maxsi smin=minsi umax=maxui umin=minui"),
    **_rows("llvm.intr", "arith", "maxnum=maxnumf minnum=minnumf maximum=maximumf minimum=minimumf"),
    **_rows("llvm.intr", "math", "abs=absi ctlz cttz ctpop fabs=absf copysign fma fmuladd=fma sqrt"),
    **_rows("llvm.intr", "math", "ceil floor trunc round roundeven rint=roundeven nearbyint=roundeven"),
    **_rows("llvm.intr", "math", "exp exp2 log log2 log10 pow=powf powi=fpowi"),
    **_rows("llvm.intr", "math", "sin cos tan asin acos atan atan2 sinh cosh tanh"),
}
"""These differ only in their flags, and in a few operands for which they are undefined."""

COMPARISONS = {"llvm.icmp": arith.CMPI_COMPARISON_OPERATIONS, "llvm.fcmp": arith.CMPF_COMPARISON_OPERATIONS}

_MADE = WeakKeyDictionary[Operation, Operation]()


def twin_of(op: Any) -> Operation:
    """A detached op without flags, whose operands stand in for those of `op`. Pointers are compared as addresses."""
    if op not in _MADE:
        types = [i64 if holds_pointers(type_) else type_ for type_ in op.operand_types]
        properties = {}
        if op.name in COMPARISONS:
            properties["predicate"] = IntegerAttr(COMPARISONS[op.name].index(predicate_of(op)), i64)
        _MADE[op] = op_type(TWINS[op.name]).create(
            operands=Block(arg_types=types).args, result_types=op.result_types, properties=properties
        )
    return _MADE[op]
