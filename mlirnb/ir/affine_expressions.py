"""Building, composing and simplifying affine expressions. Unlike xDSL's operators, these allow semi-affine ones."""

from collections.abc import Sequence
from functools import reduce

from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSet,
    AffineSymExpr,
)

from mlirnb.ir.affine_folding import ON_NUMBERS, Binary, BinaryKind, Constant, binary

__all__ = ["ON_NUMBERS", "Binary", "BinaryKind", "Constant", "binary"]

Terms = dict[AffineExpr, int]
"""A sum, as each term's factor. The constant is the factor of `ONE`."""
ONE = Constant(1)


def negated(expression: AffineExpr) -> AffineExpr:
    return binary(BinaryKind.Mul, expression, Constant(-1))


def substitute(
    expression: AffineExpr, dimensions: Sequence[AffineExpr], symbols: Sequence[AffineExpr] = ()
) -> AffineExpr:
    match expression:
        case AffineDimExpr(position):
            return dimensions[position]
        case AffineSymExpr(position):
            return symbols[position]
        case AffineBinaryOpExpr(kind, left, right):
            return binary(kind, substitute(left, dimensions, symbols), substitute(right, dimensions, symbols))
    return expression


def is_semi_affine(expression: AffineExpr) -> bool:
    """Whether MLIR allows it: of two factors one has no dimensions, and no divisor has any."""
    return all(
        part.kind == BinaryKind.Add
        or not part.rhs.used_dims()
        or (part.kind == BinaryKind.Mul and not part.lhs.used_dims())
        for part in expression.dfs()
        if isinstance(part, Binary)
    )


def terms_of(expression: AffineExpr) -> Terms:
    """Multiplies out, and collects like terms."""
    if isinstance(expression, Constant):
        return {ONE: expression.value} if expression.value else {}
    if not isinstance(expression, Binary):
        return {expression: 1}
    kind, left, right = expression.kind, terms_of(expression.lhs), terms_of(expression.rhs)
    if kind == BinaryKind.Add:
        return {term: total for term in left | right if (total := left.get(term, 0) + right.get(term, 0))}
    if kind == BinaryKind.Mul and left.keys() <= {ONE}:
        left, right = right, left
    number = right.get(ONE, 0) if right.keys() <= {ONE} else None
    if kind == BinaryKind.Mul and number is not None:
        return {term: factor * number for term, factor in left.items() if number}
    if number is None or number <= 0:
        return {Binary(kind, from_terms(left), from_terms(right)): 1}
    return _divided(kind, left, number)


def _divided(kind: BinaryKind, terms: Terms, divisor: int) -> Terms:
    """Multiples of the divisor come out of a quotient, and vanish from a remainder."""
    whole = {term: factor // divisor for term, factor in terms.items() if factor % divisor == 0}
    rest = binary(
        kind, from_terms({t: factor for t, factor in terms.items() if t not in whole}), Constant(divisor)
    )
    kept = {} if kind == BinaryKind.Mod else whole
    term, factor = (ONE, rest.value) if isinstance(rest, Constant) else (rest, 1)
    return {t: f for t, f in (kept | {term: kept.get(term, 0) + factor}).items() if f}


def _place(term: AffineExpr) -> tuple[int, int]:
    if isinstance(term, AffineDimExpr):
        return 0, term.position
    if isinstance(term, AffineSymExpr):
        return 1, term.position
    return (3, 0) if term == ONE else (2, 0)


def from_terms(terms: Terms) -> AffineExpr:
    """In MLIR's order: dimensions, symbols, the rest, and the constant."""
    products = (binary(BinaryKind.Mul, term, Constant(terms[term])) for term in sorted(terms, key=_place))
    return reduce(lambda total, term: binary(BinaryKind.Add, total, term), products, Constant(0))


def simplify(expression: AffineExpr) -> AffineExpr:
    return from_terms(terms_of(expression))


def expressions_of(map_or_set: AffineMap | AffineSet) -> Sequence[AffineExpr]:
    if isinstance(map_or_set, AffineMap):
        return map_or_set.results
    return [side for constraint in map_or_set.constraints for side in (constraint.lhs, constraint.rhs)]
