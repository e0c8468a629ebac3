"""What the patterns that lower StableHLO share: signless integers, and tensors that are a few known scalars."""

from collections.abc import Sequence
from functools import reduce
from math import prod
from operator import mul
from typing import Any

import numpy as np
from xdsl.dialects import arith, tensor
from xdsl.dialects.builtin import IntegerType, NoneAttr, TensorType, i64
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.analysis.sizes import Product, as_product
from mlirnb.ir.elements import constant_int, constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import (
    DYNAMIC,
    Typed,
    bit_width,
    element_of,
    index,
    is_float,
    is_integer,
    is_unsigned,
    shape_of,
    with_element,
)
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.passes.building.elements import signless
from mlirnb.passes.building.scalars import is_known, ssa
from mlirnb.rewrite import NoMatch, Rewriter
from mlirnb.rewrite.type_converter import TypeConverter, uncast

SIGNLESS = TypeConverter(
    {TensorType: lambda old: with_element(old, signless(old)) if is_unsigned(old) else None}
)
"""arith has no unsigned types. It has unsigned ops instead, so each pattern reads the signs off the old types."""

FARTHEST = 2**62
"""No index is in bounds from here on, and adding an offset to it cannot overflow."""


def reads_unsigned(typed: Typed) -> bool:
    """In StableHLO, true is 1 and not -1."""
    return is_unsigned(typed) or bit_width(typed) == 1


def typed_like(element: Term, original: Typed) -> Term:
    """The element, to be read as signed or unsigned as the elements of `original` are."""
    return Term(element.builder, element.value, reads_unsigned(original))


def require_plain_tensors(values: Sequence[SSAValue]) -> None:
    for value in values:
        if not isinstance(value.type, TensorType) or not isinstance(value.type.encoding, NoneAttr):
            raise NoMatch(f"{name_of(value)} is a {value.type}, and only plain, ranked tensors are lowered")
        if not is_float(value) and not is_integer(value):
            raise NoMatch(f"{name_of(value)} holds {element_of(value)}, which arith cannot compute with")


def product_of(size: Size) -> Product | None:
    return as_product(int(size) if is_known(size) else size.value)


def greater(first: Size, second: Size) -> Size:
    """Of two sizes. This and the next three emit no op where the answer is known."""
    if is_known(first):
        return max(first, second) if is_known(second) else second.maximum(first)
    return first.maximum(second)


def lesser(first: Size, second: Size) -> Size:
    if is_known(first):
        return min(first, second) if is_known(second) else second.minimum(first)
    return first.minimum(second)


def plus(first: Size, second: Size) -> Size:
    if is_known(first) and first == 0:
        return second
    return first if is_known(second) and second == 0 else first + second


def times(size: Size, factor: Size) -> Size:
    return size if is_known(factor) and factor == 1 else size * factor


