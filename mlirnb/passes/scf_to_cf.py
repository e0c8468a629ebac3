"""`convert-scf-to-cf`: structured control flow as blocks and branches.

Each pattern cuts its op's block in two, and puts the op's own blocks between the halves. The body of an scf op must
stay a single block, so outer ops go first.
"""

from collections.abc import Sequence
from itertools import count

from xdsl.dialects import arith, cf, func, scf
from xdsl.dialects.builtin import VectorType, i64
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.irdl import IRDLOperation, OptSingleBlockRegionDef, SingleBlockRegionDef, VarSingleBlockRegionDef
from xdsl.rewriter import BlockInsertPoint, InsertPoint
from xdsl.traits import IsTerminator, SingleBlockImplicitTerminator

from mlirnb.analysis.aliasing import is_foreign
from mlirnb.dialects.scf import induction_variable_may_wrap
from mlirnb.ir.elements import dense, integers
from mlirnb.ir.labels import label_of, set_label
from mlirnb.ir.names import block_name, op_name, set_block_name
from mlirnb.passes.building import Builder, Term
from mlirnb.passes.loops.foralls import as_parallel
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register

SINGLE_BLOCK = (SingleBlockRegionDef, OptSingleBlockRegionDef, VarSingleBlockRegionDef)


def _may_have_several_blocks(holder: Operation) -> bool:
    if not is_foreign(holder):
        return isinstance(holder, (func.FuncOp, scf.ExecuteRegionOp))
    # An op of another dialect, such as `llvm.func`, is taken to allow them unless it says otherwise.
    if holder.has_trait(SingleBlockImplicitTerminator, value_if_unregistered=False):
        return False
    regions = holder.get_irdl_definition().regions if isinstance(holder, IRDLOperation) else []
    return not any(isinstance(region, SINGLE_BLOCK) for _, region in regions)


def _require_room_for_blocks(op: Operation) -> None:
    holder, block = op.parent_op(), op.parent
    assert holder is not None and block is not None and block.last_op is not None
    if not _may_have_several_blocks(holder):
        raise NoMatch(f"the body of the {op_name(holder)} around it must stay a single block")
    if not block.last_op.has_trait(IsTerminator):
        raise NoMatch("its block has no terminator, so it cannot be one of several")


def _name(block: Block, wanted: str) -> None:
    assert block.parent is not None
    taken = {block_name(other) for other in block.parent.blocks}
    names = (f"{wanted}_{number}" if number else wanted for number in count())
    set_block_name(block, next(name for name in names if name not in taken))


def _cut_after(op: Operation, rewriter: Rewriter) -> Block:
    """Moves what follows `op` into a new block, which gets the op's results as its arguments."""
    assert op.parent is not None and op.next_op is not None
    rest = op.parent.split_before(op.next_op, arg_types=op.result_types)
    _name(rest, "done")
    rewriter.handle_block_creation(rest)
    return rest


def _move_before(rest: Block, region: Region, name: str, rewriter: Rewriter) -> Block:
    """Moves the region's blocks in front of `rest`, and gives the first of them."""
    entry = region.blocks[0]
    rewriter.inline_region(region, BlockInsertPoint.before(rest))
    _name(entry, name)
    return entry


def _branch_on_yield(region: Region, target: Block, rewriter: Rewriter) -> None:
    for block in region.blocks:
        if isinstance(last := block.last_op, scf.YieldOp):
            rewriter.replace(last, cf.BranchOp(target, *last.operands))


def _alternative(rest: Block, region: Region, name: str, rewriter: Rewriter) -> Block:
    """Where to branch to, to run the region and then go on with `rest`."""
    if not region.blocks:
        return rest
    _branch_on_yield(region, rest, rewriter)
    return _move_before(rest, region, name, rewriter)


@pattern
def lower_if(op: scf.IfOp, rewriter: Rewriter) -> None:
    """Branch to one of two blocks. Both go on to a third, and hand it what they yielded."""
    _require_room_for_blocks(op)
    rest = _cut_after(op, rewriter)
    then = _alternative(rest, op.true_region, "then", rewriter)
    otherwise = _alternative(rest, op.false_region, "else", rewriter)
    rewriter.replace(op, cf.ConditionalBranchOp(op.cond, then, (), otherwise, ()), rest.args)


@pattern
def lower_index_switch(op: scf.IndexSwitchOp, rewriter: Rewriter) -> None:
    """Each case becomes a block. `cf.switch` takes no index, so it gets an i64, which loses no bits."""
    _require_room_for_blocks(op)
    rest, values = _cut_after(op, rewriter), integers(op, "cases")
    cases = [_alternative(rest, region, "case", rewriter) for region in op.case_regions]
    default = _alternative(rest, op.default_region, "default", rewriter)
    if cases:
        flag = Builder(rewriter).term(op.arg).to(i64)
        numbers = dense(VectorType(i64, [len(values)]), values)
        branch = cf.SwitchOp(flag.value, default, (), numbers, cases, [()] * len(cases))  # pyright: ignore
    else:
        branch = cf.BranchOp(default)
    rewriter.replace(op, branch, rest.args)


