"""Recognizing a matmul or a convolution from its indexing maps and its body, whatever it is called."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, prod

from xdsl.ir import SSAValue

from mlirnb.analysis.indexing_maps import is_projection, loops_in, reduced_loops
from mlirnb.analysis.reductions import product_of
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.types import DYNAMIC, bit_width, is_float
from mlirnb.rewrite import NoMatch
from mlirnb.target.host import registers

USUAL_SIZE = 256
"""What a dynamic size is taken to be, where a schedule must be chosen."""


def count_of(structured: Structured, loops: list[int]) -> int:
    """How many iterations these loops make together."""
    sizes = structured.loop_sizes()
    return prod(USUAL_SIZE if sizes[loop] == DYNAMIC else sizes[loop] for loop in loops)


def power_of_two_up_to(number: int) -> int:
    return 2 ** (number.bit_length() - 1)


def lanes_for(typed: SSAValue) -> int:
    """How many of its elements fit in a register."""
    return max(registers().bits // bit_width(typed), 1)


def accumulator_registers(structured: Structured) -> int:
    """How many hold a tile of the output. The others are for the operands, and without FMA for the products."""
    most = registers().count * 3 // 4
    uses_fma = is_float(structured.outputs[0]) and registers().has_fma
    return most if uses_fma else most - 2


@dataclass(frozen=True)
class Contraction:
    """`out[…, column] += left[…] * right[…, column]`, where `left` is the same for every column."""

    structured: Structured
    left: int
    right: int
    """Operand positions."""
    column: int
    rows: list[int]
    """The loops along which `right` stays the same, so that one load of it serves several."""
    summed: list[int]

    @staticmethod
    def of(structured: Structured) -> Contraction:
        """Raises `NoMatch` for any other op."""
        maps, summed = structured.maps, reduced_loops(structured)
        kept = loops_in(maps[-1])
        has_rows = len(structured.outputs) == 1 and kept and is_projection(maps[-1])
        if not (has_rows and summed and product_of(structured)):
            raise NoMatch("it is no contraction: it does not sum products into rows of one output")
        column = kept[-1]
        factors = [position for position, map_ in enumerate(maps[:-1]) if map_.results]
        varying = [position for position in factors if column in maps[position].used_dims()]
        if len(factors) != 2 or len(varying) != 1:
            raise NoMatch(f"of two inputs, exactly one must vary along the output's rows, d{column}")
        (right,) = varying
        (left,) = (position for position in factors if position != right)
        rows = [loop for loop in kept if loop not in maps[right].used_dims()]
        return Contraction(structured, left, right, column, rows, summed)

    @property
    def width(self) -> int:
        """Of a register tile: a few vectors, or more if there are too few rows to fill the registers."""
        lanes = lanes_for(self.structured.outputs[0])
        columns, rows = count_of(self.structured, [self.column]), count_of(self.structured, self.rows)
        registers_per_row = accumulator_registers(self.structured) // max(rows, 1)
        vectors = max(registers().count // 8, min(registers_per_row, 8))
        if ceil(columns / lanes) <= vectors + 1:
            return columns
        return lanes * power_of_two_up_to(vectors)
