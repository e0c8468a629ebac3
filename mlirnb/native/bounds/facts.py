"""What is known of the integers of one kernel, and what it assumes of its arguments to know more."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter

from xdsl.ir import SSAValue

from mlirnb.ir.types import bit_width, integer_range, is_integer, is_scalar
from mlirnb.native.bounds.arithmetic import quotient
from mlirnb.native.bounds.conditions import AllOf, AnyOf, Condition, condition_for_nonnegative, holds, joined
from mlirnb.native.bounds.linear import INDEX_RANGE, Linear, Unknown
from mlirnb.native.scopes import Scoped

MODEST = (-(2**40), 2**40)
"""Integer arguments are assumed to lie here, so that sums of them cannot overflow."""

LONGEST_PASS = 2**32
"""Sizes are assumed to be at most this, so that one pass along a dimension ends within seconds."""


class Facts:
    def __init__(self, *, may_assume: bool) -> None:
        self.may_assume = may_assume
        self.assumptions: dict[Condition, None] = {}
        self._forms = Scoped[Linear]()
        self._subscripts: set[Unknown] = set()
        self._skipped_if: list[Linear] = []
        """For the loops around this point, forms that are not negative if the loop makes no trip."""

    @contextmanager
    def scope(self) -> Iterator[None]:
        """For one call, one iteration or one branch. What is learnt inside is forgotten at the end."""
        with self._forms.scope():
            yield

    @contextmanager
    def loop(self, start: Linear, stop: Linear) -> Iterator[None]:
        """A call in which this loop is empty need not meet what its body assumes."""
        outer, excess = self._skipped_if, start - stop
        if excess.terms and excess.is_invariant:
            self._skipped_if = [*outer, excess]
        yield
        self._skipped_if = outer

    def learn(self, value: SSAValue, form: Linear | None = None, *, is_invariant: bool = False) -> None:
        """Without a form, an integer may be anything that its type holds."""
        if is_scalar(value) and is_integer(value):
            form = form or Linear.anything(integer_range(bit_width(value)))
            self._forms.add(value, form, is_invariant=is_invariant)

    def of(self, value: SSAValue) -> Linear | None:
        """For a scalar integer, which is read as signed."""
        return self._forms[value] if value in self._forms else None  # noqa: SIM401

    def argument(self, position: int, *, is_size: bool = False, expected: Linear | None = None) -> Linear:
        """It is assumed to have the range and the divisor of `expected`."""
        low, high = MODEST if self.may_assume else INDEX_RANGE
        if is_size:
            low, high = 0, LONGEST_PASS if self.may_assume else high
        if not self.may_assume:
            return Linear.of(Unknown(low, high, value=itemgetter(position)))
        if expected and max(low, expected.range[0]) <= min(high, expected.range[1]):
            low, high = max(low, expected.range[0]), min(high, expected.range[1])
        form = Linear.of(Unknown(low, high, value=itemgetter(position)))
        self.assumptions |= dict.fromkeys([form - low, Linear(high) - form])
        if not expected or expected.divisor < 2:
            return form
        multiple = quotient(form, expected.divisor) * expected.divisor
        self.assumptions[multiple - form] = None
        return multiple

    def proves(self, *forms: Linear) -> bool:
        """Whether none of `forms` can be negative, with no further assumption."""
        return all(condition_for_nonnegative(form, may_assume=False) for form in forms)

    def establishes(self, *forms: Linear) -> bool:
        """Whether none of `forms` can be negative here, perhaps by assuming something of the arguments."""
        needed = joined(AllOf, (condition_for_nonnegative(x, may_assume=self.may_assume) for x in forms))
        if isinstance(needed, bool):
            return needed
        self.assumptions[joined(AnyOf, [needed, *self._skipped_if])] = None
        return True

    def hold_for(self, arguments: Sequence[int]) -> bool:
        """Whether a call meets the assumptions."""
        return all(holds(condition, arguments) for condition in self.assumptions)

    def note_subscript(self, position: Linear, size: Linear) -> None:
        """For a position that is known to lie within `size`, whatever the iteration.

        That bounds its latest unknown, unless another term varies with it too, as in `i mod 8`.
        """
        latest = max((x.varies_with for x in position.terms), default=0)
        moving = [x for x in position.terms if x.varies_with == latest]
        if size.range[1] <= LONGEST_PASS and len(moving) == 1:
            self._subscripts.update(moving)

    def is_subscript(self, induction_variable: Linear) -> bool:
        """If so, its loop makes at most one pass along a dimension."""
        return max(induction_variable.terms, key=lambda x: x.serial) in self._subscripts
