"""`convert-scf-to-cf`: structured control flow as blocks and branches.

Each pattern cuts its op's block in two, and puts the op's own blocks between the halves. The body of an scf op must
stay a single block, so outer ops go first.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from xdsl.dialects import arith, cf, scf
from xdsl.dialects.builtin import VectorType, i64
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import BlockInsertPoint, InsertPoint

from mlirnb.dialects.scf import induction_variable_may_wrap
from mlirnb.ir.elements import dense, integers
from mlirnb.ir.labels import label_of, set_label
from mlirnb.passes.building import Builder, Term
from mlirnb.passes.building.blocks import cut_after, name_block, number_blocks, require_room_for_blocks
from mlirnb.passes.loops.foralls import as_parallel
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register

MOST_RESTATED = 30_000
"""Of a function's scf ops times all its ops. Past it, they are lowered in one step."""


def _move_before(rest: Block, region: Region, name: str, rewriter: Rewriter) -> Block:
    """Moves the region's blocks in front of `rest`, and gives the first of them."""
    entry = region.blocks[0]
    rewriter.inline_region(region, BlockInsertPoint.before(rest))
    name_block(entry, name)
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
    require_room_for_blocks(op)
    rest = cut_after(op, rewriter)
    then = _alternative(rest, op.true_region, "then", rewriter)
    otherwise = _alternative(rest, op.false_region, "else", rewriter)
    rewriter.replace(op, cf.ConditionalBranchOp(op.cond, then, (), otherwise, ()), rest.args)


@pattern
def lower_index_switch(op: scf.IndexSwitchOp, rewriter: Rewriter) -> None:
    """Each case becomes a block. `cf.switch` takes no index, so it gets an i64, which loses no bits."""
    require_room_for_blocks(op)
    rest, values = cut_after(op, rewriter), integers(op, "cases")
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
    require_room_for_blocks(op)
    rest = cut_after(op, rewriter)
    rewriter.replace(op, cf.BranchOp(_alternative(rest, op.region, "region", rewriter)), rest.args)


@pattern
def lower_while(op: scf.WhileOp, rewriter: Rewriter) -> None:
    """The first region ends in a branch to the second or out of the loop, and the second branches back."""
    require_room_for_blocks(op)
    rest, condition = cut_after(op, rewriter), op.before_region.block.last_op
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
    require_room_for_blocks(op)
    b, rest = Builder(rewriter), cut_after(op, rewriter)
    head = _move_before(rest, op.body, "head", rewriter)
    first, last = head.first_op, head.last_op
    assert first is not None and last is not None
    body = head.split_before(first)
    name_block(body, "body")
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
    require_room_for_blocks(op)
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
    require_room_for_blocks(op)
    rewriter.replace(op, as_parallel(op, rewriter))


ONE_BY_ONE = [
    lower_if,
    lower_index_switch,
    lower_execute_region,
    lower_while,
    lower_for,
    lower_parallel,
    lower_forall,
]
BY_OP = {kind: lowering for lowering in ONE_BY_ONE for kind in lowering.op_types}


def _is_long(function: Operation) -> bool:
    ops = list(function.walk())
    return len(ops) * sum(type(op) in BY_OP for op in ops) > MOST_RESTATED


def _lower_as_part(op: Operation, rewriter: Rewriter, known: set[Operation]) -> Iterator[Operation]:
    """Applies the pattern for `op` within a larger step. Gives the ops that now stand where it stood."""
    assert op.parent is not None
    block, before, after, end = op.parent, op.prev_op, op.next_op, op.parent.next_block
    rewriter.root, rewriter.insertion_point = op, InsertPoint.before(op)
    with suppress(NoMatch):
        BY_OP[type(op)].rewrite(op, rewriter)
    current = before.next_op if before else block.first_op
    while op.parent is None and current is not None and current is not after:
        for new in () if current in known else current.walk():
            known.add(rewriter.derive(new, op))
        yield current
        assert current.parent is not None
        following = current.parent.next_block
        current = current.next_op or (following.first_op if following and following is not end else None)


@pattern(on=["func.func"])
def lower_long_function(op: Operation, rewriter: Rewriter) -> None:
    """A step that adds blocks restates its whole function. So in a long one, the other patterns share a single step."""
    if not _is_long(op):
        raise NoMatch("it is short enough for a step for each op")
    body, known = op.regions[0], set(op.walk())
    old_blocks = set(body.blocks)
    # From the bottom up, each cut moves only the ops as far as the last cut.
    pending = [inner for block in body.blocks for inner in block.ops]
    while pending:
        if type(inner := pending.pop()) in BY_OP:
            pending += _lower_as_part(inner, rewriter, known)
    number_blocks([block for block in body.blocks if block not in old_blocks])


@register
class ConvertScfToCf(GreedyPass):
    """Turns scf ops into blocks and branches, from the outside in. One that stands in a body of a single block, as in
    an `affine.for` or a linalg op, stays as it is, so lower those first."""

    name = "convert-scf-to-cf"

    def patterns(self) -> Sequence[Pattern]:
        return [replace(lower_long_function, is_worth_trying=_is_long), *ONE_BY_ONE]
