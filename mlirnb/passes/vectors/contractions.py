"""From `vector.contract` to multiply-adds on rows."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects import arith, vector
from xdsl.dialects.builtin import i16, i32
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.indexing_maps import loops_in
from mlirnb.dialects.vector.rules import combining_kind
from mlirnb.ir.declaring import DECLARATIONS, adaptor_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import element_of, is_float, is_vector, rank_of, shape_of
from mlirnb.passes.vectors.building import Position, VectorBuilder, contraction, is_masked
from mlirnb.passes.vectors.unrolling import MOST_ROWS, replace_by_rows, rows_of
from mlirnb.rewrite import NoMatch, Rewriter, pattern

MOST_PRODUCTS = 8 * MOST_ROWS


def _require_plain_sum(op: Operation) -> None:
    if combining_kind(op) != "add" or is_masked(op):
        raise NoMatch("it is masked, or combines its products otherwise than by adding")
    if not rank_of(op.results[0]):
        raise NoMatch("it gives a single number, and no rows")


def _loops(op: Any) -> tuple[list[int], list[int], list[int], dict[int, int]]:
    """Those of each operand, and the size of each that is summed over."""
    left, right, kept = (loops_in(entry.data) for entry in op.indexing_maps)
    sizes = dict(zip(left + right, shape_of(op.lhs) + shape_of(op.rhs)))
    return left, right, kept, {loop: sizes[loop] for loop in sorted(sizes) if loop not in kept}


def _multiply_add(b: VectorBuilder, x: SSAValue, y: SSAValue, total: SSAValue, fused: bool) -> SSAValue:
    if fused and is_float(total):
        return b.insert(vector.FMAOp(x, y, total)).res
    return (b.term(total) + b.term(x) * y).value


@pattern
def fuse_multiply_add(op: arith.AddfOp, rewriter: Rewriter) -> None:
    """A product that is only added to something becomes one `vector.fma`: a single instruction, which rounds once."""
    for term, total in (op.operands[::-1], op.operands):
        if is_vector(term) and isinstance(product := term.owner, arith.MulfOp) and term.has_one_use():
            rewriter.absorb(product)
            rewriter.replace(op, vector.FMAOp(product.lhs, product.rhs, total))
            return rewriter.erase(product)
    raise NoMatch("neither operand is a product of vectors that nothing else uses")


@pattern(on=["vector.contract"])
def contract_to_fmas(op: Any, rewriter: Rewriter, *, fused: bool = True) -> None:
    """For each term of the sum and each row of the result, one multiply-add on a whole row.

    A factor that is the same along the row is one number, broadcast. In a matmul, each row that is loaded then serves
    every row of the result.
    """
    _require_plain_sum(op)
    b, (left, right, kept, summed), rows = VectorBuilder(rewriter), _loops(op), rows_of(op.result)
    if len(rows) * prod(summed.values()) > MOST_PRODUCTS:
        raise NoMatch(f"it would take more than {MOST_PRODUCTS} multiply-adds, so tile it first")
    factors = [_column_last(b, op.lhs, left, kept[-1]), _column_last(b, op.rhs, right, kept[-1])]
    totals = {row: b.part(op.acc, row) for row in rows}
    for term in np.ndindex(*summed.values()):
        for row, total in totals.items():
            at = dict(zip([*summed, *kept], term + row))
            parts = (b.part(value, tuple(at[loop] for loop in loops)) for value, loops in factors)
            x, y = (b.term(b.broadcast(part, shape_of(total))).to(total.type).value for part in parts)
            totals[row] = _multiply_add(b, x, y, total, fused)
    replace_by_rows(b, op, totals)


def _column_last(
    b: VectorBuilder, value: SSAValue, loops: Sequence[int], column: int
) -> tuple[SSAValue, list[int]]:
    """A factor with its rows along the result's, and the loops that choose one row or number of it."""
    others = [loop for loop in loops if loop != column]
    order = [*others, column] if column in loops else others
    return b.transposed(value, list(map(loops.index, order))), others


