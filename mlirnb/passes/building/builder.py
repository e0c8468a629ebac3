"""Emits ops on whole tensors and buffers: linalg ops, reshapes and slices."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from xdsl.dialects import arith, memref, tensor
from xdsl.dialects.builtin import (
    ArrayAttr,
    IntegerAttr,
    MemRefType,
    TensorType,
    i64,
)
from xdsl.dialects.linalg.attrs import IteratorType
from xdsl.ir import Attribute, Block, Region, SSAValue
from xdsl.ir.affine import AffineMap

from mlirnb.dialects import linalg
from mlirnb.ir.elements import dense
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.layouts import subview_type
from mlirnb.ir.types import (
    DYNAMIC,
    element_of,
    index,
    is_memref,
    rank_of,
    shape_of,
)
from mlirnb.passes.building.scalars import (
    Operand,
    ScalarBuilder,
    Size,
    dynamic_sizes,
    is_known,
    ssa,
    static_shape,
)
from mlirnb.passes.building.subscripts import read_subscripts
from mlirnb.passes.building.term import Term
from mlirnb.support.sequences import listed


def grouping(high: Sequence[int], low: Sequence[int]) -> list[list[int]] | None:
    """Consecutive dimensions of `high` that multiply to each size of `low`, if there are such."""
    if not low:
        return [] if set(high) <= {1} else None
    if len(low) == 1:
        return [list(range(len(high)))]
    groups: list[list[int]] = []
    start = 0
    for number, size in enumerate(low):
        stops = range(start + 1, len(high) + 1) if number < len(low) - 1 else [len(high)]
        stop = next((stop for stop in stops if start < stop and prod(high[start:stop]) == size), None)
        if stop is None or DYNAMIC in high:
            return None
        groups.append(list(range(start, stop)))
        start = stop
    return groups


class Builder(ScalarBuilder):
    """Adds ops before the one that a pattern is rewriting. Its `Term`s compute with Python's operators."""

    def dense(self, numbers: ArrayLike, element: Attribute) -> SSAValue:
        """A constant tensor."""
        type_ = TensorType(element, np.shape(numbers))
        return self.insert(arith.ConstantOp(dense(type_, numbers)), "cst").result

    def empty(self, sizes: Sequence[Size], element: Attribute) -> SSAValue:
        return self.insert(
            tensor.EmptyOp(dynamic_sizes(sizes), TensorType(element, static_shape(sizes))), "empty"
        ).tensor

    def allocate(self, sizes: Sequence[Size], element: Attribute, name: str = "alloc") -> SSAValue:
        type_ = MemRefType(element, static_shape(sizes))
        return self.insert(memref.AllocOp(dynamic_sizes(sizes), [], type_), name).memref

    def named(
        self, name: str, inputs: Sequence[Operand], output: SSAValue, **properties: Attribute
    ) -> SSAValue:
        """A named linalg op. Gives the tensor that it makes, or the memref that it writes."""
        op = self.insert(linalg.named_op(f"linalg.{name}", [ssa(x) for x in inputs], [output], properties))
        return op.results[0] if op.results else output

    def filled(self, sizes: Sequence[Size], value: Term) -> SSAValue:
        return self.named("fill", [value], self.empty(sizes, value.type))

    def region(self, types: Sequence[Attribute], names: Sequence[str], body: Callable[..., Any]) -> Region:
        """The body of a linalg op. `body` takes a term for each argument, and returns one or several."""
        block = Block(arg_types=types)
        for argument, name in zip(block.args, names):
            argument.name_hint = name
        with self.inside(block):
            yielded = body(*(Term(self, argument) for argument in block.args))
            values = listed(yielded)
            if not all(isinstance(value, Operand) for value in values):
                raise TypeError(f"a formula must return a term, such as x + 1, not {yielded!r}")
            self.insert(linalg.YieldOp.create(operands=list(map(ssa, values))))
        return Region(block)

    def generic(
        self, subscripts: str, inputs: Sequence[Operand], output: Operand, body: Callable[..., Any]
    ) -> SSAValue:
        """A `linalg.generic` with subscripts such as `"(i, k), (k) -> (i)"`. A loop that the output lacks reduces.

        `body` takes an element of each input and of the output, and returns the output's next one. This gives the
        tensor that the op makes, or the memref that it writes.
        """
        maps, iterators = read_subscripts(subscripts)
        if len(maps) != len(inputs) + 1:
            raise ValueError(f"{subscripts!r} is for {len(maps)} operands, but there are {len(inputs) + 1}")
        results = self.generic_with_maps(
            list(map(ssa, inputs)),
            [ssa(output)],
            maps,
            iterators,
            lambda *elements: self.yielded(body(*elements), [element_of(ssa(output))]),
        )
        return results[0] if results else ssa(output)

    def elementwise(self, formula: Callable[..., Term], *inputs: Operand) -> SSAValue:
        """A new tensor whose every element is `formula` of those of the inputs, which are tensors of one shape."""
        tensors = list(map(ssa, inputs))
        if not tensors or not all(isinstance(x.type, TensorType) for x in tensors):
            given = ", ".join(str(x.type) for x in tensors) or "nothing"
            raise TypeError(f"elementwise takes a formula and then ranked tensors, not {given}")
        body = self.region([element_of(x) for x in tensors], ["in"] * len(tensors), formula)
        assert body.block.last_op is not None
        element = body.block.last_op.operands[0].type
        body.block.insert_arg(element, len(tensors)).name_hint = "out"
        sizes = self.sizes(tensors[0])
        maps = [AffineMap.identity(len(sizes))] * (len(tensors) + 1)
        op = linalg.generic_op(
            tensors, [self.empty(sizes, element)], maps, [linalg.PARALLEL] * len(sizes), body
        )
        return self.insert(op).results[0]

    def generic_with_maps(
        self,
        inputs: Sequence[SSAValue],
        outputs: Sequence[SSAValue],
        maps: Sequence[AffineMap],
        iterators: Sequence[IteratorType],
        body: Callable[..., Any],
    ) -> Sequence[SSAValue]:
        names = ["in"] * len(inputs) + ["out"] * len(outputs)
        region = self.region([element_of(operand) for operand in (*inputs, *outputs)], names, body)
        return self.insert(linalg.generic_op(inputs, outputs, maps, iterators, region)).results

    def map(
        self,
        inputs: Sequence[SSAValue],
        sizes: Sequence[Size],
        element: Attribute,
        formula: Callable[..., Term],
        maps: Sequence[AffineMap] | None = None,
    ) -> SSAValue:
        """A new tensor whose every element is `formula` of the inputs' elements, at `maps` or the same place."""
        identity = AffineMap.identity(len(sizes))
        maps = [*(maps or [identity] * len(inputs)), identity]
        output, iterators = self.empty(sizes, element), [linalg.PARALLEL] * len(sizes)
        return self.generic_with_maps(
            inputs, [output], maps, iterators, lambda *elements: formula(*elements[:-1])
        )[0]

    def transpose(self, source: Operand, order: Sequence[int]) -> SSAValue:
        source = ssa(source)
        element = element_of(source)
        output = self.empty([self.size(source, d) for d in order], element)
        body = self.region([element, element], ["in", "out"], lambda x, _: x)
        op = linalg.TransposeOp.create(
            operands=[source, output],
            result_types=[output.type],
            properties={"permutation": integer_array(list(order))},
            regions=[body],
        )
        return self.insert(op, "transposed").results[0]

    def position(self, loop: int) -> Term:
        """Inside a linalg op, the induction variable of one of its loops."""
        return Term(self, self.insert(linalg.IndexOp(loop)).result)

    def extract(self, source: Operand, *indices: Size) -> Term:
        return self.emit(tensor.ExtractOp, source, *self.indices(indices), result=element_of(ssa(source)))

    def with_element(self, whole: SSAValue, element: Term, *indices: Size) -> SSAValue:
        """`tensor.insert`: the tensor with one element changed."""
        return self.emit(tensor.InsertOp, element, whole, *self.indices(indices), result=whole.type).value

    def cast(self, value: SSAValue, type_: Attribute) -> SSAValue:
        """To a type with more or fewer static sizes."""
        op_type = memref.CastOp if is_memref(value) else tensor.CastOp
        return value if value.type == type_ else self.emit(op_type, value, result=type_).value

    def reshape(self, value: Operand, sizes: Sequence[Size]) -> SSAValue:
        """A tensor's elements in another shape: merged, split, or flattened and then split."""
        value = ssa(value)
        old, new = list(shape_of(value)), static_shape(sizes)
        element = element_of(value)
        if DYNAMIC not in old + new:
            if old == new:
                return value
            if len(old) > len(new) and (groups := grouping(old, new)) is not None:
                return self.regroup(value, groups, sizes)
            if len(new) > len(old) and (groups := grouping(new, old)) is not None:
                return self.regroup(value, groups, sizes)
        if len(old) != 1:
            flat = DYNAMIC if DYNAMIC in old else prod(old)
            value = self.regroup(
                value, [list(range(len(old)))] if old else [], [None if flat == DYNAMIC else flat]
            )
        value = self.cast(value, TensorType(element, [DYNAMIC if DYNAMIC in new else prod(new)]))
        return value if len(new) == 1 else self.regroup(value, [list(range(len(new)))] if new else [], sizes)

    def regroup(self, value: SSAValue, groups: Sequence[Sequence[int]], sizes: Sequence[Size]) -> SSAValue:
        """`tensor.collapse_shape` or `tensor.expand_shape`. A collapse needs no values for its dynamic sizes."""
        shape = static_shape(sizes)
        result = TensorType(element_of(value), shape)
        grouped = ArrayAttr([ArrayAttr([IntegerAttr(d, i64) for d in group]) for group in groups])
        if len(sizes) < rank_of(value):
            return self.emit(tensor.CollapseShapeOp, value, result=result, reassociation=grouped).value
        output_shape = integer_array(shape)
        operands = [value, *dynamic_sizes(sizes)]
        return self.emit(
            tensor.ExpandShapeOp,
            *operands,
            result=result,
            reassociation=grouped,
            static_output_shape=output_shape,
        ).value

    def slice(
        self, source: Operand, offsets: Sequence[Size], sizes: Sequence[Size], strides: Sequence[Size] = ()
    ) -> SSAValue:
        """`tensor.extract_slice`, or `memref.subview`."""
        source = ssa(source)
        at, lengths, steps = _mixed(offsets), _mixed(sizes), _mixed(strides or [1] * len(sizes))
        if isinstance(source.type, MemRefType):
            type_ = subview_type(source, at, lengths, steps)
            return self.insert(memref.SubviewOp.get(source, at, lengths, steps, type_), "view").result
        result = TensorType(element_of(source), static_shape(sizes))
        return self.insert(tensor.ExtractSliceOp(source, at, lengths, steps, result)).result

    def insert_slice(
        self, part: SSAValue, whole: SSAValue, offsets: Sequence[Size], strides: Sequence[Size] | None = None
    ) -> SSAValue:
        lists = (offsets, self.sizes(part), strides or [1] * len(offsets))
        names = ("static_offsets", "static_sizes", "static_strides")
        op = tensor.InsertSliceOp.build(
            operands=[part, whole, *map(dynamic_sizes, lists)],
            result_types=[whole.type],
            properties={name: integer_array(static_shape(entries)) for name, entries in zip(names, lists)},
        )
        return self.insert(op).result

    def pad(
        self, source: Operand, low: Sequence[int], high: Sequence[int], value: float | Callable[[], Term]
    ) -> SSAValue:
        """With a number, or with what `value` makes, which is called only if there is anything to pad."""
        source = ssa(source)
        if not any([*low, *high]):
            return source
        shape = [size if size == DYNAMIC else size + a + b for size, a, b in zip(shape_of(source), low, high)]
        filler = value() if callable(value) else self.constant(value, element_of(source))
        block = Block([tensor.YieldOp(filler.value)], arg_types=[index] * len(shape))
        for argument in block.args:
            argument.name_hint = "i"
        op = tensor.PadOp(source, [], [], Region(block), low, high, TensorType(element_of(source), shape))
        return self.insert(op, "padded").result


def _mixed(sizes: Sequence[Size]) -> list[int | SSAValue]:
    return [int(size) if is_known(size) else ssa(size) for size in sizes]
