"""A rewrite that is wrong for one input, which no search finds and a solver does."""

from xdsl.dialects import arith
from xdsl.dialects.builtin import i32, i64

import mlirnb

PRIME = 998_244_353
NEEDLE = 4 * PRIME - 1 - 2**32
"""As a signed i32."""
QUOTIENT = f"""func.func @main(%x: i32) -> i32 {{
  %d = arith.constant {PRIME} : i32
  %q = arith.divui %x, %d : i32
  return %q : i32
}}"""


def dividing_by(formula):
    """`formula` takes the dividend as an unsigned i64 term, and the divisor as a number."""

    @mlirnb.pattern
    def divide(op: arith.DivUIOp, rewriter):
        d, b = int(mlirnb.match_constant(op.rhs)), mlirnb.Builder(rewriter)
        x = b.term(op.lhs).to(i32, unsigned=True).to(i64, unsigned=True)
        b.replace_op(op, formula(x, d).to(i32))

    return divide


rounding_up = dividing_by(lambda x, d: x * (2**61 // d + 1) >> 61)
