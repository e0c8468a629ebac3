"""`parallelize`: loops whose iterations are independent say so, and `compile` shares them among threads."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from xdsl.dialects import affine, scf
from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, VectorType, i32, i64
from xdsl.ir import Block, Operation, Region
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.cost_model import cost_of
from mlirnb.analysis.dependences import Dependences
from mlirnb.analysis.indexing_maps import indexes_every_output
from mlirnb.dialects import linalg
from mlirnb.dialects.affine.ops import applied_maps
from mlirnb.dialects.common.control_flow import is_loop
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.elements import dense
from mlirnb.ir.types import index, is_tensor
from mlirnb.passes.bufferize.on_demand import bufferize_functions_of
from mlirnb.passes.building import moved_body
from mlirnb.passes.building.scalars import INDEPENDENT
from mlirnb.passes.optimize import tuning
from mlirnb.passes.optimize.contraction import count_of
from mlirnb.passes.structured.ordering import rely_on
from mlirnb.passes.structured.tiling import tile_using_for
from mlirnb.rewrite import ChoosingPass, NoMatch, Pattern, Rewriter, drivers, pattern, register
from mlirnb.rewrite.session import Session

ON_TENSORS = "it updates a tensor, and threads can only share a buffer"


def _likely_cost(op: Operation, least_work: int) -> float:
    """Loops of unknown length are taken to be short where the known ones do much already, and otherwise long."""
    does_much = cost_of(op, unknown_trips=0) > least_work / 16
    return cost_of(op, unknown_trips=16 if does_much else 1024)


def _require_worthwhile(op: Operation, least_work: int) -> None:
    holder = op.parent_op()
    while holder is not None and holder.name != "func.func":
        if holder.name.endswith((".parallel", ".forall")) or INDEPENDENT in holder.attributes:
            raise NoMatch(f"the {holder.name} around it is shared out already, or would be first")
        if is_loop(holder) and least_work:
            raise NoMatch(f"threads share only an outermost loop, and it is inside {holder.name}")
        holder = holder.parent_op()
    if least_work and (cost := _likely_cost(op, least_work)) < least_work:
        raise NoMatch(f"it runs about {cost:,.0f} ops, too few to wake a thread for")


def _independent_nest(op: scf.ForOp) -> list[scf.ForOp]:
    """`op` and the independent loops that are perfectly nested in it, as far as their bounds come from outside."""
    loops = [op]
    while True:
        body = loops[-1].body.block
        inner = body.first_op
        if not isinstance(inner, scf.ForOp) or inner.next_op is not body.last_op:
            return loops
        has_inner_bounds = any(op.is_ancestor(bound.owner) for bound in inner.operands)
        if INDEPENDENT not in inner.attributes or inner.results or has_inner_bounds:
            return loops
        loops.append(inner)


@pattern
def parallelize_independent_loops(op: scf.ForOp, rewriter: Rewriter, *, least_work: int) -> None:
    """These loops came from a linalg op's parallel iterators, so no iteration needs another. Merge them into one."""
    if INDEPENDENT not in op.attributes or not all(map(is_tensor, op.results)):
        raise NoMatch(
            "nothing says that its iterations are independent: raise-scf-to-affine lets that be analysed"
        )
    _require_worthwhile(op, least_work)
    if op.results:
        raise NoMatch(ON_TENSORS)
    loops = _independent_nest(op)
    block, body = Block([scf.ReduceOp()], arg_types=[index] * len(loops)), loops[-1].body.block
    for loop, iv in zip(loops, block.args):
        rewriter.replace_all_uses_with(loop.body.block.args[0], iv)
    rewriter.erase(list(body.ops)[-1])
    rewriter.inline_block(body, InsertPoint.at_start(block), block.args[-1:])
    lower, upper, steps = zip(*((loop.lb, loop.ub, loop.step) for loop in loops))
    rewriter.absorb(*loops[1:])
    rewriter.replace(op, scf.ParallelOp(lower, upper, steps, Region(block), []))


@pattern
def parallelize_affine_loop(op: affine.ForOp, rewriter: Rewriter, *, least_work: int) -> None:
    """No iteration touches an element that another writes, so they may run in any order, or at once."""
    _require_worthwhile(op, least_work)
    rely_on(Dependences([op], rewriter).independence(lambda direction: direction != "="), rewriter)
    (lower, starts), (upper, stops) = applied_maps(op)
    properties = {
        "reductions": ArrayAttr([]),
        "steps": ArrayAttr([IntegerAttr(op.step.value.data, i64)]),
        "lowerBoundsMap": op.lowerBoundMap,
        "lowerBoundsGroups": dense(VectorType(i32, [1]), len(lower.results)),
        "upperBoundsMap": op.upperBoundMap,
        "upperBoundsGroups": dense(VectorType(i32, [1]), len(upper.results)),
    }
    body = moved_body(rewriter, op.body, affine.YieldOp.get)
    parallel = DECLARATIONS["affine.parallel"].create([[*starts, *stops]], [], properties, regions=[body])
    rewriter.replace(op, parallel)


@pattern
def split_for_threads(op: linalg.StructuredOp, rewriter: Rewriter, *, least_work: int) -> None:
    """Cut the outermost parallel loop into tiles, each a turn for a thread."""
    structured = Structured.of(op)
    _require_worthwhile(op, least_work)
    loops = range(len(structured.iterators))
    parallel = [d for d in loops if indexes_every_output(structured, d) and count_of(structured, [d]) > 1]
    if not parallel:
        raise NoMatch("it has no parallel loop of more than one iteration")
    size = count_of(structured, [parallel[0]])
    largest = max(size // tuning.TURNS, 1)
    divisor = next(n for n in range(largest, 0, -1) if size % n == 0)
    tile_using_for.rewrite(op, rewriter, sizes=[*[0] * parallel[0], divisor])


@register
@dataclass(frozen=True)
class Parallelize(ChoosingPass):
    """Turns the outer loops of linalg ops, of their tiles, and of affine nests into parallel loops.

    Where such a loop is on tensors, its function is bufferized first.
    """

    name = "parallelize"
    least_work: int = field(
        default=0, metadata={"doc": "A loop that runs fewer ops than this is left alone."}
    )

    def patterns(self) -> Sequence[Pattern]:
        patterns = parallelize_independent_loops, parallelize_affine_loop, split_for_threads
        return [rewrite.using(least_work=self.least_work) for rewrite in patterns]

    def run(self, session: Session) -> None:
        drivers.greedily(session, self.patterns_for(session.scope))
        waiting = [
            op for op in session.scope.walk() if any(r.reason == ON_TENSORS for r in session.refusals_of(op))
        ]
        # A loop on buffers is a new op, but has the old one's body.
        bodies = {loop.regions[0].block for loop in waiting}
        bufferize_functions_of(session, waiting)
        if bodies:
            loops = parallelize_independent_loops.using(least_work=self.least_work)
            drivers.greedily(session, [loops], lambda op: op.regions[0].block in bodies)
