"""Affine expressions, maps and sets as text."""

from collections.abc import Callable, Sequence
from itertools import count

from xdsl.ir.affine import (
    AffineConstraintExpr,
    AffineConstraintKind,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSet,
    AffineSymExpr,
)
from xdsl.parser import AttrParser

from mlirnb.ir.affine_expressions import Binary, BinaryKind, Constant, binary, is_semi_affine, negated
from mlirnb.ir.amendments import consume, peek

PRODUCTS = {kind.get_token(): kind for kind in BinaryKind if kind != BinaryKind.Add}
MOST_OPERATORS = 200
"""In one expression. They nest, and everything that handles them is recursive."""


def read_expression(parser: AttrParser, read_name: Callable[[], AffineExpr]) -> AffineExpr:
    start, operators = parser.pos, count()

    def factor() -> AffineExpr:
        if next(operators) > MOST_OPERATORS:
            parser.raise_error(f"an affine expression may have at most {MOST_OPERATORS} operators", start)
        if parser.parse_optional_punctuation("-"):
            return negated(factor())
        if parser.parse_optional_punctuation("("):
            inner = total()
            parser.parse_punctuation(")")
            return inner
        if (number := parser.parse_optional_integer(False, False)) is None:
            return read_name()
        if number >= 2**63:
            parser.raise_error("this constant is too large for an index", start)
        return Constant(number)

    def product() -> AffineExpr:
        result = factor()
        while (kind := PRODUCTS.get(peek(parser).text)) is not None:
            consume(parser)
            result = binary(kind, result, factor())
        return result

    def total() -> AffineExpr:
        result = product()
        while sign := parser.parse_optional_punctuation("+") or parser.parse_optional_punctuation("-"):
            result = binary(BinaryKind.Add, result, product() if sign == "+" else negated(product()))
        return result

    expression = total()
    if not is_semi_affine(expression):
        parser.raise_error("this is not affine: it multiplies two dimensions, or divides by one", start)
    return expression


def _read_space(parser: AttrParser) -> tuple[int, int, Callable[[], AffineExpr]]:
    """`(i, j)[n]`. Gives how many there are of each, and a reader of expressions in them."""
    start = parser.pos
    dimensions = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_identifier)
    symbols = (
        parser.parse_optional_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_identifier) or []
    )
    known: dict[str, AffineExpr] = {name: AffineDimExpr(i) for i, name in enumerate(dimensions)}
    known |= {name: AffineSymExpr(i) for i, name in enumerate(symbols)}
    if len(known) != len(dimensions) + len(symbols):
        parser.raise_error("each dimension and symbol needs a name of its own", start)

    def read_name() -> AffineExpr:
        if peek(parser).text not in known:
            parser.raise_error(f"expected a number{''.join(f' or {name}' for name in known)}")
        return known[parser.parse_identifier()]

    return len(dimensions), len(symbols), lambda: read_expression(parser, read_name)


def read_map(parser: AttrParser) -> AffineMap:
    dimensions, symbols, read = _read_space(parser)
    parser.parse_punctuation("->")
    return AffineMap(
        dimensions, symbols, tuple(parser.parse_comma_separated_list(parser.Delimiter.PAREN, read))
    )


def read_set(parser: AttrParser) -> AffineSet:
    dimensions, symbols, read = _read_space(parser)

    def constraint() -> AffineConstraintExpr:
        left, position = read(), parser.pos
        relation = consume(parser).text + consume(parser).text
        if relation not in (">=", "<=", "=="):
            parser.raise_error("expected >=, <= or ==", position)
        larger, smaller = (read(), left) if relation == "<=" else (left, read())
        kind = AffineConstraintKind.eq if relation == "==" else AffineConstraintKind.ge
        return AffineConstraintExpr(
            kind, binary(BinaryKind.Add, larger, negated(smaller)), Constant(0), canonicalize=False
        )

    parser.parse_punctuation(":")
    return AffineSet(
        dimensions, symbols, tuple(parser.parse_comma_separated_list(parser.Delimiter.PAREN, constraint))
    )


def _subtrahend(term: AffineExpr) -> AffineExpr | None:
    """`x`, if the term is best written as `- x`."""
    factor = term.rhs if isinstance(term, Binary) and term.kind == BinaryKind.Mul else term
    return negated(term) if isinstance(factor, Constant) and factor.value < 0 else None


def show(expression: AffineExpr, name: Callable[[AffineExpr], str] = str) -> str:
    """`name` spells a dimension or a symbol."""

    def operand(inner: AffineExpr, bare: Sequence[BinaryKind] = ()) -> str:
        text = show(inner, name)
        return f"({text})" if isinstance(inner, Binary) and inner.kind not in bare else text

    if not isinstance(expression, Binary):
        return str(expression) if isinstance(expression, Constant) else name(expression)
    left, right = expression.lhs, expression.rhs
    if expression.kind == BinaryKind.Add:
        products = list(PRODUCTS.values())
        if subtracted := _subtrahend(right):
            return f"{show(left, name)} - {operand(subtracted, products)}"
        return f"{show(left, name)} + {show(right, name)}"
    if expression.kind == BinaryKind.Mul and right == Constant(-1):
        return f"-{operand(left)}"
    return f"{operand(left)} {expression.kind.get_token()} {operand(right)}"


def _space(dimensions: int, symbols: int) -> str:
    listed = f"({', '.join(f'd{i}' for i in range(dimensions))})"
    return f"{listed}[{', '.join(f's{i}' for i in range(symbols))}]" if symbols else listed


def show_map(map_: AffineMap) -> str:
    return f"{_space(map_.num_dims, map_.num_symbols)} -> ({', '.join(map(show, map_.results))})"


def show_set(set_: AffineSet) -> str:
    constraints = (f"{show(c.lhs)} {c.kind.value} {show(c.rhs)}" for c in set_.constraints)
    return f"{_space(set_.num_dims, set_.num_symbols)} : ({', '.join(constraints)})"
