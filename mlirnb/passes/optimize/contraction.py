"""Recognizing a matmul or a convolution from its indexing maps and its body, whatever it is called."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, prod

from xdsl.dialects import arith
from xdsl.ir import Operation

from mlirnb.ir.types import DYNAMIC, bit_width, is_float
from mlirnb.passes.optimize.generics import View, is_projection, loops_in
from mlirnb.rewrite import NoMatch
from mlirnb.target.host import registers

USUAL_SIZE = 256
"""What a dynamic size is taken to be, where a schedule must be chosen."""


def count_of(view: View, loops: list[int]) -> int:
    sizes = view.loop_sizes()
    return prod(USUAL_SIZE if sizes[loop] == DYNAMIC else sizes[loop] for loop in loops)


def combiner_of(view: View) -> Operation | None:
    """The op in a body of the form `yield out ⊕ term`, where the term does not depend on `out`."""
    op = view.body.args[-1].get_user_of_unique_use()
    return (
        op
        if op
        and len(op.operands) == 2
        and list(op.results) == list(view.yielded)
        and op.results[0].has_one_use()
        else None
    )


def product_of(view: View) -> Operation | None:
    """The multiplication in a body of the form `yield out + a * b`."""
    if not isinstance(total := combiner_of(view), arith.AddfOp | arith.AddiOp):
        return None
    term = next(x for x in total.operands if x is not view.body.args[-1])
    is_product = isinstance(term.owner, arith.MulfOp | arith.MuliOp) and term.owner.parent is view.body
    return term.owner if is_product and term.has_one_use() else None  # pyright: ignore


def accumulator_registers(view: View) -> int:
    """How many hold a tile of the output. The others are for the operands, and without FMA for the products."""
    return registers().count * 3 // 4 - 2 * (not (is_float(view.outputs[0]) and registers().has_fma))


@dataclass(frozen=True)
class Contraction:
    """`out[…, column] += left[…] * right[…, column]`, where `left` is the same for every column."""

    view: View
    left: int
    right: int
    """Operand positions."""
    column: int
    rows: list[int]
    """The loops along which `right` stays the same, so that one load of it serves several."""
    summed: list[int]

    @staticmethod
    def of(view: View) -> Contraction:
        """Raises `NoMatch` for any other op."""
        kept = loops_in(view.maps[-1])
        summed = [loop for loop in range(len(view.iterators)) if loop not in kept]
        if (
            len(view.outputs) != 1
            or not summed
            or not kept
            or not is_projection(view.maps[-1])
            or not product_of(view)
        ):
            raise NoMatch("it is no contraction: it does not sum products into rows of one output")
        factors = [position for position, map_ in enumerate(view.maps[:-1]) if map_.results]
        varying = [position for position in factors if kept[-1] in view.maps[position].used_dims()]
        if len(factors) != 2 or len(varying) != 1:
            raise NoMatch(f"of two inputs, exactly one must vary along the output's rows, d{kept[-1]}")
        rows = [loop for loop in kept if loop not in view.maps[varying[0]].used_dims()]
        return Contraction(view, sum(factors) - varying[0], varying[0], kept[-1], rows, summed)

    @property
    def width(self) -> int:
        """Of a register tile: a few vectors, or more if there are too few rows to fill the registers."""
        lanes, columns = (
            max(registers().bits // bit_width(self.view.outputs[0]), 1),
            count_of(self.view, [self.column]),
        )
        vectors = max(
            registers().count // 8,
            min(accumulator_registers(self.view) // max(count_of(self.view, self.rows), 1), 8),
        )
        return columns if ceil(columns / lanes) <= vectors + 1 else lanes * 2 ** (vectors.bit_length() - 1)
