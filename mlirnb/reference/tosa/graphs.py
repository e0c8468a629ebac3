"""Control flow."""

from collections.abc import Sequence

from xdsl.ir import Operation

from mlirnb.dialects.elements import Array
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.semantics import means_in_context


@means_in_context("tosa.cond_if")
def cond_if(frame: Frame, op: Operation, condition: Array, *inputs: Array) -> list[Array]:
    return list(frame.run(op.regions[0 if condition.item() else 1], inputs))


@means_in_context("tosa.while_loop")
def while_loop(frame: Frame, op: Operation, *inputs: Array) -> list[Array]:
    values: Sequence[Array] = inputs
    while frame.run(op.regions[0], values)[0].item():
        values = frame.run(op.regions[1], values)
    return list(values)
