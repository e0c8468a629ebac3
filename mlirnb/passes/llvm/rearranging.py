"""The vector ops that only move lanes about. Do the same to the lanes' numbers, and that says where each comes from."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from mlirnb.ir.elements import Array, integers
from mlirnb.ir.types import element_of, is_vector, shape_of, vector_of
from mlirnb.passes.llvm.building import LLVMBuilder, row_positions
from mlirnb.passes.llvm.types import llvm_type
from mlirnb.rewrite import NoMatch, pattern
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter


def _window(op: Operation, sizes: Sequence[int]) -> tuple[slice, ...]:
    return tuple(map(slice, integers(op, "offsets"), np.add(integers(op, "offsets"), sizes)))


def _overwritten(op: Operation, part: Array, whole: Array) -> list[Array]:
    whole[_window(op, [1] * (whole.ndim - part.ndim) + [*part.shape])] = part
    return [whole]


MOVES: dict[str, Callable[..., Sequence[Array]]] = {
    "vector.broadcast": lambda op, x: [np.broadcast_to(x, shape_of(op.results[0]))],
    "vector.shape_cast": lambda op, x: [x],
    "vector.transpose": lambda op, x: [np.transpose(x, integers(op, "permutation"))],
    "vector.extract_strided_slice": lambda op, x: [x[_window(op, integers(op, "sizes"))]],
    "vector.insert_strided_slice": _overwritten,
    "vector.shuffle": lambda op, *both: [np.concatenate(np.atleast_1d(*both))[list(integers(op, "mask"))]],
    "vector.interleave": lambda op, *both: [np.stack(both, axis=-1)],
    "vector.deinterleave": lambda op, x: [x[..., 0::2], x[..., 1::2]],
}
"""Each gives the elements of the results, in order."""


class Lanes:
    """Numbers the lanes of all of an op's operands, and makes rows of any of them."""

    def __init__(self, b: LLVMBuilder) -> None:
        self.b, self.numbers = b, list[Array]()
        self._rows: list[tuple[SSAValue, Sequence[int]]] = []
        self._starts = [0]
        """The number of each row's first lane."""
        self._made: dict[bytes, SSAValue] = {}
        for old, new in zip(b.op.operands, b.operands()):
            first = self._starts[-1]
            for position in row_positions(old):
                self._rows.append((new, position))
                self._starts.append(self._starts[-1] + (shape_of(old) or (1,))[-1])
            self.numbers.append(np.arange(first, self._starts[-1]).reshape(shape_of(old)))

    def row(self, numbers: Array) -> SSAValue:
        if (key := numbers.tobytes()) not in self._made:
            starts = np.array(self._starts)
            rows = np.searchsorted(starts, numbers, side="right") - 1
            self._made[key] = self._gathered(rows, numbers - starts[rows])
        return self._made[key]

    def _gathered(self, rows: Array, lanes: Array) -> SSAValue:
        """Its lane `i` is the lane `lanes[i]` of the row `rows[i]`."""
        b, places = self.b, np.arange(len(lanes))
        sources = {row: b.member(*self._rows[row]) for row in sorted(set(rows.tolist()))}
        first, *_, last = [*sources.values()] * 2
        if len(sources) == 1 and np.array_equal(lanes, np.arange(shape_of(first)[0])):
            return first
        if len(sources) <= 2 and first.type == last.type:
            return b.shuffle(first, last, lanes + (rows != rows.min()) * shape_of(first)[0])
        made = b.poison(vector_of(element_of(first), (len(lanes),)))
        for row, source in sources.items():
            if (is_own := rows == row).sum() == 1:
                place = int(is_own.argmax())
                made = b.with_lane(made, place, b.lane(source, int(lanes[place])))
            else:
                in_place = b.shuffle(source, source, lanes * is_own)
                made = b.shuffle(made, in_place, places + is_own * len(lanes))
        return made


@pattern(on=list(MOVES))
def lower_to_shuffles(op: Any, rewriter: ConversionRewriter) -> None:
    """Each row of the result is a row of an operand, or `llvm.shufflevector` picks its lanes out of such rows."""
    if not is_vector(op.operands[0]):
        raise NoMatch("it broadcasts a number, which has no lanes")
    b = LLVMBuilder(op, rewriter)
    lanes, results = Lanes(b), []
    for result, moved in zip(op.results, MOVES[op.name](op, *lanes.numbers)):
        numbers = np.reshape(moved, shape_of(result) or 1)
        rows = ((position, lanes.row(numbers[position])) for position in row_positions(result))
        results.append(b.aggregate(llvm_type(result), rows))
    b.finish(*results)
