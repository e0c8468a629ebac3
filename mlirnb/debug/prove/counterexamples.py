"""From what the solver found to arguments that can be run. Only the interpreter can tell whether they show a fault."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations_with_replacement
from math import prod
from time import perf_counter
from typing import Any

import numpy as np
from xdsl.ir import Attribute

from mlirnb.debug.prove.functions import FunctionPair
from mlirnb.ir.elements import Array
from mlirnb.ir.types import element_of, has_identity_layout, index, is_float, is_memref
from mlirnb.reference.allocation import laid_out
from mlirnb.reference.numbers import wrapped
from mlirnb.reference.semantics import storage
from mlirnb.smt.floats import Float
from mlirnb.smt.solver import Solver
from mlirnb.smt.terms import FALSE, Bool, Term, all_of, parts_of
from mlirnb.symbolic.memory import Buffer, Root
from mlirnb.symbolic.numbers import is_less
from mlirnb.symbolic.values import Scalar, Tensor, splat

SIZES = (4, 64, 2**20)
"""The limits on dynamic sizes, in the order in which they are tried."""
MOST_ELEMENTS, FURTHEST_START = 2**24, 64
FILLERS = (0, 1)
"""For the elements that do not matter to the solver. They may matter to the program, as divisors."""


def _as_tensor(argument: Any) -> Tensor:
    if isinstance(argument, Scalar):
        (tensor := splat((), argument))[()]
        return tensor
    return argument.root.initial if isinstance(argument, Buffer) else argument


def _number(pattern: int, type_: Attribute) -> Any:
    if is_float(type_):
        return np.array(pattern, f"u{storage(type_).itemsize}").view(storage(type_))
    return wrapped(np.array(pattern, object), element_of(type_))


class _Search:
    def __init__(self, pair: FunctionPair, violation: Bool) -> None:
        self.types, self.tensors = pair.first.function_type.inputs.data, list(map(_as_tensor, pair.arguments))
        self.roots: dict[int, Root] = {
            i: x.root for i, x in enumerate(pair.arguments) if isinstance(x, Buffer)
        }
        mentioned = set(parts_of(violation))

        def source(number: Term) -> Term:
            """The bits of a NaN count only if the program looks at them."""
            return number.to_bits() if isinstance(number, Float) and number.to_bits() in mentioned else number

        self.read = [
            {at: source(x.value) for at, x in tensor.seen.items() if x.value in mentioned}
            for tensor in self.tensors
        ]

    def wanted(self) -> list[Term]:
        sizes = (size for tensor in self.tensors for size in tensor.sizes)
        elements = (term for read in self.read for at, x in read.items() for term in (*at, x))
        return [*sizes, *elements, *(root.start for root in self.roots.values())]

    def are_small(self, most: int) -> Bool:
        return all_of(size <= most for tensor in self.tensors for size in tensor.sizes if size.known is None)

    def counts_are_small(self) -> Bool:
        """An `index` may be the bound of a loop, which is then to be run."""
        counts = (x[()].value for x, type_ in zip(self.tensors, self.types) if type_ == index)
        return all_of(is_less(x, x - x + SIZES[1], signed=False) for x in counts)

    def _pairs(self) -> list[tuple[Root, Root]]:
        return [(a, b) for a, b in combinations_with_replacement(self.roots.values(), 2) if a.may_overlap(b)]

    def are_apart(self) -> Bool:
        return all_of(a.is_apart_from(b) for a, b in self._pairs())

    def share_memory(self) -> Bool:
        if not self._pairs() or not all(
            has_identity_layout(root.type) for pair in self._pairs() for root in pair
        ):
            return FALSE
        return all_of(
            ~a.is_apart_from(b) & (a.start < FURTHEST_START) & (b.start < FURTHEST_START)
            for a, b in self._pairs()
        )

    def arguments(self, values: Mapping[Term, int], filler: int, *, shared: bool) -> list[Array] | None:
        shapes = [[values[size] for size in tensor.sizes] for tensor in self.tensors]
        if sum(map(prod, shapes)) > MOST_ELEMENTS:
            return None
        arrays = [
            laid_out(shape, x) if is_memref(x) else np.zeros(shape, storage(x))
            for shape, x in zip(shapes, self.types)
        ]
        if shared:
            self._overlay(arrays, values)
        for array in arrays:
            array[...] = filler
        for array, read, type_ in zip(arrays, self.read, self.types):
            for position, element in read.items():
                place = tuple(values[i] for i in position)
                if all(0 <= i < size for i, size in zip(place, array.shape)):
                    array[place] = _number(values[element], type_)
        return arrays

    def _overlay(self, arrays: list[Array], values: Mapping[Term, int]) -> None:
        overlapping = {root for pair in self._pairs() for root in pair}
        length = FURTHEST_START + max(array.size for array in arrays)
        memories = {x: np.zeros(length, storage(x)) for x in {element_of(root.type) for root in overlapping}}
        for position, root in self.roots.items():
            if root in overlapping:
                own = memories[element_of(root.type)][values[root.start] :][: arrays[position].size]
                arrays[position] = own.reshape(arrays[position].shape)


def candidates(
    pair: FunctionPair, violation: Bool, solver: Solver, deadline: float
) -> Iterator[Sequence[Array]]:
    """The smallest first. Buffers overlap last, and never where linalg or bufferization leaves the order open."""
    search = _Search(pair, violation)
    limits = [search.are_small(SIZES[0]) & search.counts_are_small(), *map(search.are_small, SIZES)]
    wishes = {limit & search.are_apart(): False for limit in limits}
    if not any(op.name.startswith(("linalg.", "bufferization.")) for op in pair.ops):
        wishes[search.are_small(SIZES[0]) & search.share_memory()] = True
    for wish, shared in wishes.items():
        if wish is FALSE:
            continue
        values = solver.example(violation & wish, search.wanted(), deadline - perf_counter())
        for filler in FILLERS if any(tensor.sizes for tensor in search.tensors) else FILLERS[:1]:
            if (
                values is not None
                and (arguments := search.arguments(values, filler, shared=shared)) is not None
            ):
                yield arguments
