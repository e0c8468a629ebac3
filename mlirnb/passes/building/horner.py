"""Polynomials by Horner's rule. Coefficients start with the constant term."""

from collections.abc import Sequence

from xdsl.dialects import math

from mlirnb.passes.building.builder import Builder
from mlirnb.passes.building.term import Term


class PolynomialBuilder(Builder):
    has_fma = False


def multiply_add(a: Term, b: Term | float, c: Term | float) -> Term:
    is_fused = isinstance(a.builder, PolynomialBuilder) and a.builder.has_fma
    return a.apply(math.FmaOp, a, a.like(b), a.like(c)) if is_fused else a * b + c


def horner(x: Term, coefficients: Sequence[float]) -> Term:
    *lower, highest = coefficients
    total = x.like(highest)
    for coefficient in reversed(lower):
        total = multiply_add(total, x, coefficient)
    return total
