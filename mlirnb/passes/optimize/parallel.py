"""`parallelize`: loops whose iterations are independent say so, and `compile` shares them among threads."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from xdsl.dialects import affine, scf
from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, VectorType, i32, i64
from xdsl.ir import Block, Operation, Region
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.cost_model import cost_of
from mlirnb.dialects import linalg
from mlirnb.dialects.affine.ops import applied_maps
from mlirnb.dialects.control import is_loop
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.elements import dense
from mlirnb.ir.types import index
from mlirnb.passes.affine.dependences import Dependences
from mlirnb.passes.building import moved_body
from mlirnb.passes.building.scalars import INDEPENDENT
from mlirnb.passes.optimize.contraction import count_of
from mlirnb.passes.optimize.generics import View, loops_in
from mlirnb.passes.optimize.noalias import promise
from mlirnb.passes.optimize.tiling import tile
from mlirnb.rewrite import ChoosingPass, NoMatch, Pattern, Rewriter, drivers, pattern, register
from mlirnb.rewrite.session import Session

TURNS = 16


def _require_worthwhile(op: Operation, least_work: int) -> None:
    holder = op
    while (holder := holder.parent_op()) and holder.name != "func.func":
        if holder.name.endswith((".parallel", ".forall")) or INDEPENDENT in holder.attributes:
            raise NoMatch(f"the {holder.name} around it is shared out already, or would be first")
        if is_loop(holder) and least_work:
            raise NoMatch(f"threads share only an outermost loop, and it is inside {holder.name}")
    if least_work and (work := cost_of(op, 16 if cost_of(op, 0) > least_work / 16 else 1024)) < least_work:
        raise NoMatch(f"it runs about {work:,.0f} ops, too few to wake a thread for")


@pattern
def parallelize_independent_loops(op: scf.ForOp, rewriter: Rewriter, *, least_work: int) -> None:
    """These loops came from a linalg op's parallel iterators, so no iteration needs another. Merge them into one."""
    if INDEPENDENT not in op.attributes or op.results:
        raise NoMatch(
            "nothing says that its iterations are independent: raise-scf-to-affine lets that be analysed"
        )
    _require_worthwhile(op, least_work)
    loops = [op]
    while (
        isinstance(inner := loops[-1].body.block.first_op, scf.ForOp)
        and INDEPENDENT in inner.attributes
        and inner.next_op is loops[-1].body.block.last_op
        and not any(op.is_ancestor(bound.owner) for bound in inner.operands)
    ):
        loops.append(inner)
    block, body = Block([scf.ReduceOp()], arg_types=[index] * len(loops)), loops[-1].body.block
    for loop, counter in zip(loops, block.args):
        rewriter.replace_all_uses_with(loop.body.block.args[0], counter)
    rewriter.erase(list(body.ops)[-1])
    rewriter.inline_block(body, InsertPoint.at_start(block), block.args[-1:])
    bounds = [[loop.operands[position] for loop in loops] for position in range(3)]
    rewriter.absorb(*loops[1:])
    rewriter.replace(op, scf.ParallelOp(bounds[0], bounds[1], bounds[2], Region(block), []))


@pattern
def parallelize_affine_loop(op: affine.ForOp, rewriter: Rewriter, *, least_work: int) -> None:
    """No iteration touches an element that another writes, so they may run in any order, or at once."""
    _require_worthwhile(op, least_work)
    dependences = Dependences([op], rewriter)
    dependences.forbid(lambda direction: direction[0] != "=")
    promise(dependences.promises, rewriter)
    (lower, starts), (upper, stops) = applied_maps(op)
    properties = {"reductions": ArrayAttr([]), "steps": ArrayAttr([IntegerAttr(op.step.value.data, i64)])}
    for side, map_, attribute in (("lower", lower, op.lowerBoundMap), ("upper", upper, op.upperBoundMap)):
        properties |= {
            f"{side}BoundsMap": attribute,
            f"{side}BoundsGroups": dense(VectorType(i32, [1]), len(map_.results)),
        }
    body = moved_body(rewriter, op.body, affine.YieldOp.get)
    rewriter.replace(
        op, DECLARATIONS["affine.parallel"].create([[*starts, *stops]], [], properties, regions=[body])
    )


@pattern
def split_for_threads(op: linalg.StructuredOp, rewriter: Rewriter, *, least_work: int) -> None:
    """Cut the outermost parallel loop into tiles, each a turn for a thread."""
    view = View.of(op)
    _require_worthwhile(op, least_work)
    free = [
        d for d in range(len(view.iterators)) if all(d in loops_in(m) for m in view.maps[len(view.inputs) :])
    ]
    if not (free := [loop for loop in free if count_of(view, [loop]) > 1]):
        raise NoMatch("it has no parallel loop of more than one iteration")
    size = count_of(view, free[:1])
    tile(op, rewriter, {free[0]: next(n for n in range(max(size // TURNS, 1), 0, -1) if size % n == 0)})


@register
@dataclass(frozen=True)
class Parallelize(ChoosingPass):
    """Turns the outer loops of linalg ops, of their tiles, and of affine nests into parallel loops."""

    name = "parallelize"
    least_work: int = field(
        default=0, metadata={"doc": "A loop that runs fewer ops than this is left alone."}
    )

    def patterns(self) -> Sequence[Pattern]:
        patterns = parallelize_independent_loops, parallelize_affine_loop, split_for_threads
        return [rewrite.using(least_work=self.least_work) for rewrite in patterns]

    def run(self, session: Session) -> None:
        drivers.greedily(session, self.patterns_for(session.module))
