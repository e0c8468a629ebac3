"""Calls, branches and loops: func, cf, scf, and affine's index arithmetic."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects import affine, cf, func, scf
from xdsl.ir import Operation
from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSymExpr,
)

from mlirnb.reference.interpreter import Frame, Jump
from mlirnb.reference.numbers import wrapped
from mlirnb.reference.semantics import expect, means, means_in_context

AFFINE_OPERATIONS = {
    AffineBinaryOpKind.Add: np.add,
    AffineBinaryOpKind.Mul: np.multiply,
    AffineBinaryOpKind.Mod: np.mod,
    AffineBinaryOpKind.FloorDiv: np.floor_divide,
    AffineBinaryOpKind.CeilDiv: lambda a, b: a // b + (a % b != 0),
}


def evaluate_expression(
    expression: AffineExpr, dimensions: Sequence[Any], symbols: Sequence[Any] = ()
) -> Any:
    """Also for arrays of indices."""
    if isinstance(expression, AffineConstantExpr):
        return np.int64(expression.value)
    if isinstance(expression, (AffineDimExpr, AffineSymExpr)):
        return (dimensions if isinstance(expression, AffineDimExpr) else symbols)[expression.position]
    assert isinstance(expression, AffineBinaryOpExpr)
    left, right = (
        evaluate_expression(side, dimensions, symbols) for side in (expression.lhs, expression.rhs)
    )
    if expression.kind not in (AffineBinaryOpKind.Add, AffineBinaryOpKind.Mul):
        expect(right > 0, f"the divisor in {expression} must be positive")
    return AFFINE_OPERATIONS[expression.kind](left, right)


def evaluate_map(map_: AffineMap, operands: Sequence[Any]) -> list[Any]:
    return [
        evaluate_expression(e, operands[: map_.num_dims], operands[map_.num_dims :]) for e in map_.results
    ]


@means("affine.apply", per_element=True)
def affine_apply(op: affine.ApplyOp, *operands: Any) -> Any:
    return evaluate_map(op.map.data, operands)[0]


@means_in_context("func.call")
def call(frame: Frame, op: func.CallOp, *arguments: Any) -> list[Any]:
    callee = frame.interpreter.look_up(op, op.callee)
    expect(not callee.is_declaration, f"the function {op.callee} is declared, but defined nowhere")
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


@means_in_context("scf.if")
def if_(frame: Frame, op: scf.IfOp, condition: Any) -> list[Any]:
    return list(frame.run(op.true_region if condition else op.false_region))


@means_in_context("scf.for")
def for_(frame: Frame, op: scf.ForOp, start: Any, stop: Any, step: Any, *carried: Any) -> list[Any]:
    expect(step > 0, f"the step must be positive, but is {step}")
    values: Sequence[Any] = carried
    for counter in range(int(start), int(stop), int(step)):
        values = frame.run(op.body, [wrapped(counter, op.lb), *values])
    return list(values)


@means_in_context("scf.while")
def while_(frame: Frame, op: scf.WhileOp, *initial: Any) -> list[Any]:
    go_on, *values = frame.run(op.before_region, initial)
    while go_on:
        go_on, *values = frame.run(op.before_region, frame.run(op.after_region, values))
    return values


@means_in_context("scf.execute_region")
def execute_region(frame: Frame, op: Operation) -> list[Any]:
    return list(frame.run(op.regions[0]))
