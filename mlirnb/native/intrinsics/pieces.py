"""A vector as LLVM holds it: in pieces, each an LLVM vector of 2**n lanes.

From one block to the next, LLVM would move a vector of any other length lane by lane.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from llvmlite import ir

from mlirnb.native import llvm
from mlirnb.native.numba_types import piece_widths, whole_in_registers


def shuffle(builder: Any, first: Any, second: Any, lanes: Sequence[int]) -> Any:
    mask = ir.Constant(ir.VectorType(llvm.i32, len(lanes)), list(lanes))
    return builder.shuffle_vector(first, second, mask)


def spans(type_: Any) -> list[range]:
    """The lanes of each piece."""
    widths = piece_widths(type_)
    return [range(stop - width, stop) for width, stop in zip(widths, accumulate(widths))]


def piece(builder: Any, value: Any, number: int) -> Any:
    return builder.extract_value(value, number) if isinstance(value.type, ir.LiteralStructType) else value


def packed(builder: Any, pieces: Sequence[Any], type_: Any) -> Any:
    if len(pieces) == 1:
        return pieces[0]
    whole = ir.Constant(whole_in_registers(type_), None)
    for number, part in enumerate(pieces):
        whole = builder.insert_value(whole, part, number)
    return whole


class Lanes:
    """Those of some vectors and scalars, numbered on from one to the next."""

    def __init__(self, builder: Any, values: Sequence[Any], types: Sequence[Any]) -> None:
        self._builder = builder
        self._pieces = [(value, n) for value, own in zip(values, types) for n in range(len(spans(own)))]
        widths = (width for own in types for width in piece_widths(own))
        self._places = [(number, lane) for number, width in enumerate(widths) for lane in range(width)]

    def _piece(self, number: int) -> Any:
        return piece(self._builder, *self._pieces[number])

    def element(self, lane: int) -> Any:
        number, own = self._places[lane]
        part = self._piece(number)
        return self._builder.extract_element(part, llvm.i32(own)) if llvm.lanes_of(part) else part

    def vector(self, lanes: Sequence[int]) -> Any:
        """One LLVM vector. A lane that is repeated is broadcast as a scalar, which LLVM can do from memory."""
        builder, count = self._builder, len(lanes)
        if len(set(lanes)) == 1:
            return llvm.splat(builder, self.element(lanes[0]), count)
        taken: defaultdict[int, dict[int, int]] = defaultdict(dict)
        for position, lane in enumerate(lanes):
            number, own = self._places[lane]
            taken[number][position] = own
        result = None
        for number, chosen in taken.items():
            part, wanted = self._piece(number), [chosen.get(position, 0) for position in range(count)]
            if not llvm.lanes_of(part):
                part = llvm.splat(builder, part, count)
            elif wanted != list(range(llvm.lanes_of(part))):
                part = shuffle(builder, part, part, wanted)
            merged = [position + count * (position in chosen) for position in range(count)]
            result = part if result is None else shuffle(builder, result, part, merged)
        return result
