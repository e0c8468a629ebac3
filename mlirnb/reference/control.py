"""Calls, branches and loops: func, cf and scf."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from xdsl.dialects import cf, func, scf
from xdsl.ir import Operation

from mlirnb.dialects.control import FORALL_RANGES
from mlirnb.dialects.elements import integers, mixed, to_array
from mlirnb.reference.allocation import copied
from mlirnb.reference.interpreter import Frame, Jump
from mlirnb.reference.numbers import signed, unsigned, wrapped
from mlirnb.reference.semantics import expect, grouped, means, means_in_context
from mlirnb.reference.tensors import write_slice


@means_in_context("func.call")
def call(frame: Frame, op: func.CallOp, *arguments: Any) -> list[Any]:
    return list(frame.interpreter.call(frame.interpreter.look_up(op, op.callee), arguments))


@means_in_context("func.constant")
def function_value(frame: Frame, op: Operation) -> func.FuncOp:
    return frame.interpreter.look_up(op, op.properties["value"])


@means_in_context("func.call_indirect")
def call_indirect(frame: Frame, op: Operation, callee: func.FuncOp, *arguments: Any) -> list[Any]:
    return list(frame.interpreter.call(callee, arguments))


@means("cf.assert")
def assertion(op: cf.AssertOp, condition: Any) -> None:
    expect(condition, op.msg.data)


@means("cf.br")
def branch(op: Operation, *arguments: Any) -> Jump:
    return Jump(op.successors[0], arguments)


@means("cf.cond_br")
def conditional_branch(op: cf.ConditionalBranchOp, condition: Any, *arguments: Any) -> Jump:
    split = len(op.then_arguments)
    return Jump(op.then_block, arguments[:split]) if condition else Jump(op.else_block, arguments[split:])


@means_in_context("cf.switch")
def switch(frame: Frame, op: cf.SwitchOp, flag: Any, *_: Any) -> Jump:
    values: Any = to_array(op.case_values) if op.case_blocks else ()
    cases = (case for value, *case in zip(values, op.case_blocks, op.case_operand) if value == flag)
    block, arguments = next(cases, (op.default_block, op.default_operands))
    return Jump(block, [frame[argument] for argument in arguments])  # pyright: ignore


@means_in_context("scf.if")
def if_(frame: Frame, op: scf.IfOp, condition: Any) -> list[Any]:
    return list(frame.run(op.true_region if condition else op.false_region))


@means_in_context("scf.index_switch")
def index_switch(frame: Frame, op: Operation, value: Any) -> list[Any]:
    return list(frame.run(dict(zip(integers(op, "cases"), op.regions[1:])).get(int(value), op.regions[0])))


def counting(start: Any, stop: Any, step: Any) -> range:
    expect(step > 0, f"the step must be positive, but is {step}")
    return range(int(start), int(stop), int(step))


def points(ranges: Sequence[range]) -> Iterator[tuple[np.int64, ...]]:
    """Unlike `itertools.product`, this takes no memory for long ranges."""
    if not ranges:
        yield ()
    elif all(ranges):
        yield from ((np.int64(first), *rest) for first in ranges[0] for rest in points(ranges[1:]))


@means_in_context("scf.for")
def for_(frame: Frame, op: scf.ForOp, *operands: Any) -> list[Any]:
    read, values = unsigned if "unsignedCmp" in op.properties else signed, operands[3:]
    for counter in counting(*(read(bound, op.lb) for bound in operands[:3])):
        values = frame.run(op.body, [wrapped(counter, op.lb), *values])
    return list(values)


@means_in_context("scf.while")
def while_(frame: Frame, op: scf.WhileOp, *initial: Any) -> list[Any]:
    go_on, *values = frame.run(op.before_region, initial)
    while go_on:
        go_on, *values = frame.run(op.before_region, frame.run(op.after_region, values))
    return values


@means_in_context("scf.parallel")
def parallel(frame: Frame, op: scf.ParallelOp, *operands: Any) -> list[Any]:
    """Any order is allowed. This takes the one in which the loops are written."""
    *bounds, totals = grouped(op, operands)
    reductions = op.body.block.last_op.regions  # pyright: ignore
    for point in points(list(map(counting, *bounds))):
        terms = frame.run(op.body, point)
        totals = [frame.run(region, pair)[0] for region, *pair in zip(reductions, totals, terms)]
    return list(totals)


@means_in_context("scf.forall")
def forall(frame: Frame, op: Operation, *operands: Any) -> list[Any]:
    *dynamic, initial = grouped(op, operands)
    bounds = [mixed(op, name, values) for name, values in zip(FORALL_RANGES.values(), dynamic)]
    block, outputs = op.regions[0].block, list(map(copied, initial))
    written = dict(zip(block.args[len(bounds[0]) :], outputs))
    for point in points(list(map(counting, *bounds))):
        frame.run(op.regions[0], [*point, *initial])
        for insertion in block.last_op.regions[0].ops:  # pyright: ignore
            part, _, *place = (frame[operand] for operand in insertion.operands)
            write_slice(insertion, part, written[insertion.operands[1]], place)  # pyright: ignore
    return outputs


@means_in_context("scf.execute_region", "memref.alloca_scope")
def execute_region(frame: Frame, op: Operation) -> list[Any]:
    return list(frame.run(op.regions[0]))
