"""Which structured ops have a vector form."""

from xdsl.ir import Operation

from mlirnb.analysis.indexing_maps import is_projection
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, bit_width, dtype_of, is_memref, is_scalar, is_tensor, is_unsigned
from mlirnb.passes.optimize.vectorize.lanes import is_contiguous
from mlirnb.rewrite import NoMatch

DIVISIONS = ("divsi", "divui", "remsi", "remui", "ipowi")
FEWEST_LANES = 4


def _has_vector_form(op: Operation) -> bool:
    if not op.name.startswith(("arith.", "math.")):
        return isinstance(op, linalg.IndexOp)
    return all(map(is_scalar, (*op.operands, *op.results))) and dtype_of(op.results[0]) is not None


def require_vectorizable(structured: Structured) -> None:
    if len(structured.outputs) != 1 or not is_projection(structured.maps[-1]):
        raise NoMatch("it must have one output, indexed by plain loops")
    if 0 in structured.loop_sizes():
        raise NoMatch("it has no iterations")
    for argument, operand in zip(structured.body.args, structured.operands):
        dtype, is_array = dtype_of(operand), is_tensor(operand) or is_memref(operand)
        is_plain = is_scalar(argument) and not is_unsigned(argument)
        if dtype is None or not is_plain or (is_array and bit_width(operand) != 8 * dtype.itemsize):
            raise NoMatch(f"vectors of {argument.type} do not lie in memory as its elements do")
    for op in list(structured.body.ops)[:-1]:
        if not _has_vector_form(op):
            raise NoMatch(f"its body holds a {op.name}, which has no vector form")
        if op.name.endswith(DIVISIONS) and DYNAMIC in structured.loop_sizes():
            raise NoMatch(f"the unused lanes of a dynamic size could make {op.name} fail")


def strided_operand(structured: Structured, loop: int) -> str | None:
    """The name of an operand whose elements along `loop` are not next to each other."""
    for argument, operand, map_ in zip(structured.body.args, structured.operands, structured.maps):
        is_accessed = argument.first_use or argument is structured.body.args[-1]
        if is_accessed and not is_contiguous(operand, map_, loop):
            return name_of(operand)
    return None
