"""The vector ops that combine lanes. Floats are combined in the reference's order, and no product is fused."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.arith import flags_of
from mlirnb.dialects.common.combining import combining_op, identity_of, start_of
from mlirnb.dialects.linalg.bodies import conversion
from mlirnb.dialects.vector.rules import combining_kind
from mlirnb.ir.elements import Array, integers
from mlirnb.ir.types import element_of, is_float, is_scalar, shape_of
from mlirnb.native.emitters.lanes import chosen, numbered_lanes, term, vector_type, with_part
from mlirnb.native.emitters.masks import emits_maskable, require_shape
from mlirnb.native.limits import NotNative
from mlirnb.native.writer import Writer

MOST_TERMS = 256
"""A reduction is written out term by term."""
ROUNDING = ("addf", "mulf")


def _combiner(op: Operation) -> str:
    return combining_op(combining_kind(op), op.results[0])


def _constant(op: Operation, number: float, type_: str) -> str:
    return f"constant({float(number) if is_float(op.results[0]) else number}, {type_})"


def _reduced(w: Writer, op: Operation, vector: str, count: int, start: str | None, mask: str | None) -> str:
    """The `count` lanes of `vector` as one number."""
    name, element = _combiner(op), element_of(op.results[0])
    if mask:
        idle = _constant(op, identity_of(name, element), vector_type(w, element, [count]))
        vector = f"select({mask}, {vector}, {idle})"
    if name in ROUNDING and not flags_of(op) & {"reassoc", "fast"}:
        return f'fold("{name}", {vector}, {start})' if start else f'fold("{name}", {vector})'
    total = f'reduce("{name}", {vector})'
    return f"{name}({start}, {total})" if start else total


@emits_maskable("vector.reduction")
def reduction(w: Writer, op: Operation, mask: SSAValue | None = None) -> None:
    (vector, *start), (result,) = op.operands, op.results
    require_shape(mask, shape_of(vector))
    active, first = mask and w.text(mask), w.text(start[0]) if start else None
    total = _reduced(w, op, w.text(vector), prod(shape_of(vector)), first, active)
    if active and not start:
        empty = _constant(op, start_of(combining_kind(op), result), w.type_name(result))
        total = f'select(reduce("ori", {active}), {total}, {empty})'
    w.define(result, total)


def _accumulate(w: Writer, op: Operation, start: SSAValue, terms: Sequence[tuple[str, str | None]]) -> None:
    """Each term has the shape of the result, and may have a mask."""
    (result,) = op.results
    total = w.variable(result)
    for number, (value, mask) in enumerate(terms):
        before = total if number else w.text(start)
        after = f"{_combiner(op)}({before}, {value})"
        w.code.add(f"{total} = {f'select({mask}, {after}, {before})' if mask else after}")


def _require_few(op: Operation, lanes: Array) -> None:
    if len(lanes) > MOST_TERMS:
        raise NotNative(f"{op.name} has more than {MOST_TERMS} terms")


def _by_term(lanes: Array, axes: Sequence[int], result: SSAValue) -> Array:
    return np.moveaxis(lanes, axes, range(len(axes))).reshape(-1, *shape_of(result))


def _row_by_row(w: Writer, op: Operation, rows: Sequence[tuple[str, str | None]], length: int) -> None:
    """Each lane of the result comes from one of `rows`, which may have a mask."""
    (result,), start = op.results, op.operands[-1]
    if is_scalar(result):
        return w.define(result, _reduced(w, op, rows[0][0], length, w.text(start), rows[0][1]))
    w.define(result, w.text(start))
    name, type_ = w.text(result), w.type_name(result)
    for lane, (row, mask) in enumerate(rows):
        total = _reduced(w, op, row, length, chosen(w, start, np.array(lane), is_scalar=True), mask)
        w.code.add(f"{name} = {with_part(name, len(rows), lane, total, 1, type_)}")
    return None


@emits_maskable("vector.multi_reduction")
def multi_reduction(w: Writer, op: Operation, mask: SSAValue | None = None) -> None:
    (vector, start), axes = op.operands, integers(op, "reduction_dims")
    require_shape(mask, shape_of(vector))
    lanes = _by_term(numbered_lanes(shape_of(vector)), axes, start)
    # Where the terms of each result lie side by side, and are many, they are better reduced there.
    by_rows = is_scalar(start) or (len(shape_of(vector)) - 1 in axes and len(lanes) > lanes[0].size)
    parts = lanes.reshape(len(lanes), -1).T if by_rows else lanes
    _require_few(op, parts)
    terms = [(term(w, vector, part), mask and chosen(w, mask, part)) for part in parts]
    return _row_by_row(w, op, terms, len(lanes)) if by_rows else _accumulate(w, op, start, terms)


@emits_maskable("vector.outerproduct")
def outer_product(w: Writer, op: Any, mask: SSAValue | None = None) -> None:
    require_shape(mask, shape_of(op.result))
    if is_scalar(op.rhs):
        left, right = w.text(op.lhs), f"broadcast({w.text(op.rhs)}, {w.type_name(op.result)})"
    else:
        left, right = (chosen(w, x, lanes) for x, lanes in zip(op.operands, np.indices(shape_of(op.result))))
    product = f"{combining_op('mul', op.result)}({left}, {right})"
    if len(op.operands) == 2:
        return w.define(op.result, product)
    start = w.text(op.operands[2])
    total = (
        f"fma({left}, {right}, {start})"
        if _combiner(op) == "addf"
        else f"{_combiner(op)}({start}, {product})"
    )
    return w.define(op.result, f"select({w.text(mask)}, {total}, {start})" if mask else total)


def _pairs_in(w: Writer, op: Any, loops: Sequence[list[int]]) -> list[SSAValue] | None:
    """If it sums products of 16-bit pairs, of which one is shared: the pairs, and the shared one."""
    narrow = [x.owner.input if isinstance(x.owner, arith.ExtSIOp) else x for x in (op.lhs, op.rhs)]
    (shared, inner), (pairs, outer) = sorted(zip(narrow, loops), key=lambda pair: len(pair[1]))
    types, lanes = [(shape_of(x), str(element_of(x))) for x in (pairs, shared, op.acc)], shape_of(op.acc)[:1]
    fits = types == [((*lanes, 2), "i16"), ((2,), "i16"), (lanes, "i32")] and outer == [*loops[2], *inner]
    is_at_hand = all(w.has_text(x) or x in op.operands for x in narrow)
    return [pairs, shared] if fits and lanes and _combiner(op) == "addi" and is_at_hand else None


@emits_maskable("vector.contract")
def contract(w: Writer, op: Any, mask: SSAValue | None = None) -> None:
    loops = [[subscript.position for subscript in entry.data.results] for entry in op.indexing_maps]
    if not mask and (narrow := _pairs_in(w, op, loops)):
        return w.define(op.result, f"add_pairs({', '.join(map(w.text, (*narrow, op.acc)))})")
    sizes = dict(sorted(pair for own, value in zip(loops, op.operands) for pair in zip(own, shape_of(value))))
    require_shape(mask, sizes.values())
    order, element = [*(d for d in sizes if d not in loops[2]), *loops[2]], element_of(op.result)
    grid = dict(zip(order, np.indices([sizes[d] for d in order])))

    def parts(value: SSAValue, own: Sequence[int]) -> Array:
        lanes = numbered_lanes(shape_of(value))[tuple(grid[d] for d in own)]
        lanes = np.broadcast_to(lanes, [sizes[d] for d in order]).reshape(-1, *shape_of(op.result))
        return lanes[None] if is_scalar(op.result) else lanes

    def factor(value: SSAValue, lanes: Array) -> str:
        if element_of(value) == element:
            return term(w, value, lanes)
        widening = conversion(element_of(value), element).name.removeprefix("arith.")
        return f"{widening}({chosen(w, value, lanes)}, {vector_type(w, element, lanes.shape)})"

    left, right = parts(op.lhs, loops[0]), parts(op.rhs, loops[1])
    _require_few(op, left)
    masks = [chosen(w, mask, part) for part in parts(mask, list(sizes))] if mask else [None] * len(left)
    terms = [
        (f"{combining_op('mul', element)}({factor(op.lhs, a)}, {factor(op.rhs, b)})", active)
        for a, b, active in zip(left, right, masks)
    ]
    return _row_by_row(w, op, terms, left.size) if is_scalar(op.result) else _accumulate(w, op, op.acc, terms)
