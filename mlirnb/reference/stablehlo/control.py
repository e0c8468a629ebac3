"""Branches, loops and composites, in a program that runs on one device."""

import numpy as np

from mlirnb.dialects.stablehlo import HloOp
from mlirnb.ir.elements import Array
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.semantics import FIRST, NONE, Running, semantics
from mlirnb.reference.tosa.graphs import while_loop


@semantics("stablehlo.if", in_context=True, decides=FIRST)
def if_(frame: Frame, op: HloOp, condition: Array) -> Running[list[Array]]:
    return (yield from frame.run(op.regions[0 if condition else 1]))


@semantics("stablehlo.case", in_context=True, decides=FIRST)
def case(frame: Frame, op: HloOp, index: Array) -> Running[list[Array]]:
    """An index that is out of range takes the last branch."""
    return (yield from frame.run(op.regions[int(index) if 0 <= index < len(op.regions) else -1]))


# The loop is the same as TOSA's.
semantics("stablehlo.while", in_context=True)(while_loop)


@semantics("stablehlo.composite", in_context=True)
def composite(frame: Frame, op: HloOp, *inputs: Array) -> Running[list[Array]]:
    decomposition = frame.interpreter.symbols.look_up(op, op.properties["decomposition"])
    return list((yield from frame.interpreter.call(decomposition, inputs)))


@semantics("stablehlo.optimization_barrier", "sdy.sharding_constraint", decides=NONE)
def optimization_barrier(op: HloOp, *operands: Array) -> list[Array]:
    return list(operands)


@semantics("stablehlo.replica_id", "stablehlo.partition_id")
def process_id(op: HloOp) -> Array:
    return np.zeros((), np.uint32)
