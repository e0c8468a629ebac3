"""Control flow."""

from xdsl.ir import Operation

from mlirnb.smt.terms import Bool
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.ops import control
from mlirnb.symbolic.ops.tosa.elementwise import single
from mlirnb.symbolic.values import Tensor


@encoding("tosa.cond_if")
def cond_if(frame: Frame, op: Operation, condition: Tensor, *inputs: Tensor) -> list[Value]:
    holds = control.holds(frame, single(frame, condition))
    return control.enter_one(frame, [holds, ~holds], op.regions, *inputs)


@encoding("tosa.while_loop")
def while_loop(frame: Frame, op: Operation, *inputs: Tensor) -> list[Value]:
    def before(inner: Frame, values: list[Value]) -> tuple[Bool, list[Value]]:
        return control.holds(inner, single(inner, *inner.enter(op.regions[0], values))), values

    return control.while_loop(frame, inputs, before, op.regions[1])
