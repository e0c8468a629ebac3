"""Which iterations of affine loops must stay in order: those that touch one element, if either writes it.

For each pair of accesses and each direction, the question is whether a system of linear inequalities has a
solution in integers. Whatever cannot be ruled out counts as a dependence.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import product

from xdsl.dialects import affine, memref
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap, AffineSymExpr

from mlirnb.analysis.affine_composition import Composer, NotAffine
from mlirnb.analysis.aliasing import ALLOCATIONS
from mlirnb.analysis.effects import effect_of
from mlirnb.analysis.inequalities import (
    CONSTANT,
    LinearForm,
    at_most,
    equal,
    less_than,
    may_hold,
    weighted_sum,
)
from mlirnb.analysis.noalias import Independence, SymbolFinder, independence_of_buffers
from mlirnb.dialects.affine.ops import applied_maps
from mlirnb.ir.affine_expressions import ONE, terms_of
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.locations import describe

ACCESSES = (affine.LoadOp, affine.StoreOp, memref.LoadOp, memref.StoreOp)


def induction_variable(loop: affine.ForOp) -> SSAValue:
    return loop.body.block.args[0]


def _buffer_of(access: Operation) -> SSAValue:
    adaptor = adaptor_of(access)
    (buffer,) = adaptor.get("memref") or adaptor["base"]
    return buffer


def _is_store(access: Operation) -> bool:
    return isinstance(access, affine.StoreOp | memref.StoreOp)


class _Instance:
    """One execution of an access. Values from inside `scope` are its own unknowns, and the others are shared."""

    def __init__(self, access: Operation, scope: Operation, tag: str) -> None:
        self._scope, self._tag, self._composer = scope, tag, Composer()
        if "map" in access.properties:
            self.subscripts = self._forms(*next(applied_maps(access)))
        else:
            self.subscripts = [self._form_of(value) for value in adaptor_of(access)["indices"]]
        self.constraints: list[LinearForm] = []
        holder = access.parent_op()
        while holder is not None:
            if isinstance(holder, affine.ForOp):
                self._add_bounds(holder)
            holder = holder.parent_op()

    def unknown(self, value: SSAValue) -> LinearForm:
        return self._unknown(value, value.owner)

    def _unknown(self, name: Hashable, home: Operation | Block) -> LinearForm:
        tag = self._tag if self._scope.is_ancestor(home) else "shared"
        return {(name, tag): 1}

    def _form_of_term(self, term: AffineExpr) -> LinearForm:
        if isinstance(term, AffineDimExpr):
            return self.unknown(self._composer.dimensions[term.position])
        if isinstance(term, AffineSymExpr):
            return self.unknown(self._composer.symbols[term.position])
        if term == ONE:
            return {CONSTANT: 1}
        return {(term, self._tag): 1}  # A quotient or a remainder could be anything.

    def _linear(self, expression: AffineExpr) -> LinearForm:
        terms = terms_of(expression)
        return weighted_sum(*((factor, self._form_of_term(term)) for term, factor in terms.items()))

    def _forms(self, map_: AffineMap, operands: Sequence[SSAValue]) -> list[LinearForm]:
        return list(map(self._linear, self._composer.applied(map_, operands)))

    def _form_of(self, value: SSAValue) -> LinearForm:
        try:
            return self._linear(self._composer.expressions(value)[0])
        except NotAffine:
            return self.unknown(value)

    def _add_bounds(self, loop: affine.ForOp) -> None:
        iv, step = self.unknown(induction_variable(loop)), loop.step.value.data
        lowers, uppers = (self._forms(map_, operands) for map_, operands in applied_maps(loop))
        self.constraints += [at_most(lower, iv) for lower in lowers]
        self.constraints += [less_than(iv, upper) for upper in uppers]
        if len(lowers) == 1 and step > 1:
            steps_taken = self._unknown(loop, loop)
            self.constraints += equal(iv, weighted_sum((1, lowers[0]), (step, steps_taken)))


class Dependences:
    """Those among the iterations of `band`: nested loops, from the outermost.

    A direction has a sign for each loop: whether the earlier access has an induction variable below (`<`), equal to
    (`=`) or above (`>`) the later one's.
    """

    def __init__(
        self, band: Sequence[affine.ForOp], symbols: SymbolFinder, *, others_may_overlap: bool = False
    ) -> None:
        self._band, self._symbols, self._others_may_overlap = band, symbols, others_may_overlap
        self._buffers = {op: _buffer_of(op) for op in band[0].walk() if isinstance(op, ACCESSES)}

    def independence(self, is_broken: Callable[[str], bool]) -> Independence:
        """What it takes to make a rewrite that breaks the dependences of whose direction `is_broken` holds."""
        if obstacle := self._unknown_effect():
            return Independence(obstacle)
        written = dict.fromkeys(buffer for access, buffer in self._buffers.items() if _is_store(access))
        of_buffers = Independence.of_all(map(self._independence_of_buffer, written))
        if not of_buffers.obstacle and (broken := self.first_broken(is_broken)):
            return Independence(broken)
        return of_buffers

    def _unknown_effect(self) -> str | None:
        """What else than loads and stores may tie one iteration to another."""
        for loop in self._band:
            if loop.results:
                iv = name_of(induction_variable(loop))
                return f"the loop over {iv} carries a value from one iteration to the next"
        for op in self._band[0].walk():
            if effect_of(op) in ("reads", "writes") and not isinstance(op, ACCESSES):
                return f"what {describe(op)} touches cannot be analysed"
        return None

    def _independence_of_buffer(self, written: SSAValue) -> Independence:
        """Subscripts are compared only within one buffer, so it must overlap no other."""
        if self._band[0].is_ancestor(written.owner) and not isinstance(written.owner, ALLOCATIONS):
            return Independence(f"the view {name_of(written)} may differ from one iteration to the next")
        others = dict.fromkeys(buffer for buffer in self._buffers.values() if buffer is not written)
        return independence_of_buffers(
            written, others, self._symbols, others_may_overlap=self._others_may_overlap
        )

    def first_broken(self, is_broken: Callable[[str], bool]) -> str | None:
        """Describes the first dependence whose direction `is_broken` holds of."""
        for (source, buffer), (sink, sink_buffer) in product(self._buffers.items(), repeat=2):
            is_private = self._band[-1].is_ancestor(buffer.owner)
            if buffer is not sink_buffer or is_private or not (_is_store(source) or _is_store(sink)):
                continue
            for direction in filter(is_broken, self._directions_between(source, sink)):
                ivs = ", ".join(name_of(induction_variable(loop)) for loop in self._band)
                return (
                    f"{describe(sink)} must stay after {describe(source)} of an earlier iteration, "
                    f"since they touch the same element of {name_of(buffer)}. "
                    f"Over ({ivs}), the direction is ({', '.join(direction)})"
                )
        return None

    def _directions_between(self, source: Operation, sink: Operation) -> Iterator[str]:
        """Those in which the two may touch the same element."""
        first, second = _Instance(source, self._band[0], "first"), _Instance(sink, self._band[0], "second")
        constraints = first.constraints + second.constraints
        for own, other in zip(first.subscripts, second.subscripts):
            constraints += equal(own, other)

        def completions(signs: str, known: list[LinearForm]) -> Iterator[str]:
            if not may_hold(known):
                return
            if len(signs) == len(self._band):
                yield signs
                return
            iv = induction_variable(self._band[len(signs)])
            earlier, later = first.unknown(iv), second.unknown(iv)
            cases = {"<": [less_than(earlier, later)], "=": equal(earlier, later)}
            if "<" in signs:  # An inner loop can go backwards only once an outer one has gone forwards.
                cases[">"] = [less_than(later, earlier)]
            for sign, added in cases.items():
                yield from completions(signs + sign, known + added)

        return completions("", constraints)
