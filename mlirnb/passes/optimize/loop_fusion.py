"""`fuse-loops`: one pass over the rows instead of several, so that each row is still in the cache for the next op."""

from collections import defaultdict
from collections.abc import Sequence

from xdsl.dialects import memref, scf
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.effects import effect_of
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import is_tensor
from mlirnb.passes.bufferize.ownership import underlying
from mlirnb.passes.building.scalars import INDEPENDENT
from mlirnb.passes.optimize.noalias import promises_needed
from mlirnb.rewrite import NoMatch, Pattern, Rewriter, SweepPass, pattern, register

ACCESSES = (
    "memref.load",
    "memref.store",
    "vector.load",
    "vector.store",
    "vector.maskedload",
    "vector.maskedstore",
)
LONGEST_BODY = 200
"""In ops. Longer loops do enough with each row, and are better compiled apart, where like ones share a kernel."""


def _touched(loop: scf.ForOp) -> tuple[set[SSAValue], dict[SSAValue, bool]]:
    """The buffers that it writes; and for each that it touches, whether an iteration keeps to its own row."""
    written, by_row = set[SSAValue](), defaultdict[SSAValue, bool](lambda: True)
    for op in loop.walk():
        if op.name in ACCESSES:
            parts = adaptor_of(op)
            (buffer,), indices = parts.get("base") or parts["memref"], parts["indices"]
            spans_rows = op.name.startswith("vector.") and len(indices) < 2
            by_row[buffer] &= list(indices[:1]) == list(loop.body.block.args) and not spans_rows
            written |= set() if op.results else {buffer}
        elif effect_of(op) in ("reads", "writes"):
            raise NoMatch(f"what {op.name} touches is not known")
    return written, by_row


def _can_be_passed(op: Operation) -> bool:
    """A tensor may stand for a buffer that the loop has to fill first."""
    is_idle = effect_of(op) == "none" or isinstance(op, memref.AllocOp)
    return is_idle and not op.regions and not any(map(is_tensor, (*op.operands, *op.results)))


def _loop_before(op: Operation) -> scf.ForOp:
    earlier = op.prev_op
    while earlier and _can_be_passed(earlier):
        earlier = earlier.prev_op
    if not isinstance(earlier, scf.ForOp) or INDEPENDENT not in earlier.attributes:
        raise NoMatch("no loop of independent iterations comes just before it")
    return earlier


@pattern
def fuse_with_loop_before(op: scf.ForOp, rewriter: Rewriter) -> None:
    """Both loops go over the same rows, and each iteration needs only its own row of what the other loop writes."""
    if INDEPENDENT not in op.attributes:
        raise NoMatch("its iterations are not known to be independent")
    first = _loop_before(op)
    if any(
        a is not b and (constant_int(a) is None or constant_int(a) != constant_int(b))
        for a, b in zip(first.operands, op.operands)
    ):
        raise NoMatch("the loop before it has other bounds")
    if len([*first.walk(), *op.walk()]) > LONGEST_BODY:
        raise NoMatch(f"with the loop before it, it would have more than {LONGEST_BODY} ops")
    (writes, rows), (own_writes, own_rows) = _touched(first), _touched(op)
    if not set(map(underlying, rows)) & set(map(underlying, own_rows)):
        raise NoMatch("it shares no buffer with the loop before it")
    for written, others in ((writes, own_rows), (own_writes, rows)):
        for buffer in written:
            if buffer in others and not (rows[buffer] and own_rows[buffer]):
                raise NoMatch(f"an iteration needs other rows of {name_of(buffer)} than its own")
            if promises_needed(buffer, others.keys() - {buffer}, rewriter):
                raise NoMatch(f"{name_of(buffer)} may overlap another argument")
    rewriter.erase(list(first.body.ops)[-1])
    rewriter.replace_all_uses_with(first.body.block.args[0], op.body.block.args[0])
    rewriter.inline_block(first.body.block, InsertPoint.at_start(op.body.block), op.body.block.args)
    rewriter.absorb(first)
    rewriter.erase(first)


@register
class FuseLoops(SweepPass):
    """Merges neighbouring loops over the same rows, such as those of a softmax."""

    name = "fuse-loops"

    def patterns(self) -> Sequence[Pattern]:
        return [fuse_with_loop_before]
