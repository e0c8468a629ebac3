"""Calls, branches and loops: func, cf and scf."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from xdsl.dialects import cf, func, scf
from xdsl.ir import Operation

from mlirnb.dialects.scf import FORALL_RANGES
from mlirnb.ir.elements import integers, mixed, to_array
from mlirnb.reference.batches import branch_per_element
from mlirnb.reference.interpreter import Frame, Jump
from mlirnb.reference.numbers import signed, unsigned, wrapped
from mlirnb.reference.semantics import FIRST, NONE, Running, expect, grouped, semantics
from mlirnb.reference.tensors import place_of_slice


@semantics("func.call", in_context=True)
def call(frame: Frame, op: func.CallOp, *arguments: Any) -> Running[list[Any]]:
    return call_indirect(frame, op, frame.interpreter.symbols.look_up(op, op.callee), *arguments)


@semantics("func.constant", in_context=True)
def function_value(frame: Frame, op: Operation) -> func.FuncOp:
    return frame.interpreter.symbols.look_up(op, op.properties["value"])


@semantics("func.call_indirect", in_context=True)
def call_indirect(frame: Frame, op: Operation, callee: func.FuncOp, *arguments: Any) -> Running[list[Any]]:
    return list((yield from frame.interpreter.call(callee, arguments)))


@semantics("cf.assert", per_element=True, decides=FIRST)
def assertion(op: cf.AssertOp, condition: Any) -> None:
    expect(condition, op.msg.data)


@semantics("cf.br", decides=NONE)
def branch(op: Operation, *arguments: Any) -> Jump:
    return Jump(op.successors[0], arguments)


@semantics("cf.cond_br", decides=FIRST)
def conditional_branch(op: cf.ConditionalBranchOp, condition: Any, *arguments: Any) -> Jump:
    split = len(op.then_arguments)
    return Jump(op.then_block, arguments[:split]) if condition else Jump(op.else_block, arguments[split:])


@semantics("cf.switch", in_context=True, decides=FIRST)
def switch(frame: Frame, op: cf.SwitchOp, flag: Any, *_: Any) -> Jump:
    values: Any = to_array(op.case_values) if op.case_blocks else ()
    cases = (case for value, *case in zip(values, op.case_blocks, op.case_operand) if value == flag)
    block, arguments = next(cases, (op.default_block, op.default_operands))
    return Jump(block, [frame[argument] for argument in arguments])  # pyright: ignore


@semantics("scf.if", in_context=True, decides=FIRST)
def if_(frame: Frame, op: scf.IfOp, condition: Any) -> Running[list[Any]]:
    if np.ndim(condition):
        return (yield from branch_per_element(frame, op, condition))
    return (yield from frame.run(op.true_region if condition else op.false_region))


@semantics("scf.index_switch", in_context=True, decides=FIRST)
def index_switch(frame: Frame, op: Operation, value: Any) -> Running[list[Any]]:
    cases = dict(zip(integers(op, "cases"), op.regions[1:]))
    return (yield from frame.run(cases.get(int(value), op.regions[0])))


def points(ranges: Sequence[range]) -> Iterator[tuple[np.int64, ...]]:
    """Unlike `itertools.product`, this takes no memory for long ranges."""
    if not ranges:
        yield ()
    elif all(ranges):
        yield from ((np.int64(first), *rest) for first in ranges[0] for rest in points(ranges[1:]))


@semantics("scf.for", in_context=True, is_loop=True)
def for_(frame: Frame, op: scf.ForOp, *operands: Any) -> Running[list[Any]]:
    read, values = unsigned if "unsignedCmp" in op.properties else signed, operands[3:]
    for induction_variable in frame.counting(*(read(bound, op.lb) for bound in operands[:3])):
        values = yield from frame.run(op.body, [wrapped(induction_variable, op.lb), *values])
    return list(values)


@semantics("scf.while", in_context=True)
def while_(frame: Frame, op: scf.WhileOp, *initial: Any) -> Running[list[Any]]:
    values: Sequence[Any] = initial
    while True:
        go_on, *values = yield from frame.run(op.before_region, values)
        frame.branches_on(go_on)
        if not go_on:
            return values
        values = yield from frame.run(op.after_region, values)


@semantics("scf.parallel", in_context=True, is_loop=True)
def parallel(frame: Frame, op: scf.ParallelOp, *operands: Any) -> Running[list[Any]]:
    """Any order is allowed. This takes the one in which the loops are written."""
    *bounds, initial = grouped(op, operands)
    totals, reductions = list(initial), op.body.block.last_op.regions  # pyright: ignore
    for point in points(list(map(frame.counting, *bounds))):
        terms = yield from frame.run(op.body, point)
        for position, (region, term) in enumerate(zip(reductions, terms)):
            (totals[position],) = yield from frame.run(region, [totals[position], term])
    return totals


@semantics("scf.forall", in_context=True, is_loop=True)
def forall(frame: Frame, op: Operation, *operands: Any) -> Running[list[Any]]:
    *dynamic, initial = grouped(op, operands)
    bounds = [mixed(op, name, values) for name, values in zip(FORALL_RANGES.values(), dynamic)]
    block, outputs = op.regions[0].block, list(map(frame.duplicate, initial))
    written = dict(zip(block.args[len(bounds[0]) :], outputs))
    for point in points(list(map(frame.counting, *bounds))):
        yield from frame.run(op.regions[0], [*point, *initial])
        for insertion in block.last_op.regions[0].ops:  # pyright: ignore
            part, _, *place = (frame[operand] for operand in insertion.operands)
            whole = written[insertion.operands[1]]  # pyright: ignore
            frame.put(place_of_slice(insertion, part, whole, place), ..., part)
    return outputs


@semantics("scf.execute_region", "memref.alloca_scope", in_context=True)
def execute_region(frame: Frame, op: Operation) -> Running[list[Any]]:
    return (yield from frame.run(op.regions[0]))
