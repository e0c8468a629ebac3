"""A value with Python's operators, which emit the arith op that suits its type."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.dialects import arith, math
from xdsl.dialects.builtin import IntegerAttr, i1, i64
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.dialects.linalg.bodies import conversion
from mlirnb.ir.types import bit_width, is_float, with_element

if TYPE_CHECKING:
    from mlirnb.passes.building.scalars import ScalarBuilder


def _binary(signed: Any, floating: Any = None, unsigned: Any = None, *, swapped: bool = False) -> Any:
    """A method that emits one of these ops. Without an `unsigned` one, the sign makes no difference."""

    def method(self: Term, other: Term | SSAValue | float) -> Term:
        if is_float(self.type) and floating is None:
            raise TypeError(
                f"this operator makes an {signed.name}, which is for integers, not for {self.type}"
            )
        on_integers = unsigned if unsigned and self.unsigned else signed
        op_type = floating if is_float(self.type) else on_integers
        if swapped:
            return self.apply(op_type, self.like(other), self)
        return self.apply(op_type, self, self.like(other))

    return method


def _extreme(signed: Any, floating: Any, unsigned: Any) -> Any:
    choose = _binary(signed, floating, unsigned)

    def method(self: Term, other: Term | SSAValue | float) -> Term:
        self.require_in_range(other)
        return choose(self, other)

    return method


def _comparison(signed: str, floating: str, unsigned: str) -> Any:
    def method(self: Term, other: Term | SSAValue | float) -> Term:
        self.require_in_range(other)
        if is_float(self.type):
            return self.compare(floating, other)
        return self.compare(unsigned if self.unsigned else signed, other)

    return method


class Term:
    """Integers are signless in MLIR, so a term also remembers whether to read its bits as unsigned."""

    __array_ufunc__ = None  # So that a NumPy number on the left leaves the operator to the term.

    def __init__(self, builder: ScalarBuilder, value: SSAValue, unsigned: bool = False) -> None:
        self.builder, self.value, self.unsigned = builder, value, unsigned

    @property
    def type(self) -> Attribute:
        return self.value.type

    def like(self, other: Term | SSAValue | float) -> Term:
        """`other`, as a constant of this term's type if it is a Python number."""
        if isinstance(other, Term):
            return other
        if isinstance(other, SSAValue):
            return Term(self.builder, other, self.unsigned)
        return Term(self.builder, self.builder.constant(other, self.type).value, self.unsigned)

    def require_in_range(self, other: Term | SSAValue | float) -> None:
        """As an i8, 200 is -56. That makes no difference to a sum, but it does to a comparison."""
        if isinstance(other, Term | SSAValue) or is_float(self.type) or self.unsigned:
            return
        width = bit_width(self.type)
        if width > 1 and other >= 2 ** (width - 1):
            raise TypeError(
                f"{other} is past the range of a signed {self.type}. Use x.to(type, unsigned=True)"
            )

    def apply(self, op_type: type[Operation], *operands: Term) -> Term:
        """An op whose result has this term's type. With no `operands`, the term is the only one."""
        result = self.builder.emit(op_type, *(operands or (self,)), result=self.type)
        return Term(self.builder, result.value, self.unsigned)

    def compare(self, predicate: str, other: Term | SSAValue | float) -> Term:
        if is_float(self.type):
            op_type, known = arith.CmpfOp, arith.CMPF_COMPARISON_OPERATIONS
        else:
            op_type, known = arith.CmpiOp, arith.CMPI_COMPARISON_OPERATIONS
        number = IntegerAttr(list(known).index(predicate), i64)
        return self.builder.emit(
            op_type, self, self.like(other), result=with_element(self.type, i1), predicate=number
        )

    def select(self, if_true: Term | float, if_false: Term | float) -> Term:
        model = if_true if isinstance(if_true, Term) else if_false
        if not isinstance(model, Term):
            raise TypeError(
                "one choice must be a term, to give the type: use the builder's constant(number, type)"
            )
        return model.apply(arith.SelectOp, self, model.like(if_true), model.like(if_false))

    def to(self, type_: Attribute, *, unsigned: bool = False) -> Term:
        """Converted by value. `unsigned` is how to read the result."""
        if type_ == self.type:
            return Term(self.builder, self.value, unsigned)
        as_unsigned = unsigned if is_float(self.type) else self.unsigned or self.type == i1
        result = self.builder.emit(conversion(self.type, type_, unsigned=as_unsigned), self, result=type_)
        return Term(self.builder, result.value, unsigned)

    def clip(self, low: Term | float, high: Term | float) -> Term:
        return self.maximum(low).minimum(high)

    def is_nan(self) -> Term:
        return self.compare("uno", self)

    def __neg__(self) -> Term:
        return self.apply(arith.NegfOp) if is_float(self.type) else 0 - self

    def __abs__(self) -> Term:
        return self if self.unsigned else self.apply(math.AbsFOp if is_float(self.type) else math.AbsIOp)

    def __invert__(self) -> Term:
        return self ^ -1

    def __eq__(self, other: Any) -> Term:  # pyright: ignore[reportIncompatibleMethodOverride]
        self.require_in_range(other)
        return self.compare("oeq" if is_float(self.type) else "eq", other)

    def __ne__(self, other: Any) -> Term:  # pyright: ignore[reportIncompatibleMethodOverride]
        self.require_in_range(other)
        return self.compare("une" if is_float(self.type) else "ne", other)

    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        raise TypeError("a term has no value while the IR is being built; use select")

    __add__ = __radd__ = _binary(arith.AddiOp, arith.AddfOp)
    __mul__ = __rmul__ = _binary(arith.MuliOp, arith.MulfOp)
    __sub__ = _binary(arith.SubiOp, arith.SubfOp)
    __rsub__ = _binary(arith.SubiOp, arith.SubfOp, swapped=True)
    __truediv__ = _binary(arith.DivSIOp, arith.DivfOp, arith.DivUIOp)
    __rtruediv__ = _binary(arith.DivSIOp, arith.DivfOp, arith.DivUIOp, swapped=True)
    # These round towards zero, as MLIR's do. Python's agree where neither operand is negative.
    __floordiv__ = _binary(arith.DivSIOp, None, arith.DivUIOp)
    __rfloordiv__ = _binary(arith.DivSIOp, None, arith.DivUIOp, swapped=True)
    __mod__ = _binary(arith.RemSIOp, None, arith.RemUIOp)
    __rmod__ = _binary(arith.RemSIOp, None, arith.RemUIOp, swapped=True)
    __and__ = __rand__ = _binary(arith.AndIOp)
    __or__ = __ror__ = _binary(arith.OrIOp)
    __xor__ = __rxor__ = _binary(arith.XOrIOp)
    __lshift__ = _binary(arith.ShLIOp)
    __rlshift__ = _binary(arith.ShLIOp, swapped=True)
    __rshift__ = _binary(arith.ShRSIOp, None, arith.ShRUIOp)
    maximum = _extreme(arith.MaxSIOp, arith.MaximumfOp, arith.MaxUIOp)
    minimum = _extreme(arith.MinSIOp, arith.MinimumfOp, arith.MinUIOp)
    maximum_number = _extreme(arith.MaxSIOp, arith.MaxnumfOp, arith.MaxUIOp)
    minimum_number = _extreme(arith.MinSIOp, arith.MinnumfOp, arith.MinUIOp)
    __lt__ = _comparison("slt", "olt", "ult")
    __le__ = _comparison("sle", "ole", "ule")
    __gt__ = _comparison("sgt", "ogt", "ugt")
    __ge__ = _comparison("sge", "oge", "uge")
