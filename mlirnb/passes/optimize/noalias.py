"""`keep-plain-copy`: a function as it is written, for calls in which its `llvm.noalias` arguments overlap."""

from collections.abc import Sequence

from xdsl.dialects import affine, func, memref
from xdsl.dialects.builtin import StringAttr, SymbolRefAttr, UnitAttr
from xdsl.ir import Operation
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.aliasing import (
    AS_WRITTEN,
    FALLBACK,
    is_function_argument,
    underlying,
)
from mlirnb.analysis.noalias import callers_pass_distinct_buffers
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.names import clone
from mlirnb.ir.types import is_memref
from mlirnb.rewrite import NoMatch, Pattern, Rewriter, SweepPass, pattern, register


def _writes_beside_an_argument(op: Operation) -> bool:
    """Whether it is a loop nest that writes one of the function's arguments, and touches another."""
    if isinstance(op, linalg.StructuredOp):
        written = list(filter(is_memref, Structured.of(op).outputs))
    elif isinstance(op, affine.ForOp):
        written = [inner.memref for inner in op.walk() if isinstance(inner, affine.StoreOp | memref.StoreOp)]
    else:
        return False
    touched = {underlying(x) for inner in op.walk() for x in inner.operands if is_memref(x)}
    arguments = set(filter(is_function_argument, touched))
    return len(arguments) > 1 and any(underlying(buffer) in arguments for buffer in written)


@pattern
def copy_function(op: func.FuncOp, rewriter: Rewriter) -> None:
    """Fast loops need `noalias` arguments. Keep the function as it is written, for a call in which they overlap."""
    if op.attributes.keys() & {FALLBACK, AS_WRITTEN} or op.is_declaration:
        raise NoMatch("it has a copy, is one, or has no body")
    if not callers_pass_distinct_buffers(op, rewriter):
        raise NoMatch(
            "a call within the module may pass it overlapping buffers, so its loops stay as they are"
        )
    if not any(map(_writes_beside_an_argument, op.walk())):
        raise NoMatch("no linalg op or affine loop in it writes to one of its arguments and touches another")
    copy = clone(op)
    copy.sym_name = StringAttr(rewriter.fresh_symbol(f"{op.sym_name.data}_as_written"))
    copy.sym_visibility = StringAttr("private")
    copy.attributes[AS_WRITTEN] = UnitAttr()
    op.attributes[FALLBACK] = SymbolRefAttr(copy.sym_name)
    rewriter.insert(copy, InsertPoint.after(op))
    rewriter.notify_op_modified(op)


@register
class KeepPlainCopy(SweepPass):
    """Copies each function whose memref arguments later passes will mark `llvm.noalias`.

    `run` and `compile` call the copy when the arguments overlap. Without one, that is a `RunError`.
    """

    name = "keep-plain-copy"

    def patterns(self) -> Sequence[Pattern]:
        return [copy_function]
