"""Vector loads and stores in kernels."""

from functools import partial
from typing import Any

import numpy as np
from xdsl.dialects.builtin import i64
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.types import bit_width, shape_of
from mlirnb.native.addresses import place
from mlirnb.native.emitters.affine import subscripts
from mlirnb.native.emitters.blocks import Access, check_lanes, run_on, scattered
from mlirnb.native.emitters.lanes import chosen, numbered_lanes, permuted, vector_type
from mlirnb.native.emitters.masks import emits_maskable, require_shape
from mlirnb.native.writer import Writer, emits


def _plain_access(w: Writer, op: Operation) -> tuple[Access, SSAValue]:
    adaptor = adaptor_of(op)
    (base,) = adaptor.get("base") or adaptor["memref"]
    (value,) = adaptor.get("value") or op.results
    starts, shape = subscripts(w, op, adaptor["indices"]), shape_of(value)
    along = range(len(starts) - len(shape), len(starts))
    return Access(w, op, base, starts, along, shape, next(iter(adaptor.get("mask", ())), None)), value


@emits("vector.load", "affine.vector_load", "vector.maskedload")
def load(w: Writer, op: Operation) -> None:
    access, otherwise = _plain_access(w, op)
    w.define(op.results[0], access.load(lambda lanes, _: chosen(w, otherwise, lanes)))


@emits("vector.store", "affine.vector_store", "vector.maskedstore")
def store(w: Writer, op: Operation) -> None:
    access, vector = _plain_access(w, op)
    access.store(partial(chosen, w, vector))


def _padding(w: Writer, value: SSAValue, type_: str) -> str:
    """One from before the nest is broadcast once for all the reads of a block."""
    text = f"broadcast({w.text(value)}, {type_})"
    if w.makes(value):
        return text
    if text not in w.code.in_scope:
        w.code.in_scope[text] = w.temporary("padding", text)
    return w.code.in_scope[text]


@emits_maskable("vector.transfer_read", "vector.transfer_write")
def transfer(w: Writer, op: Any, mask: SSAValue | None = None) -> None:
    """Memory is accessed in its own order. A permutation or a broadcast is then a rearrangement of lanes."""
    adaptor = adaptor_of(op)
    (base,), (value,), mask = adaptor["base"], adaptor["value"], next(iter(adaptor["mask"]), mask)
    axes = {
        e.position: i for i, e in enumerate(op.permutation_map.data.results) if isinstance(e, AffineDimExpr)
    }
    along, shape, starts = sorted(axes), shape_of(value), list(map(w.index, adaptor["indices"]))
    clipped = [d for d in along if not op.in_bounds.data[axes[d]].value.data]
    access = Access(w, op, base, starts, along, [shape[axes[d]] for d in along], mask, clipped)
    type_, grid = w.type_name(value), np.indices(shape)
    lanes = np.broadcast_to(numbered_lanes(access.shape)[tuple(grid[axes[d]] for d in along)], shape)
    if not op.results:
        in_memory_order = lanes.ravel().argsort()
        return access.store(lambda row: chosen(w, value, in_memory_order[row]))
    loaded = access.load(lambda _, row_type: _padding(w, adaptor["padding"][0], row_type))
    if type_ == access.type and (lanes.ravel() == np.arange(lanes.size)).all():
        return w.define(value, loaded)
    loaded = loaded if loaded.isidentifier() else w.temporary("loaded", loaded)
    w.define(value, permuted(lanes, type_, loaded))
    return w.rearranged.add(value, (loaded, lanes))


@emits_maskable("vector.gather", "vector.scatter")
def sparse_access(w: Writer, op: Any, outer_mask: SSAValue | None = None) -> None:
    buffer, starts, mask = w.buffer(op.base), list(map(w.index, op.indices)), w.text(op.mask)
    require_shape(outer_mask, shape_of(op.mask))
    if outer_mask:
        mask = w.temporary("mask", f"andi({mask}, {w.text(outer_mask)})")
    type_ = vector_type(w, i64, shape_of(op.lanes))
    lanes = (
        w.text(op.lanes)
        if bit_width(op.lanes) == 64
        else w.temporary("lanes", f"extsi({w.text(op.lanes)}, {type_})")
    )
    for d, start in enumerate(starts[:-1]):
        check_lanes(w, op, d, mask, f"broadcast({start.text}, {type_})", buffer.sizes[d])
    start, size = run_on(w, op.base, starts)
    check_lanes(w, op, len(starts) - 1, mask, f"addi(broadcast({start.text}, {type_}), {lanes})", size)
    places = scattered(place(w, buffer, starts), lanes, buffer.strides[-1], type_)
    arguments = f"{places}, {mask}, {w.text(op.value)}"
    if op.name == "vector.gather":
        w.define(op.result, f"load_lanes({arguments})")
    else:
        w.code.add(f"store_lanes({arguments})")
        buffer.note_write(op)
