"""Which ops may be run on a path that would not have reached them.

Having no effect is not enough: `arith.remsi` has none, yet it fails on a divisor of zero. So this lists the ops that
are known to be safe for every operand, and takes all others to be unsafe. Poison is safe, as long as it goes unused.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from xdsl.ir import Operation

from mlirnb.analysis.effects import effect_of
from mlirnb.dialects.arithmetic import INDEX_TWINS
from mlirnb.ir.affine_expressions import Binary, Constant, Kind
from mlirnb.ir.affine_syntax import show
from mlirnb.ir.elements import CONSTANT_PROPERTIES, constant_int, constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import bit_width, dtype_of, is_memref, is_static, is_unranked, rank_of


def _named(dialect: str, names: str) -> list[str]:
    return [f"{dialect}.{name}" for name in names.split()]


ELEMENTWISE = {
    *_named("arith", "addi subi muli andi ori xori shli shrsi shrui maxsi maxui minsi minui cmpi select"),
    *_named("arith", "addui_extended mulsi_extended mului_extended"),
    *_named("arith", "addf subf mulf divf remf negf maximumf minimumf maxnumf minnumf cmpf"),
    *_named(
        "arith", "extsi extui trunci extf truncf sitofp uitofp fptosi fptoui bitcast index_cast index_castui"
    ),
    *_named("math", "absf absi ceil floor round roundeven trunc copysign clampf fma ctlz cttz ctpop"),
    *_named("math", "exp exp2 expm1 log log10 log1p log2 sqrt rsqrt cbrt powf fpowi erf erfc"),
    *_named("math", "sin cos tan sincos asin acos atan atan2 sinh cosh tanh asinh acosh atanh"),
    *_named("math", "isfinite isinf isnan isnormal"),
}
OTHERS = {
    *_named("index", "cmp sizeof"),
    *_named("scf", "if yield"),
    *_named("tensor", "from_elements splat rank"),
    *_named("vector", "broadcast shape_cast transpose bitcast shuffle interleave deinterleave step"),
    *_named("vector", "extract_strided_slice insert_strided_slice from_elements to_elements"),
    *_named("vector", "create_mask constant_mask fma reduction multi_reduction outerproduct contract"),
}
ALWAYS_SAFE = ELEMENTWISE | OTHERS
"""On values of a static shape."""


def _unsigned_divisor(op: Operation) -> str | None:
    divisor = constant_of(op.operands[1])
    return (
        None
        if divisor is not None and divisor.all()
        else f"its divisor {name_of(op.operands[1])} may be zero"
    )


def _signed_divisor(op: Operation) -> str | None:
    if risk := _unsigned_divisor(op):
        return risk
    # A true i1 is -1.
    if bit_width(op.operands[1]) == 1 or np.any(constant_of(op.operands[1]) == -1):
        return "dividing the least integer by -1 overflows"
    return None


def _map_divisors(op: Any) -> str | None:
    for part in (part for result in op.map.data.results for part in result.dfs()):
        divides = isinstance(part, Binary) and part.kind not in (Kind.Add, Kind.Mul)
        if divides and not (isinstance(part.rhs, Constant) and part.rhs.value > 0):
            return f"the divisor in {show(part)} may not be positive"
    return None


def _lane(op: Operation) -> str | None:
    vectors = 2 if op.name == "vector.insert" else 1
    return (
        f"the position {name_of(op.operands[-1])} may be out of range" if len(op.operands) > vectors else None
    )


def _dimension(op: Operation) -> str | None:
    source, dimension = op.operands
    is_in_range = not is_unranked(source) and constant_int(dimension) in range(rank_of(source))
    return None if is_in_range else f"the dimension {name_of(dimension)} may be out of range"


def _data(op: Operation) -> str | None:
    return "its data cannot be read" if constant_of(op.results[0]) is None else None


SOMETIMES_SAFE: dict[str, Callable[[Operation], str | None]] = {
    **dict.fromkeys(_named("arith", "divui remui ceildivui"), _unsigned_divisor),
    **dict.fromkeys(_named("arith", "divsi remsi ceildivsi floordivsi"), _signed_divisor),
    **dict.fromkeys(_named("affine", "apply min max"), _map_divisors),
    **dict.fromkeys(_named("vector", "extract insert"), _lane),
    **dict.fromkeys(CONSTANT_PROPERTIES, _data),
    "tensor.dim": _dimension,
}
"""Each function says what may go wrong with one op, if anything."""


def speculation_risk(op: Operation) -> str | None:
    """Why `op` must run only where it stands, apart from the ops in its regions. `None` if it may run anywhere."""
    name = INDEX_TWINS.get(op.name, op.name)
    if name not in ALWAYS_SAFE and name not in SOMETIMES_SAFE:
        if effect_of(op) != "none":
            return "it may touch memory, or have another effect"
        return "it may fail for some operands, or depend on where it stands"
    for result in op.results:
        if is_memref(result) or not is_static(result) or dtype_of(result) is None:
            return f"its result is a {result.type}, not numbers of a known shape and format"
    if name in ELEMENTWISE and not all(map(is_static, op.operands)):
        return "the shapes of its operands may differ"
    return SOMETIMES_SAFE[name](op) if name in SOMETIMES_SAFE else None
