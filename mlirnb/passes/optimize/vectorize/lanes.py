"""Emitting a linalg op's body for several neighbouring iterations at once."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from xdsl.dialects import affine, arith, memref, vector
from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, BoolAttr, VectorType, i1
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from mlirnb.dialects import linalg
from mlirnb.ir.affine_expressions import Constant, Kind, binary, simplify, substitute, terms_of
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
from mlirnb.passes.building import Builder, Size
from mlirnb.passes.optimize.contraction import product_of
from mlirnb.passes.optimize.generics import View
from mlirnb.target.host import registers

At = Mapping[int, AffineExpr]
"""Where each loop stands, in terms of the emitter's counters."""


def panel_width(map_: AffineMap, loop: int) -> int | None:
    """For an operand that is packed along `loop`."""
    for subscript in map_.results:
        kind, left, right = (getattr(subscript, name, None) for name in ("kind", "lhs", "rhs"))
        if kind == Kind.Mod and left == AffineDimExpr(loop) and isinstance(right, Constant):
            return right.value
    return None


def is_contiguous(operand: SSAValue, map_: AffineMap, loop: int) -> bool:
    """Whether the iterations of `loop` read one element after the other, or all the same."""
    if loop not in map_.used_dims():
        return True
    *others, last = map_.results
    if is_memref(operand) and (strides_of(operand) or [None])[-1] != 1:
        return False
    if width := panel_width(map_, loop):
        panel, place = (
            binary(kind, AffineDimExpr(loop), Constant(width)) for kind in (Kind.FloorDiv, Kind.Mod)
        )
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


class Emitter:
    """Emits each subscript, load and broadcast once, for as long as it is in scope."""

    def __init__(self, b: Builder) -> None:
        self.b = b
        self._counters: list[SSAValue] = []
        self.paddings: dict[SSAValue, SSAValue] = {}
        """For a buffer that is read past the end of its rows, what to find there."""
        self._made: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    @contextmanager
    def scope(self) -> Iterator[None]:
        outer = dict(self._made)
        yield
        self._made = outer

    def expression(self, size: Size) -> AffineExpr:
        if isinstance(size, int):
            return Constant(size)
        if (value := self.b.term(size).value) not in self._counters:
            self._counters.append(value)
        return AffineDimExpr(self._counters.index(value))

    def index(self, *candidates: AffineExpr) -> SSAValue:
        """The value of an expression, or the least of several."""
        match expressions := tuple(map(simplify, candidates)):
            case (Constant(value=number),):
                return self.b.constant(number).value
            case (AffineDimExpr(position=position),):
                return self._counters[position]
        used = sorted({d for e in expressions for d in e.used_dims()})
        renamed = [
            AffineDimExpr(used.index(d)) if d in used else Constant(0) for d in range(len(self._counters))
        ]
        map_ = AffineMapAttr(AffineMap(len(used), 0, tuple(substitute(e, renamed) for e in expressions)))
        kind, operands = (
            affine.MinOp if expressions[1:] else affine.ApplyOp,
            [self._counters[d] for d in used],
        )
        return self.once(expressions, lambda: self.b.emit(kind, *operands, result=index, map=map_).value)

    def size(self, *candidates: AffineExpr) -> Size:
        """The same, but a Python integer if it is known."""
        known = [e.value for e in map(simplify, candidates) if isinstance(e, Constant)]
        return min(known) if len(known) == len(candidates) else self.b.term(self.index(*candidates))

    def place(self, map_: AffineMap, at: At) -> list[SSAValue]:
        loops = [at.get(loop, Constant(0)) for loop in range(map_.num_dims)]
        return [self.index(substitute(subscript, loops)) for subscript in map_.results]

    def loop(
        self,
        start: Size,
        stop: Size,
        name: str,
        body: Callable[..., Any],
        carried: Sequence[SSAValue] = (),
        *,
        independent: bool = False,
    ) -> Sequence[SSAValue]:
        """`body` takes the counter as an expression, and the carried values. A single iteration needs no loop."""
        if isinstance(start, int) and isinstance(stop, int) and stop - start <= 1:
            return (body(Constant(start), *carried) or ()) if start < stop else carried

        def scoped(counter: Any, *values: SSAValue) -> Any:
            with self.scope():
                return body(self.expression(counter), *values)

        return self.b.loop(start, stop, 1, scoped, carried, name, independent=independent)

    def nest(
        self,
        sizes: Mapping[int, Size],
        at: At,
        body: Callable[..., Any],
        carried: Sequence[SSAValue] = (),
        *,
        independent: bool = False,
    ) -> Sequence[SSAValue]:
        """A loop for each entry of `sizes`. `body` takes where all loops stand, and the carried values."""
        if not sizes:
            return body(at, *carried) or ()
        (loop, size), *inner = sizes.items()

        def deeper(counter: AffineExpr, *values: SSAValue) -> Any:
            return self.nest(dict(inner), {**at, loop: counter}, body, values, independent=independent)

        return self.loop(0, size, f"d{loop}", deeper, carried, independent=independent)


@dataclass(frozen=True)
class Stage:
    """A linalg op whose operands are buffers, and whose maps and loops are in terms of the nest that it joins."""

    view: View
    operands: Sequence[SSAValue]
    maps: Sequence[AffineMap]
    loops: Sequence[AffineExpr]


