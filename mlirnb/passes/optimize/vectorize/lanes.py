"""Emitting a linalg op's body for several neighbouring iterations at once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from xdsl.dialects import arith, memref, vector
from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, BoolAttr, VectorType, i1
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from mlirnb.analysis.reductions import product_of
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import Binary, BinaryKind, Constant, binary, terms_of
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.elements import constant_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import (
    DYNAMIC,
    element_of,
    index,
    is_float,
    is_memref,
    is_vector,
    shape_of,
    strides_of,
)
from mlirnb.passes.building import Size
from mlirnb.passes.optimize.vectorize.nests import At, NestEmitter
from mlirnb.passes.structured.generics import copy_of_constant
from mlirnb.target.host import registers


def has_contiguous_rows(buffer: SSAValue) -> bool:
    strides = strides_of(buffer)
    return strides is not None and len(strides) > 0 and strides[-1] == 1


def panel_width(map_: AffineMap, loop: int) -> int | None:
    """For an operand that is packed along `loop`."""
    for subscript in map_.results:
        match subscript:
            case Binary(kind=BinaryKind.Mod, lhs=dividend, rhs=Constant(value=width)) if (
                dividend == AffineDimExpr(loop)
            ):
                return width
    return None


def is_contiguous(operand: SSAValue, map_: AffineMap, loop: int) -> bool:
    """Whether the iterations of `loop` read one element after the other, or all the same."""
    if loop not in map_.used_dims():
        return True
    *others, last = map_.results
    if is_memref(operand) and not has_contiguous_rows(operand):
        return False
    if width := panel_width(map_, loop):
        panel = binary(BinaryKind.FloorDiv, AffineDimExpr(loop), Constant(width))
        place = binary(BinaryKind.Mod, AffineDimExpr(loop), Constant(width))
        return last == place and all(e == panel or loop not in e.used_dims() for e in others)
    terms = {term: factor for term, factor in terms_of(last).items() if loop in term.used_dims()}
    return terms == {AffineDimExpr(loop): 1} and not any(loop in e.used_dims() for e in others)


def _is_in_bounds(operand: SSAValue, map_: AffineMap) -> bool:
    """Even if an inner loop has no iterations, and the op would have read nothing."""
    return all(
        isinstance(subscript, AffineDimExpr)
        or (isinstance(subscript, Constant) and 0 <= subscript.value < size)
        for subscript, size in zip(map_.results, shape_of(operand))
    )


@cache
def _vector_type(element: Any, width: int) -> VectorType:
    return VectorType(element, [width])


@dataclass(frozen=True)
class Stage:
    """A linalg op whose operands are buffers, and whose maps and loops are in terms of the nest that it joins."""

    structured: Structured
    operands: Sequence[SSAValue]
    maps: Sequence[AffineMap]
    loops: Sequence[AffineExpr]


@dataclass(frozen=True)
class Lanes:
    """`width` iterations of one loop. What is the same in all of them stays a scalar, as does all with a width of 0."""

    emitter: NestEmitter
    loop: int
    width: int
    mask: SSAValue | None = None

    def type_for(self, typed: Any) -> Any:
        return _vector_type(element_of(typed), self.width) if self.width else element_of(typed)

    def broadcast(self, value: SSAValue) -> SSAValue:
        b, type_ = self.emitter.b, self.type_for(value)
        if value.type == type_:
            return value
        if (number := constant_of(value)) is not None:
            return b.constant(number.item(), type_).value
        return self.emitter.once((value, type_), lambda: b.insert(vector.BroadcastOp(value, type_)).vector)

    def load(self, buffer: SSAValue, map_: AffineMap, at: At) -> SSAValue:
        if not is_memref(buffer):
            return buffer
        b, place = self.emitter.b, self.emitter.place(map_, at)
        if not self.width or self.loop not in map_.used_dims():
            return self.emitter.once((buffer, *place), lambda: b.insert(memref.LoadOp.get(buffer, place)).res)
        key = (buffer, *place, map_, self.width, self.mask)
        if is_contiguous(buffer, map_, self.loop):
            return self.emitter.once(key, lambda: self._load_run(buffer, place))
        return self.emitter.once(key, lambda: self._load_each(buffer, map_, at))

    def _load_each(self, buffer: SSAValue, map_: AffineMap, at: At) -> SSAValue:
        """A vector put together from single loads."""
        single = replace(self, width=0)
        elements = [
            single.load(buffer, map_, {**at, self.loop: at[self.loop] + lane}) for lane in range(self.width)
        ]
        return self.emitter.b.emit(
            op_type("vector.from_elements"), *elements, result=self.type_for(buffer)
        ).value

    def _load_run(self, buffer: SSAValue, place: Sequence[SSAValue]) -> SSAValue:
        """A vector of elements that lie next to each other."""
        b, type_ = self.emitter.b, self.type_for(buffer)
        if padding := self.emitter.paddings.get(buffer):
            properties = {
                "permutation_map": AffineMapAttr(AffineMap.minor_identity(len(place), 1)),
                "in_bounds": ArrayAttr([BoolAttr.from_bool(False)]),
            }
            read = DECLARATIONS["vector.transfer_read"].create(
                [[buffer], place, [padding], []], [type_], properties
            )
            return b.insert(read).results[0]
        if self.mask is None:
            return b.insert(vector.LoadOp(buffer, place, type_)).result
        otherwise = b.constant(0, type_)
        return b.emit(op_type("vector.maskedload"), buffer, *place, self.mask, otherwise, result=type_).value

    def store(self, value: SSAValue, buffer: SSAValue, map_: AffineMap, at: At) -> None:
        b, value, place = self.emitter.b, self.broadcast(value), self.emitter.place(map_, at)
        if self.mask:
            b.insert(op_type("vector.maskedstore").create(operands=[buffer, *place, self.mask, value]))
        elif self.width:
            b.insert(vector.StoreOp(value, buffer, place))
        else:
            b.insert(memref.StoreOp.get(value, buffer, place))

    def load_invariants(self, stage: Stage, at: At) -> None:
        """Loads what no further loop changes, so that those loops find it in a register."""
        always_runs = DYNAMIC not in stage.structured.loop_sizes()
        for argument, operand, map_ in zip(stage.structured.body.args, stage.operands[:-1], stage.maps):
            is_invariant = argument.first_use and map_.used_dims() <= at.keys()
            if is_invariant and (always_runs or _is_in_bounds(operand, map_)):
                self.load(operand, map_, at)

    def compute(self, stage: Stage, at: At, given: Mapping[SSAValue, SSAValue] | None = None) -> SSAValue:
        """What the stage's body yields. `given` has values for those of its arguments that are not to be loaded."""
        structured, values = stage.structured, dict(given or {})
        for argument, operand, map_ in zip(structured.body.args, stage.operands, stage.maps):
            if argument.first_use and argument not in values:
                values[argument] = self.load(operand, map_, at)
        uses_fma = self.width > 0 and is_float(structured.outputs[0]) and registers().has_fma
        product = product_of(structured) if uses_fma else None
        for op in list(structured.body.ops)[:-1]:
            operands = [values.get(x, x) for x in op.operands]
            if isinstance(op, linalg.IndexOp):
                values[op.result] = self._position(stage.loops[op.dim.value.data], at)
            elif isinstance(op, arith.ConstantOp):
                values[op.result] = copy_of_constant(self.emitter.b, op.result).value
            elif product and op is structured.yielded[0].owner:
                a, b, total = (
                    self.broadcast(values.get(x, x)) for x in (*product.operands, structured.body.args[-1])
                )
                fma = self.emitter.b.rewriter.derive(vector.FMAOp(a, b, total), op, product)
                values[op.results[0]] = self.emitter.b.insert(fma).res
            elif op is not product:
                values.update(zip(op.results, self._widened(op, operands)))
        return values.get(structured.yielded[0], structured.yielded[0])

    def _widened(self, op: Operation, operands: list[SSAValue]) -> Sequence[SSAValue]:
        types = op.result_types
        if any(map(is_vector, operands)):
            operands, types = list(map(self.broadcast, operands)), list(map(self.type_for, types))

        def make() -> Sequence[SSAValue]:
            wide = op.create(
                operands=operands, result_types=types, properties=op.properties, location=op.location
            )
            return self.emitter.b.insert(wide).results

        return self.emitter.once((op, *operands), make)

    def _position(self, loop: AffineExpr, at: At) -> SSAValue:
        """The value of a `linalg.index` in each lane."""
        (first,) = self.emitter.place(AffineMap(max(at, default=0) + 1, 0, (loop,)), at)
        if not self.width or self.loop not in loop.used_dims():
            return first
        b = self.emitter.b
        start = b.term(self.broadcast(first))
        return (start + b.emit(op_type("vector.step"), result=self.type_for(index))).value


def across(emitter: NestEmitter, loop: int, size: Size, width: int) -> Iterator[tuple[Lanes, Size, Size]]:
    """The groups of lanes that cover a loop, as ranges in units of `width`: the whole ones, and then the rest."""
    total = emitter.expression(size)
    whole = emitter.size(binary(BinaryKind.FloorDiv, total, Constant(width)))
    every = emitter.size(binary(BinaryKind.CeilDiv, total, Constant(width)))
    yield Lanes(emitter, loop, width), 0, whole
    if not isinstance(size, int):
        rest = emitter.index(total - emitter.expression(whole) * width)
        mask = emitter.b.emit(op_type("vector.create_mask"), rest, result=VectorType(i1, [width]))
        yield Lanes(emitter, loop, width, mask.value), whole, every
    elif size % width:
        yield Lanes(emitter, loop, size % width), whole, every