class Lowering(Builder):
    """Builds the replacement for one op. Making one declines what no pattern can lower."""

    def __init__(self, op: Operation, rewriter: Rewriter) -> None:
        super().__init__(rewriter)
        self.op: Any = op
        require_plain_tensors([*op.operands, *op.results])

    def retyped(self, value: SSAValue, element: Attribute) -> SSAValue:
        """The same bits, as signless or as unsigned integers."""
        type_ = with_element(value, element)
        if type_ == value.type:
            return value
        return uncast(value, type_) or self.insert(SIGNLESS.cast(value, type_)).results[0]

    def listed(self, elements: Sequence[Term], shape: Sequence[int] = ()) -> SSAValue:
        """A tensor of these scalars."""
        return self.emit(tensor.FromElementsOp, *elements, result=TensorType(elements[0].type, shape)).value

    def elements(self, original: SSAValue) -> list[Term]:
        """Of a small tensor. Where it is a constant, a fill or a list of scalars, nothing has to be read from it."""
        element = signless(original)
        value = uncast(original, with_element(original, element)) or original
        if isinstance(value.owner, tensor.FromElementsOp):
            scalars = [self.term(x) for x in value.owner.operands]
        elif is_filled(value):
            scalars = [self.term(value.owner.operands[0])] * prod(shape_of(value))  # pyright: ignore
        elif is_plain_constant(value):
            numbers: Any = constant_of(value)
            scalars = [self.constant(number, element) for number in numbers.reshape(-1).tolist()]
        else:
            value = self.retyped(value, element)
            scalars = [self.extract(value, *at) for at in np.ndindex(shape_of(value))]
        return [typed_like(x, original) for x in scalars]

    def scalar(self, original: SSAValue) -> Term:
        """The element of a tensor of rank 0."""
        return self.elements(original)[0]

    def as_index(self, element: Term) -> Term:
        if element.unsigned:  # An index cast extends by sign, so the zeros must be there already.
            wide = element.to(i64, unsigned=True)
            element = wide.minimum(FARTHEST) if bit_width(element.type) == 64 else wide
        return Term(self, element.value).to(index)

    def integers(self, original: SSAValue) -> list[Size]:
        """The sizes or offsets in a small tensor: numbers where they are constant, and otherwise indices."""
        if DYNAMIC in shape_of(original):
            raise NoMatch(f"how many entries {name_of(original)} has is not known until the program runs")
        return [self.as_size(element) for element in self.elements(original)]

    def as_size(self, element: Term) -> Size:
        """A size that StableHLO has as an i32, and multiples of it, go back to the `tensor.dim` that they come from."""
        if (number := constant_int(element.value)) is not None:
            return min(number % 2 ** bit_width(element.type), FARTHEST) if element.unsigned else number
        op: Any = element.value.owner
        if not _is_multiple_of_size(element.value):
            return self.as_index(element)
        if isinstance(op, tensor.DimOp):
            return element
        return reduce(mul, (self.as_size(self.term(x)) for x in op.operands))

    def declared_sizes(self, sizes: Sequence[Size]) -> list[Size]:
        """These sizes for the op's result, but static wherever its type is, which is checked."""
        checked = []
        for d, (size, declared) in enumerate(zip(sizes, shape_of(self.op.results[0]))):
            if declared != DYNAMIC:
                size = self.require_equal(size, declared, f"dimension {d} of the result must be {declared}")
            elif is_known(size) and size < 0:
                raise NoMatch(f"dimension {d} of its result would have the size {size}")
            checked.append(size)
        return checked

    def finish(self, *values: SSAValue | Term) -> None:
        """Replaces the op. A scalar stands for a tensor of rank 0."""
        tensors = [x if isinstance(ssa(x).type, TensorType) else self.listed([self.term(x)]) for x in values]
        types = [SIGNLESS.convert(result.type) for result in self.op.results]
        self.rewriter.replace_with(self.op, *map(self.cast, map(ssa, tensors), types))


def _is_multiple_of_size(value: SSAValue, depth: int = 6) -> bool:
    op = value.owner
    if (
        depth == 0
        or bit_width(value) < 32
        or not isinstance(op, arith.IndexCastOp | arith.ExtSIOp | arith.MuliOp)
    ):
        return isinstance(op, tensor.DimOp)
    factors = [x for x in op.operands if constant_int(x) is None]
    return bool(factors) and all(_is_multiple_of_size(x, depth - 1) for x in factors)


def is_plain_constant(value: SSAValue) -> bool:
    """Any constant but a NaN with a sign or a payload, which a Python float may lose, and a bitcast could tell."""
    numbers = constant_of(value)
    if numbers is None or not is_float(value):
        return numbers is not None
    return all(x == x or x.tobytes() == numbers.dtype.type(np.nan).tobytes() for x in numbers.flat)


def _signless_source(value: SSAValue) -> SSAValue:
    """Looks through the cast that gives a lowered tensor its unsigned type back."""
    return uncast(value, SIGNLESS.convert(value.type)) or value


def is_listed(value: SSAValue) -> bool:
    """Whether it is a tensor that was put together from scalars."""
    return isinstance(_signless_source(value).owner, tensor.FromElementsOp)


def is_filled(value: SSAValue) -> bool:
    maker = value.owner
    return (
        isinstance(maker, Operation)
        and maker.name == "linalg.fill"
        and maker.operands[0].type == element_of(value)
    )


def known_scalar(value: SSAValue) -> Any:
    """The number in a tensor of rank 0, if it is a constant, lowered or not."""
    source = _signless_source(value)
    number = constant_of(source.owner.operands[0] if is_listed(source) else source)  # pyright: ignore
    return None if number is None else number.item()


def element_count(typed: Typed) -> int | None:
    return None if DYNAMIC in shape_of(typed) else prod(shape_of(typed))


def bits_of(typed: Typed) -> IntegerType:
    return IntegerType(bit_width(typed))
