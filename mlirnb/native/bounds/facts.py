"""What is known of the integers of one kernel, and what it assumes of its arguments to know more."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from xdsl.ir import SSAValue

from mlirnb.ir.types import bit_width, integer_range, is_integer, is_scalar
from mlirnb.native.bounds.linear import INDEX_RANGE, Linear, Unknown, conditions_for_nonnegative
from mlirnb.native.scopes import Scoped

MODEST = (-(2**40), 2**40)
"""Integer arguments are assumed to lie here, so that sums of them cannot overflow."""

LONGEST_PASS = 2**32
"""Sizes are assumed to be at most this, so that one pass along a dimension ends within seconds."""


class Facts:
    def __init__(self, *, may_assume: bool) -> None:
        self.may_assume = may_assume
        self.assumptions: list[list[Linear]] = []
        """Of each list, one form must not be negative."""
        self._forms, self._prefixes = Scoped[Linear](), Scoped[Linear]()
        self._subscripts: set[Unknown] = set()

    @contextmanager
    def scope(self) -> Iterator[None]:
        """For one call, one iteration or one branch. What is learnt inside is forgotten at the end."""
        with self._forms.scope(), self._prefixes.scope():
            yield

    def learn(self, value: SSAValue, form: Linear | None = None, *, is_invariant: bool = False) -> None:
        """Without a form, an integer may be anything that its type holds."""
        if is_scalar(value) and is_integer(value):
            form = form or Linear.anything(integer_range(bit_width(value)))
            self._forms.add(value, form, is_invariant=is_invariant)

    def of(self, value: SSAValue) -> Linear | None:
        """For a scalar integer, which is read as signed."""
        return self._forms[value] if value in self._forms else None  # noqa: SIM401

    def learn_prefix(self, mask: SSAValue, count: Linear) -> None:
        """Only the first `count` lanes of `mask` are set."""
        self._prefixes.add(mask, count)

    def prefix_of(self, mask: SSAValue) -> Linear | None:
        return self._prefixes[mask] if mask in self._prefixes else None  # noqa: SIM401

    def argument(self, position: int, *, is_size: bool = False) -> Linear:
        low, high = MODEST if self.may_assume else INDEX_RANGE
        if is_size:
            low, high = 0, LONGEST_PASS if self.may_assume else high
        form = Linear(0, {Unknown(low, high, argument=position): 1})
        if self.may_assume:
            self.assumptions += [[form - low], [Linear(high) - form]]
        return form

    def proves(self, *forms: Linear) -> bool:
        """Whether none of `forms` can be negative, with no further assumption."""
        return all(conditions_for_nonnegative(form) is None for form in forms)

    def establishes(self, *forms: Linear) -> bool:
        """Whether none of `forms` can be negative, perhaps by assuming so of the arguments."""
        needed = [found for found in map(conditions_for_nonnegative, forms) if found is not None]
        if needed and not (self.may_assume and all(needed)):
            return False
        self.assumptions += needed
        return True

    def hold_for(self, arguments: Sequence[int]) -> bool:
        """Whether a call meets the assumptions."""
        return all(any(form.at(arguments) >= 0 for form in forms) for forms in self.assumptions)

    def note_subscript(self, position: Linear, size: Linear) -> None:
        """For a position that is known to lie within `size`, whatever the iteration."""
        if size.range[1] <= LONGEST_PASS:
            self._subscripts.update(position.terms)

    def is_subscript(self, induction_variable: Linear) -> bool:
        """If so, its loop makes at most one pass along a dimension."""
        return induction_variable.terms.keys() <= self._subscripts
