"""The identities of arith. `identities.py` explains how they are written."""

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr, i64
from xdsl.ir import Operation

from mlirnb.dialects.arith import COMBINING_OPS, predicate_of
from mlirnb.ir.elements import constant_of
from mlirnb.ir.labels import name_of
from mlirnb.passes.canonical.identities import PREDICATES, identities
from mlirnb.rewrite import NoMatch, Rewriter, pattern

MIRRORED = str.maketrans("lg", "gl")
"""Of a predicate: `a slt b` is `b sgt a`."""


@pattern(on=[*COMBINING_OPS, "arith.cmpi"])
def move_constant_right(op: Operation, rewriter: Rewriter) -> None:
    """With the constant always on the right, other patterns and `cse` have one form to look for."""
    left, right = op.operands
    if constant_of(left) is None or constant_of(right) is not None:
        raise NoMatch(f"{name_of(left)} is not its only constant operand")
    op.operands = [right, left]
    if isinstance(op, arith.CmpiOp):
        op.predicate = IntegerAttr(PREDICATES.index(predicate_of(op).translate(MIRRORED)), i64)
    rewriter.notify_op_modified(op)


# fmt: off
@identities(
    "addi(x, 0) -> x", "subi(x, 0) -> x", "muli(x, 1) -> x",
    "divsi(x, 1) -> x", "divui(x, 1) -> x", "ceildivsi(x, 1) -> x", "ceildivui(x, 1) -> x", "floordivsi(x, 1) -> x",
    "andi(x, -1) -> x", "ori(x, 0) -> x", "xori(x, 0) -> x",
    "shli(x, 0) -> x", "shrsi(x, 0) -> x", "shrui(x, 0) -> x",
    "maxsi(x, MIN) -> x", "minsi(x, MAX) -> x", "maxui(x, 0) -> x", "minui(x, -1) -> x",
    "addf(x, -0.0) -> x", "addf(x, 0.0) -> x if nsz", "subf(x, 0.0) -> x", "subf(x, -0.0) -> x if nsz",
    "mulf(x, 1.0) -> x", "divf(x, 1.0) -> x", "maximumf(x, -INF) -> x", "minimumf(x, INF) -> x",
)
def drop_neutral_operand() -> None:
    """`x + 0` and `x * 1` are `x`. For floats the neutral zero is `-0.0`, since `-0.0 + 0.0` is `0.0`."""


@identities(
    "muli(x, 0) -> 0", "remsi(x, 1) -> 0", "remui(x, 1) -> 0", "andi(x, 0) -> 0", "ori(x, -1) -> -1",
    "maxsi(x, MAX) -> MAX", "minsi(x, MIN) -> MIN", "maxui(x, -1) -> -1", "minui(x, 0) -> 0",
    "mulf(x, 0.0) -> 0.0 if nnan nsz", "mulf(x, -0.0) -> -0.0 if nnan nsz",
)
def fold_absorbing_operand() -> None:
    """`x * 0` is 0, whatever `x` is. That does not hold for a float, which may be negative, infinite or NaN."""


@identities(
    "subi(x, x) -> 0", "xori(x, x) -> 0", "andi(x, x) -> x", "ori(x, x) -> x",
    "maxsi(x, x) -> x", "minsi(x, x) -> x", "maxui(x, x) -> x", "minui(x, x) -> x",
    "eq(x, x) -> 1", "sle(x, x) -> 1", "sge(x, x) -> 1", "ule(x, x) -> 1", "uge(x, x) -> 1",
    "ne(x, x) -> 0", "slt(x, x) -> 0", "sgt(x, x) -> 0", "ult(x, x) -> 0", "ugt(x, x) -> 0",
    "subf(x, x) -> 0.0 if nnan",
    "maximumf(x, x) -> x", "minimumf(x, x) -> x", "maxnumf(x, x) -> x", "minnumf(x, x) -> x",
)
def fold_equal_operands() -> None:
    """`x - x` and `x ^ x` are 0, and `x <= x` is true. For a float, `x - x` is NaN if `x` is infinite or NaN."""


@identities(
    "addi(subi(x, y), y) -> x", "subi(addi(x, y), y) -> x", "subi(x, subi(x, y)) -> y",
    "subi(subi(x, y), x) -> subi(0, y)", "addi(x, muli(y, -1)) -> subi(x, y)",
    "xori(xori(x, y), y) -> x", "andi(andi(x, y), y) -> andi(x, y)",
    "andi(x, xori(x, -1)) -> 0", "ori(x, xori(x, -1)) -> -1",
    "negf(negf(x)) -> x", "mulf(negf(x), negf(y)) -> mulf(x, y)", "divf(negf(x), negf(y)) -> divf(x, y)",
)
def cancel_inverse() -> None:
    """One op undoes another: `(x + y) - y` is `x`, even where the sum wraps around."""