@pattern
def lower_execute_region(op: scf.ExecuteRegionOp, rewriter: Rewriter) -> None:
    """Branch into the region's blocks, and out again wherever one of them yields."""
    _require_room_for_blocks(op)
    rest = _cut_after(op, rewriter)
    rewriter.replace(op, cf.BranchOp(_alternative(rest, op.region, "region", rewriter)), rest.args)


@pattern
def lower_while(op: scf.WhileOp, rewriter: Rewriter) -> None:
    """The first region ends in a branch to the second or out of the loop, and the second branches back."""
    _require_room_for_blocks(op)
    rest, condition = _cut_after(op, rewriter), op.before_region.block.last_op
    assert isinstance(condition, scf.ConditionOp)
    head = _move_before(rest, op.before_region, "head", rewriter)
    _branch_on_yield(op.after_region, head, rewriter)
    body = _move_before(rest, op.after_region, "body", rewriter)
    go_on, *passed = condition.operands
    rewriter.replace(condition, cf.ConditionalBranchOp(go_on, body, passed, rest, passed))
    rewriter.replace(op, cf.BranchOp(head, *op.operands), rest.args)


@pattern
def lower_for(op: scf.ForOp, rewriter: Rewriter) -> None:
    """A head block takes the induction variable and the carried values, and tests the former. The body steps it and
    branches back. Where a whole step might wrap around, the last one is cut short, to end at the upper bound."""
    _require_room_for_blocks(op)
    b, rest = Builder(rewriter), _cut_after(op, rewriter)
    head = _move_before(rest, op.body, "head", rewriter)
    first, last = head.first_op, head.last_op
    assert first is not None and last is not None
    body = head.split_before(first)
    _name(body, "body")
    iv = Term(b, head.args[0], unsigned="unsignedCmp" in op.properties)
    upper = b.term(op.ub)
    with b.inside(head):
        b.insert(cf.ConditionalBranchOp((iv < upper).value, body, (), rest, head.args[1:]))
    rewriter.insertion_point = InsertPoint.before(last)
    step = b.term(op.step)
    if induction_variable_may_wrap(op):
        # The distance to the upper bound is positive, but may need the sign bit.
        step = step.apply(arith.MinUIOp, step, upper - iv)
    rewriter.replace(last, cf.BranchOp(head, (iv + step).value, *last.operands))
    rewriter.replace(op, cf.BranchOp(head, op.lb, *op.iter_args), rest.args)


@pattern
def lower_parallel(op: scf.ParallelOp, rewriter: Rewriter) -> None:
    """Any order will do, so nest an `scf.for` for each induction variable. They carry each reduction's total."""
    _require_room_for_blocks(op)
    b, block = Builder(rewriter), op.body.block
    *_, reduce = block.ops

    def nest(ivs: Sequence[SSAValue], totals: Sequence[SSAValue]) -> Sequence[SSAValue]:
        depth = len(ivs)
        if depth == len(block.args):
            pairs = zip(totals, b.copy_body(block, ivs))
            return [b.copy_body(region.block, pair)[0] for region, pair in zip(reduce.regions, pairs)]

        def body(iv: Term, *carried: SSAValue) -> Sequence[SSAValue]:
            if label := label_of(block.args[depth]):
                set_label(iv.value, label)
            return nest([*ivs, iv.value], carried)

        return b.for_loop(op.lowerBound[depth], op.upperBound[depth], op.step[depth], body, totals)

    rewriter.replace_with(op, *nest([], op.initVals))


@pattern(on=["scf.forall"])
def lower_forall(op: Operation, rewriter: Rewriter) -> None:
    """With no tensors to assemble, this is an `scf.parallel` whose bounds are partly written as numbers."""
    _require_room_for_blocks(op)
    rewriter.replace(op, as_parallel(op, rewriter))


@register
class ConvertScfToCf(GreedyPass):
    """Turns scf ops into blocks and branches, from the outside in. One that stands in a body of a single block, as in
    an `affine.for` or a linalg op, stays as it is, so lower those first."""

    name = "convert-scf-to-cf"

    def patterns(self) -> Sequence[Pattern]:
        return [
            lower_if,
            lower_index_switch,
            lower_execute_region,
            lower_while,
            lower_for,
            lower_parallel,
            lower_forall,
        ]
