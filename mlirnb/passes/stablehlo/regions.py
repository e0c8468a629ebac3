"""StableHLO's regions compute on tensors of rank 0, and linalg's on scalars."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Block, Operation, SSAValue

from mlirnb.dialects import stablehlo
from mlirnb.ir.types import element_of, is_tensor, rank_of
from mlirnb.passes.building import Term
from mlirnb.passes.stablehlo.formulas import FORMULAS, converted
from mlirnb.passes.stablehlo.lowering import Lowering, is_plain_constant, require_plain_tensors, typed_like

KEEP_A_SCALAR = ("stablehlo.broadcast_in_dim", "stablehlo.reshape")


def _is_on_scalars(op: Operation) -> bool:
    values = (*op.operands, *op.results)
    return all(is_tensor(value) and rank_of(value) == 0 for value in values)


def require_plain_body(body: Block) -> None:
    """Declines before anything is built."""
    require_plain_tensors(
        [*body.args, *(result for op in body.ops for result in op.results if is_tensor(result))]
    )


def on_scalars(b: Lowering, body: Block, *arguments: Term) -> list[Term]:
    """Emits what `body` returns for these scalars, which are first converted to the types that it takes."""
    scalars: dict[SSAValue, Term] = {
        old: converted(x, element_of(old)) for old, x in zip(body.args, arguments)
    }
    copies: dict[SSAValue, SSAValue] = {}

    def scalar(value: SSAValue) -> Term:
        return typed_like(scalars[value], value) if value in scalars else b.scalar(copies.get(value, value))

    *ops, terminator = body.ops
    for op in ops:
        if op.name in FORMULAS and _is_on_scalars(op):
            scalars[op.results[0]] = FORMULAS[op.name](op, *map(scalar, op.operands))
        elif op.name in KEEP_A_SCALAR and _is_on_scalars(op):
            scalars[op.results[0]] = scalar(op.operands[0])
        elif isinstance(op, stablehlo.ConstantOp) and _is_on_scalars(op) and is_plain_constant(op.results[0]):
            scalars[op.results[0]] = b.scalar(op.results[0])
        else:  # Any other op goes on working on tensors, and is lowered in a later step.
            for value in (value for inner in op.walk() for value in inner.operands):
                if value in scalars and value not in copies:
                    copies[value] = b.retyped(b.listed([scalars[value]]), element_of(value))
            b.insert(op.clone(copies))
    return list(map(scalar, terminator.operands))


def only_op(body: Block) -> Any:
    """The op of a body that does no more than combine its two arguments, if it is one."""
    ops: Sequence[Operation] = list(body.ops)
    is_plain = len(ops) == 2 and len(body.args) == 2 and set(ops[0].operands) == set(body.args)
    return ops[0] if is_plain and tuple(ops[1].operands) == ops[0].results else None
