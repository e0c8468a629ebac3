"""Runs a module op by op."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.traits import SymbolTable

from mlirnb.dialects.elements import Array
from mlirnb.dialects.types import CONTAINERS, compatible, is_unranked, shape_of, strides_of
from mlirnb.errors import RunError
from mlirnb.ir.locations import describe
from mlirnb.reference.semantics import IN_CONTEXT, SEMANTICS, Undefined, expect

MAX_CALL_DEPTH = 100

Shortcut = Callable[[Operation], "Callable[[Frame], Sequence[Any]] | None"]
"""Gives a faster way to run an op that has regions, if there is one."""


class UnsupportedOp(RunError):
    """The program holds an op whose meaning is unknown, which is no fault of the program."""


def failure(op: Operation, complaint: object) -> RunError:
    return RunError(f"{describe(op)}: {complaint}")


def has_layout(array: Array, value: SSAValue) -> bool:
    """Whether `array` has the strides that the type of `value` promises."""
    strides = strides_of(value)
    if strides is None or array.size == 0:
        return True
    if None in strides and value.type.layout.name == "none":  # pyright: ignore
        return array.flags.c_contiguous
    actual = zip(array.shape, array.strides, strides)
    return all(
        size == 1 or wanted is None or stride == wanted * array.itemsize for size, stride, wanted in actual
    )


def _check_result(array: Any, result: SSAValue) -> None:
    """Native code trusts types, so a value must never differ from its own."""
    if isinstance(result.type, CONTAINERS) and not is_unranked(result):
        if not compatible(array.shape, shape_of(result)):
            raise Undefined(f"its result has the shape {array.shape}, which does not fit {result.type}")
        if not has_layout(array, result):
            strides = [stride // array.itemsize for stride in array.strides]
            raise Undefined(f"its result has the strides {strides}, which do not fit {result.type}")


@dataclass
class Interpreter:
    """The state of one run of a program."""

    shortcut: Shortcut = lambda op: None
    globals: dict[Operation, Array] = field(default_factory=dict)
    depth: int = 0
    _symbols: dict[Operation, Operation | None] = field(default_factory=dict)

    def call(self, function: func.FuncOp, arguments: Sequence[Any]) -> Sequence[Any]:
        expect(
            self.depth < MAX_CALL_DEPTH,
            f"calls are nested more than {MAX_CALL_DEPTH} deep: is the recursion endless?",
        )
        self.depth += 1
        try:
            return Frame(self).run(function.body, arguments)
        finally:
            self.depth -= 1

    def look_up(self, user: Operation, symbol: Any) -> Any:
        if user not in self._symbols:
            self._symbols[user] = SymbolTable.lookup_symbol(user, symbol)
        return self._symbols[user]


@dataclass
class Jump:
    """What a branch gives in place of results."""

    block: Block
    arguments: Sequence[Any]


class Frame(dict[SSAValue, Any]):
    """The values of one call of a function."""

    def __init__(self, interpreter: Interpreter) -> None:
        super().__init__()
        self.interpreter = interpreter
        self.counters: Sequence[Any] = ()
        """Of the linalg op whose body is running."""

    def run(self, region: Region, arguments: Sequence[Any] = ()) -> Sequence[Any]:
        """Gives the operands of the terminator that leaves `region`."""
        block = region.first_block
        while block is not None:
            self.update(zip(block.args, arguments))
            op = block.first_op
            while op is not None and op.next_op is not None:
                self.execute(op)
                op = op.next_op
            assert op is not None
            if not op.successors:
                return [self[operand] for operand in op.operands]
            jump = self.evaluate(op)
            assert isinstance(jump, Jump)
            block, arguments = jump.block, jump.arguments
        return []

    def execute(self, op: Operation) -> None:
        outcome = self.evaluate(op)
        for result, value in zip(op.results, outcome if isinstance(outcome, list) else [outcome]):
            if isinstance(result.type, CONTAINERS):
                try:
                    _check_result(value := np.asarray(value), result)
                except Undefined as complaint:
                    raise failure(op, complaint) from None
            self[result] = value

    def evaluate(self, op: Operation) -> Any:
        try:
            if op.regions and (faster := self.interpreter.shortcut(op)):
                return list(faster(self))
            operands = [self[operand] for operand in op.operands]
            if meaning := SEMANTICS.get(op.name):
                return meaning(op, *operands)
            if meaning := IN_CONTEXT.get(op.name):
                return meaning(self, op, *operands)
        except Undefined as complaint:
            raise failure(op, complaint) from None
        except RecursionError:
            raise failure(op, "calls and regions are nested too deeply: is the recursion endless?") from None
        except (MemoryError, ValueError, IndexError, OverflowError, ZeroDivisionError) as error:
            # NumPy's own checks catch sizes that turn out not to fit.
            raise failure(op, error) from error
        raise UnsupportedOp(f"{describe(op)} cannot run: mlirnb does not know what it means")
