"""An interpreter that keeps to a budget, and says when its loops are too long to go on with op by op."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any

from xdsl.dialects import func
from xdsl.ir import Operation

from mlirnb.dialects.func import library_name_of
from mlirnb.reference.budget import Abandoned, keep_to_time
from mlirnb.reference.interpreter import Frame, Interpreter


class TooManyOps(Abandoned):
    """The run may yet end in time, if its loops are compiled."""


@dataclass
class LimitedInterpreter(Interpreter):
    ops_left: float = inf
    stand_ins: Mapping[str, Callable[..., Sequence[Any]]] = field(default_factory=dict)
    """By name, what runs in place of a declared function. It takes the declaration and the list of arguments."""

    def call_declared(self, function: func.FuncOp, arguments: Sequence[Any]) -> Sequence[Any]:
        stand_in = self.stand_ins.get(library_name_of(function))
        return stand_in(function, arguments) if stand_in else super().call_declared(function, arguments)

    def new_frame(self) -> Frame:
        return LimitedFrame(self)


class LimitedFrame(Frame):
    interpreter: Any

    def counting(self, start: Any, stop: Any, step: Any) -> range:
        trips = super().counting(start, stop, step)
        if (trips.stop - trips.start) // trips.step > self.interpreter.ops_left:
            raise TooManyOps
        return trips

    def run(self, *region_and_arguments: Any) -> Any:  # pyright: ignore
        self._spend()  # A loop's body may hold nothing but its terminator.
        return super().run(*region_and_arguments)

    def _evaluate(self, op: Operation, **options: Any) -> Any:
        self._spend()
        return super()._evaluate(op, **options)

    def _spend(self) -> None:
        keep_to_time()
        self.interpreter.ops_left -= 1
        if self.interpreter.ops_left < 0:
            raise TooManyOps
