"""`triangular_solve` and `cholesky`. Both find a row at a time from the rows before it, for a whole batch at once."""

from collections.abc import Callable
from math import nan

from xdsl.dialects import math
from xdsl.dialects.builtin import BoolAttr, f32
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.dialects import stablehlo
from mlirnb.dialects.linalg import PARALLEL, REDUCTION
from mlirnb.dialects.linalg.structured import projection
from mlirnb.dialects.stablehlo.attributes import CHOICES
from mlirnb.ir.types import bit_width, element_of, rank_of
from mlirnb.passes.building import Size, Term
from mlirnb.passes.stablehlo.lowering import Lowering
from mlirnb.rewrite import NoMatch, Rewriter, pattern

Span = tuple[Size, Size]
"""The first of some rows or columns, and their number."""


class Matrices(Lowering):
    """Works on the last two dimensions of tensors. Any others are a batch."""

    def __init__(self, op: Operation, rewriter: Rewriter) -> None:
        super().__init__(op, rewriter)
        self.rank = rank_of(op.operands[0])

    def transposed(self, x: SSAValue) -> SSAValue:
        return self.transpose(x, [*range(self.rank - 2), self.rank - 1, self.rank - 2])

    def block(self, x: SSAValue, rows: Span, columns: Span) -> SSAValue:
        batch = [(0, self.size(x, d)) for d in range(self.rank - 2)]
        return self.slice(x, *zip(*batch, rows, columns))

    def with_block(self, x: SSAValue, block: SSAValue, row: Size, column: Size) -> SSAValue:
        return self.insert_slice(block, x, [0] * (self.rank - 2) + [row, column])

    def each(
        self, subscripts: str, inputs: list[SSAValue], output: SSAValue, body: Callable[..., Term]
    ) -> SSAValue:
        """A `linalg.generic`, for each matrix of the batch."""
        batch = "".join(f"b{d}, " for d in range(self.rank - 2))
        return self.generic(subscripts.replace("(", f"({batch}"), inputs, output, body)

    def less_product(self, total: SSAValue, left: SSAValue, right: SSAValue) -> SSAValue:
        """total - left @ right. The innermost loop runs along the rows, as they lie in memory."""
        *batch, i, k, j = range(self.rank + 1)
        maps = [projection(self.rank + 1, [*batch, *loops]) for loops in ((i, k), (k, j), (i, j))]
        iterators = [PARALLEL] * (self.rank - 1) + [REDUCTION, PARALLEL]
        return self.generic_with_maps([left, right], [total], maps, iterators, lambda x, y, z: z - x * y)[0]

    def again(self, *operands: SSAValue, **changed: Attribute) -> SSAValue:
        """The same op, on other operands or with other properties. Its result is like its last operand."""
        return self.emit(
            type(self.op), *operands, result=operands[-1].type, **self.op.properties | changed
        ).value


def _is_transposed(op: stablehlo.TriangularSolveOp) -> bool:
    """For real numbers, the adjoint is the transpose."""
    return op.setting("transpose_a") != "NO_TRANSPOSE"


def _transposition(transposed: bool) -> Attribute:
    return CHOICES["transpose"]("TRANSPOSE" if transposed else "NO_TRANSPOSE")


@pattern(on=["stablehlo.triangular_solve", "stablehlo.cholesky"])
def matrices_to_f32(op: Operation, rewriter: Rewriter) -> None:
    """Each row inherits the errors of those before it, which is too much for narrow floats. So compute in f32."""
    b, narrow = Matrices(op, rewriter), element_of(op.results[0])
    if bit_width(narrow) >= 32:
        raise NoMatch(f"{narrow} is wide enough")
    wide = b.again(*(b.elementwise(lambda x: x.to(f32), operand) for operand in op.operands))
    b.finish(b.elementwise(lambda x: x.to(narrow), wide))


@pattern
def solve_from_left(op: stablehlo.TriangularSolveOp, rewriter: Rewriter) -> None:
    """X A = B is the same as Aᵀ Xᵀ = Bᵀ."""
    if op.setting("left_side"):
        raise NoMatch("A is on the left already")
    b, other = Matrices(op, rewriter), _transposition(not _is_transposed(op))
    x = b.again(op.a, b.transposed(op.b), left_side=BoolAttr.from_bool(True), transpose_a=other)
    b.finish(b.transposed(x))


