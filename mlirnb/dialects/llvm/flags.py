"""The flags and the predicates of ops, as words."""

from collections.abc import Collection
from functools import reduce
from operator import or_
from typing import Any

from xdsl.dialects.builtin import IntegerAttr, UnitAttr, i32, i64
from xdsl.dialects.llvm import FastMathAttr
from xdsl.dialects.utils import FastMathFlag
from xdsl.ir import Attribute, Operation

from mlirnb.dialects.llvm.attributes import FLOAT_PREDICATES, INTEGER_PREDICATES, NO_WRAP_BITS, OVERFLOW_BITS
from mlirnb.ir.declaring import DECLARATIONS

SWITCHES = {"isExact": "exact", "isDisjoint": "disjoint", "nonNeg": "nneg", "volatile_": "volatile"}
BITS = {"overflowFlags": OVERFLOW_BITS, "noWrapFlags": NO_WRAP_BITS}
PREDICATES = {
    "llvm.icmp": INTEGER_PREDICATES,
    "llvm.fcmp": [word.removeprefix("_") for word in FLOAT_PREDICATES],
}


def flags_of(op: Operation) -> set[str]:
    """Such as `nsw`, `exact`, `disjoint`, `nneg`, `inbounds`, `volatile` and each of the fast-math flags."""
    properties: Any = op.properties
    flags = {word for name, word in SWITCHES.items() if name in properties}
    for name in BITS.keys() & properties.keys():
        flags |= {word for word, bits in BITS[name].items() if properties[name].value.data & bits == bits}
    if "fastmathFlags" in properties:
        flags |= {flag.value for flag in properties["fastmathFlags"].data}
    if "inbounds" in properties:
        flags |= {"inbounds", "nusw"}
    return flags - {"inbounds_flag"}


def flag_properties(op_name: str, flags: Collection[str]) -> dict[str, Attribute]:
    """The properties that give an op those of `flags` that it can have."""
    properties: dict[str, Attribute] = {name: UnitAttr() for name, word in SWITCHES.items() if word in flags}
    for name, meanings in BITS.items():
        properties[name] = IntegerAttr(reduce(or_, (meanings.get(word, 0) for word in flags), 0), i32)
    properties["fastmathFlags"] = FastMathAttr(flag for flag in FastMathFlag if flag.value in flags)
    return {name: value for name, value in properties.items() if name in DECLARATIONS[op_name].properties}


def predicate_of(op: Any) -> str:
    """Of a comparison, in arith's words: `slt`, `oeq`, `true`."""
    return PREDICATES[op.name][op.properties["predicate"].value.data]


def predicate_property(op_name: str, word: str) -> dict[str, Attribute]:
    return {"predicate": IntegerAttr(PREDICATES[op_name].index(word), i64)}
