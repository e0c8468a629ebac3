"""Loops and branches. A loop carries scalars in place of tensors of rank 0."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import scf
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.dialects import stablehlo
from mlirnb.ir.elements import constant_of
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.labels import name_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import element_of, index, is_integer, is_tensor, rank_of
from mlirnb.passes.building import Term
from mlirnb.passes.building.elements import signless
from mlirnb.passes.building.matching import match_constant, match_producer
from mlirnb.passes.stablehlo.lowering import SIGNLESS, Lowering, reads_unsigned
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _returned(region: Region) -> list[SSAValue]:
    *_, terminator = region.block.ops
    return list(terminator.operands)


def _passed(b: Lowering, values: Sequence[SSAValue], models: Sequence[SSAValue]) -> list[SSAValue]:
    """As scf's op passes them on: signless, with the types of `models`, and at rank 0 as scalars."""
    return [
        b.cast(b.retyped(x, signless(x)), SIGNLESS.convert(model.type)) if rank_of(x) else b.scalar(x).value
        for x, model in zip(values, models)
    ]


def _move(b: Lowering, region: Region, block: Block, arguments: Sequence[SSAValue] = ()) -> list[SSAValue]:
    """Moves the region's ops to `block`, to work on these passed values. Gives what they return."""
    tensors = [x if is_tensor(x) else b.listed([b.term(x)]) for x in arguments]
    given = [b.cast(b.retyped(x, element_of(old)), old.type) for x, old in zip(tensors, region.block.args)]
    b.rewriter.inline_block(region.block, InsertPoint.at_end(block), given)
    terminator: Any = block.last_op
    returned = list(terminator.operands)
    b.rewriter.erase(terminator)
    return returned


def _branches(b: Lowering) -> list[Region]:
    blocks = [Block() for _ in b.op.regions]
    for region, block in zip(b.op.regions, blocks):
        with b.inside(block):
            b.insert(scf.YieldOp(*_passed(b, _move(b, region, block), b.op.results)))
    return list(map(Region, blocks))


def _passed_types(op: Operation) -> list[Any]:
    return [SIGNLESS.convert(x.type) if rank_of(x) else signless(x) for x in op.results]


@pattern
def if_to_scf(op: stablehlo.IfOp, rewriter: Rewriter) -> None:
    """`scf.if` takes an i1, and not a tensor of one."""
    b = Lowering(op, rewriter)
    condition, (if_true, if_false) = b.scalar(op.pred), _branches(b)
    b.finish(*b.insert(scf.IfOp(condition.value, _passed_types(op), if_true, if_false)).results)


@pattern
def case_to_scf(op: stablehlo.CaseOp, rewriter: Rewriter) -> None:
    """An index that is out of range chooses the last branch, so that is the default of the `scf.index_switch`."""
    b = Lowering(op, rewriter)
    chosen, (*cases, last) = b.as_index(b.scalar(op.index)), _branches(b)
    switch = op_type("scf.index_switch").create(
        operands=[chosen.value],
        result_types=_passed_types(op),
        properties={"cases": integer_array(range(len(cases)))},
        regions=[last, *cases],
    )
    b.finish(*b.insert(switch).results)


@pattern
def stop_carrying_invariants(op: stablehlo.WhileOp, rewriter: Rewriter) -> None:
    """JAX passes a loop all that it reads. What the body only hands on can be used from outside instead."""
    arguments, returned = op.body.block.args, _returned(op.body)
    fixed = [x.index for x in arguments if returned[x.index] is x and op.operands[x.index].type == x.type]
    if not fixed:
        raise NoMatch("the body changes every value that the loop carries")
    changing = [position for position in range(len(arguments)) if position not in fixed]
    rewriter.replace(
        op.body.block.last_op, stablehlo.ReturnOp.create(operands=[returned[i] for i in changing])
    )
    for block in (op.cond.block, op.body.block):
        for position in reversed(fixed):
            rewriter.replace_all_uses_with(block.args[position], op.operands[position])
            rewriter.erase_block_argument(block.args[position])
    loop = stablehlo.WhileOp.create(
        operands=[op.operands[i] for i in changing],
        result_types=[op.results[i].type for i in changing],
        regions=[rewriter.move_region_contents_to_new_regions(region) for region in op.regions],
    )
    final = dict(zip(changing, rewriter.insert(loop).results))
    rewriter.replace_with(op, *(final.get(position, value) for position, value in enumerate(op.operands)))


def _counter_and_bound(op: Any) -> tuple[int, SSAValue]:
    """Which of its values counts up by one, and the number that it stays below."""
    test = match_producer(_returned(op.cond)[0], stablehlo.CompareOp)
    counter, bound = test.operands
    others = [inner for inner in list(op.cond.block.ops)[:-1] if inner not in (test, bound.owner)]
    is_signed = is_integer(counter) and not reads_unsigned(counter)
    if (
        test.setting("comparison_direction") != "LT"
        or counter.owner is not op.cond.block
        or others
        or not is_signed
    ):
        raise NoMatch("its condition is not just that a signed integer is less than a bound")
    if op.is_ancestor(bound.owner) and constant_of(bound) is None:
        raise NoMatch(f"the bound {name_of(bound)} may change")
    increment = match_producer(_returned(op.body)[counter.index], stablehlo.AddOp)
    if increment.lhs is not op.body.block.args[counter.index]:
        raise NoMatch(f"the body does not add to {name_of(counter)}")
    match_constant(increment.rhs, equal_to=1)
    return counter.index, bound


@pattern
def counted_while_to_for(op: stablehlo.WhileOp, rewriter: Rewriter) -> None:
    """StableHLO has only `while`. One that counts up to a bound, as `scan` and `fori_loop` do, is an `scf.for`."""
    b, (position, bound) = Lowering(op, rewriter), _counter_and_bound(op)
    initial = _passed(b, op.operands, op.results)
    start, stop = b.term(initial.pop(position)), b.scalar(bound)
    block = Block(arg_types=[index, *(x.type for x in initial)])
    with b.inside(block):
        arguments: list[SSAValue] = list(block.args[1:])
        arguments.insert(position, b.term(block.args[0]).to(start.type).value)
        returned = _move(b, op.body, block, arguments)
        others = [(x, model) for x, model in zip(returned, op.results) if model.index != position]
        b.insert(scf.YieldOp(*_passed(b, [x for x, _ in others], [model for _, model in others])))
    bounds = b.indices([b.as_size(start), b.as_size(stop), 1])
    final: list[SSAValue | Term] = list(b.insert(scf.ForOp(*bounds, initial, block)).results)  # pyright: ignore
    final.insert(position, start.maximum(stop))
    b.finish(*final)


@pattern
def while_to_scf(op: stablehlo.WhileOp, rewriter: Rewriter) -> None:
    """`scf.while` has the same two regions. Its first ends by passing the loop's values on with the condition."""
    b, types = Lowering(op, rewriter), _passed_types(op)
    initial, test, body = _passed(b, op.operands, op.results), Block(arg_types=types), Block(arg_types=types)
    with b.inside(test):
        (condition,) = _move(b, op.cond, test, test.args)
        b.insert(scf.ConditionOp(b.scalar(condition).value, *test.args))
    with b.inside(body):
        b.insert(scf.YieldOp(*_passed(b, _move(b, op.body, body, body.args), op.results)))
    b.finish(*b.insert(scf.WhileOp(initial, types, Region(test), Region(body))).results)


PATTERNS = [if_to_scf, case_to_scf, stop_carrying_invariants, counted_while_to_for, while_to_scf]