@pattern
def transpose_before_solve(op: stablehlo.TriangularSolveOp, rewriter: Rewriter) -> None:
    """Transposing A is an op of its own, which turns a lower triangle into an upper one."""
    if not _is_transposed(op):
        raise NoMatch("A is not transposed")
    b, lower = Matrices(op, rewriter), BoolAttr.from_bool(not op.setting("lower"))
    b.finish(b.again(b.transposed(op.a), op.b, lower=lower, transpose_a=_transposition(False)))


@pattern
def solve_by_substitution(op: stablehlo.TriangularSolveOp, rewriter: Rewriter) -> None:
    """X[i] = (B[i] - Σ A[i, k] X[k]) / A[i, i], over the rows k that are solved. X takes the place of B.

    A lower triangle is solved from the top, and an upper one from the bottom.
    """
    if _is_transposed(op) or not op.setting("left_side"):
        raise NoMatch("it is not yet of the form A X = B")
    b = Matrices(op, rewriter)
    *_, n, width = b.sizes(op.b)

    def solve_row(done: Term, x: SSAValue) -> list[SSAValue]:
        i, solved = (done, (0, done)) if op.setting("lower") else (n - 1 - done, (n - done, done))
        factors, rows = b.block(op.a, (i, 1), solved), b.block(x, solved, (0, width))
        row = b.less_product(b.block(x, (i, 1), (0, width)), factors, rows)
        if not op.setting("unit_diagonal"):
            row = b.each("(i, i) -> (i, j)", [b.block(op.a, (i, 1), (i, 1))], row, lambda a, y: y / a)
        return [b.with_block(x, row, i, 0)]

    b.finish(*b.for_loop(0, n, 1, solve_row, [op.b], "done"))


@pattern
def cholesky_of_upper(op: stablehlo.CholeskyOp, rewriter: Rewriter) -> None:
    """A = L Lᵀ is Uᵀ U with U = Lᵀ. U is found row by row, which is how it lies in memory."""
    if not op.setting("lower"):
        raise NoMatch("it asks for the upper triangle already")
    b = Matrices(op, rewriter)
    b.finish(b.transposed(b.again(b.transposed(op.a), lower=BoolAttr.from_bool(False))))


@pattern
def cholesky_by_rows(op: stablehlo.CholeskyOp, rewriter: Rewriter) -> None:
    """With r[j] = A[i, j] - Σ U[k, i] U[k, j] over the rows k above, U[i, j] = r[j] / sqrt(r[i]).

    Unless A is positive definite, some r[i] is not positive. Its NaN reaches the last row, and from there all of U.
    """
    if op.setting("lower"):
        raise NoMatch("it asks for the lower triangle")
    b = Matrices(op, rewriter)
    n = b.size(op.a, b.rank - 1)

    def scaled(r: Term, pivot: Term, _: Term) -> Term:
        return r / (pivot > 0).select(pivot.apply(math.SqrtOp), nan)

    def factor_row(i: Term, u: SSAValue) -> list[SSAValue]:
        # The minimum changes nothing, but tells compiled code how much room a row can need.
        above, right = (0, i), (i, (n - i).minimum(n))
        factors, rows = b.transposed(b.block(u, above, (i, 1))), b.block(u, above, right)
        r = b.less_product(b.block(u, (i, 1), right), factors, rows)
        row = b.each(
            "(i, j), (i, i) -> (i, j)", [r, b.block(r, (0, 1), (0, 1))], b.block(u, (i, 1), right), scaled
        )
        return [b.with_block(u, row, i, i)]

    def cleaned(u: Term) -> Term:
        *batch, i, j = map(b.position, range(b.rank))
        return b.extract(factor, *batch, last, last).is_nan().select(nan, (i <= j).select(u, 0))

    [factor], last = b.for_loop(0, n, 1, factor_row, [op.a]), n - 1
    b.finish(b.elementwise(cleaned, factor))


PATTERNS = [
    matrices_to_f32,
    solve_from_left,
    transpose_before_solve,
    solve_by_substitution,
    cholesky_of_upper,
    cholesky_by_rows,
]
