"""The statements by which a driver hands an op to the interpreter."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

from xdsl.ir import Operation, SSAValue

from mlirnb.native.writer import is_remade
from mlirnb.reference.interpreter import Frame, Interpreter

running: ContextVar[Interpreter] = ContextVar("running")


def captured(op: Operation) -> list[SSAValue]:
    """The values from outside that `op` uses, and those from which a kernel inside it may remake them."""
    used = [operand for inner in op.walk() for operand in inner.operands]
    used += [x for value in used if op.regions and is_remade(maker := value.owner) for x in maker.operands]
    return [value for value in dict.fromkeys(used) if not op.regions or not op.is_ancestor(value.owner)]


def require_live(op: Operation, *values: Any) -> None:
    running.get().require_live([op], op.operands, values)


def run_alone(op: Operation, inputs: Sequence[SSAValue], *values: Any) -> Any:
    """For an op with at most one result, which needs nothing of the run that it is part of."""
    frame = Frame(Interpreter())
    frame.update(zip(inputs, values))
    frame.execute(op)
    return frame[op.results[0]] if op.results else None


def interpreting(op: Operation, inputs: Sequence[SSAValue]) -> Callable[..., list[Any]]:
    def run(*values: Any) -> list[Any]:
        frame = Frame(running.get())
        frame.update(zip(inputs, values))
        frame.execute(op)
        return [frame[result] for result in op.results]

    return run
