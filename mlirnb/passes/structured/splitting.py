"""Splitting a loop of a structured op in two."""

from xdsl.ir import Operation

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.types import is_tensor
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.structured.slices import ZERO, Range
from mlirnb.passes.structured.tiles import iteration_space, loop_extents
from mlirnb.passes.structured.tiling import is_multiple, prepare_to_tile, update_tile
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.support.errors import counted


@pattern
def split(
    op: linalg.StructuredOp, rewriter: Rewriter, *, loop: int, at: int = 0, multiple: int = 0
) -> list[Operation]:
    """Cut one loop in two, each part with an op of its own: `at` a point, or after its last `multiple` of a number.

    Whole tiles then fit the first part, and only the second needs a mask or a smaller tile.
    """
    structured, b = Structured.of(op), IndexBuilder(rewriter)
    if loop not in range(len(structured.iterators)):
        raise NoMatch(f"it has {counted(len(structured.iterators), 'loop')}, so there is no d{loop}")
    size = structured.loop_sizes()[loop]
    if size >= 0 and not 0 < (size - size % multiple if multiple else at) < size:
        raise NoMatch(f"one part of d{loop}, which has {counted(size, 'iteration')}, would be empty")
    if multiple and is_multiple(b, loop_extents(b, structured)[loop], multiple):
        raise NoMatch(f"the size of d{loop} is a multiple of {multiple}")
    prepare_to_tile(structured, {loop: 0}, rewriter)
    space = iteration_space(b, structured)
    extent = space[loop].size
    point = b.expression(extent // multiple * multiple) if multiple else b.least(Constant(at), extent)
    tensors, parts = list(filter(is_tensor, structured.outputs)), []
    for range_ in (Range(ZERO, point), Range(point, b.expression(extent - point))):
        part, tensors = update_tile(
            b, structured, space, [*space[:loop], range_, *space[loop + 1 :]], tensors
        )
        parts.append(part)
    rewriter.replace_with(op, *tensors)
    return parts
