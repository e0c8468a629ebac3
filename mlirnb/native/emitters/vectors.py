"""Vectors in kernels. One of any rank is a single LLVM vector, with its lanes in row-major order."""

from math import prod
from typing import Any

import numpy as np
from xdsl.dialects import arith
from xdsl.dialects.builtin import VectorType, i1
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.common.combining import combining_op
from mlirnb.dialects.linalg.bodies import conversion
from mlirnb.dialects.vector.rules import POISON, combining_kind
from mlirnb.ir.elements import Array, integers, mixed
from mlirnb.ir.types import element_of, is_float, is_scalar, shape_of
from mlirnb.native.emitters.memory import check_bounds
from mlirnb.native.indices import Index, add, multiply
from mlirnb.native.limits import NotNative
from mlirnb.native.writer import Writer, emits
from mlirnb.reference.vectors import REARRANGEMENTS

MOST_TERMS = 256
"""A reduction is written out term by term."""


def numbered_lanes(shape: Any, start: int = 0) -> Array:
    return np.arange(start, start + prod(shape)).reshape(shape)


def permuted(lanes: Any, *vectors: str) -> str:
    return f'permute({", ".join(vectors)}, "{" ".join(map(str, np.ravel(lanes)))}")'


def row_type(w: Writer, element: Any, lanes: int) -> str:
    return w.type_name(VectorType(element, [lanes]))


@emits(*REARRANGEMENTS)
def rearrangement(w: Writer, op: Operation) -> None:
    """Doing it to the lanes' numbers shows where each goes."""
    if is_scalar(op.operands[0]):
        return w.define(op.results[0], f"broadcast({w.text(op.operands[0])}, {w.type_name(op.results[0])})")
    if op.name == "vector.shape_cast":
        return w.define(op.results[0], w.text(op.operands[0]))
    vectors, starts = list(map(w.text, op.operands)), (0, prod(shape_of(op.operands[0])))
    moved = REARRANGEMENTS[op.name](op, *map(numbered_lanes, map(shape_of, op.operands), starts))
    for result, lanes in zip(op.results, moved if isinstance(moved, list) else [moved]):
        if lanes.shape != shape_of(result):
            raise NotNative(f"{op.name} does not fit a scale of 1")
        w.define(result, permuted(lanes, *vectors))
    return None


def _first_lane(w: Writer, op: Operation, vector: SSAValue, dynamic: Any) -> str:
    shape, lane = shape_of(vector), Index.of(0)
    for d, at in enumerate(mixed(op, "static_position", dynamic)):
        position = w.index(0 if at == POISON else at)
        check_bounds(w, op, d, Index.of(shape[d]), position)
        lane = add(lane, multiply(position, Index.of(prod(shape[d + 1 :]))))
    return lane.text


@emits("vector.extract")
def extract(w: Writer, op: Operation) -> None:
    (vector, *dynamic), (result,) = op.operands, op.results
    w.define(
        result, f"extract({w.text(vector)}, {_first_lane(w, op, vector, dynamic)}, {w.type_name(result)})"
    )


@emits("vector.insert")
def insert(w: Writer, op: Operation) -> None:
    part, vector, *dynamic = op.operands
    w.define(
        op.results[0], f"insert({w.text(vector)}, {_first_lane(w, op, vector, dynamic)}, {w.text(part)})"
    )


@emits("vector.from_elements")
def from_elements(w: Writer, op: Operation) -> None:
    first, *others = map(w.text, op.operands)
    (result,) = op.results
    w.define(result, f"broadcast({first}, {w.type_name(result)})")
    for lane, element in enumerate(others, 1):
        w.code.add(f"{w.text(result)} = insert({w.text(result)}, {lane}, {element})")


@emits("vector.to_elements")
def to_elements(w: Writer, op: Operation) -> None:
    for lane, result in enumerate(op.results):
        w.define(result, f"extract({w.text(op.operands[0])}, {lane}, {w.type_name(result)})")


@emits("vector.step")
def step(w: Writer, op: Operation) -> None:
    w.define(op.results[0], f"count_from(0, {w.type_name(op.results[0])})")


@emits("vector.create_mask", "vector.constant_mask")
def mask_of_sizes(w: Writer, op: Operation) -> None:
    result, sizes = op.results[0], list(map(w.index, op.operands or integers(op, "mask_dim_sizes")))
    shape = shape_of(result) or (1,)
    rows = [f"first_lanes({size.text}, {row_type(w, i1, lanes)})" for size, lanes in zip(sizes, shape)]
    if len(rows) == 1:
        w.define(result, rows[0])
        w.facts.learn_prefix(result, sizes[0].form)
        return
    first, *others = map(permuted, np.indices(shape), rows)
    for other in others:
        first = f"andi({first}, {other})"
    w.define(result, first)


