"""Ops that move or combine the lanes of vectors, which all have one dimension. A scalable one has a scale of 1."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from xdsl.ir import Operation

from mlirnb.ir.elements import Array, integers
from mlirnb.ir.types import bit_width, element_of, shape_of
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.pointers import Pointer
from mlirnb.reference.llvm.values import count_in, poisoned, require_defined, undefined_lanes
from mlirnb.reference.numbers import unsigned, wrapped
from mlirnb.reference.scalars import combine, scalar_op
from mlirnb.reference.semantics import expect, semantics

NO_LANE = -1


def _mask(frame: Frame, value: Any) -> Array:
    """For each lane, whether it is poison. A scalar has one."""
    lanes = undefined_lanes(frame, value)
    return np.broadcast_to(False if lanes is None else lanes, np.shape(value) or (1,))


def picked(frame: Frame, sources: tuple[Any, ...], lanes: Any) -> Any:
    """Those `lanes` of all the `sources`, laid end to end. `NO_LANE` gives poison."""
    rows = [np.array([x], object) if type(x) is Pointer else np.atleast_1d(x) for x in sources]
    undefined = np.concatenate([_mask(frame, x) for x in sources])
    lanes = np.asarray(lanes)
    return poisoned(frame, np.concatenate(rows)[lanes], undefined[lanes] | (lanes == NO_LANE))


def _lane(frame: Frame, op: Operation, vector: Array, position: Any) -> int:
    lane = int(unsigned(position, op.operands[-1]))
    return lane if lane < len(vector) and frame.undefined(position) is None else NO_LANE


@semantics("llvm.extractelement", in_context=True)
def extract(frame: Frame, op: Operation, vector: Array, position: Any) -> Any:
    return picked(frame, (vector,), _lane(frame, op, vector, position))


@semantics("llvm.insertelement", in_context=True)
def insert(frame: Frame, op: Operation, vector: Array, element: Any, position: Any) -> Any:
    lanes, lane = np.arange(len(vector)), _lane(frame, op, vector, position)
    lanes[... if lane == NO_LANE else lane] = NO_LANE if lane == NO_LANE else len(vector)
    return picked(frame, (vector, element), lanes)


def _number(op: Any, name: str) -> int:
    return op.properties[name].value.data


def _inserted(op: Operation, whole: int, part: int) -> Array:
    lanes, start = np.arange(whole), _number(op, "pos")
    return np.where((start <= lanes) & (lanes < start + part), lanes - start + whole, lanes)


def _extracted(op: Operation, count: int) -> Array:
    lanes = _number(op, "pos") + np.arange(shape_of(op.results[0])[0])
    return np.where(lanes < count, lanes, NO_LANE)


SHUFFLES: dict[str, Callable[..., Any]] = {
    "llvm.shufflevector": lambda op, *_: integers(op, "mask"),
    "llvm.intr.vector.insert": _inserted,
    "llvm.intr.vector.extract": _extracted,
    "llvm.intr.vector.interleave2": lambda op, count, _: np.arange(2 * count).reshape(2, count).T.ravel(),
    "llvm.intr.matrix.transpose": lambda op, count: (
        np.arange(count).reshape(_number(op, "columns"), -1).T.ravel()
    ),
}
"""Each takes the op and the length of each operand, and gives the lanes to pick."""


@semantics(*SHUFFLES, in_context=True)
def shuffle(frame: Frame, op: Operation, *vectors: Array) -> Any:
    return picked(frame, vectors, SHUFFLES[op.name](op, *map(len, vectors)))


@semantics("llvm.intr.vector.deinterleave2", in_context=True)
def deinterleave(frame: Frame, op: Operation, vector: Array) -> Any:
    return tuple(picked(frame, (vector,), np.arange(first, len(vector), 2)) for first in range(2))


REDUCTIONS = {
    **{
        "add": "addi",
        "mul": "muli",
        "and": "andi",
        "or": "ori",
        "xor": "xori",
        "fadd": "addf",
        "fmul": "mulf",
    },
    **{"smax": "maxsi", "smin": "minsi", "umax": "maxui", "umin": "minui"},
    **{"fmax": "maxnumf", "fmin": "minnumf", "fmaximum": "maximumf", "fminimum": "minimumf"},
}


@semantics(*(f"llvm.intr.vector.reduce.{kind}" for kind in REDUCTIONS), in_context=True)
def reduction(frame: Frame, op: Operation, *operands: Any) -> Any:
    """In order. A sum or a product of floats starts from its first operand."""
    step = scalar_op(f"arith.{REDUCTIONS[op.name.rpartition('.')[2]]}", op.results[0].type, 2)
    total = reduce(step, [*operands[:-1], *operands[-1]])
    return frame.marked(total, undefined_lanes(frame, *operands) is not None)


@semantics(*(f"llvm.intr.vp.reduce.{kind}" for kind in REDUCTIONS if "imum" not in kind), in_context=True)
def predicated_reduction(frame: Frame, op: Operation, start: Any, vector: Array, mask: Array, _: Any) -> Any:
    """Of the lanes that the mask lets through, among as many as the last operand says."""
    require_defined(frame, op.operands[2])
    expect((length := count_in(frame, op.operands[3])) <= len(vector), "its length is more than the vector's")
    return reduction(frame, op, start, frame.take(vector, np.flatnonzero(mask[:length])))


@semantics("llvm.intr.matrix.multiply", in_context=True)
def multiply(frame: Frame, op: Operation, left: Array, right: Array) -> Any:
    """Matrices lie column by column."""
    inner, element = _number(op, "lhs_columns"), element_of(op.results[0])

    def product(a: Array, b: Array, times: Callable[..., Any], plus: Callable[..., Any]) -> Array:
        pairs = zip(a.reshape(inner, 1, -1), b.reshape(-1, inner, 1).transpose(1, 0, 2))
        return reduce(plus, (times(*np.broadcast_arrays(*pair)) for pair in pairs)).ravel()

    result = product(left, right, partial(combine, "mul", element), partial(combine, "add", element))
    return frame.marked(
        result, product(_mask(frame, left), _mask(frame, right), np.logical_or, np.logical_or)
    )


@semantics("llvm.intr.get.active.lane.mask", in_context=True)
def active_lanes(frame: Frame, op: Operation, first: Any, stop: Any) -> Any:
    start, end = (int(x) % 2 ** bit_width(op.operands[0]) for x in (first, stop))
    (count,) = shape_of(op.results[0])
    return frame.marked(
        np.arange(count) < min(max(end - start, 0), count), undefined_lanes(frame, first, stop)
    )


semantics("llvm.intr.stepvector")(lambda op: wrapped(np.arange(*shape_of(op.results[0])), op.results[0]))
semantics("llvm.intr.vscale")(lambda op: wrapped(1, op.results[0]))
