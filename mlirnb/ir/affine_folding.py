"""What MLIR folds and reorders whenever it builds an affine expression. So ours print as it would print them."""

import operator
from collections.abc import Callable
from math import gcd

from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineSymExpr,
)

BinaryKind = AffineBinaryOpKind
Binary, Constant = AffineBinaryOpExpr, AffineConstantExpr
ADD, MUL, MOD, FLOOR = BinaryKind.Add, BinaryKind.Mul, BinaryKind.Mod, BinaryKind.FloorDiv
ON_NUMBERS: dict[BinaryKind, Callable[[int, int], int]] = {
    ADD: operator.add,
    MUL: operator.mul,
    MOD: operator.mod,
    FLOOR: operator.floordiv,
    BinaryKind.CeilDiv: lambda a, b: -(-a // b),
}


def binary(kind: BinaryKind, left: AffineExpr, right: AffineExpr) -> AffineExpr:
    commutes = kind in (ADD, MUL)
    if commutes and _comes_later(left, right):
        left, right = right, left
    number = right.value if isinstance(right, Constant) else None
    if not commutes and (number is None or number <= 0):
        return Binary(kind, left, right)
    if isinstance(left, Constant) and number is not None:
        folded = ON_NUMBERS[kind](left.value, number)
        return Constant(folded) if abs(folded) < 2**63 else Binary(kind, left, right)
    if (kind, number) in ((MUL, 0), (MOD, 1)):
        return Constant(0)
    if number == (0 if kind == ADD else 1):
        return left
    if commutes or number is None:
        simpler = _like_terms(left, right) if kind == ADD else None
        simpler = (
            simpler or _constant_last(kind, left, right) or (_remainder(left, right) if kind == ADD else None)
        )
    else:
        simpler = _quotient(kind, left, number)
    return simpler or Binary(kind, left, right)


def _has_dimensions(expression: AffineExpr) -> bool:
    if isinstance(expression, Binary):
        return _has_dimensions(expression.rhs) or _has_dimensions(expression.lhs)
    return isinstance(expression, AffineDimExpr)


def _comes_later(left: AffineExpr, right: AffineExpr) -> bool:
    """Dimensions come first, then symbols, then constants."""
    if isinstance(left, Constant) or isinstance(right, Constant):
        return not isinstance(right, Constant)
    if type(left) is type(right) and isinstance(left, AffineDimExpr | AffineSymExpr):
        return left.position > right.position  # pyright: ignore
    return _has_dimensions(right) and not _has_dimensions(left)


def _split(kind: BinaryKind, expression: AffineExpr) -> tuple[AffineExpr, int] | None:
    """The `x` and the 2 of `x + 2`, `x * 2` or the like."""
    if isinstance(expression, Binary) and expression.kind == kind and isinstance(expression.rhs, Constant):
        return expression.lhs, expression.rhs.value
    return None


def _constant_last(kind: BinaryKind, left: AffineExpr, right: AffineExpr) -> AffineExpr | None:
    """`(x + 2) + 3` is `x + 5`, and `(x + 2) + y` is `(x + y) + 2`. Products are alike."""
    if (split := _split(kind, left)) is None:
        return None
    inner, number = split
    if not isinstance(right, Constant):
        return binary(kind, binary(kind, inner, right), Constant(number))
    both = ON_NUMBERS[kind](number, right.value)
    return binary(kind, inner, Constant(both)) if abs(both) < 2**63 else None


def _like_terms(left: AffineExpr, right: AffineExpr) -> AffineExpr | None:
    """`x * 2 + x` is `x * 3`."""
    (first, times), (second, more) = _split(MUL, left) or (left, 1), _split(MUL, right) or (right, 1)
    return (
        binary(MUL, first, Constant(times + more)) if first == second and abs(times + more) < 2**63 else None
    )


def _remainder(left: AffineExpr, right: AffineExpr) -> AffineExpr | None:
    """`x - (x floordiv 4) * 4` is `x mod 4`, also where `x` ends a sum."""
    quotient, factor = _split(MUL, right) or (right, 1)
    if factor == 1 or not isinstance(quotient, Binary) or quotient.kind != FLOOR:
        return None
    if factor < 0 and _split(FLOOR, quotient) == (left, -factor):
        return binary(MOD, left, Constant(-factor))
    if isinstance(left, Binary) and left.kind == ADD:
        last = binary(ADD, left.rhs, right)
        return None if last == Binary(ADD, left.rhs, right) else binary(ADD, left.lhs, last)
    return None


def _known_divisor(expression: AffineExpr) -> int:
    if not isinstance(expression, Binary):
        return abs(expression.value) if isinstance(expression, Constant) else 1
    left, right = _known_divisor(expression.lhs), _known_divisor(expression.rhs)
    if expression.kind in (ADD, MOD):
        return gcd(left, right)
    if expression.kind == MUL:
        return left * right
    return left // right if isinstance(expression.rhs, Constant) and right and left % right == 0 else 1


def _quotient(kind: BinaryKind, left: AffineExpr, divisor: int) -> AffineExpr | None:
    """Or remainder, where a part of `left` is a multiple of the divisor."""
    by = Constant(divisor)
    if kind == MOD and _known_divisor(left) % divisor == 0:
        return Constant(0)
    if (split := _split(MOD if kind == MOD else MUL, left)) and split[1] % divisor == 0:
        if kind != MOD:
            return binary(MUL, split[0], Constant(split[1] // divisor))
        return binary(MOD, split[0], by) if split[1] > 0 else None
    if not isinstance(left, Binary) or left.kind != ADD or kind not in (MOD, FLOOR):
        return None
    rest = [term for term in (left.lhs, left.rhs) if _known_divisor(term) % divisor]
    if len(rest) == 2:
        return None
    return (
        binary(MOD, rest[0], by)
        if kind == MOD
        else binary(ADD, binary(FLOOR, left.lhs, by), binary(FLOOR, left.rhs, by))
    )
