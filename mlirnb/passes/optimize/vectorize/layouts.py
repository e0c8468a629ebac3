"""Which loops of an op run along the rows of its operands, so that a vector is one run of memory."""

from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import terms_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import is_memref, strides_of
from mlirnb.passes.optimize.panels import panels_of
from mlirnb.passes.optimize.scheduling import require_likely
from mlirnb.passes.structured.vector_shapes import require_readable, require_vectorizable
from mlirnb.rewrite import NoMatch


def is_contiguous(operand: SSAValue, map_: AffineMap, loop: int) -> bool:
    """Whether the iterations of `loop` read one element after the other, or all the same."""
    if loop not in map_.used_dims():
        return True
    *others, last = map_.results
    if is_memref(operand) and (strides_of(operand) or [None])[-1] != 1:
        return False
    terms = {term: factor for term, factor in terms_of(last).items() if loop in term.used_dims()}
    return terms == {AffineDimExpr(loop): 1} and not any(loop in e.used_dims() for e in others)


def panel_width(operand: SSAValue, map_: AffineMap, loop: int) -> int | None:
    """For an operand that is packed along `loop`."""
    return next(
        (size for d, size in panels_of(operand).items() if map_.results[d] == AffineDimExpr(loop)), None
    )


def strided_operand(structured: Structured, loop: int, *, reads_panels: bool = False) -> str | None:
    """The name of an operand whose elements along `loop` are not next to each other."""
    for argument, operand, map_ in zip(structured.body.args, structured.operands, structured.maps):
        is_accessed = argument.first_use or argument is structured.body.args[-1]
        is_packed = reads_panels and panel_width(operand, map_, loop)
        if is_accessed and not is_packed and not is_contiguous(operand, map_, loop):
            return name_of(operand)
    return None


def require_vectors_along(structured: Structured, *loops: int) -> None:
    """Raises `NoMatch` unless `vectorize` will take a tile that has several iterations of just these loops."""
    require_likely(structured.op)
    if len(structured.outputs) != 1:
        raise NoMatch("it has several outputs")
    require_vectorizable(structured)
    for map_ in structured.maps:
        require_readable(map_, loops)
