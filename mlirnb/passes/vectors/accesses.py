"""Reads and writes of a part of a tensor or a buffer, described alike, so that two can be compared."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from mlirnb.ir.affine_expressions import ONE, Constant
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.types import element_of, is_vector, shape_of
from mlirnb.passes.building.facts import is_at_most
from mlirnb.passes.structured.slices import Range, box_of, whole
from mlirnb.passes.vectors.building import VectorBuilder, is_masked, is_poison

READS = ("vector.transfer_read", "tensor.extract_slice", "tensor.extract", "memref.load")
WRITES = ("vector.transfer_write", "tensor.insert_slice", "tensor.insert", "memref.store")


@dataclass(frozen=True)
class Access:
    op: Operation
    base: SSAValue
    value: SSAValue
    """What is read or written."""
    box: list[Range]
    """Every element that it touches is in here."""
    form: Hashable
    """How the box becomes the value. Accesses with one box and one form move the same elements to the same lanes."""
    is_dense: bool = True
    """Whether it touches the whole box."""
    pads: bool = False
    """Whether it is a read that gives a number of its own for some lanes."""

    @staticmethod
    def of(b: VectorBuilder, op: Operation) -> Access | None:
        if op.name not in (*READS, *WRITES) or is_masked(op):
            return None
        value, base = (op.results[0], op.operands[0]) if op.name in READS else op.operands[:2]
        if op.name.endswith("_slice"):
            return Access(op, base, value, box_of(b, op), value.type)
        box = [Range(b.expression(index), ONE) for index in adaptor_of(op)["indices"]]
        if not op.name.startswith("vector."):
            return Access(op, base, value, box, value.type)
        return None if is_vector(element_of(base)) else _transfer(b, op, base, value, box)

    @property
    def is_write(self) -> bool:
        return self.op.name in WRITES

    def matches(self, other: Access) -> bool:
        """Whether one reads back just what the other wrote, or overwrites all of that."""
        return (self.box, self.form) == (other.box, other.form) and not self.pads and not other.pads

    def avoids(self, b: VectorBuilder, other: Access) -> bool:
        """Whether they are sure to touch no element in common."""
        return any(_ends_before(b, x, y) or _ends_before(b, y, x) for x, y in zip(self.box, other.box))

    def is_in_bounds(self, b: VectorBuilder) -> bool:
        """Whether it is sure to be, wherever it stands."""
        return all(
            is_at_most(b, 0, part.offset) and _ends_before(b, part, Range(everything.size, ONE))
            for part, everything in zip(self.box, whole(b, self.base))
        )


def _ends_before(b: VectorBuilder, first: Range, second: Range) -> bool:
    steps_up = first.stride == ONE and isinstance(second.stride, Constant) and second.stride.value > 0
    return steps_up and is_at_most(b, first.offset + first.size, second.offset)


def _transfer(b: VectorBuilder, op: Any, base: SSAValue, value: SSAValue, box: list[Range]) -> Access:
    adaptor, subscripts = adaptor_of(op), op.permutation_map.data.results
    lanes = {e.position: n for e, n in zip(subscripts, shape_of(value)) if isinstance(e, AffineDimExpr)}
    mask = next(iter(adaptor["mask"]), None)
    kept = b.mask_sizes(mask) if mask else None
    fits = kept is not None and all(is_at_most(b, size, lanes[d]) for d, size in zip(sorted(lanes), kept))
    for number, d in enumerate(sorted(lanes)):
        box[d] = Range(box[d].offset, kept[number] if kept and fits else Constant(lanes[d]))
    is_clipped = not all(flag.value.data for flag in op.in_bounds)
    form = (value.type, subscripts, is_clipped, None if fits else mask)
    pads = bool(mask or is_clipped) and not all(map(is_poison, adaptor.get("padding", ())))
    return Access(op, base, value, box, form, is_dense=not is_clipped and (fits or not mask), pads=pads)
