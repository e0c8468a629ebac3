"""An operand that is packed: an op reads it through a `linalg.unpack`, until its tiles can read the panels."""

from typing import Any

from xdsl.dialects import tensor
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineMap

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.dialects.linalg.structured import projection
from mlirnb.dialects.linalg.unstructured import outer_order
from mlirnb.ir.affine_expressions import ONE, Constant
from mlirnb.ir.elements import integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, rank_of, shape_of
from mlirnb.passes.building.facts import is_at_most
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.scalars import is_known
from mlirnb.passes.structured.generics import rebuilt
from mlirnb.passes.structured.packs import Tiling
from mlirnb.passes.structured.slices import (
    ZERO,
    Range,
    erase_if_unused,
    put_back,
    source_of_slices,
    take,
    whole,
)
from mlirnb.passes.structured.tiling import is_multiple
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def panels_of(value: SSAValue) -> dict[int, int]:
    """If it is unpacked, or a slice of what is: the panels' size in each dimension that they cut."""
    op = value.owner
    while isinstance(op, tensor.ExtractSliceOp) and rank_of(op.source) == rank_of(value):
        op = op.source.owner
    if (
        not isinstance(op, Operation)
        or op.name != "linalg.unpack"
        or DYNAMIC in integers(op, "static_inner_tiles")
    ):
        return {}
    return dict(zip(integers(op, "inner_dims_pos"), integers(op, "static_inner_tiles")))


@pattern
def read_from_panel(op: linalg.StructuredOp, rewriter: Rewriter) -> Operation:
    """This tile of an unpacked tensor lies within one panel. So read it from the packed tensor, where its elements
    follow each other. Nothing has to be unpacked any more."""
    structured, b = Structured.of(op), IndexBuilder(rewriter)
    position = next((position for position, x in enumerate(structured.inputs) if panels_of(x)), None)
    if position is None:
        raise NoMatch("none of its inputs comes from a linalg.unpack")
    value, operands, maps = structured.inputs[position], list(structured.operands), list(structured.maps)
    is_slice, panels = isinstance(value.owner, tensor.ExtractSliceOp), panels_of(value)
    unpacked, box = source_of_slices(b, value.owner) if is_slice else (value, whole(b, value))
    unpack: Any = unpacked.owner
    for d, size in panels.items():
        fits = (
            is_multiple(b, box[d].offset, size)
            and is_at_most(b, 1, box[d].size)
            and is_at_most(b, box[d].size, size)
        )
        if not fits or box[d].stride != ONE or unpack.name != "linalg.unpack":
            raise NoMatch(f"{name_of(value)} is not known to lie within one panel")
    order = outer_order(unpack, len(box))
    outer = [Range(b.expression(box[d].offset // panels[d]), ONE) if d in panels else box[d] for d in order]
    inner = [Range(ZERO, box[d].size) for d in panels]
    kept = [number for number, d in enumerate([*order, *panels]) if d not in panels or number >= len(order)]
    operands[position] = take(b, unpack.source, [*outer, *inner], kept)
    subscripts = (maps[position].results[[*order, *panels][number]] for number in kept)
    maps[position] = AffineMap(maps[position].num_dims, 0, tuple(subscripts))
    results = rebuilt(b, structured, operands, maps)
    rewriter.replace_with(op, *results)
    erase_if_unused(rewriter, value)
    return results[0].owner  # pyright: ignore


@pattern(on=["linalg.pack"])
def pack_without_padding(op: Any, rewriter: Rewriter) -> list[Operation]:
    """It is only unpacked again, so nothing reads its padding. Copy the whole panels, and then what is left."""
    b = IndexBuilder(rewriter)
    tiling, box = Tiling.of(b, op), whole(b, op.source)
    (d, width), *others = tiling.tiles.items()
    if op.padding is None or others or not is_known(width) or shape_of(op.source)[d] == DYNAMIC:
        raise NoMatch("it has no padding, or does not cut just one static dimension")
    if any(
        use.operation.name != "linalg.unpack"
        or use.operation.properties.get("static_inner_tiles") != op.properties["static_inner_tiles"]
        or b.extents(use.operation.operands[1]) != b.extents(op.source)
        for use in op.result.uses
    ):
        raise NoMatch("its padding may be read")
    count, rest = divmod(shape_of(op.source)[d], width)
    packed, copies, maps = (
        op.dest,
        [],
        [projection(len(box) + 1, tiling.in_plain_order()), AffineMap.identity(len(box) + 1)],
    )
    for first, panels, columns in ((0, count, width), (count, 1, rest)):
        if panels and columns:
            part = take(
                b,
                op.source,
                [*box[:d], Range(Constant(first * width), Constant(panels * columns)), *box[d + 1 :]],
            )
            sizes = [b.evaluate(range_.size) for range_ in box]
            part = b.regroup(part, tiling.groups(), [*sizes[:d], panels, columns, *sizes[d + 1 :]])
            place = [
                Range(Constant(first), Constant(panels)) if own == d else box[own] for own in tiling.order
            ]
            place.append(Range(ZERO, Constant(columns)))
            iterators = [linalg.PARALLEL] * len(place)
            (copy,) = b.generic_with_maps([part], [take(b, packed, place)], maps, iterators, lambda x, _: x)
            packed, copies = put_back(b, copy, packed, place), [*copies, copy.owner]
    rewriter.replace_with(op, packed)
    return copies
