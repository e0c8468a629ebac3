"""Recognizing a matmul or a convolution from its indexing maps and its body, whatever it is called."""

from __future__ import annotations

from dataclasses import dataclass
from math import prod

from mlirnb.analysis.indexing_maps import is_projection, loops_in, reduced_loops
from mlirnb.analysis.reductions import product_of
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.types import DYNAMIC
from mlirnb.passes.optimize import tuning
from mlirnb.rewrite import NoMatch


def count_of(structured: Structured, loops: list[int]) -> int:
    """How many iterations these loops make together."""
    sizes = structured.loop_sizes()
    return prod(tuning.USUAL_SIZE if sizes[loop] == DYNAMIC else sizes[loop] for loop in loops)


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

    @staticmethod
    def find(structured: Structured) -> Contraction | None:
        try:
            return Contraction.of(structured)
        except NoMatch:
            return None