@identities(
    "addi(addi(x, A), B) -> addi(x, A + B)",
    "addi(subi(x, A), B) -> addi(x, B - A)",
    "addi(subi(A, x), B) -> subi(A + B, x)",
    "subi(addi(x, A), B) -> addi(x, A - B)",
    "subi(subi(x, A), B) -> subi(x, A + B)",
    "subi(subi(A, x), B) -> subi(A - B, x)",
    "subi(B, addi(x, A)) -> subi(B - A, x)",
    "subi(B, subi(x, A)) -> subi(A + B, x)",
    "subi(B, subi(A, x)) -> addi(x, B - A)",
    "muli(muli(x, A), B) -> muli(x, A * B)",
)
def combine_constants() -> None:
    """`(x + 1) + 1` is `x + 2`. `nsw` or `nuw` stays only if both ops have it, and the new constant does not overflow.
    Floats are left alone, since each op rounds."""


@identities(
    "xori(eq(x, y), 1) -> ne(x, y)", "xori(ne(x, y), 1) -> eq(x, y)",
    "xori(slt(x, y), 1) -> sge(x, y)", "xori(sge(x, y), 1) -> slt(x, y)",
    "xori(sgt(x, y), 1) -> sle(x, y)", "xori(sle(x, y), 1) -> sgt(x, y)",
    "xori(ult(x, y), 1) -> uge(x, y)", "xori(uge(x, y), 1) -> ult(x, y)",
    "xori(ugt(x, y), 1) -> ule(x, y)", "xori(ule(x, y), 1) -> ugt(x, y)",
    "eq(x, 1) -> x", "ne(x, 0) -> x", "ne(extui(x), 0) -> x", "ne(extsi(x), 0) -> x",
    "eq(extsi(x), extsi(y)) -> eq(x, y) if alike", "ne(extsi(x), extsi(y)) -> ne(x, y) if alike",
    "eq(extui(x), extui(y)) -> eq(x, y) if alike", "ne(extui(x), extui(y)) -> ne(x, y) if alike",
)
def simplify_comparison() -> None:
    """`not (x < y)` is `x >= y`. An i1 that is compared with true is itself, and equality needs no wider type."""


@identities(
    "select(1, x, y) -> x", "select(0, x, y) -> y", "select(c, x, x) -> x",
    "select(c, 1, 0) -> c", "select(c, 1, 0) -> extui(c) if sized", "select(c, 0, 1) -> xori(c, 1) if boolean",
    "select(eq(x, y), x, y) -> y", "select(eq(x, y), y, x) -> x",
    "select(ne(x, y), x, y) -> x", "select(ne(x, y), y, x) -> y",
    "select(xori(c, 1), x, y) -> select(c, y, x)",
    "select(c, select(c, x, y), z) -> select(c, x, z)", "select(c, x, select(c, y, z)) -> select(c, x, z)",
)
def simplify_select() -> None:
    """The condition is known, makes no difference, or is itself the result."""


@identities(
    "extsi(extsi(x)) -> extsi(x)", "extui(extui(x)) -> extui(x)", "extsi(extui(x)) -> extui(x)",
    "trunci(trunci(x)) -> trunci(x)",
    "trunci(extsi(x)) -> x", "trunci(extsi(x)) -> extsi(x) if widens", "trunci(extsi(x)) -> trunci(x) if narrows",
    "trunci(extui(x)) -> x", "trunci(extui(x)) -> extui(x) if widens", "trunci(extui(x)) -> trunci(x) if narrows",
    "index_cast(index_cast(x)) -> x if lossless", "index_castui(index_castui(x)) -> x if lossless",
    "index_cast(extsi(x)) -> index_cast(x)", "index_castui(extui(x)) -> index_castui(x)",
    "bitcast(x) -> x", "bitcast(bitcast(x)) -> bitcast(x)", "truncf(extf(x)) -> x",
)
def merge_arith_casts() -> None:
    """Two casts in a row are one, or none, unless the first loses bits that the second would need."""
# fmt: on


PATTERNS = [
    drop_neutral_operand,
    fold_absorbing_operand,
    fold_equal_operands,
    cancel_inverse,
    combine_constants,
    simplify_comparison,
    simplify_select,
    merge_arith_casts,
    move_constant_right,
]
