"""`free-temporary-buffers`: Python frees a buffer that nothing refers to, but compiled code has to be told."""

from collections.abc import Iterator, Sequence

from xdsl.dialects import func, memref
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.aliasing import VIEWS, passes_on
from mlirnb.ir.locations import describe
from mlirnb.rewrite import NoMatch, Pattern, Rewriter, SweepPass, pattern, register

ACCESSING = ("memref.", "vector.", "affine.", "linalg.")
KEEPING = ("memref.dealloc", "memref.extract_aligned_pointer_as_index")


def _users(buffer: SSAValue, rewriter: Rewriter, lent: set[SSAValue]) -> Iterator[Operation]:
    """Through views too. Raises `NoMatch` if one of them, or a function that it calls, may keep or free the memory."""
    for use in buffer.uses:
        yield (user := use.operation)
        callee = rewriter.find_symbol(user.callee.string_value()) if isinstance(user, func.CallOp) else None
        if user.name in VIEWS and use.index == 0:
            yield from _users(user.results[0], rewriter, lent)
        elif isinstance(callee, func.FuncOp) and not callee.is_declaration:
            if (argument := callee.args[use.index]) not in lent:
                lent.add(argument)
                list(_users(argument, rewriter, lent))
        elif not _only_accesses(user, use.index):
            raise NoMatch(f"{describe(user)} may keep it, or free it")


def _only_accesses(user: Operation, operand: int) -> bool:
    is_stored = user.name.endswith(".store") and operand == 0
    return user.name.startswith(ACCESSING) and not (user.name in KEEPING or is_stored or passes_on(user))


@pattern
def free_after_last_use(op: memref.AllocOp, rewriter: Rewriter) -> None:
    """The buffer is neither returned nor passed on, so nothing can reach it after the last op that uses it."""
    assert op.parent is not None
    last: Operation = op
    for user in _users(op.memref, rewriter, set()):
        if (holder := op.parent.find_ancestor_op_in_block(user)) is None:
            raise NoMatch(f"{describe(user)} uses it in another block")
        last = holder if rewriter.precedes(last, holder) else last
    rewriter.insert(memref.DeallocOp.get(op.memref), InsertPoint.after(last))


@register
class FreeTemporaryBuffers(SweepPass):
    """Frees each buffer after its last use, unless it is returned, yielded or handed to a function without a body."""

    name = "free-temporary-buffers"

    def patterns(self) -> Sequence[Pattern]:
        return [free_after_last_use]
