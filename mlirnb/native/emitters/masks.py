"""Masks in kernels, and `vector.mask`, which hands its mask to the emitter of the op inside."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from xdsl.dialects.builtin import i1
from xdsl.ir import Operation, SSAValue

from mlirnb.ir.elements import constant_of, integers
from mlirnb.ir.types import shape_of
from mlirnb.native.emitters.lanes import permuted, vector_type
from mlirnb.native.indices import Index
from mlirnb.native.limits import NotNative
from mlirnb.native.writer import EmitterFunction, Writer, emits, remakes

MASKS_OF_SIZES = ("vector.create_mask", "vector.constant_mask")
MASKABLE: dict[str, Callable[[Writer, Any, SSAValue | None], None]] = {}


def emits_maskable(*names: str) -> Callable[[EmitterFunction], EmitterFunction]:
    """The emitter takes the mask of a `vector.mask` as a third argument, if there is one."""

    def register(emitter: EmitterFunction) -> EmitterFunction:
        MASKABLE.update(dict.fromkeys(names, emitter))
        return emits(*names)(emitter)

    return register


def sizes_of(w: Writer, mask: SSAValue) -> list[Index] | None:
    """If only a leading block of its lanes is set, the size of that along each dimension."""
    op = mask.owner
    if not isinstance(op, Operation) or op.name not in MASKS_OF_SIZES:
        return None
    return list(map(w.index, op.operands or integers(op, "mask_dim_sizes")))


def unless_full(w: Writer, mask: SSAValue | None) -> SSAValue | None:
    """A mask with every lane set is no mask."""
    if mask is None or ((lanes := constant_of(mask)) is not None and lanes.all()):
        return None
    sizes = sizes_of(w, mask)
    is_full = sizes and w.facts.proves(*(size.form - n for size, n in zip(sizes, shape_of(mask) or (1,))))
    return None if is_full else mask


@remakes(*MASKS_OF_SIZES)
def mask_of_sizes(w: Writer, op: Operation) -> str:
    (result,) = op.results
    shape, type_ = shape_of(result) or (1,), w.type_name(result)
    sizes = sizes_of(w, result) or []
    factors = []
    for size, count, lanes in zip(sizes, shape, np.indices(shape)):
        if not w.facts.proves(size.form - count):
            row_type = vector_type(w, i1, [count])
            row = f"first_lanes({size.text}, {row_type})"
            factors.append(row if row_type == type_ else permuted(lanes, type_, row))
    return reduce(lambda first, second: f"andi({first}, {second})", factors or [f"constant(1, {type_})"])


@emits("vector.mask")
def masked(w: Writer, op: Operation) -> None:
    (mask, *otherwise), (*inside, terminator) = op.operands, op.regions[0].block.ops
    for inner in inside:
        if inner.name not in MASKABLE:
            raise NotNative(f"{inner.name} has no native form under a mask")
        MASKABLE[inner.name](w, inner, unless_full(w, mask))
    if otherwise and shape_of(mask) != shape_of(op.results[0]):
        raise NotNative("its mask does not have the shape of its result")
    for result, value in zip(op.results, terminator.operands):
        if otherwise:
            w.define(result, f"select({w.text(mask)}, {w.text(value)}, {w.text(otherwise[0])})")
        else:
            w.bind(result, w.text(value))
            if value in w.rearranged:
                w.rearranged.add(result, w.rearranged[value])


def require_shape(mask: SSAValue | None, shape: Any) -> None:
    if mask is not None and (shape_of(mask) or (1,)) != (tuple(shape) or (1,)):
        raise NotNative(f"{mask.type} does not fit the op that it masks")