@dataclass(frozen=True)
class Lanes:
    """`width` iterations of one loop. What is the same in all of them stays a scalar, as does all with a width of 0."""

    e: Emitter
    loop: int
    width: int
    mask: SSAValue | None = None

    def type_for(self, typed: Any) -> Any:
        return _vector_type(element_of(typed), self.width) if self.width else element_of(typed)

    def spread(self, value: SSAValue) -> SSAValue:
        b, type_ = self.e.b, self.type_for(value)
        if value.type == type_:
            return value
        if (number := constant_of(value)) is not None:
            return b.constant(number.item(), type_).value
        return self.e.once((value, type_), lambda: b.insert(vector.BroadcastOp(value, type_)).vector)

    def load(self, buffer: SSAValue, map_: AffineMap, at: At) -> SSAValue:
        if not is_memref(buffer):
            return buffer
        b, place, varies = self.e.b, self.e.place(map_, at), self.width and self.loop in map_.used_dims()

        def make() -> SSAValue:
            if not varies:
                return b.insert(memref.LoadOp.get(buffer, place)).res
            if not is_contiguous(buffer, map_, self.loop):
                places = ({**at, self.loop: at[self.loop] + lane} for lane in range(self.width))
                elements = [replace(self, width=0).load(buffer, map_, place) for place in places]
                return b.emit(op_type("vector.from_elements"), *elements, result=self.type_for(buffer)).value
            if padding := self.e.paddings.get(buffer):
                last = AffineMapAttr(AffineMap.minor_identity(len(place), 1))
                traits = {"permutation_map": last, "in_bounds": ArrayAttr([BoolAttr.from_bool(False)])}
                read = DECLARATIONS["vector.transfer_read"].create(
                    [[buffer], place, [padding], []], [self.type_for(buffer)], traits
                )
                return b.insert(read).results[0]
            if self.mask is None:
                return b.insert(vector.LoadOp(buffer, place, self.type_for(buffer))).result
            otherwise = b.constant(0, self.type_for(buffer))
            return b.emit(
                op_type("vector.maskedload"), buffer, *place, self.mask, otherwise, result=otherwise.type
            ).value

        return self.e.once((buffer, *place, varies and (map_, self.width, self.mask)), make)

    def store(self, value: SSAValue, buffer: SSAValue, map_: AffineMap, at: At) -> None:
        b, value, place = self.e.b, self.spread(value), self.e.place(map_, at)
        if self.mask:
            b.insert(op_type("vector.maskedstore").create(operands=[buffer, *place, self.mask, value]))
        else:
            b.insert(
                vector.StoreOp(value, buffer, place)
                if self.width
                else memref.StoreOp.get(value, buffer, place)
            )

    def load_invariants(self, stage: Stage, at: At) -> None:
        """Loads what no further loop changes, so that those loops find it in a register."""
        always_runs = DYNAMIC not in stage.view.loop_sizes()
        for argument, operand, map_ in zip(stage.view.body.args, stage.operands[:-1], stage.maps):
            is_invariant = argument.first_use and map_.used_dims() <= at.keys()
            if is_invariant and (always_runs or _is_in_bounds(operand, map_)):
                self.load(operand, map_, at)

    def compute(self, stage: Stage, at: At, given: Mapping[SSAValue, SSAValue] | None = None) -> SSAValue:
        """What the stage's body yields. `given` has values for those of its arguments that are not to be loaded."""
        view, values = stage.view, dict(given or {})
        for argument, operand, map_ in zip(view.body.args, stage.operands, stage.maps):
            if argument.first_use and argument not in values:
                values[argument] = self.load(operand, map_, at)
        product = (
            product_of(view) if is_float(view.outputs[0]) and self.width and registers().has_fma else None
        )
        for op in list(view.body.ops)[:-1]:
            operands = [values.get(x, x) for x in op.operands]
            if isinstance(op, linalg.IndexOp):
                values[op.result] = self._position(stage.loops[op.dim.value.data], at)
            elif isinstance(op, arith.ConstantOp):
                values[op.result] = self.e.b.constant(constant_of(op.result).item(), op.result.type).value  # pyright: ignore
            elif product and op is view.yielded[0].owner:
                a, b, total = (self.spread(values.get(x, x)) for x in (*product.operands, view.body.args[-1]))
                fma = self.e.b.rewriter.derive(vector.FMAOp(a, b, total), op, product)
                values[op.results[0]] = self.e.b.insert(fma).res
            elif op is not product:
                values.update(zip(op.results, self._widened(op, operands)))
        return values.get(view.yielded[0], view.yielded[0])

    def _widened(self, op: Operation, operands: list[SSAValue]) -> Sequence[SSAValue]:
        types = op.result_types
        if any(map(is_vector, operands)):
            operands, types = list(map(self.spread, operands)), list(map(self.type_for, types))

        def make() -> Sequence[SSAValue]:
            wide = op.create(
                operands=operands, result_types=types, properties=op.properties, location=op.location
            )
            return self.e.b.insert(wide).results

        return self.e.once((op, *operands), make)

    def _position(self, loop: AffineExpr, at: At) -> SSAValue:
        (first,), b = self.e.place(AffineMap(max(at, default=0) + 1, 0, (loop,)), at), self.e.b
        if not self.width or self.loop not in loop.used_dims():
            return first
        return (
            b.term(self.spread(first)) + b.emit(op_type("vector.step"), result=self.type_for(index))
        ).value


def across(e: Emitter, loop: int, size: Size, width: int) -> Iterator[tuple[Lanes, Size, Size]]:
    """The groups of lanes that cover a loop, as ranges in units of `width`: the whole ones, and then the rest."""
    total = e.expression(size)
    whole, every = (e.size(binary(kind, total, Constant(width))) for kind in (Kind.FloorDiv, Kind.CeilDiv))
    yield Lanes(e, loop, width), 0, whole
    if not isinstance(size, int):
        rest = e.index(total - e.expression(whole) * width)
        mask = e.b.emit(op_type("vector.create_mask"), rest, result=VectorType(i1, [width]))
        yield Lanes(e, loop, width, mask.value), whole, every
    elif size % width:
        yield Lanes(e, loop, size % width), whole, every
