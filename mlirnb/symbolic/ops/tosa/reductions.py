"""Ops that combine the elements along one axis."""

from typing import Any

from mlirnb.dialects.common.combining import combining_op
from mlirnb.dialects.tosa.ops import TosaOp
from mlirnb.ir.types import bit_width
from mlirnb.smt.bits import bits, low_bits
from mlirnb.smt.floats import Float
from mlirnb.smt.integers import ONE, Int
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.loops import repeated
from mlirnb.symbolic.ops import integers
from mlirnb.symbolic.ops.tosa.accumulating import accumulator, as_sort, extreme_kind, finished, identity
from mlirnb.symbolic.ops.tosa.elementwise import is_signed
from mlirnb.symbolic.reductions import reduced
from mlirnb.symbolic.values import (
    Position,
    Scalar,
    Tensor,
    chosen,
    sort_of,
)
from mlirnb.symbolic.views import with_index


@encoding(*(f"tosa.reduce_{name}" for name in ("all", "any", "sum", "product", "max", "min")))
def reduce_along(frame: Frame, op: TosaOp, tensor: Tensor) -> Tensor:
    name, axis = op.name.removeprefix("tosa.reduce_"), op.axis_number
    if name in ("sum", "product"):
        kind, start = (
            combining_op("add" if name == "sum" else "mul", op.result),
            accumulator(int(name == "product"), op),
        )
    else:
        kind = {"all": "andi", "any": "ori"}.get(name) or extreme_kind(op, name)
        start = identity(op, kind)

    def element(position: Position) -> Scalar:
        def term(k: Position) -> Scalar:
            return as_sort(start.value.sort, tensor[with_index(position, axis, k[0])])

        total = reduced(frame, kind, start, (tensor.sizes[axis],), term)
        return as_sort(sort_of(op.result), total) if name == "product" else finished(op, total)

    return Tensor(with_index(tensor.sizes, axis, ONE), element)


@encoding("tosa.argmax")
def argmax(frame: Frame, op: TosaOp, tensor: Tensor) -> Tensor:
    """The first of the greatest. Where NaN propagates, that is the first NaN."""
    axis, width = op.axis_number, bit_width(op.result)

    def beats(x: Any, best: Any) -> Any:
        if not isinstance(x, Float):
            return integers.compared("sgt" if is_signed(op.operands[0]) else "ugt", x, best)
        weak, strong = (best, x) if op.ignores_nan else (x, best)
        return best.less(x) | (weak.is_nan() & ~strong.is_nan())

    def element(outer: Frame, position: Position) -> Scalar:
        def step(_: Frame, i: Int, state: list[Value]) -> list[Value]:
            x, best = tensor[*position[:axis], i, *position[axis:]], state[1]
            pairs = zip([Scalar(low_bits(i, width)), x], state)
            return [
                chosen(beats(x.value, best.value), *pair).poisoned_by(x.poison | best.poison)
                for pair in pairs
            ]

        start = [Scalar(bits(0, width)), identity(op, extreme_kind(op, "max"))]
        return repeated(outer, tensor.sizes[axis], start, step)[0]

    return frame.tensor((*tensor.sizes[:axis], *tensor.sizes[axis + 1 :]), element)
