"""`fuse-loops`: one pass over the rows instead of several, so that each row is still in the cache for the next op."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from xdsl.dialects import memref, scf
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.aliasing import ALLOCATIONS, underlying
from mlirnb.analysis.effects import effect_of
from mlirnb.analysis.noalias import SymbolFinder, independence_of_buffers
from mlirnb.dialects.common.subviews import mixed_lists
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import is_tensor
from mlirnb.passes.bufferize.on_demand import bufferize_functions_of, is_loop_over_tensors
from mlirnb.passes.building.scalars import INDEPENDENT
from mlirnb.passes.optimize.tuning import LONGEST_FUSED_LOOP
from mlirnb.rewrite import NoMatch, Pattern, Rewriter, SweepPass, pattern, register
from mlirnb.rewrite.session import Session

ACCESSES = (
    "memref.load",
    "memref.store",
    "vector.load",
    "vector.store",
    "vector.maskedload",
    "vector.maskedstore",
)
TRANSFERS = ("vector.transfer_read", "vector.transfer_write")


@dataclass
class Footprint:
    """The buffers that a loop accesses."""

    touched: list[SSAValue] = field(default_factory=list)
    written: list[SSAValue] = field(default_factory=list)
    across_rows: list[SSAValue] = field(default_factory=list)
    """Those in which an iteration may reach another row than its own."""


def _seen_from_outside(loop: scf.ForOp, buffer: SSAValue) -> tuple[SSAValue, bool]:
    """What `buffer` is a view of, taken inside the loop, and whether that view is within the iteration's row."""
    is_own_row = False
    while isinstance(view := buffer.owner, memref.SubviewOp) and loop.is_ancestor(view):
        offsets, sizes, _ = mixed_lists(view)
        buffer, is_own_row = view.source, offsets[:1] == [loop.body.block.args[0]] and sizes[0] == 1
    return buffer, is_own_row


def _footprint(loop: scf.ForOp) -> Footprint:
    footprint, iv = Footprint(), loop.body.block.args[0]
    for op in loop.walk():
        if op.name in (*ACCESSES, *TRANSFERS):
            adaptor = adaptor_of(op)
            (view,), indices = adaptor.get("base") or adaptor["memref"], adaptor["indices"]
            buffer, is_own_row = _seen_from_outside(loop, view)
            if isinstance(buffer.owner, ALLOCATIONS) and loop.is_ancestor(buffer.owner):
                continue
            footprint.touched.append(buffer)
            if not op.results:
                footprint.written.append(buffer)
            is_one_row = op.name in ACCESSES and (op.name.startswith("memref.") or len(indices) > 1)
            if not is_own_row and not (buffer is view and is_one_row and indices and indices[0] is iv):
                footprint.across_rows.append(buffer)
        elif effect_of(op) in ("reads", "writes"):
            raise NoMatch(f"what {op.name} touches is not known")
    return footprint


def _require_own_rows(writer: Footprint, other: Footprint, symbols: SymbolFinder) -> None:
    """Of what one loop writes, the other must touch only the row of the same iteration."""
    for buffer in dict.fromkeys(writer.written):
        if buffer in other.touched and buffer in (*writer.across_rows, *other.across_rows):
            raise NoMatch(f"an iteration needs other rows of {name_of(buffer)} than its own")
        independence = independence_of_buffers(buffer, (x for x in other.touched if x is not buffer), symbols)
        if independence.obstacle:
            raise NoMatch(independence.obstacle)
        if independence.noalias:
            raise NoMatch(f"{name_of(buffer)} may overlap another argument")


def _are_equal(first: SSAValue, second: SSAValue) -> bool:
    return first is second or (
        constant_int(first) is not None and constant_int(first) == constant_int(second)
    )


def _can_be_passed(op: Operation) -> bool:
    """A tensor may stand for a buffer that the loop has to fill first."""
    is_idle = effect_of(op) == "none" or isinstance(op, memref.AllocOp)
    return is_idle and not op.regions and not any(map(is_tensor, (*op.operands, *op.results)))


def _loop_before(op: Operation) -> scf.ForOp:
    earlier = op.prev_op
    while earlier and _can_be_passed(earlier):
        earlier = earlier.prev_op
    if not isinstance(earlier, scf.ForOp) or INDEPENDENT not in earlier.attributes or earlier.results:
        raise NoMatch("no loop of independent iterations comes just before it")
    return earlier


@pattern
def fuse_with_loop_before(op: scf.ForOp, rewriter: Rewriter) -> None:
    """Both loops go over the same rows, and each iteration needs only its own row of what the other loop writes."""
    if INDEPENDENT not in op.attributes or op.results:
        raise NoMatch("its iterations are not known to be independent")
    first = _loop_before(op)
    if not all(map(_are_equal, first.operands, op.operands)):
        raise NoMatch("the loop before it has other bounds")
    if len([*first.walk(), *op.walk()]) > LONGEST_FUSED_LOOP:
        raise NoMatch(f"with the loop before it, it would have more than {LONGEST_FUSED_LOOP} ops")
    earlier, own = _footprint(first), _footprint(op)
    if set(map(underlying, earlier.touched)).isdisjoint(map(underlying, own.touched)):
        raise NoMatch("it shares no buffer with the loop before it")
    _require_own_rows(earlier, own, rewriter)
    _require_own_rows(own, earlier, rewriter)
    rewriter.erase(list(first.body.ops)[-1])
    rewriter.replace_all_uses_with(first.body.block.args[0], op.body.block.args[0])
    rewriter.inline_block(first.body.block, InsertPoint.at_start(op.body.block), op.body.block.args)
    rewriter.absorb(first)
    rewriter.erase(first)


@register
class FuseLoops(SweepPass):
    """Merges neighbouring loops over the same rows, such as those of a softmax.

    A function with such loops on tensors is bufferized first.
    """

    name = "fuse-loops"

    def patterns(self) -> Sequence[Pattern]:
        return [fuse_with_loop_before]

    def run(self, session: Session) -> None:
        loops = [
            op for op in session.scope.walk() if is_loop_over_tensors(op) and INDEPENDENT in op.attributes
        ]
        bufferize_functions_of(session, loops)
        super().run(session)
