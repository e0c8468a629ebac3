"""Which iterations of affine loops must stay in order: those that touch one element, if either writes it.

For each pair of accesses and each direction, the question is whether a system of linear inequalities has a
solution in integers. Whatever cannot be ruled out counts as a dependence.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import product
from math import gcd
from typing import Any

from xdsl.dialects import affine, memref
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineSymExpr

from mlirnb.analysis.effects import effect_of
from mlirnb.dialects.affine.ops import applied_maps
from mlirnb.ir.affine_expressions import ONE, terms_of
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.locations import describe
from mlirnb.passes.affine.composition import Composer
from mlirnb.passes.optimize.noalias import promises_needed
from mlirnb.rewrite import NoMatch, Rewriter

Form = dict[Hashable, int]
"""A linear form: each unknown's factor, and the constant under `None`. As a constraint, it is at least 0."""
ACCESSES = (affine.LoadOp, affine.StoreOp, memref.LoadOp, memref.StoreOp)
MOST_CONSTRAINTS = 400


def _sum(*terms: tuple[int, Form]) -> Form:
    keys = {key: None for _, form in terms for key in form}
    return {key: total for key in keys if (total := sum(factor * form.get(key, 0) for factor, form in terms))}


def _tightened(form: Form) -> Form:
    """Unknowns are integers, so dividing by their factors' common divisor may round the constant down."""
    divisor = gcd(*(factor for key, factor in form.items() if key is not None)) or 1
    return {key: factor // divisor for key, factor in form.items()}


def may_hold(constraints: Sequence[Form]) -> bool:
    """Fourier-Motzkin elimination: an unknown goes by pairing each of its lower bounds with each upper one."""
    forms = list(map(_tightened, constraints))
    while len(forms) <= MOST_CONSTRAINTS:
        if any(form.keys() == {None} and form[None] < 0 for form in forms):
            return False
        signs = {
            key: [form.get(key, 0) for form in forms] for form in forms for key in form if key is not None
        }
        if not signs:
            break
        # Eliminating an unknown whose factors are all 1 or -1 loses nothing, so those go first.
        costs = {
            key: (max(map(abs, own)), sum(f > 0 for f in own) * sum(f < 0 for f in own))
            for key, own in signs.items()
        }
        key = min(costs, key=costs.__getitem__)
        pairs = product((f for f in forms if f.get(key, 0) > 0), (f for f in forms if f.get(key, 0) < 0))
        combined = (_tightened(_sum((-upper[key], lower), (lower[key], upper))) for lower, upper in pairs)
        forms = list(
            {
                frozenset(form.items()): form for form in (*(f for f in forms if key not in f), *combined)
            }.values()
        )
    return True


class _Instance:
    """One execution of an access. Values from inside `scope` are its own unknowns, and the others are shared."""

    def __init__(self, op: Operation, scope: Operation, tag: str) -> None:
        self._scope, self._tag, self._composer = scope, tag, Composer()
        parts = adaptor_of(op)
        self.buffer = (parts.get("memref") or parts["base"])[0]
        if "map" in op.properties:
            self.subscripts = self._forms(*next(applied_maps(op)))
        else:
            self.subscripts = [self._form_of(value) for value in parts["indices"]]
        self.constraints: list[Form] = []
        while (op := op.parent_op()) is not None:  # pyright: ignore
            if isinstance(op, affine.ForOp):
                self._add_bounds(op)

    def unknown(self, value: SSAValue) -> Form:
        return {(value, self._tag * self._scope.is_ancestor(value.owner)): 1}

    def _linear(self, expression: AffineExpr) -> Form:
        def form(term: AffineExpr) -> Form:
            if isinstance(term, AffineDimExpr | AffineSymExpr):
                values = (
                    self._composer.dimensions if isinstance(term, AffineDimExpr) else self._composer.symbols
                )
                return self.unknown(values[term.position])
            return (
                {None: 1} if term == ONE else {(term, self._tag): 1}
            )  # A quotient or a remainder could be anything.

        return _sum(*((factor, form(term)) for term, factor in terms_of(expression).items()))

    def _forms(self, map_: Any, operands: Sequence[SSAValue]) -> list[Form]:
        return list(map(self._linear, self._composer.applied(map_, operands)))

    def _form_of(self, value: SSAValue) -> Form:
        try:
            return self._linear(self._composer.expressions(value)[0])
        except NoMatch:
            return self.unknown(value)

    def _add_bounds(self, loop: affine.ForOp) -> None:
        counter, (lowers, uppers) = (
            self.unknown(loop.body.block.args[0]),
            (self._forms(*b) for b in applied_maps(loop)),
        )
        self.constraints += [_sum((1, counter), (-1, lower)) for lower in lowers]
        self.constraints += [_sum((1, upper), (-1, counter), (-1, {None: 1})) for upper in uppers]
        if len(lowers) == 1 and (step := loop.step.value.data) > 1:
            trip: Form = {(loop, self._tag * self._scope.is_ancestor(loop)): 1}
            self.constraints += _equal(counter, _sum((1, lowers[0]), (step, trip)))


def _equal(first: Form, second: Form) -> list[Form]:
    return [_sum((1, first), (-1, second)), _sum((-1, first), (1, second))]


class Dependences:
    """Those among the iterations of `band`: nested loops, from the outermost. Making it may raise `NoMatch`."""

    def __init__(self, band: Sequence[affine.ForOp], rewriter: Rewriter) -> None:
        self._band, outer = band, band[0]
        if carrying := next((loop for loop in band if loop.results), None):
            raise NoMatch(
                f"the loop over {name_of(carrying.body.block.args[0])} carries a value from one iteration to the next"
            )
        for op in outer.walk():
            if effect_of(op) in ("reads", "writes") and not isinstance(op, ACCESSES):
                raise NoMatch(f"what {describe(op)} touches cannot be analysed")
        self._accesses = [op for op in outer.walk() if isinstance(op, ACCESSES)]
        buffers = {op: _Instance(op, outer, "").buffer for op in self._accesses}
        self.promises: set[SSAValue] = set()
        """The arguments that must be marked as apart, for this analysis to hold."""
        for written in dict.fromkeys(buffer for op, buffer in buffers.items() if not op.results):
            if outer.is_ancestor(written.owner) and not isinstance(
                written.owner, memref.AllocOp | memref.AllocaOp
            ):
                raise NoMatch(f"the view {name_of(written)} may differ from one iteration to the next")
            self.promises |= promises_needed(written, set(buffers.values()) - {written}, rewriter)

    def _directions(
        self, first: _Instance, second: _Instance, known: list[Form], found: str = ""
    ) -> Iterator[str]:
        """For each loop, whether the earlier access has a counter below (<), equal to or above the later one's."""
        if not may_hold(known):
            return
        if len(found) == len(self._band):
            yield found
            return
        a, b = (instance.unknown(self._band[len(found)].body.block.args[0]) for instance in (first, second))
        cases = {
            "<": [_sum((1, b), (-1, a), (-1, {None: 1}))],
            "=": _equal(a, b),
            ">": [_sum((1, a), (-1, b), (-1, {None: 1}))],
        }
        for sign in "<=>" if "<" in found else "<=":
            yield from self._directions(first, second, known + cases[sign], found + sign)

    def forbid(self, is_broken: Callable[[str], bool]) -> None:
        """Raises `NoMatch`, naming the first dependence whose direction the rewrite would break."""
        outer = self._band[0]
        for source, sink in product(self._accesses, repeat=2):
            first, second = _Instance(source, outer, "first"), _Instance(sink, outer, "second")
            is_private = self._band[-1].is_ancestor(first.buffer.owner)
            if first.buffer is not second.buffer or (source.results and sink.results) or is_private:
                continue
            same_element = (
                form for pair in zip(first.subscripts, second.subscripts) for form in _equal(*pair)
            )
            known = [*first.constraints, *second.constraints, *same_element]
            if direction := next(filter(is_broken, self._directions(first, second, known)), None):
                counters = ", ".join(name_of(loop.body.block.args[0]) for loop in self._band)
                raise NoMatch(
                    f"{describe(sink)} must stay after {describe(source)} of an earlier iteration, "
                    f"since they touch the same element of {name_of(first.buffer)}. "
                    f"Over ({counters}), the direction is ({', '.join(direction)})"
                )
