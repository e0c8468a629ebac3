"""What the ops that combine many elements share."""

from mlirnb.dialects.common.combining import identity_of
from mlirnb.dialects.tosa.ops import TosaOp
from mlirnb.ir.types import is_float
from mlirnb.smt import floats
from mlirnb.smt.floats import Float
from mlirnb.smt.terms import Sort
from mlirnb.symbolic.frame import Frame
from mlirnb.symbolic.numbers import at_least_f32, converted, strictly
from mlirnb.symbolic.ops.tosa.elementwise import is_signed, single
from mlirnb.symbolic.refinement import with_open_sign
from mlirnb.symbolic.values import (
    Position,
    Scalar,
    Tensor,
    number,
    sort_of,
)


def as_sort(sort: Sort, x: Scalar, *, signed: bool = True) -> Scalar:
    return Scalar(converted(x.value, sort, signed=signed), x.poison)


def accumulator(value: float, op: TosaOp) -> Scalar:
    return as_sort(at_least_f32(sort_of(op.result)), Scalar(number(value, op.result)))


def finished(op: TosaOp, total: Scalar) -> Scalar:
    """The sign of a zero is open."""
    x = converted(total.value, sort_of(op.result))
    return Scalar(with_open_sign(x, "total", x) if isinstance(x, Float) else x, total.poison)


def extreme_kind(op: TosaOp, name: str) -> str:
    if is_float(op.operands[0]):
        return f"{name}numf" if op.ignores_nan else f"{name}imumf"
    return f"{name}{'s' if is_signed(op.operands[0]) else 'u'}i"


def identity(op: TosaOp, kind: str) -> Scalar:
    return Scalar(number(identity_of(kind, op.operands[0]), op.operands[0]))


def zero_point(frame: Frame, tensor: Tensor) -> Scalar:
    """That of floats must be zero."""
    zero = single(frame, tensor)
    if isinstance(zero.value, Float):
        frame.require(frame.defined(zero).is_zero())
        return Scalar(floats.zero(zero.value.sort))
    return zero


def centred_by(op: TosaOp, operand: int, tensor: Tensor, zero: Scalar) -> Tensor:
    sort, signed = at_least_f32(sort_of(op.result)), is_signed(op.operands[operand])

    def element(position: Position) -> Scalar:
        x, y = (as_sort(sort, x, signed=signed) for x in (tensor[position], zero))
        return x if sort.kind is Float else strictly(lambda a, b: a - b, x, y)

    return Tensor(tensor.sizes, element)
