"""Control flow."""

from collections.abc import Sequence

from xdsl.ir import Operation

from mlirnb.ir.elements import Array
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.semantics import FIRST, Running, semantics
from mlirnb.reference.tosa.values import single


@semantics("tosa.cond_if", in_context=True, decides=FIRST)
def cond_if(frame: Frame, op: Operation, condition: Array, *inputs: Array) -> Running[list[Array]]:
    return (yield from frame.run(op.regions[0 if single(condition) else 1], inputs))


@semantics("tosa.while_loop", in_context=True)
def while_loop(frame: Frame, op: Operation, *inputs: Array) -> Running[list[Array]]:
    values: Sequence[Array] = inputs
    while True:
        (go_on,) = yield from frame.run(op.regions[0], values)
        frame.branches_on(go_on)
        if not single(go_on):
            return list(values)
        values = yield from frame.run(op.regions[1], values)
