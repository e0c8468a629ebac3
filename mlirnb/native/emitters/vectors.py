"""The vector ops that make vectors, and move their lanes about."""

from math import prod
from typing import Any

from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.vector.rules import POISON
from mlirnb.ir.elements import mixed
from mlirnb.ir.types import is_scalar, shape_of
from mlirnb.native.emitters.lanes import numbered_lanes, permuted, rearrange, with_part
from mlirnb.native.emitters.memory import check_bounds
from mlirnb.native.indices import Index, add, multiply
from mlirnb.native.limits import NotNative
from mlirnb.native.writer import Writer, emits, remakes
from mlirnb.reference.vectors import REARRANGEMENTS


@remakes("vector.broadcast")
def splat(w: Writer, op: Operation) -> str:
    return f"broadcast({w.text(op.operands[0])}, {w.type_name(op.results[0])})"


@emits(*REARRANGEMENTS)
def rearrangement(w: Writer, op: Operation) -> None:
    """Doing it to the lanes' numbers shows where each goes."""
    if is_scalar(op.operands[0]):
        return w.define(op.results[0], splat(w, op))
    vectors, starts = list(map(w.text, op.operands)), (0, prod(shape_of(op.operands[0])))
    types = list(map(w.type_name, op.results))
    moved = REARRANGEMENTS[op.name](op, *map(numbered_lanes, map(shape_of, op.operands), starts))
    for result, type_, lanes in zip(op.results, types, moved if isinstance(moved, list) else [moved]):
        if lanes.shape != shape_of(result):
            raise NotNative(f"{op.name} does not fit a scale of 1")
        if len(vectors) == 1:
            rearrange(w, result, op.operands[0], lanes)
        else:
            w.define(result, permuted(lanes, type_, *vectors))
    return None


def _first_lane(w: Writer, op: Operation, vector: SSAValue, dynamic: Any) -> Index:
    shape, lane = shape_of(vector), Index.of(0)
    for d, at in enumerate(mixed(op, "static_position", dynamic)):
        position = w.index(0 if at == POISON else at)
        check_bounds(w, op, d, Index.of(shape[d]), position)
        lane = add(lane, multiply(position, Index.of(prod(shape[d + 1 :]))))
    return lane


def _is_fixed(lane: Index, part: SSAValue, vector: SSAValue) -> bool:
    return lane.known is not None and 0 <= lane.known <= prod(shape_of(vector)) - prod(shape_of(part))


@emits("vector.extract")
def extract(w: Writer, op: Operation) -> None:
    (vector, *dynamic), (result,) = op.operands, op.results
    lane, text = _first_lane(w, op, vector, dynamic), w.text(vector)
    if _is_fixed(lane, result, vector):
        return rearrange(w, result, vector, numbered_lanes(shape_of(result), lane.form.constant))
    return w.define(result, f"extract({text}, {lane.text}, {w.type_name(result)})")


@emits("vector.insert")
def insert(w: Writer, op: Operation) -> None:
    part, vector, *dynamic = op.operands
    lane, whole, new = _first_lane(w, op, vector, dynamic), w.text(vector), w.text(part)
    if not _is_fixed(lane, part, vector):
        return w.define(op.results[0], f"insert({whole}, {lane.text}, {new})")
    count, length = prod(shape_of(vector)), prod(shape_of(part))
    return w.define(
        op.results[0], with_part(whole, count, lane.form.constant, new, length, w.type_name(vector))
    )


@emits("vector.from_elements")
def from_elements(w: Writer, op: Operation) -> None:
    first, *others = map(w.text, op.operands)
    (result,), type_ = op.results, w.type_name(op.results[0])
    w.define(result, f"broadcast({first}, {type_})")
    for lane, element in enumerate(others, 1):
        w.code.add(
            f"{w.text(result)} = {with_part(w.text(result), len(op.operands), lane, element, 1, type_)}"
        )


@emits("vector.to_elements")
def to_elements(w: Writer, op: Operation) -> None:
    for lane, result in enumerate(op.results):
        w.define(result, permuted([lane], w.type_name(result), w.text(op.operands[0])))


@emits("vector.bitcast")
def bitcast(w: Writer, op: Operation) -> None:
    w.define(op.results[0], f"bitcast_lanes({w.text(op.operands[0])}, {w.type_name(op.results[0])})")


@remakes("vector.step")
def step(w: Writer, op: Operation) -> str:
    return f"count_from(0, {w.type_name(op.results[0])})"


@emits("vector.vscale")
def scale(w: Writer, op: Operation) -> None:
    w.define(op.results[0], "1", Index.of(1).form)
