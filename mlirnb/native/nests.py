"""The loop nests of one module, each made into a kernel when it is first needed."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.ir import Block, Operation

from mlirnb.analysis.block_loops import BlockLoop
from mlirnb.dialects.common.control_flow import is_loop
from mlirnb.dialects.common.functions import is_function, type_of_function
from mlirnb.native.block_nest import BlockNest
from mlirnb.native.limits import NotNative
from mlirnb.native.nest import Nest, fetch
from mlirnb.native.options import KernelOptions
from mlirnb.native.partition import LONGEST_RUN
from mlirnb.reference.interpreter import Frame


def _is_short_with_branches(function: Operation) -> bool:
    """`compile` makes one kernel of it. In a longer one, each loop has its own."""
    return len(function.regions[0].blocks) > 1 and sum(1 for _ in function.walk()) <= LONGEST_RUN


class Nests:
    def __init__(self, options: KernelOptions) -> None:
        self.options = options
        self._known: dict[Operation, Nest | str] = {}

    def find(self, op: Operation) -> Nest | str:
        """The nest that starts at `op`, or why there is none."""
        if op not in self._known:
            try:
                self._known[op] = self._nest_of(op)
            except NotNative as reason:
                self._known[op] = str(reason)
        return self._known[op]

    def _nest_of(self, op: Operation) -> Nest:
        if isinstance(op, BlockLoop):
            return BlockNest(op, self.options)
        if is_function(op) and _is_short_with_branches(op):
            # It has no results of its own, so it gets stand-ins.
            return Nest([op], Block(arg_types=type_of_function(op).outputs).args, self.options)
        if not is_loop(op):
            raise NotNative("it is not a loop")
        return Nest([op], op.results, self.options)

    def shortcut(self, op: Operation) -> Callable[[Frame], Sequence[Any]] | None:
        nest = self.find(op)
        if isinstance(nest, str):
            return None

        def run(frame: Frame) -> Sequence[Any]:
            values = (fetch(frame, value) for value in nest.inputs)
            return nest.results(frame, nest.call_in(frame.interpreter, *values))

        return run
