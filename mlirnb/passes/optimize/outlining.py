"""`outline-repeats`: a network repeats its layers. As calls of one function, each kind is scheduled once."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.cost_model import cost_of
from mlirnb.dialects.common.subviews import mixed_lists
from mlirnb.ir.elements import integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import copy_names
from mlirnb.ir.types import index, is_tensor
from mlirnb.passes.building import Builder
from mlirnb.passes.declarations import outermost
from mlirnb.passes.optimize import tuning
from mlirnb.passes.optimize.units import Unit, has_static_start, units_of, used_from_outside
from mlirnb.passes.structured.slices import erase_if_unused, slice_op
from mlirnb.rewrite import Pass, Pattern, Rewriter, pattern, register
from mlirnb.rewrite.session import Session
from mlirnb.rewrite.steps import Steps

Start = tuple[int, int]
"""The position of a slice among a unit's ops, and one of its dimensions."""


def _differing_starts(units: Sequence[Unit]) -> list[Start]:
    """Such as the step that a recurrent layer is at."""
    return [
        (position, d)
        for position, ops in enumerate(zip(*(unit.ops for unit in units)))
        if has_static_start(ops[0])
        for d, offsets in enumerate(zip(*(integers(op, "static_offsets") for op in ops)))
        if len(set(offsets)) > 1
    ]


def _body(units: Sequence[Unit], starts: Sequence[Start], rewriter: Rewriter) -> Block:
    unit = units[0]
    inputs = unit.inputs()
    block = Block(arg_types=[*(value.type for value in inputs), *[index] * len(starts)])
    for argument, name in zip(block.args, [*map(name_of, inputs), *["start"] * len(starts)]):
        argument.name_hint = name.lstrip("%0123456789#") or "input"
    copies: dict[SSAValue, SSAValue] = dict(zip(inputs, block.args))
    given = dict(zip(starts, block.args[len(inputs) :]))
    for position, op in enumerate(unit.ops):
        copy: Any = op.clone(copies)
        if any(start[0] == position for start in starts):
            offsets, *others = mixed_lists(copy)
            offsets = [given.get((position, d), offset) for d, offset in enumerate(offsets)]
            moved = slice_op(op.name, [copy.source], [offsets, *others], list(op.result_types))
            copy.erase()
            copy, copies[op.results[0]] = moved, moved.results[0]
        copy_names(op, copy)
        for inner, *originals in zip(copy.walk(), *(other.ops[position].walk() for other in units)):
            rewriter.share(inner, originals)
        block.add_op(copy)
    block.add_op(func.ReturnOp(*(copies[value] for value in unit.outputs())))
    return block


def _call(unit: Unit, function: func.FuncOp, starts: Sequence[Start], rewriter: Rewriter) -> None:
    b, outputs, last = Builder(rewriter), unit.outputs(), unit.working[-1]
    offsets = b.indices([integers(unit.ops[position], "static_offsets")[d] for position, d in starts])
    call = func.CallOp(function.sym_name.data, [*unit.inputs(), *offsets], [value.type for value in outputs])
    others = sorted(unit.working, key=lambda op: -cost_of(op, tuning.USUAL_SIZE))
    b.insert(rewriter.derive(call, *others))
    needed = [value for op in unit.working for value in used_from_outside(op)]  # Also by their bodies.
    for view in [view for view in unit.views if view.parent and rewriter.precedes(view, last)]:
        view.detach()
        rewriter.insert(view)
    for old, new in zip(outputs, call.results):
        rewriter.replace_all_uses_with(old, new)
    erase_if_unused(rewriter, *needed, *(result for op in unit.working for result in op.results))


@pattern
def outline(
    op: Operation,
    rewriter: Rewriter,
    *,
    unit: Unit,
    others: Sequence[Unit] = (),
    starts: Sequence[Start] = (),
) -> func.FuncOp:
    """These ops come again later, with other inputs. Make them a function, so that they are scheduled only once."""
    block = _body([unit, *others], starts, rewriter)
    type_ = FunctionType.from_lists(block.arg_types, [value.type for value in unit.outputs()])
    function = func.FuncOp(rewriter.fresh_symbol("layer"), type_, Region(block), "private")
    for part in (function, block.last_op):
        rewriter.share(part, [each.working[-1] for each in (unit, *others)])  # pyright: ignore
    rewriter.insert(function, InsertPoint.before(outermost(op, rewriter)))
    _call(unit, function, starts, rewriter)
    return function


@pattern
def call_outlined(
    op: Operation, rewriter: Rewriter, *, unit: Unit, function: func.FuncOp, starts: Sequence[Start] = ()
) -> None:
    """The same ops are a function already. Call that."""
    _call(unit, function, starts, rewriter)


@register
class OutlineRepeats(Pass):
    """Makes a function of each layer that comes several times in the same shapes. Its weights become arguments."""

    name = "outline-repeats"

    def patterns(self) -> Sequence[Pattern]:
        return [outline, call_outlined]

    def run(self, session: Session) -> None:
        for function in [op for op in session.scope.walk() if isinstance(op, func.FuncOp)]:
            # Only a function that calls nothing is called without the interpreter.
            if len(function.body.blocks) == 1 and not session.tracker.symbol_users.get(
                function.sym_name.data
            ):
                self._outline_in(Steps(session), function.body.block)

    def _outline_in(self, steps: Steps, block: Block) -> None:
        alike: defaultdict[Hashable, list[Unit]] = defaultdict(list)
        for unit in units_of(block):
            if unit.outputs() and all(map(is_tensor, unit.outputs())):
                alike[unit.structure()].append(unit)
        for first, *others in alike.values():
            if not others:
                steps.session.refuse(outline, first.working[-1], "no other ops are the same as these")
                continue
            starts = _differing_starts([first, *others])
            function = steps.attempt(outline, first.working[-1], unit=first, others=others, starts=starts)
            for unit in others if function else ():
                steps.apply(call_outlined, unit.working[-1], unit=unit, function=function, starts=starts)
