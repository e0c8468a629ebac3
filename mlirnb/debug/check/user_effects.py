"""Noting the user's ops that run and leave no trace. Such an op is there for something that a check cannot see."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Attribute, Operation

from mlirnb.analysis.effects import is_pure
from mlirnb.debug.check.user_values import held_like
from mlirnb.dialects.common.functions import is_definition
from mlirnb.ir.types import is_memref
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.objects import Opaque
from mlirnb.reference.semantics import Running, Undefined, UserSemantics
from mlirnb.reference.tracking import TrackingFrame, TrackingInterpreter


@dataclass
class ObservingInterpreter(TrackingInterpreter):
    arguments: Sequence[Any] = ()
    """Of the outermost call."""
    silent_calls: dict[str, list[Any]] = field(default_factory=dict)
    """By the name of the op, the operands of each."""
    seen_to_act: set[str] = field(default_factory=set)
    """The ops that have printed, or have refused their operands. Runs of one module can share this."""
    examples: dict[Attribute, Any] = field(default_factory=dict)
    """For each of a user's types, an object that their semantics took. All states of a check share this."""

    def call(self, function: func.FuncOp, arguments: Sequence[Any]) -> Running[Sequence[Any]]:
        if not self.depth and is_definition(function):
            self.arguments = arguments
        return super().call(function, arguments)

    def new_frame(self) -> Frame:
        return _ObservingFrame(self)


class _ObservingFrame(TrackingFrame):
    interpreter: ObservingInterpreter

    def _cast(self, op: Operation, operands: Sequence[Any]) -> Any:
        result = super()._cast(op, operands)
        if type(result) is not Opaque or type(operands[0]) is Opaque:
            return result
        return Opaque(held_like(self.interpreter.examples.get(op.results[0].type), result.value))

    def _run_user_op(self, entry: UserSemantics, op: Operation, operands: Sequence[Any]) -> list[Any]:
        for operand, type_ in zip(operands, op.operand_types):
            if type(operand) is Opaque:
                self.interpreter.examples.setdefault(type_, operand.value)
        if op.results or op.regions or is_pure(op) or any(map(self._may_be_read_later, op.operands)):
            return super()._run_user_op(entry, op, operands)
        printed_before = sys.stdout.tell()
        try:
            super()._run_user_op(entry, op, operands)
        except Undefined:
            self.interpreter.seen_to_act.add(op.name)
            raise
        if sys.stdout.tell() > printed_before:
            self.interpreter.seen_to_act.add(op.name)
        self.interpreter.silent_calls.setdefault(op.name, []).append(list(map(self._identity, operands)))
        return []

    def _position(self, box: Opaque) -> int | None:
        given = enumerate(self.interpreter.arguments)
        return next((i for i, x in given if type(x) is Opaque and x.value is box.value), None)

    def _may_be_read_later(self, operand: Any) -> bool:
        """What is written to it shows in the end. Only the caller would see what becomes of an object of theirs."""
        value = self[operand]
        return is_memref(operand) or (type(value) is Opaque and self._position(value) is None)

    def _identity(self, value: Any) -> Any:
        return self._position(value) if type(value) is Opaque else repr(np.asarray(value).tolist())