@pattern(on=["vector.contract"])
def contract_to_outer_products(op: Any, rewriter: Rewriter) -> None:
    """A matmul is a sum of outer products: for each term, a column of the left matrix times a row of the right."""
    _require_plain_sum(op)
    b, (left, right, kept, summed) = VectorBuilder(rewriter), _loops(op)
    factors = sorted([(op.lhs, left), (op.rhs, right)], key=lambda factor: kept[-1] in factor[1])
    is_matmul = len(summed) == 1 and [set(loops) - set(summed) for _, loops in factors] == [
        {loop} for loop in kept
    ]
    if not is_matmul or any(
        len(loops) != 2 or element_of(x) != element_of(op.result) for x, loops in factors
    ):
        raise NoMatch("it is no product of two matrices of the result's type")
    (terms,) = summed.values()
    if terms > MOST_ROWS:
        raise NoMatch(f"it has more than {MOST_ROWS} terms, so tile it first")
    by_term, total = [_column_last(b, *factor, loop)[0] for factor, loop in zip(factors, kept)], op.acc
    for term in range(terms):
        groups = [*([b.part(value, (term,))] for value in by_term), [total]]
        total = b.insert(DECLARATIONS["vector.outerproduct"].create(groups, [total.type], {})).results[0]
    rewriter.replace_with(op, total)


@pattern(on=["vector.outerproduct"])
def outer_product_to_fmas(op: Any, rewriter: Rewriter, *, fused: bool = True) -> None:
    """Each row of the result is the right operand times one number of the left."""
    _require_plain_sum(op)
    b, start, rows = VectorBuilder(rewriter), adaptor_of(op)["acc"], {}
    for row in rows_of(op.result):
        x, y = (b.broadcast(part, shape_of(op.result)[-1:]) for part in (b.part(op.lhs, row), op.rhs))
        rows[row] = _multiply_add(b, x, y, b.part(start[0], row), fused) if start else (b.term(x) * y).value
    replace_by_rows(b, op, rows)


def _are_narrow(op: Any) -> bool:
    wholes = (x.owner.operands[0] if isinstance(x.owner, vector.ExtractOp) else x for x in (op.lhs, op.rhs))
    makers = (whole.owner for whole in wholes)
    are_widened = all(isinstance(maker, arith.ExtSIOp) and element_of(maker.input) == i16 for maker in makers)
    return are_widened and element_of(op.result) == i32


def is_pair_sum(op: Any) -> bool:
    """Whether it is what `contract_to_pair_sums` leaves, which is one instruction for each register."""
    left, right, kept, summed = _loops(op)
    return (left, right, list(summed.values())) == ([*kept, *summed], [*summed], [2]) and _are_narrow(op)


@pattern(on=["vector.contract"])
def contract_to_pair_sums(op: Any, rewriter: Rewriter) -> None:
    """Processors multiply 16-bit integers in pairs, and add both products to a 32-bit total, in one instruction.

    So leave a contraction for each row: the right operand's pairs, side by side, with one pair of the left.
    """
    _require_plain_sum(op)
    b, (left, right, kept, summed) = VectorBuilder(rewriter), _loops(op)
    operands = sorted([(op.lhs, left), (op.rhs, right)], key=lambda factor: kept[-1] in factor[1])
    (pairs, pair_loops), (panel, panel_loops) = operands
    is_in_pairs = list(summed.values()) == [2] and panel_loops == [kept[-1], *summed]
    if not is_in_pairs or pair_loops != [*kept[:-1], *summed] or is_pair_sum(op):
        raise NoMatch("it does not sum two terms that lie side by side, or is a single row of that already")
    if not _are_narrow(op):
        raise NoMatch(f"{name_of(op.lhs)} and {name_of(op.rhs)} are not 16-bit integers, widened to 32")
    rows: dict[Position, SSAValue] = {}
    for row in rows_of(op.result):
        total, pair = b.part(op.acc, row), b.part(pairs, row)
        rows[row] = b.insert(contraction((panel, [0, 1]), (pair, [1]), (total, [0]))).results[0]
    replace_by_rows(b, op, rows)
