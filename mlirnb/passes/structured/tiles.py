"""A tile of a structured op: the same op, for a range of each loop, on the slices of its operands that those touch."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Operation, Region, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import ONE, Constant, simplify, substitute, terms_of
from mlirnb.ir.affine_syntax import show
from mlirnb.ir.labels import name_of
from mlirnb.ir.layouts import layout_of
from mlirnb.ir.types import is_memref, is_tensor, shape_of
from mlirnb.passes.building import Term
from mlirnb.passes.building.facts import is_at_most
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.structured.slices import ZERO, Box, Range, take, whole
from mlirnb.rewrite import NoMatch


def _is_sliceable(subscript: AffineExpr) -> bool:
    return all(
        (term == ONE or isinstance(term, AffineDimExpr)) and factor > 0
        for term, factor in terms_of(subscript).items()
    )


def require_tileable(structured: Structured, loops: Sequence[int]) -> None:
    """Raises `NoMatch` unless a range of each of these loops touches one box of each operand."""
    for subscript in (subscript for map_ in structured.maps for subscript in map_.results):
        if not subscript.used_dims().isdisjoint(loops) and not _is_sliceable(subscript):
            raise NoMatch(f"the subscript {show(subscript)} does not select one range for a tile")
    for buffer in filter(is_memref, structured.operands):
        if not layout_of(buffer):
            raise NoMatch(f"the layout of {name_of(buffer)} has no strides")
    if any(0 in shape_of(operand) for operand in structured.operands):
        raise NoMatch("it has no iterations, or an operand with no elements")


def loop_extents(b: IndexBuilder, structured: Structured) -> list[AffineExpr]:
    """Each loop's trip count, as a static size or else as the output says."""
    return [extents[0] for extents in _stated_extents(b, structured)]


def _stated_extents(b: IndexBuilder, structured: Structured) -> list[list[AffineExpr]]:
    stated = []
    for loop in range(len(structured.iterators)):
        places = sorted(structured.size_sources(loop), reverse=True)
        extents = (b.extent(structured.operands[operand], d) for operand, d in places)
        stated.append(sorted(dict.fromkeys(extents), key=lambda extent: not isinstance(extent, Constant)))
    return stated


def iteration_space(b: IndexBuilder, structured: Structured) -> list[Range]:
    """The whole of each loop. A slice would hide it if the operands disagreed about that, so they are checked here."""
    space = []
    for loop, (extent, *others) in enumerate(_stated_extents(b, structured)):
        for other in others:
            message = f"the operands of {structured.op.name} differ in the size of loop d{loop}"
            b.require_equal(b.evaluate(extent), b.evaluate(other), message)
        space.append(Range(ZERO, extent))
    return space


def touched(b: IndexBuilder, operand: SSAValue, map_: AffineMap, space: Box, tile: Box) -> list[Range]:
    """The box of an operand that the iterations of `tile` touch, where `space` has all the op's iterations."""
    box = whole(b, operand)
    for d, subscript in enumerate(map_.results):
        if isinstance(subscript, AffineDimExpr):
            box[d] = tile[subscript.position]
        elif any(tile[loop] != space[loop] for loop in subscript.used_dims()):
            box[d] = _window(b, subscript, box[d].size, space, tile)
    return box


def _window(b: IndexBuilder, subscript: AffineExpr, extent: AffineExpr, space: Box, tile: Box) -> Range:
    """For a subscript such as `2 * d0 + d1`. A constant term counts inside the slice, as the subscript stays."""

    def span(ranges: Box) -> AffineExpr:
        return simplify(substitute(subscript, [part.size - 1 for part in ranges]) + 1)

    offset = simplify(substitute(subscript, [part.offset for part in tile]) - terms_of(subscript).get(ONE, 0))
    room: Any = simplify(extent - span(space))
    is_inside = isinstance(room, Constant) and room.value >= 0 and isinstance(span(tile), Constant)
    if is_inside or all(is_at_most(b, 1, part.size) for part in tile):
        return Range(offset, span(tile))
    # An op with no iterations reads nothing, so its operand need not be as large as the subscript suggests.
    offset = b.least(offset, extent)
    return Range(offset, b.greatest(b.least(span(tile), extent - offset), ZERO))


def body_of_tile(b: IndexBuilder, structured: Structured, tile: Box) -> Region:
    """A `linalg.index` counts from the tile's start, so that start is added to it."""
    block = structured.body
    counted = {inner.dim.value.data for inner in block.ops if isinstance(inner, linalg.IndexOp)}
    starts = {loop: b.evaluate(tile[loop].offset) for loop in sorted(counted) if tile[loop].offset != ZERO}
    if not starts:
        return structured.op.regions[0].clone()

    def shifted(*elements: Term) -> list[SSAValue]:
        copies: dict[SSAValue, SSAValue] = {x: element.value for x, element in zip(block.args, elements)}
        for inner in list(block.ops)[:-1]:
            copy = b.insert(inner.clone(copies))
            if isinstance(inner, linalg.IndexOp) and inner.dim.value.data in starts:
                copies[inner.result] = (b.term(copy.results[0]) + b.term(starts[inner.dim.value.data])).value
        return [copies.get(value, value) for value in structured.yielded]

    return b.region(block.arg_types, [name_of(x).removeprefix("%") for x in block.args], shifted)


def input_slices(b: IndexBuilder, structured: Structured, space: Box, tile: Box) -> list[SSAValue]:
    """An input that comes twice in the same way is sliced once."""
    reads = list(zip(structured.inputs, structured.maps))
    slices = {
        (x, map_): take(b, x, touched(b, x, map_, space, tile)) if is_tensor(x) or is_memref(x) else x
        for x, map_ in dict.fromkeys(reads)
    }
    return [slices[read] for read in reads]


def output_boxes(b: IndexBuilder, structured: Structured, space: Box, tile: Box) -> list[list[Range]]:
    maps = structured.maps[len(structured.inputs) :]
    return [touched(b, output, map_, space, tile) for output, map_ in zip(structured.outputs, maps)]


def emit_tile(
    b: IndexBuilder, structured: Structured, space: Box, tile: Box, outputs: Sequence[SSAValue]
) -> Operation:
    """The op for the iterations of `tile`. `outputs` are the slices that it is to update."""
    op = structured.op
    copy = op.create(
        operands=[*input_slices(b, structured, space, tile), *outputs],
        result_types=[output.type for output in outputs if is_tensor(output)],
        properties=op.properties,
        attributes=op.attributes,
        regions=[body_of_tile(b, structured, tile)],
    )
    return b.insert(b.rewriter.derive(copy, op), "tile")
