"""`convert-linalg-to-affine-loops`: loops whose bounds and subscripts an analysis can understand."""

from collections.abc import Sequence

from xdsl.dialects import affine, arith, memref
from xdsl.dialects.builtin import AffineMapAttr, IntegerAttr
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineMap, AffineSymExpr

from mlirnb.dialects import linalg
from mlirnb.dialects.affine.validity import is_symbol
from mlirnb.dialects.common.functions import is_function
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, index
from mlirnb.passes.affine.symbols import keep_only_true_symbols
from mlirnb.passes.bufferize.on_demand import bufferize_tiles
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.passes.building.induction_variables import induction_variable_name
from mlirnb.passes.linalg_to_loops import checked_loop_sizes, on_buffers, one_iteration
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register
from mlirnb.rewrite.session import Session


def _has_symbolic_size(buffer: SSAValue, dimension: int) -> bool:
    """Asks it of a `memref.dim` that is never inserted."""
    question = memref.DimOp(buffer, arith.ConstantOp(IntegerAttr(dimension, index)))
    answer = is_symbol(question.result)
    question.drop_all_references()
    return answer


def _require_symbolic_sizes(structured: Structured) -> None:
    """Whatever is computed directly in a function is a valid symbol."""
    for loop, size in enumerate(structured.loop_sizes()):
        if size == DYNAMIC and not is_function(structured.op.parent_op()):
            operand, dimension = structured.size_sources(loop)[0]
            if not _has_symbolic_size(buffer := structured.operands[operand], dimension):
                raise NoMatch(
                    f"size {dimension} of {name_of(buffer)} may vary within the function, so it cannot bound "
                    "an affine loop: use convert-linalg-to-loops"
                )


def _identity(indices: Sequence[SSAValue]) -> AffineMapAttr:
    return AffineMapAttr(AffineMap.identity(len(indices)))


def _load(buffer: SSAValue, indices: Sequence[SSAValue]) -> Operation:
    return affine.LoadOp(buffer, indices, _identity(indices))


def _store(value: SSAValue, buffer: SSAValue, indices: Sequence[SSAValue]) -> Operation:
    return affine.StoreOp(value, buffer, indices, _identity(indices))


def _loop(size: Size, body: Block) -> affine.ForOp:
    if isinstance(size, Term):
        return affine.ForOp.from_region(
            [], [size.value], [], [], 0, AffineMapAttr(AffineMap(0, 1, (AffineSymExpr(0),))), Region(body)
        )
    return affine.ForOp.from_region([], [], [], [], 0, size, Region(body))


@pattern
def linalg_to_affine_loops(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """One `affine.for` for each dimension, in the order written. Inside: load the operands, compute the body, store."""
    b, structured = Builder(rewriter), on_buffers(op)
    _require_symbolic_sizes(structured)
    # A linalg.index passes for a symbol, but it is about to be an induction variable.
    keep_only_true_symbols(rewriter, op.walk(), lambda x: is_symbol(x) and not op.is_ancestor(x.owner))
    sizes = checked_loop_sizes(b, structured, structured.operands)

    def nest(*ivs: Term) -> None:
        if len(ivs) == len(sizes):
            one_iteration(b, structured, ivs, _load, _store)
            return
        body = Block(arg_types=[index])
        body.args[0].name_hint = induction_variable_name(len(ivs))
        with b.inside(body):
            nest(*ivs, b.term(body.args[0]))
            b.insert(affine.YieldOp.get())
        b.insert(_loop(sizes[len(ivs)], body))

    nest()
    rewriter.erase(op)


@register
class ConvertLinalgToAffineLoops(GreedyPass):
    """Turns each linalg op on buffers into a nest of `affine.for` loops. As in MLIR, one on tensors stays.

    A function that was tiled on tensors is bufferized first.
    """

    name = "convert-linalg-to-affine-loops"

    def patterns(self) -> Sequence[Pattern]:
        return [linalg_to_affine_loops]

    def run(self, session: Session) -> None:
        bufferize_tiles(session)
        super().run(session)
