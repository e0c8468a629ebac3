"""Tiling and vectorizing leave loops over tensors. A pass that needs buffers in such a loop asks for them here."""

from collections.abc import Iterable

from xdsl.ir import Operation

from mlirnb.analysis.aliasing import function_around
from mlirnb.dialects import linalg
from mlirnb.dialects.common.control_flow import LOOPS
from mlirnb.ir.types import is_tensor
from mlirnb.passes.bufferize import Bufferize
from mlirnb.rewrite import drivers
from mlirnb.rewrite.session import Session


def is_loop_over_tensors(op: Operation | None) -> bool:
    return op is not None and op.name in LOOPS and any(map(is_tensor, op.results))


def bufferize_functions_of(session: Session, ops: Iterable[Operation]) -> None:
    """A pass that runs on less than a function gets buffers only there."""
    bufferize, scope = Bufferize(), session.scope
    for function in dict.fromkeys(map(function_around, ops)):
        within = function if function and scope.is_ancestor(function) else scope
        drivers.greedily(session, bufferize.patterns(), bufferize.offers, within=within)


def bufferize_tiles(session: Session) -> None:
    """Bufferizes each function in which a loop over tensors holds a linalg op."""
    structured = (op for op in session.scope.walk() if isinstance(op, linalg.StructuredOp) and op.results)
    bufferize_functions_of(session, [op for op in structured if is_loop_over_tensors(op.parent_op())])
