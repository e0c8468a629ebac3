"""The scalar computations that named linalg ops leave unwritten."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects import arith, math
from xdsl.dialects.builtin import FloatAttr, IndexType, IntegerAttr, f64, i32
from xdsl.dialects.linalg.ops import IndexOp, YieldOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from mlirnb.ir.types import bit_width, is_float

# For floats, signed integers, unsigned integers and booleans.
ARITHMETIC: dict[str, tuple[Any, Any, Any, Any]] = {
    "add": (arith.AddfOp, arith.AddiOp, arith.AddiOp, arith.OrIOp),
    "sub": (arith.SubfOp, arith.SubiOp, arith.SubiOp, arith.SubiOp),
    "mul": (arith.MulfOp, arith.MuliOp, arith.MuliOp, arith.AndIOp),
    "div": (arith.DivfOp, arith.DivSIOp, arith.DivUIOp, arith.DivSIOp),
    "max": (arith.MaximumfOp, arith.MaxSIOp, arith.MaxUIOp, arith.MaxSIOp),
    "min": (arith.MinimumfOp, arith.MinSIOp, arith.MinUIOp, arith.MinSIOp),
}


def conversion(source: Attribute, target: Attribute, *, unsigned: bool = False) -> type[Operation]:
    """The arith op that converts between two different scalar types."""
    widens = bit_width(target) > bit_width(source)
    if is_float(source) and is_float(target):
        return arith.ExtFOp if widens else arith.TruncFOp
    if is_float(source):
        return arith.FPToUIOp if unsigned else arith.FPToSIOp
    if is_float(target):
        return arith.UIToFPOp if unsigned else arith.SIToFPOp
    if IndexType() in (source, target):
        return arith.IndexCastOp
    return (arith.ExtUIOp if unsigned else arith.ExtSIOp) if widens else arith.TruncIOp


class BodyBuilder:
    """A block under construction, which computes in the type of its last argument."""

    def __init__(self, types: Sequence[Attribute], unsigned: bool) -> None:
        self.block, self.type, self.unsigned = Block(arg_types=types), types[-1], unsigned

    def emit(self, op_type: type[Operation], *operands: SSAValue, **properties: Attribute) -> SSAValue:
        op = op_type.create(operands=operands, result_types=[self.type], properties=properties)
        self.block.add_op(op)
        return op.results[0]

    def cast(self, value: SSAValue) -> SSAValue:
        if value.type == self.type:
            return value
        if is_float(value) and is_float(self.type) and bit_width(value) == bit_width(self.type):
            raise VerifyException(f"nothing converts {value.type} to {self.type}")
        return self.emit(conversion(value.type, self.type, unsigned=self.unsigned), value)

    def apply(self, name: str, left: SSAValue, right: SSAValue) -> SSAValue:
        for_floats, for_signed, for_unsigned, for_booleans = ARITHMETIC[name]
        if is_float(self.type):
            op_type = for_floats
        elif bit_width(self.type) == 1:
            op_type = for_booleans
        else:
            op_type = for_unsigned if self.unsigned else for_signed
        return self.emit(op_type, self.cast(left), self.cast(right))

    def constant(self, number: Any) -> SSAValue:
        attribute: Any = FloatAttr if is_float(self.type) else IntegerAttr
        return self.emit(arith.ConstantOp, value=attribute(number, self.type))

    def yielding(self, value: SSAValue) -> Region:
        self.block.add_op(YieldOp(value))
        return Region(self.block)


Formula = Callable[..., SSAValue]
"""Takes a `BodyBuilder` and one element of each operand, the output's last."""


def multiply_add(body: BodyBuilder, a: SSAValue, b: SSAValue, out: SSAValue) -> SSAValue:
    return body.apply("add", out, body.apply("mul", a, b))


def quantized_multiply_add(
    body: BodyBuilder, a: SSAValue, b: SSAValue, a_zero: SSAValue, b_zero: SSAValue, out: SSAValue
) -> SSAValue:
    return multiply_add(body, body.apply("sub", a, a_zero), body.apply("sub", b, b_zero), out)


def random_uniform(
    body: BodyBuilder, low: SSAValue, high: SSAValue, seed: SSAValue, _out: SSAValue
) -> SSAValue:
    """A linear congruential generator, stepped once with each index, and scaled from i32 to the range."""
    result, state = body.type, seed
    body.type = i32
    for loop in range(2):
        position = IndexOp(loop)
        body.block.add_op(position)
        scaled = body.apply("mul", body.apply("add", position.result, state), body.constant(1103515245))
        state = body.apply("add", scaled, body.constant(12345))
    body.type = f64
    unit = body.apply("mul", body.apply("sub", high, low), body.constant(2.3283064e-10))
    value = body.apply(
        "add", body.apply("mul", body.apply("add", body.constant(2**31 - 1), state), unit), low
    )
    body.type = result
    return body.cast(value)


def pooling(name: str) -> Formula:
    return lambda body, value, _window, out: body.apply(name, out, value)


def _binary(name: str) -> Formula:
    return lambda body, left, right, _out: body.apply(name, left, right)


def _single(op_type: type[Operation]) -> Formula:
    return lambda body, *elements: body.emit(op_type, *elements[:-1])


ELEMENTWISE: dict[str, tuple[int, Formula]] = {
    "copy": (1, lambda body, value, _out: body.cast(value)),
    "square": (1, lambda body, value, _out: body.apply("mul", value, value)),
    "reciprocal": (1, lambda body, value, _out: body.apply("div", body.constant(1), value)),
    "abs": (1, _single(math.AbsFOp)),
    "ceil": (1, _single(math.CeilOp)),
    "erf": (1, _single(math.ErfOp)),
    "exp": (1, _single(math.ExpOp)),
    "floor": (1, _single(math.FloorOp)),
    "log": (1, _single(math.LogOp)),
    "negf": (1, _single(arith.NegfOp)),
    "round": (1, _single(math.RoundOp)),
    "rsqrt": (1, _single(math.RsqrtOp)),
    "sqrt": (1, _single(math.SqrtOp)),
    "tanh": (1, _single(math.TanhOp)),
    "powf": (2, _single(math.PowFOp)),
    "div_unsigned": (2, _binary("div")),
    "select": (3, _single(arith.SelectOp)),
    **{name: (2, _binary(name)) for name in ARITHMETIC},
}
"""Each op's number of inputs, and its formula."""
