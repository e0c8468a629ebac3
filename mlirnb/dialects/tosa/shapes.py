"""The values of `!tosa.shape`s, worked out without running anything."""

import operator
from collections.abc import Callable

from xdsl.ir import SSAValue

from mlirnb.dialects.tosa.ops import ShapeOp
from mlirnb.ir.elements import constant_int, constant_of
from mlirnb.ir.rules import require
from mlirnb.ir.types import DYNAMIC, Shape, shape_of

# What each op makes of one size from each operand, and for which sizes it is defined.
PER_SIZE: dict[str, tuple[Callable[..., int], Callable[..., bool]]] = {
    "tosa.add_shape": (operator.add, lambda a, b: True),
    "tosa.sub_shape": (operator.sub, lambda a, b: True),
    "tosa.mul_shape": (operator.mul, lambda a, b: abs(a * b) < 2**63),
    "tosa.max_shape": (max, lambda a, b: True),
    "tosa.min_shape": (min, lambda a, b: True),
    "tosa.div_floor_shape": (operator.floordiv, lambda a, b: a >= 0 and b > 0),
    "tosa.div_ceil_shape": (lambda a, b: -(-a // b), lambda a, b: a >= 0 and b > 0),
    "tosa.mod_shape": (operator.mod, lambda a, b: a >= 0 and b > 0),
    "tosa.exp2_shape": (lambda a: 2**a, lambda a: 0 <= a < 63),
    "tosa.log2_floor_shape": (lambda a: a.bit_length() - 1, lambda a: a > 0),
    "tosa.log2_ceil_shape": (lambda a: (a - 1).bit_length(), lambda a: a > 0),
}


def constant_shape(value: SSAValue, known: dict[SSAValue, Shape | None] | None = None) -> Shape | None:
    """The sizes in `value`, or `None` if they depend on something that is not a constant."""
    known = {} if known is None else known
    if value not in known:
        known[value] = _evaluate(value.owner, known) if isinstance(value.owner, ShapeOp) else None
    return known[value]


def _evaluate(op: ShapeOp, known: dict[SSAValue, Shape | None]) -> Shape | None:
    if op.name == "tosa.const_shape":
        array = constant_of(op.result)
        return None if array is None else tuple(array.tolist())
    if op.name == "tosa.dim":
        size = shape_of(op.operands[0])[op.axis_number :][:1]
        return None if size in ((), (DYNAMIC,)) else size
    if op.name == "tosa.slice_shape":
        whole, start, size = constant_shape(op.operands[0], known), *map(constant_int, op.operands[1:])
        if whole is None or start is None or size is None:
            return None
        require(
            start >= 0 and size > 0 and start + size <= len(whole),
            f"{size} sizes from {start} do not lie within {list(whole)}",
        )
        return whole[start : start + size]
    shapes = [shape for operand in op.operands if (shape := constant_shape(operand, known)) is not None]
    if len(shapes) < len(op.operands):
        return None
    if op.name == "tosa.concat_shape":
        return sum(shapes, ())
    compute, defined = PER_SIZE[op.name]
    require(
        all(map(defined, *shapes)), f"is undefined for {' and '.join(str(list(shape)) for shape in shapes)}"
    )
    return tuple(map(compute, *shapes))
