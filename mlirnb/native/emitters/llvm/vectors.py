"""The llvm ops that move or combine lanes. Where they give poison, the lanes are those that the interpreter gives."""

from math import prod

import numpy as np
from xdsl.dialects.builtin import i64
from xdsl.ir import Operation, SSAValue

from mlirnb.ir.types import is_float, shape_of, with_element
from mlirnb.native.emitters.lanes import numbered_lanes, permuted, rearrange, with_part
from mlirnb.native.held import Number, hold
from mlirnb.native.writer import Writer, emits
from mlirnb.reference.llvm.vectors import REDUCTIONS, SHUFFLES


def _count(vector: SSAValue) -> int:
    return prod(shape_of(vector))


def _fixed_lane(w: Writer, position: SSAValue, count: int) -> int | None:
    lane = w.form(position).known
    return lane if lane in range(count) else None


@emits("llvm.extractelement")
def extract(w: Writer, op: Operation) -> None:
    (vector, position), (result,) = op.operands, op.results
    if (lane := _fixed_lane(w, position, _count(vector))) is not None:
        return rearrange(w, result, vector, np.array(lane))
    nearest = f"minui(extui({w.text(position)}, i64), {_count(vector) - 1})"
    return w.define(result, f"extract({w.text(vector)}, {nearest}, {w.type_name(result)})")


@emits("llvm.insertelement")
def insert(w: Writer, op: Operation) -> None:
    (vector, element, position), (result,) = op.operands, op.results
    whole, new, count, type_ = w.text(vector), w.text(element), _count(vector), w.type_name(result)
    if (fixed := _fixed_lane(w, position, count)) is not None:
        return w.define(result, with_part(whole, count, fixed, new, 1, type_))
    lane = w.temporary("lane", f"extui({w.text(position)}, i64)")
    inserted = f"insert({whole}, minui({lane}, {count - 1}), {new})"
    return w.define(result, f"select(cmpi_ult({lane}, {count}), {inserted}, broadcast({new}, {type_}))")


@emits(*SHUFFLES)
def shuffle(w: Writer, op: Operation) -> None:
    counts, (result,) = list(map(_count, op.operands)), op.results
    lanes = np.asarray(SHUFFLES[op.name](op, *counts)) % sum(counts)
    maker = op.operands[0].owner
    if isinstance(maker, Operation) and maker.name == "llvm.insertelement" and w.makes(op.operands[0]):
        # This is how LLVM spells a broadcast. The poison in the other lanes need not come into the kernel.
        _, element, position = maker.operands
        if (lanes == _fixed_lane(w, position, counts[0])).all():
            return w.define(result, f"broadcast({w.text(element)}, {w.type_name(result)})")
    if lanes.max() < counts[0]:
        return rearrange(w, result, op.operands[0], lanes)
    return w.define(result, permuted(lanes, w.type_name(result), *map(w.text, op.operands)))


@emits("llvm.intr.vector.deinterleave2")
def deinterleave(w: Writer, op: Operation) -> None:
    (vector,), (result,) = op.operands, op.results
    type_ = w.type_name(result.type.types.data[0])  # pyright: ignore
    halves = (permuted(numbered_lanes(shape_of(vector))[first::2], type_, w.text(vector)) for first in (0, 1))
    hold(w, result, tuple(Number(w.temporary("half", half)) for half in halves))


@emits(*(f"llvm.intr.vector.reduce.{kind}" for kind in REDUCTIONS))
def reduction(w: Writer, op: Operation) -> None:
    """Floats are combined in order."""
    arguments = ", ".join(map(w.text, op.operands[::-1]))
    how = "fold" if is_float(op.results[0]) else "reduce"
    w.define(op.results[0], f'{how}("{REDUCTIONS[op.name.rpartition(".")[2]]}", {arguments})')


@emits("llvm.intr.stepvector")
def step(w: Writer, op: Operation) -> None:
    (result,) = op.results
    w.define(
        result, f"trunci(count_from(0, {w.type_name(with_element(result, i64))}), {w.type_name(result)})"
    )


@emits("llvm.intr.vscale")
def scale(w: Writer, op: Operation) -> None:
    hold(w, op.results[0], Number(*w.constant(op.results[0], 1, w.type_name(op.results[0]))))
