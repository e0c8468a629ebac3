"""Rounding errors for a user's op. Nothing is known of its insides, so they go on what it takes and gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from xdsl.ir import Operation

from mlirnb.analysis.effects import is_pure
from mlirnb.ir.types import is_float, is_memref
from mlirnb.reference.equality import as_numbers
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.limited import LimitedFrame, LimitedInterpreter
from mlirnb.reference.objects import Opaque, holds_floats, is_opaque
from mlirnb.reference.semantics import UserSemantics

HUGE = 1e30
"""From here on, a few products leave the range even of an f64."""
SHORT_STEP, SHORT_LIMIT = 1 / 16, 256
"""Sums and products of such numbers are exact. They get no error, so that a tie that is broken wrongly shows."""


def _floats_in(value: Any) -> Any:
    numbers = as_numbers(value.value) if type(value) is Opaque else np.asarray(value)
    return numbers.astype(float) if numbers is not None and holds_floats(numbers) else np.empty(0)


def _is_short(numbers: Any) -> Any:
    return (abs(numbers) <= SHORT_LIMIT) & (numbers % SHORT_STEP == 0)


@dataclass
class NoisyInterpreter(LimitedInterpreter):
    spreads: Mapping[Operation, float] = field(default_factory=dict)
    """The greatest relative error, for each user's op."""
    seed: int = 0
    """0 gives no errors. In the runs with a negative one, zeros change their sign."""
    met_extremes: bool = False

    def __post_init__(self) -> None:
        self._rng = np.random.default_rng(abs(self.seed))

    def new_frame(self) -> Frame:
        return _NoisyFrame(self)

    def moved(self, value: Any, spread: float, *, is_result: bool) -> Any:
        """Of the same Python type, since a user's semantics will get it."""
        if type(value) is Opaque:
            return Opaque(self.moved(value.value, spread, is_result=is_result))
        if type(value) in (list, tuple):
            return type(value)(self.moved(x, spread, is_result=is_result) for x in value)
        if type(value) is complex:
            return complex(*self.moved((value.real, value.imag), spread, is_result=is_result))
        is_numpy = type(value) is np.ndarray or isinstance(value, np.generic)
        if not (is_numpy or type(value) is float) or not holds_floats(np.asarray(value)):
            return value
        exact = np.asarray(value)
        numbers = exact * (1 + spread * self._rng.uniform(-1, 1, exact.shape))
        if is_result:
            numbers = np.where(_is_short(exact), exact, numbers)
        if is_result and self.seed < 0:
            numbers = np.where(exact == 0, -exact, numbers)
        numbers = np.asarray(numbers).astype(exact.dtype)
        return numbers if type(value) is np.ndarray else type(value)(numbers[()])


class _NoisyFrame(LimitedFrame):
    interpreter: NoisyInterpreter

    def _run_user_op(self, entry: UserSemantics, op: Operation, operands: Sequence[Any]) -> list[Any]:
        interpreter = self.interpreter
        buffers = [x for x, value in zip(operands, op.operands) if is_memref(value) and is_float(value)]
        if not buffers and not any(is_float(result) or is_opaque(result) for result in op.results):
            return super()._run_user_op(entry, op, operands)
        taken, before = list(map(_floats_in, operands)), list(map(np.copy, buffers))
        if interpreter.seed and not all(_is_short(numbers).all() for numbers in taken):
            operands = [self._moved_operand(op, x, value) for x, value in zip(operands, op.operands)]
        results = super()._run_user_op(entry, op, operands)
        interpreter.met_extremes |= not all((abs(numbers) < HUGE).all() for numbers in taken)
        interpreter.met_extremes |= any((abs(_floats_in(x)) >= HUGE).any() for x in (*results, *buffers))
        if not interpreter.seed:
            return results
        for buffer, old in zip(buffers, before):
            if (is_written := (buffer != old) | (buffer == 0)).any() and buffer.flags.writeable:
                buffer[is_written] = interpreter.moved(
                    buffer[is_written], interpreter.spreads[op], is_result=True
                )
        return [self._moved_result(op, x, value, operands) for x, value in zip(results, op.results)]

    def _moved_operand(self, op: Operation, operand: Any, value: Any) -> Any:
        """What the op may write to must stay the very same object."""
        if is_memref(value) or (is_opaque(value) and not is_pure(op)):
            return operand
        return self.interpreter.moved(operand, self.interpreter.spreads[op], is_result=False)

    def _moved_result(self, op: Operation, result: Any, value: Any, operands: Sequence[Any]) -> Any:
        is_passed_on = is_opaque(value) and any(
            type(x) is Opaque and x.value is result.value for x in operands
        )
        if is_memref(value) or is_passed_on:
            return result
        return self.interpreter.moved(result, self.interpreter.spreads[op], is_result=True)
