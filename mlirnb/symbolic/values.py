"""Numbers, tensors and vectors as terms. A tensor is a function from a position to its element, so size is free."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import product as all_combinations
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects import builtin
from xdsl.ir import Attribute

from mlirnb.ir.elements import Array
from mlirnb.ir.types import Typed, bit_width, dtype_of, element_of, index, is_integer
from mlirnb.smt import floats
from mlirnb.smt.bits import Bits, bit_vector, bits, low_bits
from mlirnb.smt.floats import Float, float_format
from mlirnb.smt.integers import INT, ZERO, Int, any_position, integer, unknown_integer
from mlirnb.smt.terms import BOOL, FALSE, TRUE, Bool, Sort, Term, all_of, new_name, unknown

Position = tuple[Int, ...]
Sizes = tuple[Int, ...]

EXPONENT_WIDTHS: dict[type[Attribute], int] = {
    builtin.Float8E5M2Type: 5,
    builtin.Float16Type: 5,
    builtin.BFloat16Type: 8,
    builtin.Float32Type: 8,
    builtin.Float64Type: 11,
}


class NoEncoding(Exception):
    """The program holds something that cannot be put to the solver. The message says what."""


class Scalar(NamedTuple):
    value: Any
    poison: Bool = FALSE
    """Or never written."""

    def poisoned_by(self, condition: Bool) -> Scalar:
        return Scalar(self.value, self.poison | condition)

    def as_int(self) -> Scalar:
        return Scalar(as_int(self.value), self.poison)


class Tensor:
    """Or a vector. What it gives for a position out of bounds means nothing."""

    def __init__(self, sizes: Iterable[Int | int], element: Callable[[Position], Scalar]) -> None:
        self.sizes: Sizes = tuple(map(integer, sizes))
        self._element = element
        self.seen: dict[Position, Scalar] = {}

    def __getitem__(self, position: Iterable[Int | int]) -> Scalar:
        at = tuple(map(integer, position))
        if at not in self.seen:
            self.seen[at] = self._element(at)
        return self.seen[at]

    def with_element(self, place: Position, element: Scalar, condition: Bool = TRUE) -> Tensor:
        return _Updated(self, condition, place, element)

    def elements(self) -> list[Scalar]:
        return [self[position] for position in positions_in(self.sizes)]


class _Updated(Tensor):
    """A read goes back through a chain of these without recursion, since an unrolled loop makes a long one."""

    def __init__(self, earlier: Tensor, condition: Bool, place: Position, element: Scalar) -> None:
        super().__init__(earlier.sizes, self._read)
        self.earlier, self.condition, self.place, self.element = earlier, condition, place, element

    def _read(self, position: Position) -> Scalar:
        def updates(tensor: Tensor) -> Iterator[tuple[Bool, Callable[[], Scalar]]]:
            while isinstance(tensor, _Updated) and position not in tensor.seen:
                yield tensor.condition & same(position, tensor.place), lambda update=tensor: update.element
                tensor = tensor.earlier
            yield TRUE, lambda: tensor[position]

        return first_of(updates(self))


def first_of(cases: Iterable[tuple[Bool, Callable[[], Scalar]]]) -> Scalar:
    """The first whose condition holds. That of the last one must."""
    possible: list[tuple[Bool, Scalar]] = []
    for condition, element in cases:
        if condition is not FALSE:
            possible.append((condition, element()))
        if condition is TRUE:
            break
    _, result = possible.pop()
    for condition, earlier in reversed(possible):
        result = chosen(condition, earlier, result)
    return result


def sort_of(typed: Typed) -> Sort:
    """Of its elements."""
    element = element_of(typed)
    if element == index:
        return INT
    if is_integer(element) and bit_width(element):
        return bit_vector(bit_width(element))
    if type(element) in EXPONENT_WIDTHS:
        return float_format(bit_width(element), EXPONENT_WIDTHS[type(element)])
    raise NoEncoding(f"{element} has no encoding")


def as_int(number: Int | Bits) -> Int:
    return number if isinstance(number, Int) else number.signed()


def as_bits(number: Int | Bits) -> Bits:
    return low_bits(number, 64) if isinstance(number, Int) else number


def unknown_number(sort: Sort, name: str, *position: Term) -> Any:
    return unknown_integer(name, *position) if sort == INT else unknown(sort, name, *position)


def unknown_elements(sort: Sort, *, may_be_poison: bool) -> Callable[[Position], Scalar]:
    value, poison = new_name(), new_name()
    return lambda position: Scalar(
        unknown_number(sort, value, *position), unknown(BOOL, poison, *position) if may_be_poison else FALSE
    )


def poison(sort: Sort) -> Scalar:
    return Scalar(unknown_number(sort, "poison"), TRUE)


def number(value: Any, typed: Typed) -> Any:
    """A constant of that element type."""
    sort = sort_of(typed)
    if sort.kind is not Float:
        return integer(int(value)) if sort == INT else bits(int(value), sort.width)
    pattern = np.asarray(value).astype(dtype_of(typed)).view(f"u{sort.width // 8}")
    return floats.from_bits(bits(int(pattern), sort.width), sort)


def constant_tensor(array: Array, typed: Typed, *, spelt_out: bool) -> Tensor:
    """Unless it is `spelt_out`, an element at an unknown position is an unknown too."""
    if array.size and not any(array.strides):
        return splat(array.shape, Scalar(number(array.flat[0], typed)))
    data = np.ascontiguousarray(array).tobytes()
    if array.size and data == data[: array.itemsize] * array.size:
        return splat(array.shape, Scalar(number(array.flat[0], typed)))
    name = sha256(data).hexdigest()

    def element(position: Position) -> Scalar:
        offset = linear(position, tensor.sizes)
        if offset.known is not None and 0 <= offset.known < array.size:
            return Scalar(number(array.flat[offset.known], typed))
        if spelt_out and array.size:
            return picked(offset, [Scalar(number(x, typed)) for x in array.flat])
        return Scalar(unknown_number(sort_of(typed), name, offset))

    tensor = Tensor(array.shape, element)
    return tensor


def splat(sizes: Iterable[Int | int], element: Scalar) -> Tensor:
    return Tensor(sizes, lambda _: element)


def listed(sizes: Iterable[Int | int], elements: Sequence[Scalar]) -> Tensor:
    shape = tuple(map(integer, sizes))
    return Tensor(shape, lambda position: picked(linear(position, shape), elements))


def picked(offset: Int, elements: Sequence[Scalar], start: int = 0) -> Scalar:
    if not elements:
        raise NoEncoding("it reads from a list of no elements")
    if len(elements) == 1:
        return elements[0]
    half = len(elements) // 2
    return either(
        offset < start + half,
        lambda: picked(offset, elements[:half], start),
        lambda: picked(offset, elements[half:], start + half),
    )


def either(condition: Bool, then: Callable[[], Scalar], otherwise: Callable[[], Scalar]) -> Scalar:
    """Makes only the terms that may be needed."""
    if condition in (TRUE, FALSE):
        return then() if condition is TRUE else otherwise()
    return Scalar(*map(condition.select, then(), otherwise()))


def chosen(condition: Bool, then: Any, otherwise: Any) -> Any:
    """One of two values of any type."""
    if condition in (TRUE, FALSE) or then is otherwise:
        return otherwise if condition is FALSE else then
    if isinstance(then, Scalar):
        return either(condition, lambda: then, lambda: otherwise)
    if not isinstance(then, Tensor):
        raise NoEncoding("a choice between buffers has no encoding")
    sizes = map(condition.select, then.sizes, otherwise.sizes)
    return Tensor(sizes, lambda position: chosen(condition, then[position], otherwise[position]))


def static(sizes: Iterable[Int]) -> list[int]:
    if None in (known := [size.known for size in sizes]):
        raise NoEncoding("a size that is not constant has no encoding here")
    return known


def positions_in(sizes: Sizes) -> Iterator[Position]:
    return all_combinations(*(map(integer, range(size)) for size in static(sizes)))


def any_position_in(sizes: Sizes) -> Position:
    return tuple(map(any_position, sizes))


def within(position: Sequence[Int], sizes: Sequence[Int]) -> Bool:
    return all_of((i >= 0) & (i < size) for i, size in zip(position, sizes, strict=True))


def same(first: Sequence[Int], second: Sequence[Int]) -> Bool:
    return all_of(map(Int.equals, first, second)) if len(first) == len(second) else FALSE


def is_empty(sizes: Sizes) -> Bool:
    return ~all_of(size > 0 for size in sizes)


def linear(position: Sequence[Int], sizes: Sequence[Int]) -> Int:
    offset = ZERO
    for i, size in zip(position, sizes, strict=True):
        offset = offset * size + i
    return offset


def delinear(offset: Int, sizes: Sequence[Int]) -> Position:
    """An offset out of bounds gives a first index out of bounds."""
    position: list[Int] = []
    for size in reversed(sizes[1:]):
        position.insert(0, offset % size)
        offset //= size
    return (offset, *position) if sizes else ()
