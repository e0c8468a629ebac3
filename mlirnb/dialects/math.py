"""The math dialect."""

from xdsl.dialects import math
from xdsl.traits import NoMemoryEffect, Pure

from mlirnb.dialects.arith import BINARY, keeps_shape
from mlirnb.dialects.common.formats import FAST, FAST_TEXT
from mlirnb.ir.declaring import declare, declared_dialect
from mlirnb.ir.registry import register_dialect
from mlirnb.ir.traits import Elementwise

# fmt: off
declare("math.absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10 log1p "
        "log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc", f"operand=result {FAST} -> result:floats",
        f"%operand {FAST_TEXT} {{}} : !result", [Pure, Elementwise])
declare("math.absi ctlz cttz ctpop", "operand=result -> result:integers", "%operand {} : !result", [Pure, Elementwise])
declare("math.atan2 copysign powf", f"{BINARY} {FAST} -> result:floats", f"%lhs, %rhs {FAST_TEXT} {{}} : !result",
        [Pure, Elementwise])
declare("math.ipowi", f"{BINARY} -> result:integers", "%lhs, %rhs {} : !result", [NoMemoryEffect, Elementwise])
declare("math.fpowi", f"lhs:floats rhs:integers {FAST} -> result=lhs", f"%lhs, %rhs {FAST_TEXT} {{}} : !lhs, !rhs",
        [Pure, Elementwise], verifiers=[keeps_shape])
declare("math.fma", f"a=result b=result c=result {FAST} -> result:floats",
        f"%a, %b, %c |#roundingmode| {FAST_TEXT} {{}} : !result",
        [Pure, Elementwise])
declare("math.clampf", f"value=result min=result max=result {FAST} -> result:floats",
        f"%value to [%min, %max] {FAST_TEXT} {{}} : !result", [Pure, Elementwise])
declare("math.isfinite isinf isnan isnormal", f"operand:floats {FAST} -> result=bools(operand)",
        "%operand {} : !operand", [Pure, Elementwise])
declare("math.sincos", f"operand:floats {FAST} -> sin=operand cos=operand", f"%operand {FAST_TEXT} {{}} : !operand",
        [Pure, Elementwise])
# fmt: on


register_dialect(declared_dialect("math", extends=math.Math))