def _combined(op: Operation, total: str, term: str, kind: str = "") -> str:
    return f"{combining_op(kind or combining_kind(op), op.results[0])}({total}, {term})"


@emits("vector.reduction")
def reduction(w: Writer, op: Operation) -> None:
    (vector, *start), result = map(w.text, op.operands), op.results[0]
    name, lanes = combining_op(combining_kind(op), result), prod(shape_of(op.operands[0]))
    flags = str(op.properties["fastmath"]).partition("<")[2]
    if lanes.bit_count() > 1 or (name in ("addf", "mulf") and "reassoc" not in flags and "fast" not in flags):
        return w.define(result, f'fold("{name}", {", ".join([vector, *start])})')
    total = f'reduce("{name}", {vector})'
    return w.define(result, _combined(op, start[0], total) if start else total)


def _accumulate(w: Writer, op: Operation, start: SSAValue, terms: list[str]) -> None:
    if len(terms) > MOST_TERMS:
        raise NotNative(f"{op.name} has more than {MOST_TERMS} terms")
    (result,) = op.results
    w.define(result, w.text(start))
    for term in terms:
        term = f"extract({term}, 0, {w.type_name(result)})" if is_scalar(result) else term
        w.code.add(f"{w.text(result)} = {_combined(op, w.text(result), term)}")


@emits("vector.multi_reduction")
def multi_reduction(w: Writer, op: Operation) -> None:
    (vector, start), axes = op.operands, integers(op, "reduction_dims")
    lanes = np.moveaxis(numbered_lanes(shape_of(vector)), axes, range(len(axes)))
    _accumulate(
        w, op, start, [permuted(row, w.text(vector)) for row in lanes.reshape(-1, prod(shape_of(start)))]
    )


@emits("vector.outerproduct")
def outer_product(w: Writer, op: Any) -> None:
    left, right, *start = map(w.text, op.operands)
    if is_scalar(op.rhs):
        right = f"broadcast({right}, {w.type_name(op.result)})"
    else:
        left, right = map(permuted, np.indices(shape_of(op.result)), (left, right))
    product = _combined(op, left, right, "mul")
    if start and combining_kind(op) == "add" and is_float(op.result):
        w.define(op.result, f"fma({left}, {right}, {start[0]})")
    else:
        w.define(op.result, _combined(op, start[0], product) if start else product)


@emits("vector.contract")
def contract(w: Writer, op: Any) -> None:
    *inputs, kept = ([subscript.position for subscript in entry.data.results] for entry in op.indexing_maps)
    narrow = [x.owner.input if isinstance(x.owner, arith.ExtSIOp) else x for x in (op.lhs, op.rhs)]
    types = [(shape_of(x), str(element_of(x))) for x in (*narrow, op.acc)]
    lanes = shape_of(op.result)[:1]
    is_of_pairs = types == [((*lanes, 2), "i16"), ((2,), "i16"), (lanes, "i32")] and inputs == [[0, 1], [1]]
    if is_of_pairs and combining_kind(op) == "add" and all(map(w.has_text, narrow)):
        return w.define(op.result, f"add_pairs({', '.join(map(w.text, (*narrow, op.acc)))})")
    sizes = {
        d: size for own, value in zip((*inputs, kept), op.operands) for d, size in zip(own, shape_of(value))
    }
    order, element = [*(d for d in sorted(sizes) if d not in kept), *kept], element_of(op.result)
    grid = dict(zip(order, np.indices([sizes[d] for d in order])))
    factors = []
    for value, own in zip(op.operands, inputs):
        text, lanes = w.text(value), numbered_lanes(shape_of(value))
        if element_of(value) != element:
            widening = conversion(element_of(value), element).name.removeprefix("arith.")
            text = w.temporary("wide", f"{widening}({text}, {row_type(w, element, lanes.size)})")
        chosen = np.broadcast_to(lanes[tuple(grid[d] for d in own)], [sizes[d] for d in order])
        factors.append([permuted(row, text) for row in chosen.reshape(-1, prod(shape_of(op.result)))])
    return _accumulate(w, op, op.acc, [_combined(op, left, right, "mul") for left, right in zip(*factors)])


@emits("vector.vscale")
def scale(w: Writer, op: Operation) -> None:
    w.define(op.results[0], "1", Index.of(1).form)
