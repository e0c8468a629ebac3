"""`for i in range(…)` in a dozen instructions. Numba's own takes ninety, which LLVM must then undo."""

from collections.abc import Sequence
from typing import Any

from mlirnb.native import llvm

ZERO, ONE = llvm.i64(0), llvm.i64(1)


class RangeLoop:
    def __init__(self, builder: Any, bounds: Sequence[Any], numbers: Sequence[Any]) -> None:
        """`bounds` are the arguments of `range`, and `numbers` their known values. A step of 0 gives no trip."""
        is_known = all(isinstance(n, int) and abs(n) < 2**62 for n in numbers) and all(numbers[2:])
        self.trips = trips = len(range(*numbers)) if is_known else None
        start, stop, self._step = [ZERO, *bounds, ONE] if len(bounds) == 1 else [*bounds, ONE][:3]
        self._next, self._left = llvm.stack_slot(builder, ZERO), llvm.stack_slot(builder, ZERO)
        builder.store(start, self._next)
        builder.store(self._count(builder, start, stop) if trips is None else llvm.i64(trips), self._left)

    def _count(self, b: Any, start: Any, stop: Any) -> Any:
        is_up, is_still = b.icmp_signed(">", self._step, ZERO), b.icmp_signed("==", self._step, ZERO)
        low, high = b.select(is_up, start, stop), b.select(is_up, stop, start)
        stride = b.select(is_still, ONE, b.select(is_up, self._step, b.neg(self._step)))
        count = b.add(b.udiv(b.sub(b.sub(high, low), ONE), stride), ONE)
        return b.select(b.or_(is_still, b.icmp_signed(">=", low, high)), ZERO, count)

    def advance(self, builder: Any) -> None:
        """Sets `value` to the next one, and `has_more` to whether there is one."""
        self.value, left = builder.load(self._next), builder.load(self._left)
        self.has_more = builder.icmp_signed("!=", left, ZERO)
        builder.store(builder.add(self.value, self._step), self._next)
        builder.store(builder.sub(left, ONE), self._left)
