"""Which structured ops have a vector form, and which of their loops then run along vectors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

from xdsl.ir import Operation
from xdsl.ir.affine import AffineDimExpr, AffineMap

from mlirnb.analysis.indexing_maps import is_projection, loops_in, reduced_loops
from mlirnb.analysis.reductions import combiner_of, product_of
from mlirnb.dialects import linalg
from mlirnb.dialects.arith import COMBINING_OPS
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import Constant, terms_of
from mlirnb.ir.affine_syntax import show
from mlirnb.ir.labels import name_of
from mlirnb.ir.layouts import layout_of
from mlirnb.ir.types import bit_width, dtype_of, is_memref, is_scalar, is_tensor, is_unsigned
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.structured.tiles import loop_extents
from mlirnb.rewrite import NoMatch
from mlirnb.support.errors import counted

MOST_LANES, MOST_WINDOW_POSITIONS = 2**20, 64


def _has_vector_form(op: Operation) -> bool:
    if not op.name.startswith(("arith.", "math.")):
        return isinstance(op, linalg.IndexOp)
    return all(map(is_scalar, (*op.operands, *op.results))) and dtype_of(op.results[0]) is not None


def require_vectorizable(structured: Structured) -> None:
    """What holds whatever the sizes of the vectors."""
    if not all(map(is_projection, structured.maps[len(structured.inputs) :])):
        raise NoMatch("its outputs must be indexed by plain loops")
    if 0 in structured.loop_sizes():
        raise NoMatch("it has no iterations")
    for argument, operand in zip(structured.body.args, structured.operands):
        dtype, is_array = dtype_of(operand), is_tensor(operand) or is_memref(operand)
        is_plain = is_scalar(argument) and not is_unsigned(argument)
        if dtype is None or not is_plain or (is_array and bit_width(operand) != 8 * dtype.itemsize):
            raise NoMatch(f"vectors of {argument.type} do not lie in memory as its elements do")
        if is_memref(operand) and not layout_of(operand):
            raise NoMatch(f"the layout of {name_of(operand)} has no strides")
    for op in list(structured.body.ops)[:-1]:
        if not _has_vector_form(op):
            raise NoMatch(f"its body holds a {op.name}, which has no vector form")


def require_readable(map_: AffineMap, loops: Sequence[int]) -> None:
    """A transfer gives each of `loops` a dimension of its own, along which it takes even steps."""
    seen: set[int] = set()
    for subscript in map_.results:
        used = subscript.used_dims().intersection(loops)
        steps = [(term, n) for term, n in terms_of(subscript).items() if term.used_dims() & used]
        if (
            len(used) > 1
            or used & seen
            or not all(isinstance(term, AffineDimExpr) and n > 0 for term, n in steps)
        ):
            raise NoMatch(f"no transfer reads the subscript {show(subscript)} for several iterations at once")
        seen |= used


def require_associative(structured: Structured, output: int = -1) -> None:
    combiner = combiner_of(structured, output)
    if combiner is None or combiner.name not in COMBINING_OPS:
        raise NoMatch("its body does not end by combining a term with the output in an associative op")


@dataclass(frozen=True)
class VectorShape:
    widths: dict[int, int]
    """The lanes of each loop that runs along vectors. A loop of one iteration needs none."""
    windows: dict[int, int]
    """The trip counts of the loops that slide a window, as a convolution's. The body is written out for each step."""

    @staticmethod
    def of(b: IndexBuilder, structured: Structured, sizes: Sequence[int]) -> VectorShape:
        extents = [e.value if isinstance(e, Constant) else None for e in loop_extents(b, structured)]
        widths = {
            loop: size
            for loop, size in enumerate(_checked(extents, sizes))
            if size > 1 or extents[loop] is None
        }
        windows = {loop: extents[loop] or 0 for loop in _window_loops(structured, widths)}
        if not 0 < prod(windows.values()) <= MOST_WINDOW_POSITIONS:
            raise NoMatch("its window is large or dynamic, so tile the window's loops by 1 first")
        widths = {loop: size for loop, size in widths.items() if loop not in windows}
        for map_ in structured.maps:
            require_readable(map_, list(widths))
        for output, map_ in enumerate(structured.maps[len(structured.inputs) :]):
            if widths.keys() - set(loops_in(map_)):
                require_associative(structured, output)
        if windows and len(structured.outputs) > 1:
            raise NoMatch("it slides a window, and has several outputs")
        if prod(widths.values()) > MOST_LANES:
            raise NoMatch(f"its vectors would have more than {MOST_LANES:,} lanes, so tile it first")
        return VectorShape(dict(sorted((widths | _summed_once(structured, widths)).items())), windows)


def _checked(extents: Sequence[int | None], sizes: Sequence[int]) -> Sequence[int]:
    if not sizes and None in extents:
        raise NoMatch(f"the size of d{extents.index(None)} is dynamic, so it needs vector sizes to mask")
    if sizes and len(sizes) != len(extents):
        raise NoMatch(f"it has {counted(len(extents), 'loop')}, but {len(sizes)} vector sizes are given")
    for loop, (extent, size) in enumerate(zip(extents, sizes)):
        if size < (extent or 1):
            raise NoMatch(f"d{loop} has more iterations than its {counted(size, 'lane')}, so tile it first")
    if 0 in extents:
        raise NoMatch("it has no iterations")
    return sizes or [extent or 1 for extent in extents]


def _window_loops(structured: Structured, widths: dict[int, int]) -> list[int]:
    """The reduced loops that share a subscript with another loop that wants lanes."""
    subscripts = [e.used_dims() & widths.keys() for map_ in structured.maps for e in map_.results]
    return [
        loop
        for loop in reduced_loops(structured)
        if any(loop in used and len(used) > 1 for used in subscripts)
    ]


def _summed_once(structured: Structured, widths: dict[int, int]) -> dict[int, int]:
    """A `vector.contract` must sum over something. So a product with one term keeps a dimension of one lane."""
    reduced = reduced_loops(structured)
    if not product_of(structured) or not widths or not widths.keys().isdisjoint(reduced):
        return {}
    factors = [map_ for map_ in structured.maps[:-1] if map_.results]
    shared = [
        loop
        for loop in reduced
        if structured.loop_sizes()[loop] == 1
        and len(factors) == 2
        and all(_has_plainly(map_, loop) for map_ in factors)
    ]
    return {shared[-1]: 1} if shared else {}


def _has_plainly(map_: AffineMap, loop: int) -> bool:
    """Whether the loop is one subscript by itself, and part of no other."""
    return [e for e in map_.results if loop in e.used_dims()] == [AffineDimExpr(loop)]
