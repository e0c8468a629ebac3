"""The loop nests of one module, each made into a kernel when it is first needed."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects import func
from xdsl.ir import Block, Operation, OpResult, SSAValue

from mlirnb.dialects.common.control_flow import is_loop
from mlirnb.native.limits import NotNative
from mlirnb.native.nest import Nest
from mlirnb.native.options import KernelOptions
from mlirnb.reference.interpreter import Frame


def fetch(frame: Frame, value: SSAValue) -> Any:
    """A constant or a global inside a nest has not been run yet, when the nest asks for it."""
    if value not in frame:
        assert isinstance(value, OpResult)
        frame.execute(value.op)
    return frame[value]


def _outputs(op: Operation) -> Sequence[SSAValue]:
    """A function has no results of its own, so it gets stand-ins."""
    return Block(arg_types=op.function_type.outputs).args if isinstance(op, func.FuncOp) else op.results


class Nests:
    def __init__(self, options: KernelOptions) -> None:
        self.options = options
        self._known: dict[Operation, Nest | str] = {}

    def find(self, op: Operation) -> Nest | str:
        """The nest that starts at `op`, or why there is none."""
        if op not in self._known:
            try:
                self._known[op] = (
                    Nest([op], _outputs(op), self.options) if is_loop(op) else "it is not a loop"
                )
            except NotNative as reason:
                self._known[op] = str(reason)
        return self._known[op]

    def shortcut(self, op: Operation) -> Callable[[Frame], Sequence[Any]] | None:
        nest = self.find(op)
        if isinstance(nest, str):
            return None
        return lambda frame: nest.call_in(frame.interpreter, *(fetch(frame, value) for value in nest.inputs))
