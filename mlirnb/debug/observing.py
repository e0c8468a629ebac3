"""What a state does on given arguments, and how that differs from what it should."""

from __future__ import annotations

import io
import re
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from xdsl.dialects import func

from mlirnb.comparison import Difference, Outcome, compare, fresh_copies
from mlirnb.dialects.elements import Array
from mlirnb.dialects.labels import name_of
from mlirnb.dialects.types import is_memref
from mlirnb.errors import ParseError, RunError
from mlirnb.execution.boundary import find_entry
from mlirnb.execution.library import Functions
from mlirnb.module import Module
from mlirnb.reference.interpreter import Frame, UnsupportedOp

ADDRESS = re.compile(r"base@ = \S+")
NUMBER = re.compile(r"-?\b(?:\d+\.?\d*(?:e[-+]?\d+)?|inf|nan)\b")


class CannotRun(Exception):
    """The state is beyond mlirnb, which is no fault of the state."""


@dataclass(frozen=True)
class Behaviour:
    outcome: Outcome
    printed: str | None
    """`None` where it does not count."""

    def differences(self, actual: Behaviour, tolerance: float | None) -> list[Difference]:
        found = self.outcome.differences(actual.outcome, tolerance)
        if self.printed is None or actual.printed is None or self.printed == actual.printed:
            return found
        want, got = (NUMBER.findall(text) for text in (self.printed, actual.printed))
        if NUMBER.sub("", self.printed) != NUMBER.sub("", actual.printed):
            return [
                *found,
                Difference("the printed text", f"is {actual.printed[:200]!r}, not {self.printed[:200]!r}"),
            ]
        dtype = object if all(number.lstrip("-").isdecimal() for number in want + got) else np.float32
        difference = compare("the printed numbers", np.array(want, dtype), np.array(got, dtype), tolerance)
        return found + [difference] * bool(difference)  # pyright: ignore


@dataclass(frozen=True)
class Experiment:
    """One call, to be made on many states."""

    arguments: Sequence[Any]
    entry: str | None
    library: Functions | None

    def function(self, module: Module) -> func.FuncOp:
        try:
            return find_entry(module._op, self.entry)
        except (ParseError, RunError) as error:
            raise CannotRun(str(error).partition("\n")[0]) from None

    def behaviour(self, module: Module) -> Behaviour:
        """Raises `CannotRun`, or `RunError` for undefined behaviour."""
        function = self.function(module)
        try:
            with redirect_stdout(printed := io.StringIO()):
                outcome = Outcome.of(
                    partial(module.run, entry=self.entry, library=self.library), self.arguments
                )
        except UnsupportedOp as error:
            raise CannotRun(str(error)) from None
        # A tensor that bufferization has made a memref may be overwritten, so only the first state's memrefs count.
        written = [
            x if is_memref(parameter) else None for x, parameter in zip(outcome.arguments, function.args)
        ]
        tells_time = any(
            isinstance(op, func.FuncOp) and op.sym_name.data == "rtclock" for op in module._op.ops
        )
        return Behaviour(
            replace(outcome, arguments=written), None if tells_time else ADDRESS.sub("", printed.getvalue())
        )

    def values(self, module: Module) -> dict[str, Array]:
        """Each value that the function's own ops define, in order. A buffer is as the call leaves it."""
        frames: list[Frame] = []
        with redirect_stdout(io.StringIO()):
            module._program.run(fresh_copies(self.arguments), self.entry, self.library, frames)
        results = (
            result for op in self.function(module).body.walk() for result in op.results if result in frames[0]
        )
        own = (result for result in results if isinstance(result.op.parent_op(), func.FuncOp))
        return {
            name_of(x): np.asarray(frames[0][x]) for x in own if not isinstance(frames[0][x], func.FuncOp)
        }


def first_difference(
    expected: Mapping[str, Array], actual: Mapping[str, Array], tolerance: float | None
) -> Difference | None:
    """Among the values that have the same name and shape in both."""
    shared = (name for name in actual if name in expected and np.shape(expected[name]) == actual[name].shape)
    return next(
        filter(None, (compare(n, np.asarray(expected[n]), actual[n], tolerance) for n in shared)), None
    )
