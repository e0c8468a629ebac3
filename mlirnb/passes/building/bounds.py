"""How large an offset or a size can get, from the loops and the `affine.min` ops that it is made of."""

from math import inf

from xdsl.dialects import affine
from xdsl.ir import Operation
from xdsl.ir.affine import AffineExpr

from mlirnb.dialects.common.control_flow import loop_of
from mlirnb.ir.affine_expressions import ONE, Binary, BinaryKind, Constant, from_terms, simplify, terms_of
from mlirnb.passes.building.indices import IndexBuilder


def at_most(b: IndexBuilder, expression: AffineExpr) -> float:
    """A number that it never exceeds, or infinity. Each term in turn gives way to a bound of its own."""
    terms = terms_of(expression)
    term = next((term for term in sorted(terms, key=lambda term: _rank(b, term)) if term != ONE), None)
    if term is None:
        return terms.get(ONE, 0)
    factor = terms.pop(term)
    rest = from_terms(terms)
    if isinstance(term, Binary) and term.kind == BinaryKind.FloorDiv and isinstance(term.rhs, Constant):
        whole, left_over = divmod(factor, term.rhs.value)
        if not left_over:  # (x floordiv n) * n lies between x - (n - 1) and x.
            return at_most(b, rest + (term.lhs if factor > 0 else term.lhs - (term.rhs.value - 1)) * whole)
    bounds = _upper_bounds(b, term) if factor > 0 else _lower_bounds(b, term)
    return min((at_most(b, rest + bound * factor) for bound in bounds), default=inf)


def _rank(b: IndexBuilder, term: AffineExpr) -> int:
    """What is made of other values goes before those, which may then cancel."""
    value = b.value_behind(term)
    if (
        value is not None
        and isinstance(value.owner, Operation)
        and value.owner.name in ("affine.min", "affine.max")
    ):
        return 0
    return 1 if loop_of(value) else 2 if isinstance(term, Binary) else 3


def _upper_bounds(b: IndexBuilder, term: AffineExpr) -> list[AffineExpr]:
    value = b.value_behind(term)
    if isinstance(term, Binary) and term.kind == BinaryKind.Mod and isinstance(term.rhs, Constant):
        return [Constant(term.rhs.value - 1)]
    if loop := loop_of(value):
        start, stop, step = map(b.expression, (loop.lb, loop.ub, loop.step))
        span = simplify(stop - start)
        if isinstance(span, Constant) and isinstance(step, Constant) and step.value > 0:
            return [start + (span.value - 1) // step.value * step.value]
        return [stop - 1]
    if value is not None and isinstance(value.owner, affine.MinOp):
        return b.results_of(value.owner) or []
    if value is not None and isinstance(value.owner, Operation) and value.owner.name == "affine.max":
        most = max((at_most(b, candidate) for candidate in b.results_of(value.owner) or []), default=inf)
        return [] if most == inf else [Constant(int(most))]
    return []


def _lower_bounds(b: IndexBuilder, term: AffineExpr) -> list[AffineExpr]:
    loop = loop_of(b.value_behind(term))
    return [b.expression(loop.lb)] if loop else []
