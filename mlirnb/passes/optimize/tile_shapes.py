"""Choosing the shape of a register tile, by an estimate of what one term of its sum costs."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import ceil, prod

from mlirnb.ir.types import DYNAMIC, bit_width, is_float
from mlirnb.passes.optimize import tuning
from mlirnb.passes.optimize.contraction import Contraction, count_of
from mlirnb.target.targets import Target

Heights = tuple[int, ...]
"""A tile's size in each of the loops over rows."""


def power_of_two_from(number: int) -> int:
    return 1 << (number - 1).bit_length()


def power_of_two_up_to(number: int) -> int:
    return 1 << (number.bit_length() - 1)


def whole_registers(elements: int, lanes: int) -> int:
    """The shortest vector for so many elements that LLVM keeps in registers as it is."""
    return ceil(elements / lanes) * lanes if elements > lanes else power_of_two_from(elements)


def _term_cost(rows: int, vectors: int) -> float:
    """A taller, wider tile loads less for each product."""
    slowest = max(rows * vectors, tuning.SUMS_IN_FLIGHT, tuning.FETCH_TIME * vectors, rows + vectors)
    return slowest + tuning.BROADCAST_COST * rows + tuning.LOAD_COST * vectors


def most_rows(vectors: int, target: Target, *, is_fused: bool) -> int:
    """The totals share the registers with one row of the right operand, a broadcast, and perhaps a product."""
    room = target.registers - vectors - (1 if is_fused and target.has_fma else 2)
    return max(min(room // (vectors + target.multiplies_by_lane), tuning.MOST_ROWS), 1)


def _candidates(sizes: Sequence[int], most: int) -> Iterator[Heights]:
    """Part of the innermost loop over rows, or parts of the two innermost that leave no rest."""
    *outer, innermost = sizes
    for height in range(most if innermost == DYNAMIC else min(most, innermost), 0, -1):
        yield (*[1] * len(outer), height)
    if outer and DYNAMIC not in sizes[-2:]:
        for height, length in product(range(2, most + 1), range(most // 2, 0, -1)):
            if height * length <= most and outer[-1] % height == innermost % length == 0:
                yield (*[1] * len(outer[:-1]), height, length)


def _row_cost(sizes: Sequence[int], heights: Heights, vectors: int) -> float:
    if not sizes:
        return _term_cost(1, vectors)
    size = tuning.USUAL_SIZE if sizes[-1] == DYNAMIC else sizes[-1]
    whole, rest = divmod(size, heights[-1])
    cost = whole * _term_cost(prod(heights), vectors)
    if rest:  # One of unknown size goes row by row.
        cost += rest * _term_cost(1, vectors) if sizes[-1] == DYNAMIC else _term_cost(rest, vectors)
        cost *= 1 + tuning.REST_COST
    return cost / (size * prod(heights[:-1]))


def best_heights(sizes: Sequence[int], vectors: int, most: int) -> Heights:
    """For loops over rows of these `sizes`, and a tile of at most `most` rows of so many `vectors`."""
    candidates = _candidates(sizes, most) if sizes else [()]
    return min(candidates, key=lambda heights: _row_cost(sizes, heights, vectors))


def best_width(c: Contraction, target: Target) -> int:
    """In elements. The columns that whole tiles leave get one narrower tile, whose unused lanes cost time too."""
    lanes, columns = target.lanes(bit_width(c.structured.outputs[0])), count_of(c.structured, [c.column])
    sizes, is_fused = [c.structured.loop_sizes()[loop] for loop in c.rows], is_float(c.structured.outputs[0])

    def panel_cost(width: int) -> float:
        vectors = ceil(width / lanes)
        return _row_cost(
            sizes, best_heights(sizes, vectors, most_rows(vectors, target, is_fused=is_fused)), vectors
        )

    def cost(width: int) -> float:
        whole, rest = divmod(columns, width)
        total = whole * panel_cost(width) + (panel_cost(rest) if rest else 0)
        return total * (1 + tuning.REST_COST if whole and rest else 1)

    widths = (
        min(vectors * lanes, whole_registers(columns, lanes)) for vectors in range(tuning.MOST_VECTORS, 0, -1)
    )
    return min(widths, key=cost)
