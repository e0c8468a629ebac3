"""How the emitters of vector ops choose lanes. A vector's lanes are numbered in row-major order."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects.builtin import VectorType
from xdsl.ir import Operation, SSAValue

from mlirnb.ir.elements import Array
from mlirnb.ir.types import element_of, shape_of, vector_of
from mlirnb.native.writer import Writer

LANE_BY_LANE = ("arith.mulf", "arith.muli", "arith.extf", "arith.extsi", "arith.extui")
"""What makes the terms of a product."""


def numbered_lanes(shape: Sequence[int], start: int = 0) -> Array:
    return np.arange(start, start + prod(shape)).reshape(shape)


def vector_type(w: Writer, element: Any, shape: Sequence[int]) -> str:
    return w.type_name(vector_of(element, tuple(shape)))


def _runs(lanes: Sequence[int]) -> Iterator[str]:
    start = 0
    while start < len(lanes):
        first, stop = lanes[start], start + 1
        step = int(stop < len(lanes) and lanes[stop] != first)
        while stop < len(lanes) and lanes[stop] == first + step * (stop - start):
            stop += 1
        count, start = stop - start, stop
        yield str(first) if count == 1 else f"{first}:{first + count}" if step else f"{first}*{count}"


def permuted(lanes: Any, type_: str, *vectors: str) -> str:
    return f'permute({", ".join(vectors)}, "{" ".join(_runs(np.ravel(lanes).tolist()))}", {type_})'


def with_part(vector: str, count: int, start: int, part: str, length: int, type_: str) -> str:
    """`vector` has `count` lanes. Those from `start` on are replaced by the `length` of `part`."""
    return permuted(
        [*range(start), *range(count, count + length), *range(start + length, count)], type_, vector, part
    )


def _source_of(w: Writer, value: SSAValue) -> tuple[SSAValue | str, Array]:
    """A vector that `value` is a rearrangement of, and which of its lanes each lane is."""
    w.text(value)
    return w.rearranged[value] if value in w.rearranged else (value, numbered_lanes(shape_of(value)))


def chosen(w: Writer, value: SSAValue, lanes: Array, *, is_scalar: bool = False) -> str:
    """A vector of the shape of `lanes`. It comes straight from where they were before any rearrangement."""
    element, (source, own) = element_of(value), _source_of(w, value)
    type_ = w.type_name(element) if is_scalar else vector_type(w, element, lanes.shape)
    lanes = own.ravel()[lanes]
    if isinstance(source, str):
        return permuted(lanes, type_, source)
    is_itself = w.type_name(source) == type_ and (lanes.ravel() == np.arange(lanes.size)).all()
    return w.text(source) if is_itself else permuted(lanes, type_, w.text(source))


def rearrange(w: Writer, result: SSAValue, value: SSAValue, lanes: Array) -> None:
    source, own = _source_of(w, value)
    w.define(result, chosen(w, value, lanes, is_scalar=not isinstance(result.type, VectorType)))
    w.rearranged.add(result, (source, own.ravel()[lanes]))


def term(w: Writer, value: SSAValue, lanes: Array) -> str:
    """As `chosen`. A product with no other use is computed for these lanes alone, and never as a whole."""
    maker = value.owner
    is_private = value.has_one_use() and w.has_text(value) and w.makes(value)
    if not (isinstance(maker, Operation) and maker.name in LANE_BY_LANE and is_private):
        return chosen(w, value, lanes)
    name = maker.name.removeprefix("arith.")
    if len(maker.operands) == 1:
        return (
            f"{name}({chosen(w, maker.operands[0], lanes)}, {vector_type(w, element_of(value), lanes.shape)})"
        )
    return f"{name}({', '.join(chosen(w, operand, lanes) for operand in maker.operands)})"
