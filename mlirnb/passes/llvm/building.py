"""Emits ops of the llvm dialect, in place of one op of another."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from xdsl.dialects.builtin import FloatAttr, IntegerAttr, i1, i32, i64
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.dialects.llvm.flags import predicate_property
from mlirnb.dialects.llvm.layout import DYNAMIC_INDEX
from mlirnb.dialects.llvm.types import POINTER, member_at
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.elements import dense
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.types import bit_width, element_of, is_float, is_vector, shape_of, vector_of, with_element
from mlirnb.passes.llvm.types import llvm_type
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter

Number = SSAValue | int
"""An i64, or a Python integer if it is known."""
Position = Sequence[int]


def create(
    name: str, operands: Sequence[SSAValue], results: Sequence[Attribute], properties: Any, **more: Any
) -> Operation:
    """The op `llvm.name`, not yet inserted."""
    declaration = DECLARATIONS[f"llvm.{name}"]
    properties = {**declaration.stored_defaults, **properties}
    return declaration.op_type.create(operands=operands, result_types=results, properties=properties, **more)


def row_positions(vector: SSAValue) -> list[tuple[int, ...]]:
    """Of each row in the array that stands for it. Anything but a vector of several dimensions has one: `()`."""
    return list(np.ndindex(*shape_of(vector)[:-1])) if is_vector(vector) else [()]


class LLVMBuilder:
    """Making one declines an op with a type that LLVM lacks. Where an operand is due, a Python number does too."""

    def __init__(self, op: Operation, rewriter: ConversionRewriter) -> None:
        for value in (*op.operands, *op.results):
            llvm_type(value)
        self.op, self.rewriter = op, rewriter
        self._made: dict[object, SSAValue] = {}

    def move_to(self, point: InsertPoint, op: Operation) -> None:
        """From now on it emits there, on behalf of `op`."""
        self.rewriter.insertion_point, self.op, self._made = point, op, {}

    def converted(self, value: SSAValue) -> SSAValue:
        """An operand of the op, with its new type."""
        return self.rewriter.remapped(value, self.op)

    def operands(self) -> list[SSAValue]:
        return list(map(self.converted, self.op.operands))

    def finish(self, *values: Number) -> None:
        """Replaces the op."""
        self.rewriter.replace_with(self.op, *map(self.value, values))

    def insert(self, op: Operation, point: InsertPoint | None = None) -> Operation:
        if self.op is not self.rewriter.root:
            self.rewriter.derive(op, self.op)
        return self.rewriter.insert(op, point)

    def perform(self, name: str, *operands: SSAValue, **properties: Attribute) -> None:
        """An op without a result."""
        self.insert(create(name, operands, [], properties))

    def emit(
        self, name: str, *operands: SSAValue | float, to: Attribute | None = None, **properties: Attribute
    ) -> SSAValue:
        """Its result has the type `to`. That, and the type of each Python number, is by default the first value's."""
        type_ = next((x.type for x in operands if isinstance(x, SSAValue)), i64)
        values = [self.value(x, type_) for x in operands]
        return self.insert(create(name, values, [to or type_], properties)).results[0]

    def value(self, number: SSAValue | float, type_: Attribute = i64) -> SSAValue:
        return number if isinstance(number, SSAValue) else self.constant(number, type_)

    def constant(self, numbers: ArrayLike, type_: Any = i64) -> SSAValue:
        if is_vector(type_) and bit_width(type_) > 64:  # NumPy has no such integers.
            return self.splat(self.constant(numbers, element_of(type_)), shape_of(type_)[0])
        key = (repr(np.asarray(numbers).tolist()), type_)
        if key not in self._made:
            if is_vector(type_):
                attribute = dense(type_, numbers)
            elif is_float(type_):
                attribute = FloatAttr(float(numbers), type_)  # pyright: ignore
            else:
                attribute = IntegerAttr(int(numbers), type_, truncate_bits=True)  # pyright: ignore
            self._made[key] = self.emit("mlir.constant", to=type_, value=attribute)
            is_index = type_ == i64 and int(numbers) >= 0  # pyright: ignore
            self._made[key].name_hint = f"c{numbers}" if is_index else "cst"
        return self._made[key]

    def poison(self, type_: Attribute) -> SSAValue:
        """To start from, where every part is then filled in."""
        if type_ not in self._made:
            self._made[type_] = self.emit("mlir.poison", to=type_)
        return self._made[type_]

    def compare(self, predicate: str, x: SSAValue, y: SSAValue | float, **flags: Attribute) -> SSAValue:
        name = "fcmp" if is_float(x) else "icmp"
        properties = predicate_property(f"llvm.{name}", predicate) | flags
        return self.emit(name, x, y, to=with_element(x, i1), **properties)

    def select(self, condition: SSAValue, if_true: SSAValue | float, if_false: SSAValue | float) -> SSAValue:
        type_ = next((x.type for x in (if_true, if_false) if isinstance(x, SSAValue)), i64)
        return self.emit(
            "select", condition, self.value(if_true, type_), self.value(if_false, type_), to=type_
        )

    def cast(self, name: str, x: SSAValue, element: Attribute) -> SSAValue:
        """To other elements, unless it has those already."""
        return x if element_of(x) == element else self.emit(name, x, to=with_element(x, element))

    def sum(self, terms: Iterable[Number]) -> Number:
        return self._folded("add", int.__add__, 0, list(terms))

    def product(self, factors: Iterable[Number]) -> Number:
        numbers = list(factors)
        return 0 if 0 in numbers else self._folded("mul", int.__mul__, 1, numbers)

    def _folded(
        self, name: str, combine: Callable[[int, int], int], identity: int, numbers: list[Number]
    ) -> Number:
        """What is known is worked out here, and only the rest becomes ops."""
        known = reduce(combine, (x for x in numbers if isinstance(x, int)), identity)
        values: list[Number] = [x for x in numbers if isinstance(x, SSAValue)]
        values += [known] if known != identity or not values else []
        return reduce(lambda x, y: self.emit(name, x, y), values)

    def member(self, aggregate: SSAValue, position: Position, name: str | None = None) -> SSAValue:
        """`llvm.extractvalue`. The empty position is that of the whole."""
        key = (aggregate, *position)
        if position and key not in self._made:
            type_ = reduce(member_at, position, aggregate.type)
            self._made[key] = self.emit("extractvalue", aggregate, to=type_, position=integer_array(position))
            self._made[key].name_hint = name
        return self._made[key] if position else aggregate

    def with_member(self, aggregate: SSAValue, position: Position, member: Number) -> SSAValue:
        """`llvm.insertvalue`."""
        if not position:
            return self.value(member)
        return self.emit("insertvalue", aggregate, self.value(member), position=integer_array(position))

    def aggregate(self, type_: Attribute, members: Iterable[tuple[Position, Number]]) -> SSAValue:
        """A struct or an array, from each of its members and where that goes."""
        whole = None
        for position, member in members:
            if not position:
                return self.value(member)
            whole = self.with_member(whole or self.poison(type_), position, member)
        return whole or self.poison(type_)

    def lane(self, row: SSAValue, at: Number) -> SSAValue:
        return self.emit("extractelement", row, self.value(at), to=element_of(row))

    def with_lane(self, row: SSAValue, at: Number, element: SSAValue) -> SSAValue:
        return self.emit("insertelement", row, element, self.value(at))

    def shuffle(self, first: SSAValue, second: SSAValue, lanes: Iterable[int]) -> SSAValue:
        """`lanes` numbers those of `first`, and then goes on with those of `second`."""
        mask = integer_array(lanes, i32)
        return self.emit(
            "shufflevector", first, second, to=vector_of(element_of(first), (len(mask),)), mask=mask
        )

    def splat(self, element: SSAValue, lanes: int) -> SSAValue:
        row = self.with_lane(self.poison(vector_of(element.type, (lanes,))), 0, element)
        return self.shuffle(row, row, [0] * lanes) if lanes > 1 else row

    def row_by_row(self, formula: Callable[..., Any]) -> None:
        """Replaces an op that works lane by lane. `formula` takes one row of each operand, and gives each result's."""
        operands, positions = self.operands(), row_positions(self.op.results[0])
        rows = []
        for position in positions:
            pairs = zip(self.op.operands, operands)
            made = formula(*(self.member(new, position) if is_vector(old) else new for old, new in pairs))
            rows.append([made] if isinstance(made, SSAValue) else made)
        pairs = zip(self.op.results, zip(*rows))
        self.finish(*(self.aggregate(llvm_type(result), zip(positions, own)) for result, own in pairs))

    def advanced(self, pointer: SSAValue, element: Attribute, count: Number) -> SSAValue:
        """`llvm.getelementptr`: `count` elements further on. A vector of counts gives a vector of pointers."""
        if isinstance(count, int) and count == 0:
            return pointer
        is_inline = isinstance(count, int) and abs(count) < 2**28
        dynamic = [] if is_inline else [self.value(count)]
        type_ = with_element(dynamic[0], pointer.type) if dynamic else pointer.type
        indices = integer_array([count if is_inline else DYNAMIC_INDEX], i32)  # pyright: ignore
        return self.emit(
            "getelementptr", pointer, *dynamic, to=type_, elem_type=element, rawConstantIndices=indices
        )

    def size_in_bytes(self, element: Attribute, count: Number) -> SSAValue:
        """LLVM has no `sizeof`. But an array at address 0 ends at the address that is its size."""
        end = self.advanced(self.emit("mlir.zero", to=POINTER), element, self.value(count))
        size = self.emit("ptrtoint", end, to=i64)
        size.name_hint = "bytes"
        return size

    def on_stack(self, value: SSAValue) -> SSAValue:
        """The address of a copy that lasts until the function returns."""
        slot = self.emit("alloca", 1, to=POINTER, elem_type=value.type)
        self.perform("store", value, slot)
        return slot

    def copy_bytes(self, target: SSAValue, source: SSAValue, count: SSAValue) -> None:
        self.perform("intr.memmove", target, source, count, isVolatile=IntegerAttr(0, i1))
