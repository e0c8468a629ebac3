"""The C math library's functions, and the math op that each computes."""

from typing import NamedTuple

from xdsl.dialects.builtin import FunctionType, f32, f64
from xdsl.ir import Attribute

from mlirnb.dialects.common.functions import is_definition, is_function, name_of_symbol, type_of_function

UNARY = (
    "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10 log1p log2 "
    "round roundeven rsqrt sin sinh sqrt tan tanh trunc"
)
C_NAMES = {f"math.{name}": name for name in f"{UNARY} atan2 fma".split()} | {
    "math.absf": "fabs",
    "math.powf": "pow",
}
"""By op, the f64 function that `convert-math-to-libm` calls. That for f32 has a further `f`."""
ARITIES = {"fma": 3, **dict.fromkeys(("atan2", "pow", "fmod", "copysign", "fmax", "fmin", "hypot"), 2)}


class Function(NamedTuple):
    name: str
    element: Attribute
    arity: int

    @property
    def type(self) -> FunctionType:
        return FunctionType.from_lists([self.element] * self.arity, [self.element])


FUNCTIONS = {
    name + suffix: Function(name + suffix, element, ARITIES.get(name, 1))
    for name in (*C_NAMES.values(), *ARITIES, "tgamma", "rint")
    for suffix, element in (("f", f32), ("", f64))
}


def declared_function(op: object) -> Function | None:
    """The C function that `op` declares. One with a body, or of another type, is the program's own."""
    if not is_function(op) or is_definition(op):
        return None
    function = FUNCTIONS.get(name_of_symbol(op))
    return function if function and function.type == type_of_function(op) else None


def in_double(function: Function) -> Function:
    """The one that computes the same in f64."""
    return function if function.element == f64 else FUNCTIONS[function.name.removesuffix("f")]
