"""What the passes that lower TOSA share."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import UnrealizedConversionCastOp, i64
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.dialects.tosa.ops import TosaOp
from mlirnb.dialects.tosa.shapes import constant_shape
from mlirnb.ir.elements import constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import (
    Shape,
    bit_width,
    element_of,
    index,
    is_float,
    is_integer,
    is_tensor,
    is_unranked,
    is_unsigned,
    with_element,
)
from mlirnb.passes.building import Builder, Term
from mlirnb.passes.building.elements import signless
from mlirnb.rewrite import ConversionPass, NoMatch, Rewriter


class TosaConversion(ConversionPass):
    """A partial conversion: the TOSA ops that its patterns are written for must go, and the rest may stay."""

    _handled: ClassVar[dict[type, tuple[type[Operation], ...]]] = {}

    def legality(self, op: Operation) -> bool:
        if type(self) not in self._handled:
            self._handled[type(self)] = tuple(
                kind for pattern in self.patterns() for kind in pattern.op_types
            )
        return not isinstance(op, self._handled[type(self)])


def known_shape(value: SSAValue) -> Shape:
    if (shape := constant_shape(value)) is None:
        raise NoMatch(f"the shape {name_of(value)} is not known until the program runs")
    return shape


def is_zero(value: SSAValue) -> bool:
    array = constant_of(value)
    return array is not None and not array.any()


class Lowering(Builder):
    """Builds the replacement for one TOSA op. Making one declines what no pattern can lower."""

    def __init__(self, op: TosaOp, rewriter: Rewriter) -> None:
        super().__init__(rewriter)
        self.op = op
        for value in filter(is_tensor, (*op.operands, *op.results)):
            if is_unranked(value) and value in op.operands:
                raise NoMatch(f"{name_of(value)} is unranked, so the number of loops is unknown")
            if not is_float(value) and not is_integer(value):
                raise NoMatch(f"{name_of(value)} holds {element_of(value)}, which arith cannot compute with")

    def _reinterpret(self, value: SSAValue, element: Attribute) -> SSAValue:
        if element_of(value) == element:
            return value
        return self.emit(UnrealizedConversionCastOp, value, result=with_element(value, element)).value

    def signless(self, value: SSAValue) -> SSAValue:
        return self._reinterpret(value, signless(value))

    def scalar(self, value: SSAValue, type_: Attribute | None = None, *, unsigned: bool = False) -> Term:
        """The one element of a tensor such as a zero point, converted to `type_`."""
        unsigned = unsigned or is_unsigned(value)
        if (array := constant_of(value)) is not None:
            number = array.item() % 2 ** bit_width(value) if unsigned else array.item()
            return self.constant(number, type_ or signless(value))
        element = Term(self, self.extract(self.signless(value), 0).value, unsigned)
        return element.to(type_ or element.type)

    def as_index(self, element: Term, unsigned: bool) -> Term:
        if unsigned:  # An index cast extends by sign, so the zeros must be there already.
            element = Term(self, element.value, unsigned=True).to(i64)
        return element.to(index)

    def narrowed(self, value: SSAValue) -> SSAValue:
        """A tensor of accumulators, rounded to the result's element type."""
        element = signless(self.op.results[0])
        if element_of(value) == element:
            return value
        return self.map([value], self.sizes(value), element, lambda x: x.to(element))

    def finish(self, *values: SSAValue) -> None:
        """Replaces the op, casting each value to the type that it declares."""
        results: Sequence[SSAValue] = self.op.results
        cast = [
            self.cast(self._reinterpret(new, element_of(old)), old.type) for new, old in zip(values, results)
        ]
        self.rewriter.replace_with(self.op, *cast)
