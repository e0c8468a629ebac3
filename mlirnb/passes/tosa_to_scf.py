"""`tosa-to-scf`: TOSA's control flow, and the one op that needs a sequential loop."""

from collections.abc import Sequence

from xdsl.dialects import scf, tensor
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.dialects.tosa import ops as tosa
from mlirnb.ir.types import is_unsigned, rank_of
from mlirnb.passes.building import Term
from mlirnb.passes.tosa_lowering import Lowering, TosaConversion
from mlirnb.rewrite import Pattern, Rewriter, pattern, register


def _only_element(b: Lowering, condition: SSAValue) -> SSAValue:
    return b.extract(condition, *[0] * rank_of(condition)).value


def _take_yield(block: Block, rewriter: Rewriter) -> Sequence[SSAValue]:
    """Erases the `tosa.yield` that ends `block`, and gives what it yielded."""
    terminator = block.last_op
    assert isinstance(terminator, Operation)
    yielded = list(terminator.operands)
    rewriter.erase(terminator)
    return yielded


@pattern
def cond_if_to_scf(op: tosa.CondIfOp, rewriter: Rewriter) -> None:
    """`scf.if` takes an i1, not a tensor of one, and its branches use values directly, not as arguments."""
    b = Lowering(op, rewriter)
    condition, *inputs = op.operands
    branches = [Block(), Block()]
    for region, branch in zip(op.regions, branches):
        region.block.add_op(scf.YieldOp(*_take_yield(region.block, rewriter)))
        rewriter.inline_block(region.block, InsertPoint.at_end(branch), inputs)
    rewriter.replace(
        op, scf.IfOp(_only_element(b, condition), op.result_types, Region(branches[0]), Region(branches[1]))
    )


@pattern
def while_loop_to_scf(op: tosa.WhileLoopOp, rewriter: Rewriter) -> None:
    """`scf.while` has the same two regions. Its first ends by passing the loop's values on with the condition."""
    b = Lowering(op, rewriter)
    test, body = (rewriter.move_region_contents_to_new_regions(region) for region in op.regions)
    (condition,) = _take_yield(test.block, rewriter)
    with b.inside(test.block):
        b.insert(scf.ConditionOp(_only_element(b, condition), *test.block.args))
    body.block.add_op(scf.YieldOp(*_take_yield(body.block, rewriter)))
    rewriter.replace(op, scf.WhileOp(op.operands, op.result_types, test, body))


@pattern
def scatter_to_loops(op: tosa.ScatterOp, rewriter: Rewriter) -> None:
    """`values[n, indices[n, w], c] = updates[n, w, c]`, in loops that pass the tensor from one write to the next."""
    b = Lowering(op, rewriter)
    values, indices, updates = map(b.signless, op.operands)
    batch, count, channels = b.sizes(updates)
    for size, other, dimension in (
        (batch, values, 0),
        (batch, indices, 0),
        (count, indices, 1),
        (channels, values, 2),
    ):
        b.require_equal(size, b.size(other, dimension), "the sizes of the values, indices and updates differ")

    def write_row(n: Term, w: Term, whole: SSAValue) -> Sequence[SSAValue]:
        row = b.as_index(b.extract(indices, n, w), is_unsigned(op.operands[1]))

        def write(c: Term, whole: SSAValue) -> Sequence[Term]:
            return [b.emit(tensor.InsertOp, b.extract(updates, n, w, c), whole, n, row, c, result=whole.type)]

        return b.for_loop(0, channels, 1, write, [whole], "c")

    def write_batch(n: Term, whole: SSAValue) -> Sequence[SSAValue]:
        return b.for_loop(0, count, 1, lambda w, whole: write_row(n, w, whole), [whole], "w")

    b.finish(*b.for_loop(0, batch, 1, write_batch, [values], "n"))


@register
class TosaToScf(TosaConversion):
    """Turns `tosa.cond_if`, `tosa.while_loop` and `tosa.scatter` into structured control flow."""

    name = "tosa-to-scf"

    def patterns(self) -> Sequence[Pattern]:
        return [cond_if_to_scf, while_loop_to_scf, scatter_to_loops]
